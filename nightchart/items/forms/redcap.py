"""Read items from a REDCap data dictionary, or from a plain table with a subset of its columns."""

import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from nightchart.errors import NightchartError
from nightchart.files import Row
from nightchart.items.forms.item import MAX_FORM_BYTES, Item, expand_choices
from nightchart.items.forms.stems import StemScope
from nightchart.items.preprocessing import replace_piped_fields

COLUMNS = [
    "field_type",
    "section_header",
    "matrix_group_name",
    "choices",
    "validation",
    "branching_logic",
    "tags",
]
ALIASES = {  # The column names in downloaded files and in the REDCap API.
    "Variable / Field Name": "id",
    "field_name": "id",
    "Field Label": "text",
    "Form Name": "instrument",
    "Choices, Calculations, OR Slider Labels": "choices",
    "select_choices_or_calculations": "choices",
    "Text Validation Type OR Show Slider Number": "validation",
    "Branching Logic (Show field only if...)": "branching_logic",
    "Field Annotation": "tags",
}

_HEADING_TYPES = {"descriptive", "display", "group"}
_NON_QUESTION_TYPES = {"calc", "file"}
# Tags such as @HIDDEN-PDF hide a field in one view only, so it still appears in the survey.
_NON_INPUT_TAG_PATTERN = re.compile(
    r"@(?:(?:HIDDEN|READONLY)(?:-SURVEY)?|CALCTEXT|CALCDATE|(?:NOW|TODAY)(?:-SERVER|-UTC)?)(?![\w-])"
)
_CONDITIONAL_TAG_PATTERN = re.compile(r"@IF\s*\(.*\)", re.DOTALL)


def read_zipped_dictionary(path: Path) -> bytes | None:
    """Return `instrument.csv` from a REDCap instrument zip, or None for any other file."""
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return None
    try:
        with zipfile.ZipFile(path) as archive:
            members = [
                member
                for member in archive.filelist
                if Path(member.filename).name == "instrument.csv"
            ]
            if not members:
                return None
            if len(members) > 1 or members[0].file_size > MAX_FORM_BYTES:
                raise NightchartError(
                    f"{path} contains several instruments, or one larger than "
                    f"{MAX_FORM_BYTES // 10**6} MB. Extract it, and pass one instrument.csv."
                )
            return archive.read(members[0])
    except zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError:
        raise NightchartError(
            f"{path} is damaged or password-protected. Download it from REDCap again."
        ) from None


def iter_items(rows: Sequence[Row]) -> Iterator[Item]:
    """Yield the items in `rows`."""
    field_names = {row.get("id") or "" for row in rows}
    for _, form_rows in groupby(rows, lambda row: row.get("instrument")):
        yield from _iter_form_items(form_rows, field_names)


def _iter_form_items(rows: Iterable[Row], field_names: set[str]) -> Iterator[Item]:
    """Yield the items of one form. A stem applies until a title or another response format."""
    scope = StemScope()
    previous_response_format = None
    for row in rows:
        field_type = (row.get("field_type") or "").lower()
        text, header = (
            replace_piped_fields(cell, field_names) if field_type and cell else cell
            for cell in (row["text"], row.get("section_header"))
        )
        if header:
            scope.apply_heading(header)
        if field_type in _HEADING_TYPES:
            scope.apply_heading(text)
        if field_type in _HEADING_TYPES | _NON_QUESTION_TYPES or not _is_user_input(row):
            continue
        response_format = field_type, "".join((row.get("choices") or "").split())
        has_new_format = scope.has_questions and response_format != previous_response_format
        is_follow_up = _is_free_text(field_type, row) or (
            has_new_format and row.get("branching_logic")
        )
        if not is_follow_up:
            if has_new_format:
                scope = StemScope()
            scope.has_questions, previous_response_format = True, response_format
        item = Item(row.get("id") or "", text, row.get("instrument"))
        # In a matrix, the choices are column headers shared by every row, not items.
        is_checkbox_list = field_type == "checkbox" and not row.get("matrix_group_name")
        choices = (
            replace_piped_fields(row.get("choices") or "", field_names) if is_checkbox_list else ""
        )
        yield from expand_choices(
            item, _parse_choices(item.id, choices), None if is_follow_up else scope.stem
        )


def _is_free_text(field_type: str, row: Row) -> bool:
    is_numeric = (row.get("validation") or "").startswith(("integer", "number"))
    return field_type in ("text", "notes") and not is_numeric


def _is_user_input(row: Row) -> bool:
    is_timestamp = (row.get("validation") or "").startswith("datetime")
    return not (
        is_timestamp
        or _NON_INPUT_TAG_PATTERN.search(_CONDITIONAL_TAG_PATTERN.sub("", row.get("tags") or ""))
    )


def _parse_choices(field_name: str, choices: str) -> dict[str, str]:
    """Return the label of each choice, keyed by its column name in REDCap exports."""
    pairs = (choice.split(",", 1) for choice in re.split(r"[|\n]", choices) if "," in choice)
    return {
        f"{field_name}___{re.sub(r'[^a-z0-9]', '_', code.strip().lower())}": label.strip()
        for code, label in pairs
    }
