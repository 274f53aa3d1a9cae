"""The extraction subprocess: it serves requests under resource limits until its pipe closes."""

import json
import resource
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from nightchart.text.documents.errors import (
    CPU_TIMEOUT_SECONDS,
    MAX_MEMORY_MEGABYTES,
    MAX_NESTING_DEPTH,
    DocumentExtractionError,
)
from nightchart.text.documents.pictures import LARGE_PICTURE_MARKER
from nightchart.text.documents.text_builder import TextBuilder


def _read_by_signature(signature: str, body: bytes, encoding: str) -> TextBuilder:
    """Parse `body` with the reader for `signature`, importing its library on first use."""
    if signature == "html":
        from nightchart.text.documents.html import read_html

        return read_html(body.decode(encoding))
    if signature == "rtf":
        from nightchart.text.documents.rtf import read_rtf

        return read_rtf(body, encoding)
    if signature == "pdf":
        from nightchart.text.documents.pdf import read_pdf

        return read_pdf(body)
    from nightchart.text.documents.containers import read_compound_file, read_zip

    return read_zip(body) if signature == "zip" else read_compound_file(body)


def _handle_request(signature: str, body: bytes, encoding: str) -> dict[str, str]:
    # SIGPROF has no handler, so it terminates the process even inside native code.
    signal.setitimer(signal.ITIMER_PROF, CPU_TIMEOUT_SECONDS)
    try:
        builder = _read_by_signature(signature, body, encoding)
        text = builder.get_text()
        if builder.has_large_picture and not text:
            return {"reason": "scanned"}
        return {"text": text + LARGE_PICTURE_MARKER * builder.has_large_picture}
    except DocumentExtractionError as error:
        return {"reason": str(error)}
    except MemoryError:
        return {"reason": "out_of_memory"}
    except RecursionError:
        return {"reason": "too_complex"}
    except ImportError as error:
        return {"missing": error.name or "a library"}
    except Exception:
        return {"reason": "damaged"}


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core dump would contain the report.
    with suppress(ValueError, OSError):  # A lower limit is already set, or this is macOS.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_MEGABYTES * 2**20,) * 2)
    sys.setrecursionlimit(MAX_NESTING_DEPTH + 50)
    connection = Connection(sys.stdin.fileno())
    connection.send_bytes(b"ready")
    with suppress(EOFError):
        while True:
            signature, encoding = connection.recv_bytes().decode().split(" ", 1)
            connection.send_bytes(
                json.dumps(_handle_request(signature, connection.recv_bytes(), encoding)).encode()
            )


if __name__ == "__main__":
    main()
