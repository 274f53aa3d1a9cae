"""Authenticate requests, and start and end sessions.

Every endpoint requires a signed-in user unless it is in PUBLIC_ENDPOINTS.
"""

import hmac
import secrets
from datetime import timedelta

from flask import Blueprint, g, redirect, request
from werkzeug import Response

from db.connection import Cursor
from db.worklist import access_log, sessions
from db.worklist.users import User
from web.worklist import cookies, drafts
from web.worklist.pages import RequestRejectedError
from web.worklist.service import get_service

PUBLIC_ENDPOINTS = {
    "pages.get_stylesheet", "pages.get_draft_script", "pages.get_health",
    "pages.set_language", "authentication.sign_in_by_link", "oidc.redirect_to_provider",
    "oidc.handle_callback", "oidc.end_provider_session",
}  # fmt: skip
PROVIDER_SIGN_OUT_PATH = "/sign-out/provider"

blueprint = Blueprint("authentication", __name__)


def authenticate_request() -> None:
    if request.endpoint in PUBLIC_ENDPOINTS:
        return
    is_post = request.method == "POST"
    if is_post and _is_cross_site_request():
        raise RequestRejectedError("cross_site", 403, preserve_form=False)
    if not cookies.get_session_secret():
        raise RequestRejectedError("signed_out", 401)
    idle_timeout = timedelta(minutes=get_service().settings.worklist.idle_minutes)
    with get_service().open_transaction() as cursor:
        user = sessions.resume_session(cursor, cookies.get_session_secret(), idle_timeout)
    if user is None:
        if request.endpoint == "authentication.sign_out":
            return  # The provider's session can outlive the expired one, and must still be ended.
        raise RequestRejectedError("signed_out", 401)
    if not user.is_confirmed and request.endpoint != "authentication.sign_out":
        raise RequestRejectedError("unconfirmed_user", 403)
    g.user = user
    token = request.form.get("token", "")
    expected_token = cookies.compute_csrf_token(user.name)
    if is_post and not hmac.compare_digest(token.encode(), expected_token.encode()):
        is_verdict = request.endpoint == "report.give_verdict"
        raise RequestRejectedError("other_author" if is_verdict else "old_form", 403)


def _is_cross_site_request() -> bool:
    allowed_origins = (None, get_service().settings.worklist.url, request.host_url.rstrip("/"))
    fetch_site = request.headers.get("Sec-Fetch-Site", "none")
    return request.origin not in allowed_origins or fetch_site not in ("same-origin", "none")


@blueprint.get("/link/<secret>")
def sign_in_by_link(secret: str) -> Response:
    if request.method == "HEAD":  # A link checker must not consume the single-use link.
        return Response()
    with get_service().open_transaction() as cursor:
        if user := sessions.redeem_link(cursor, secret):
            return start_session(cursor, user, "link")
    raise RequestRejectedError("bad_link", 403)


@blueprint.post("/sign-out")
def sign_out() -> Response:
    with get_service().open_transaction() as cursor:
        sessions.delete_session(cursor, cookies.get_session_secret())
        if "user" in g:
            access_log.record_access(cursor, g.user.name, "sign_out")
    has_provider_session = get_service().settings.worklist.issuer and cookies.get_id_token()
    response = redirect(PROVIDER_SIGN_OUT_PATH if has_provider_session else "/", 303)
    cookies.set_cookie(response, cookies.SESSION_COOKIE, None)
    drafts.clear_drafts(response)
    return response


def start_session(
    cursor: Cursor,
    user: User,
    sign_in_method: str,
    next_path: str = "/",
    id_token: str | None = None,
) -> Response:
    # Another user may still be signed in with this browser.
    sessions.delete_session(cursor, cookies.get_session_secret())
    lifetime = timedelta(hours=get_service().settings.worklist.session_hours)
    response = redirect(next_path, 303)
    session_secret = sessions.create_session(cursor, user, lifetime)
    cookies.set_cookie(response, cookies.SESSION_COOKIE, session_secret)
    csrf_key = cookies.get_csrf_key() or secrets.token_urlsafe(32)
    cookies.set_cookie(response, cookies.CSRF_KEY_COOKIE, csrf_key)
    if id_token and len(id_token) > cookies.MAX_COOKIE_VALUE_LENGTH:
        id_token = cookies.OMITTED_ID_TOKEN
    cookies.set_cookie(response, cookies.ID_TOKEN_COOKIE, id_token)
    access_log.record_access(cursor, user.name, "sign_in", detail=sign_in_method)
    return response
