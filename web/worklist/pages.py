"""Render worklist pages in the user's language, and serve the routes that need no data."""

import re
from functools import cache, partial
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, abort, current_app, g, redirect, request
from werkzeug import Response as AnyResponse

from db.worklist.entries import WorklistEntry
from web.render import TemplateRenderer
from web.review.facts import FactFormatter
from web.review.texts import NoTextReason
from web.review.translations import Translations, load_translations
from web.review.view import ReportView
from web.worklist import cookies, drafts
from web.worklist.list_links import append_list_query
from web.worklist.service import get_service
from web.worklist.verdict_labels import format_label, format_verdict_label

LANGUAGES = ("en", "ko")
LANGUAGE_COOKIE_MAX_AGE_SECONDS = 365 * 24 * 3600
_SIGN_IN_REASONS = {
    "signed_out", "bad_link", "other_author", "unknown_user", "sign_in_failed",
    "stale_authentication", "missing_claim", "unverified_email", "provider_down",
    "provider_certificate", "provider_issuer", "provider_secret", "provider_sign_out",
}  # fmt: skip
_PRESERVED_FORM_ENDPOINTS = {
    "report.give_verdict", "corrections.save_correction", "patient.close_flag",
}  # fmt: skip

blueprint = Blueprint("pages", __name__)
_environment = TemplateRenderer().environment


class RequestRejectedError(Exception):
    """An error that is rendered as an error page with the HTTP status `status`.

    `reason` is the message's translation key, and `message_arguments` fill its placeholders.
    """

    def __init__(
        self, reason: str, status: int, *message_arguments: str, preserve_form: bool = True
    ) -> None:
        self.reason = reason
        self.status = status
        self.message_arguments = message_arguments
        self.preserve_form = preserve_form


def render_page(template_name: str, status: int = 200, /, **context: Any) -> Response:
    language, zone = get_language(), get_service().settings.schedule.effective_timezone

    def build_view(
        entry: WorklistEntry, text: str | NoTextReason = NoTextReason.NOT_EXTRACTED
    ) -> ReportView:
        criteria = get_service().criteria.get(entry.report.model_version)
        translations = _load_translations(language, bool(entry.verdict))
        return ReportView(entry.report, translations, zone, criteria, text, isinstance(text, str))

    base_context = {
        "language": language,
        "translations": _load_translations(language),
        "facts": FactFormatter(language),
        "zone": zone,
        "build_view": build_view,
        "format_label": partial(format_label, language=language),
        "format_verdict_label": partial(format_verdict_label, language=language),
        "is_demo": current_app.config["IS_DEMO"],
        "user": g.get("user"),
        "csrf_token": cookies.compute_csrf_token(g.user.name) if "user" in g else "",
        "draft_key": drafts.compute_draft_key() if "user" in g else "",
        "compute_draft_id": drafts.compute_draft_id,
        "current_path": _get_current_path(),
        "get_patient_path": get_patient_path,
        "get_symptom_threshold": get_service().settings.flags.to_thresholds().get_symptom_count,
        "get_report_path": get_report_path,
        "get_corrections_path": get_corrections_path,
    }
    return Response(
        _environment.get_template(f"worklist/{template_name}").render(base_context | context),
        status,
    )


def render_error_page(error: RequestRejectedError, **context: Any) -> Response:
    """Render `error`. Unsaved input is included in a form, so that it can be resubmitted."""
    is_preserved = error.preserve_form and request.endpoint in _PRESERVED_FORM_ENDPOINTS
    can_sign_in = error.reason in _SIGN_IN_REASONS
    response = render_page(
        "error.html",
        error.status,
        error=error,
        form_data=request.form if is_preserved and error.status != 413 else None,
        is_verdict=request.endpoint == "report.give_verdict",
        action=_get_current_path(),
        current_path=(
            _get_current_path() if error.reason == "signed_out" and request.method == "GET" else "/"
        ),
        can_sign_in=can_sign_in,
        has_provider=bool(get_service().settings.worklist.issuer),
        **context,
    )
    if error.reason == "signed_out" and cookies.get_session_secret():  # The session has expired.
        drafts.clear_drafts(response)
    return response


def get_patient_path(record_id: int) -> str:
    """Return the path of the page of the patient of `record_id`. It has no patient id."""
    return append_list_query(f"/patients/of/{record_id}")


def get_report_path(report_id: str) -> str:
    return append_list_query(f"/reports/{quote(report_id, safe='')}")


def get_corrections_path(report_id: str) -> str:
    return "/corrections" + get_report_path(report_id).removeprefix("/reports")


def sanitize_redirect_path(path: str | None) -> str:
    """Return `path` if it is a local path, else "/", to prevent an open redirect."""
    return path if path and re.fullmatch(r"/(?!/)[\w%/?&=.+~:,-]*", path, re.ASCII) else "/"


@blueprint.get("/style.css")
def get_stylesheet() -> Response:
    return Response(_render_asset("style.css"), mimetype="text/css")


@blueprint.get("/drafts.js")
def get_draft_script() -> Response:
    return Response(_render_asset("drafts.js"), mimetype="text/javascript")


@blueprint.get("/health")
def get_health() -> Response:
    return Response("ok\n", mimetype="text/plain")


@blueprint.get("/language/<language>")
def set_language(language: str) -> AnyResponse:
    if language not in LANGUAGES:
        abort(404)
    response = redirect(sanitize_redirect_path(request.args.get("then")), 303)
    response.set_cookie(
        "language", language, LANGUAGE_COOKIE_MAX_AGE_SECONDS, httponly=True, samesite="Lax"
    )
    return response


def _get_current_path() -> str:
    arguments = request.view_args or {}
    if "report_id" in arguments:
        get_path = get_corrections_path if request.blueprint == "corrections" else get_report_path
        return get_path(arguments["report_id"])
    if "record_id" in arguments:
        return get_patient_path(arguments["record_id"])
    return sanitize_redirect_path(request.full_path.rstrip("?")) if request.path == "/" else "/"


def get_language() -> str:
    if (cookie_language := request.cookies.get("language")) in LANGUAGES:
        return str(cookie_language)
    accepted_languages = (
        name.partition("-")[0].lower() for name in request.accept_languages.values()
    )
    browser_language = next((name for name in accepted_languages if name in LANGUAGES), "en")
    return get_service().settings.worklist.language or browser_language


@cache
def _load_translations(language: str, has_verdict: bool = False) -> Translations:
    worklist_translations = load_translations(language, "web.worklist")
    review_translations = load_translations(language)
    closed_states = {"needs_review": worklist_translations["closed"]} if has_verdict else {}
    return review_translations | {
        "worklist": worklist_translations,
        "states": review_translations["states"] | worklist_translations["states"] | closed_states,
    }


@cache
def _render_asset(name: str) -> str:
    return _environment.get_template(f"worklist/{name}").render()
