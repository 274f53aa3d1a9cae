"""The Flask application factory: blueprints, response headers and error handling."""

import logging
import time

from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException
from werkzeug.routing import PathConverter

from config.settings import Settings
from db.connection import DatabaseError, OutageError
from web.worklist import authentication, corrections, lists, oidc, pages, patient, report
from web.worklist.lists import cohort
from web.worklist.pages import RequestRejectedError
from web.worklist.service import WorklistService, get_service

MAX_REQUEST_BYTES = 2**21

_SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}

log = logging.getLogger(__name__)


class _AnyTextConverter(PathConverter):
    """A URL converter that matches any text, since a report id may contain slashes anywhere."""

    regex = "(?s:.*)"
    part_isolating = False


def create_app(settings: Settings, is_demo: bool = False) -> Flask:
    app = Flask(__name__, static_folder=None)
    # Flask's messages contain the path, and only messages from our loggers are written to the log.
    app.logger = logging.getLogger("flask")
    app.extensions["nightchart"] = WorklistService(settings)
    app.config.update(MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES, IS_DEMO=is_demo)
    app.url_map.converters["text"] = _AnyTextConverter
    app.url_map.merge_slashes = False
    for module in (lists, cohort, patient, report, corrections, authentication, pages):
        app.register_blueprint(module.blueprint)
    if settings.worklist.issuer:
        oidc.register_provider(app, settings.worklist)
    app.before_request(_start_timer)
    app.before_request(authentication.authenticate_request)
    app.after_request(_finalize_response)
    app.register_error_handler(Exception, _handle_error)
    return app


def _start_timer() -> None:
    g.start_time = time.perf_counter()


def _finalize_response(response: Response) -> Response:
    response.headers.update(_SECURITY_HEADERS)
    if get_service().settings.worklist.is_https:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    if request.endpoint != "pages.get_health":
        # Log the endpoint, never the path, which may contain a report id or a link secret.
        log_fields = {"route": request.endpoint, "status": response.status_code}
        log.info(
            "Answered",
            extra=log_fields | {"ms": round(1000 * (time.perf_counter() - g.start_time))},
        )
    return response


def _handle_error(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = RequestRejectedError(
            "not_found" if error.code == 404 else "bad_request", error.code or 400
        )
    elif not isinstance(error, RequestRejectedError):
        log.error("A request failed", exc_info=error)
        is_database_error = isinstance(error, OutageError | DatabaseError)
        error = (
            RequestRejectedError("database_down", 503)
            if is_database_error
            else RequestRejectedError("failed", 500)
        )
    return pages.render_error_page(error)
