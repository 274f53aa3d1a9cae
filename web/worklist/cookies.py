"""The cookies of a session, and its CSRF token."""

import hmac

from flask import request
from werkzeug import Response

from web.worklist.service import get_service

SESSION_COOKIE = "nightchart"
CSRF_KEY_COOKIE = "nightchart-csrf-key"
ID_TOKEN_COOKIE = "nightchart-id-token"
MAX_COOKIE_VALUE_LENGTH = 3900  # Browsers discard a cookie of more than 4,096 bytes.
OMITTED_ID_TOKEN = "omitted"  # Replaces an ID token that exceeds MAX_COOKIE_VALUE_LENGTH.


def get_session_secret() -> str:
    return request.cookies.get(_get_cookie_name(SESSION_COOKIE), "")


def get_id_token() -> str:
    """Return the ID token, OMITTED_ID_TOKEN, or "" if the user did not sign in at the provider."""
    return request.cookies.get(_get_cookie_name(ID_TOKEN_COOKIE), "")


def get_csrf_key() -> str:
    """Return the browser's CSRF key, which outlives its sessions, or "" if it has none."""
    return request.cookies.get(_get_cookie_name(CSRF_KEY_COOKIE), "")


def compute_csrf_token(username: str) -> str:
    """Return a token that is valid only for `username` in this browser, in any of their sessions.

    A form that is preserved after a session expires can thus be submitted only by its author.
    """
    key = get_csrf_key() or get_session_secret()
    return hmac.new(key.encode(), f"form {username}".encode(), "sha256").hexdigest()


def set_cookie(response: Response, name: str, value: str | None) -> None:
    """Set cookie `name` to `value` until the browser closes, or delete it if `value` is None."""
    response.set_cookie(
        _get_cookie_name(name),
        value or "",
        max_age=None if value else 0,
        secure=get_service().settings.worklist.is_https,
        httponly=True,
        samesite="Lax",
    )


def _get_cookie_name(name: str) -> str:
    # The __Host- prefix prevents other hosts in the hospital's domain from setting the cookie.
    return f"__Host-{name}" if get_service().settings.worklist.is_https else name
