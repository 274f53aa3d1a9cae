"""Sign in through the hospital's OpenID Connect provider, which supplies a name but no scope."""

import hmac
import logging
import time
from collections.abc import Mapping
from typing import Any, cast

from authlib.integrations.flask_client import FlaskOAuth2App, OAuth
from flask import Blueprint, Flask, current_app, redirect, request, session
from werkzeug import Response

from config.worklist import WorklistSettings
from db.worklist import access_log, users
from nightchart.errors import NightchartError
from nightchart.text.normalization import normalize_nfc
from web.worklist import cookies
from web.worklist.authentication import PROVIDER_SIGN_OUT_PATH, start_session
from web.worklist.pages import (
    RequestRejectedError,
    render_error_page,
    render_page,
    sanitize_redirect_path,
)
from web.worklist.provider import (
    CALLBACK_PATH,
    PROVIDER_TIMEOUT_SECONDS,
    ProviderError,
    fetch_metadata,
    translate_token_errors,
)
from web.worklist.service import get_service

MAX_CLOCK_SKEW_SECONDS = 30
MAX_AUTHENTICATION_AGE_SECONDS = 300
REQUESTED_MAX_AGE_SECONDS = 60  # Not 0, which Glewlwyd rejects as an invalid request.

blueprint = Blueprint("oidc", __name__)
log = logging.getLogger(__name__)


def register_provider(app: Flask, worklist: WorklistSettings) -> None:
    if not worklist.client_secret:
        raise NightchartError(
            "[worklist] sets issuer but not client_secret. Set "
            "NIGHTCHART_WORKLIST__CLIENT_SECRET to the secret issued by the provider."
        )
    # Flask's cookie holds the OIDC state and nonce, so all server instances need the same key.
    app.secret_key = hmac.digest(worklist.client_secret.encode(), b"sign-in cookie", "sha256")
    app.config.update(
        SESSION_COOKIE_NAME=f"{'__Host-' if worklist.is_https else ''}nightchart-sign-in",
        SESSION_COOKIE_SECURE=worklist.is_https,
        SESSION_COOKIE_SAMESITE="Lax",
    )
    scope = {"sub": "openid", "email": "openid email"}.get(worklist.name_claim, "openid profile")
    app.extensions["provider"] = OAuth(app).register(
        "hospital",
        client_id=worklist.client_id,
        client_secret=worklist.client_secret,
        client_kwargs={
            "scope": scope,
            "code_challenge_method": "S256",
            "default_timeout": PROVIDER_TIMEOUT_SECONDS,
        },
    )
    app.register_blueprint(blueprint)


@blueprint.get("/sign-in")
def redirect_to_provider() -> Response:
    session["then"] = sanitize_redirect_path(request.args.get("then"))
    session["requested_at"] = time.time()
    # On a shared workstation, the provider's session may belong to the previous user.
    # `max_age` also obliges the provider to include `auth_time` in the ID token.
    return _load_client().authorize_redirect(
        _get_base_url() + CALLBACK_PATH, prompt="login", max_age=str(REQUESTED_MAX_AGE_SECONDS)
    )


@blueprint.get(CALLBACK_PATH)
def handle_callback() -> Response:
    client = _load_client()
    with translate_token_errors(get_service().settings.worklist):
        token = client.authorize_access_token()
        if not token.get("userinfo"):
            raise ProviderError(
                "sign_in_failed",
                "The token response has no ID token. Allow this client the scope openid.",
            )
        _validate_auth_time(token["userinfo"])
        username = _extract_username(_fetch_name_claims(client, token))
    with get_service().open_transaction() as cursor:
        if user := users.find_user(cursor, username):
            return start_session(
                cursor, user, "provider", session.pop("then", "/"), token["id_token"]
            )
        access_log.record_access(cursor, username, "sign_in_refused")
    raise RequestRejectedError("unknown_user", 403, username)


@blueprint.get(PROVIDER_SIGN_OUT_PATH)
def end_provider_session() -> Response:
    """Send a signed-out browser to the provider's `end_session_endpoint`, if there is one."""
    id_token = cookies.get_id_token()
    if cookies.get_session_secret() or not id_token:  # A link must not sign a user out.
        return redirect("/", 303)
    client, response = _load_client(), redirect("/", 303)
    if client.server_metadata.get("end_session_endpoint"):
        logout_url = client.create_logout_url(
            post_logout_redirect_uri=f"{_get_base_url()}/",
            id_token_hint=None if id_token == cookies.OMITTED_ID_TOKEN else id_token,
            client_id=client.client_id,
        )["url"]
        # Not a redirect: `form-action 'self'` also applies to the redirects that follow a form.
        response = render_page("sign_out.html", logout_url=logout_url)
        response.headers["Refresh"] = f"0; url={logout_url}"
    cookies.set_cookie(response, cookies.ID_TOKEN_COOKIE, None)
    return response


@blueprint.errorhandler(ProviderError)
def _handle_provider_error(error: ProviderError) -> Response:
    log.warning("A request to the identity provider failed", exc_info=error)
    status = 503 if error.reason.startswith("provider_") else 403
    is_sign_out = request.path == PROVIDER_SIGN_OUT_PATH
    reason = "provider_sign_out" if is_sign_out else error.reason
    return render_error_page(RequestRejectedError(reason, status))


def _validate_auth_time(claims: dict[str, Any]) -> None:
    """Reject `claims` unless the user authenticated recently, and after pressing "Sign in"."""
    auth_time, now = claims.get("auth_time"), time.time()
    min_auth_time = max(session.get("requested_at", now), now - MAX_AUTHENTICATION_AGE_SECONDS)
    if not isinstance(auth_time, int | float) or not auth_time:
        if not get_service().settings.worklist.require_auth_time:
            return
        raise ProviderError(
            "stale_authentication",
            "The ID token's auth_time is missing or 0. Enable that claim at the provider. If it "
            "cannot send one, set require_auth_time = false under [worklist].",
        )
    if auth_time < min_auth_time - MAX_CLOCK_SKEW_SECONDS:
        raise ProviderError(
            "stale_authentication",
            f"The ID token's auth_time is {now - auth_time:.0f} s old. Check that the provider "
            "supports prompt=login, and that its clock and this server's are synchronized.",
        )


def _fetch_name_claims(client: FlaskOAuth2App, token: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return the ID token's claims, or the UserInfo response if they lack the user's name.

    The two are never merged, so `email_verified` always refers to the `email` beside it.
    """
    claims: Mapping[str, Any] = token["userinfo"]
    claim = get_service().settings.worklist.name_claim
    required_claims = {claim, "email_verified"} if claim == "email" else {claim}
    if required_claims <= claims.keys() or not client.server_metadata.get("userinfo_endpoint"):
        return claims
    return client.userinfo(token=token)  # Authlib verifies that its `sub` is the ID token's.


def _extract_username(claims: Mapping[str, Any]) -> str:
    claim = get_service().settings.worklist.name_claim
    username = claims.get(claim)
    if not isinstance(username, str) or not username.isprintable() or not username:
        raise ProviderError(
            "missing_claim",
            f"Neither the ID token nor UserInfo has a usable {claim} claim. Release that claim to "
            "this client at the provider, or change `name_claim`.",
        )
    if claim == "email" and str(claims.get("email_verified")).lower() != "true":
        raise ProviderError(
            "unverified_email",
            "Neither the ID token nor UserInfo has email_verified = true. If the provider never "
            'sends it, set name_claim = "sub", or "oid" at Entra ID.',
        )
    return normalize_nfc(username)


def _get_base_url() -> str:
    return get_service().settings.worklist.url or request.host_url.rstrip("/")


def _load_client() -> FlaskOAuth2App:
    """Return the client with fresh metadata, so no browser is sent to a provider that is down."""
    client = cast(FlaskOAuth2App, current_app.extensions["provider"])
    client.server_metadata.update(fetch_metadata(get_service().settings.worklist))
    return client
