"""Build a document's text in the common layout: one line per paragraph, list item or table row."""

import re
from collections.abc import Sequence

from nightchart.text.normalization import collapse_whitespace

# Bullets in symbol fonts are in the private use area.
BULLET_CHARACTER_CLASS = "[•◦▪‣∙·●\ue000-\uf8ff]"
_LEADING_BULLET_PATTERN = re.compile(
    rf"^(?:[•◦▪‣∙·\uf0b7\uf0a7]\s*|{BULLET_CHARACTER_CLASS}\t+)(?=\S)"
)
_WHITESPACE_PATTERN = re.compile(r"[^\S\t]{2,}|[^\S\t ]")
_PADDED_TAB_PATTERN = re.compile(r" ?\t ?")
_INVISIBLE_PATTERN = re.compile("[\0\xad\ufeff\ud800-\udfff]")
_ALPHANUMERIC_PATTERN = re.compile(r"[^\W_]")

# Unicode noncharacters, which carry formatting through anydoc. `end_line` resolves them.
SUPERSCRIPT_START, SUPERSCRIPT_END, TAB_PLACEHOLDER = "\ufdd0", "\ufdd1", "\ufdd2"
_SUPERSCRIPT_DELIMITER_PATTERN = re.compile("[\ufdd0\ufdd1]")
# Numbers such as "1", "2)" or "1,3" anywhere, and one letter after a digit. "2nd" is neither.
_FOOTNOTE_MARK_PATTERN = re.compile(
    r" ?\ufdd0 ?(?:[(\[]?(\d{1,3}(?:[,–-] ?\d{1,3})*)|(?<=\d\ufdd0)([a-z]))[)\]]?( ?)\ufdd1"
)


def _separate_footnote_marks(line: str) -> str:
    """Bracket each superscript footnote mark, so that 68 with mark 1 is not read as 681."""
    line = line.replace(SUPERSCRIPT_END + SUPERSCRIPT_START, "")
    if not _FOOTNOTE_MARK_PATTERN.fullmatch(line.strip()):  # A mark needs text to annotate.
        line = _FOOTNOTE_MARK_PATTERN.sub(r" [\1\2]\3", line)
    return _SUPERSCRIPT_DELIMITER_PATTERN.sub("", line)


def _normalize_line(line: str) -> str:
    line = _INVISIBLE_PATTERN.sub("", line).replace(TAB_PLACEHOLDER, "\t")
    line = _WHITESPACE_PATTERN.sub(" ", _separate_footnote_marks(line))
    line = _PADDED_TAB_PATTERN.sub("\t", line).strip(" ")
    content, bullet_count = _LEADING_BULLET_PATTERN.subn("- ", line.strip())
    # In a tab-aligned row, an outer tab is an empty cell. Elsewhere it is indentation.
    return line if "\t" in content and not bullet_count else content


def format_list_marker(label: str) -> str:
    """Return the prefix for a list item: `label` if it is a number, or "- " for any bullet."""
    label = _SUPERSCRIPT_DELIMITER_PATTERN.sub("", label).replace(TAB_PLACEHOLDER, " ")
    is_number = (
        _ALPHANUMERIC_PATTERN.search(label) and label.strip() != "o"
    )  # Word's hollow bullet.
    return f"{label.strip()} " if is_number else "- "


class TextBuilder:
    def __init__(self) -> None:
        self.marker = ""  # The prefix for the next non-empty line.
        self.has_large_picture = False
        self._lines: list[str] = []
        self._fragments: list[str] = []
        self._has_rows = False

    def write(self, text: str) -> None:
        """Append `text` to the current line. A line break in `text` becomes a space."""
        self._fragments.append(text)

    def write_lines(self, text: str) -> None:
        first_line, *remaining_lines = text.split("\n")
        self.write(first_line)
        for line in remaining_lines:
            self.end_line()
            self.write(line)

    def end_line(self) -> None:
        if not self._fragments:
            return
        line = _normalize_line("".join(self._fragments))
        self._fragments.clear()
        if line:
            self._lines.append(self.marker + line)
            self.marker = ""

    def extend(self, other: TextBuilder) -> None:
        self.end_line()
        other.end_line()
        self.has_large_picture |= other.has_large_picture
        self._lines += other._lines
        self._has_rows |= other._has_rows

    def add_row(self, cells: Sequence[TextBuilder | None]) -> None:
        """Append a table row. A None in `cells` is a position covered by a merged cell."""
        self.end_line()
        visible_cells = [cell for cell in cells if cell]
        self.has_large_picture |= any(cell.has_large_picture for cell in visible_cells)
        # A row with a single cell or a nested table is a form's layout, so emit its lines.
        if not any(cells[1:]) or any(cell._has_rows for cell in visible_cells):
            for cell in visible_cells:
                self.extend(cell)
            return
        texts = [collapse_whitespace(cell.get_text()) if cell else "" for cell in cells]
        # A heading beside a section: on one line, cues would apply across its paragraphs.
        if (
            len(visible_cells) == 2
            and len(visible_cells[0]._lines) == 1
            and len(visible_cells[1]._lines) > 2
        ):
            self.extend(visible_cells[0])
            self.extend(visible_cells[1])
        elif any(texts):
            self._lines.append("\t".join(texts))
            self._has_rows = True

    def get_text(self) -> str:
        self.end_line()
        return "\n".join(self._lines)
