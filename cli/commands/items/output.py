"""Page paths and table cells that the `items` commands share."""

import os
from pathlib import Path

from nightchart.errors import NightchartError
from nightchart.storage import check_destination
from nightchart.text.normalization import collapse_whitespace


def resolve_page_path(out: str | None, input_path: Path, page_kind: str) -> Path:
    """Return the page path for `--out`, validated before the potentially long computation.

    `out` is a string because `Path` drops the trailing slash that marks a directory.
    """
    page_path = Path(out or "")
    if out and out.endswith(os.sep):
        try:
            page_path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise NightchartError(
                f"Cannot create the directory {out}: {error.strerror}. Name another --out."
            ) from None
    if page_path.is_dir():
        page_path /= f"{input_path.stem}-{page_kind}.html"
    check_destination(page_path, input_path)
    return page_path


def truncate_middle(text: str | None) -> str:
    """Truncate `text` to 80 characters in the middle: items with one stem differ at the end."""
    single_line = collapse_whitespace(text or "")
    return single_line if len(single_line) <= 80 else f"{single_line[:39]}…{single_line[-40:]}"
