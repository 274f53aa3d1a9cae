"""JSON Lines logging that redacts third-party messages, which may contain patient text."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

from nightchart.errors import NightchartError

# An allowlist, because libraries attach a task's arguments and results as extra fields.
_ALLOWED_FIELDS = (
    "pool",
    "batch",
    "ledger",
    "records",
    "run",
    "night",
    "state",
    "route",
    "status",
    "ms",
)
_APPLICATION_PACKAGES = ("scheduler", "tasks", "web", "workers")
_TRUSTED_LIBRARIES = ("celery", "kombu", "multiprocessing")  # These never receive report text.

log = logging.getLogger(__name__)


def describe_error(error: BaseException) -> dict[str, Any]:
    """Return the type of `error`, with its message if a NightchartError, else its stack frames."""
    if isinstance(error, NightchartError):
        return {"error": type(error).__name__, "detail": str(error)}
    frames = traceback.extract_tb(error.__traceback__)
    locations = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    return {"error": type(error).__name__, "frames": locations}


def _redact_message(record: logging.LogRecord) -> str:
    """Return a trusted logger's message, else only its location: it may contain report text."""
    if record.name.partition(".")[0] in (*_APPLICATION_PACKAGES, *_TRUSTED_LIBRARIES):
        return record.getMessage()
    if record.name == "py.warnings":  # "file:line: category: message"
        return ": ".join(record.getMessage().split(": ")[:2])
    return f"{record.pathname}:{record.lineno}"


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "message": _redact_message(record),
        }
        entry |= {name: getattr(record, name) for name in _ALLOWED_FIELDS if hasattr(record, name)}
        if record.exc_info and record.exc_info[1]:
            entry |= describe_error(record.exc_info[1])
        return json.dumps(entry, default=str, ensure_ascii=False)


def configure_logging(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    # After an interrupted COPY, psycopg2 reports errors through these hooks, with row contents.
    sys.excepthook = lambda _, error, __: log.error("Unhandled exception", exc_info=error)
    sys.unraisablehook = lambda unraisable: log.error(
        "Unhandled exception", exc_info=unraisable.exc_value
    )
    for package in _APPLICATION_PACKAGES:
        logging.getLogger(package).setLevel(level)
