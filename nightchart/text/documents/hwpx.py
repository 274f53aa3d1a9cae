"""Read HWPX with lxml, including HWP files that python-hwpx has converted to HWPX."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import count, takewhile

from lxml import etree

from nightchart.text.documents.errors import DocumentExtractionError
from nightchart.text.documents.pictures import is_large_picture
from nightchart.text.documents.text_builder import SUPERSCRIPT_END, SUPERSCRIPT_START, TextBuilder
from nightchart.text.documents.xml import parse_xml

# Headers, footers, comments, field and layout settings, and a switch's duplicate fallback.
_IGNORED_TAGS = {
    "header",
    "footer",
    "hiddenComment",
    "fieldBegin",
    "secPr",
    "default",
    "linesegarray",
}
_CHARACTER_BY_TAG = {"tab": "\t", "nbSpace": " ", "fwSpace": " ", "hyphen": "-"}
_STRIKEOUT_SHAPES = {"SOLID", "DOUBLE_SLIM"}  # Hangul also writes other shapes on unstruck text.
_MAX_COLUMNS = 100
_TEXT_TAGS = {"t", "text", "mainText"}  # Of a run, an edit box, and the base of ruby text (덧말).
_PICTURE_TAGS = {"pic", "ole", "chart"}
_UNITS_PER_POINT = 100
_EXCEL_SHEET_CLASS = b"Excel.Sheet"


def read_hwpx(parts: Mapping[str, bytes]) -> TextBuilder:
    header = parse_xml(parts["Contents/header.xml"])
    names = (f"Contents/section{number}.xml" for number in count())
    sections = [parse_xml(parts[name]) for name in takewhile(parts.__contains__, names)]
    if len(sections) < int(header.get("secCnt", 1)):
        raise DocumentExtractionError("damaged")
    if any(
        name.lower().endswith(".ole") and _EXCEL_SHEET_CLASS in part for name, part in parts.items()
    ):
        raise DocumentExtractionError("unsupported_format")
    for section in sections:
        _remove_field_prompts(section)
    walker, builder = _SectionWalker(header), TextBuilder()
    for section in sections:
        walker.add_children(section, builder)
    builder.extend(walker.notes)
    if not builder.get_text() and any(name.startswith("BinData/") for name in parts):
        raise DocumentExtractionError("scanned")
    return builder


def _remove_field_prompts(section: etree._Element) -> None:
    """Empty each unfilled click-here field (누름틀), whose prompt is stored as ordinary text."""
    open_fields: list[tuple[etree._Element, list[etree._Element]]] = []
    for element in list(section.iter("{*}fieldBegin", "{*}fieldEnd", "{*}t")):
        name = etree.QName(element).localname
        if name == "fieldBegin":
            open_fields.append((element, []))
        elif open_fields and name == "t":
            open_fields[-1][1].append(element)
        elif open_fields:
            field, texts = open_fields.pop()
            content = "".join(fragment for text in texts for fragment in text.itertext())
            if _is_prompt(field, content):
                for text in texts:
                    text.text = None
                    for child in text:
                        child.tail = None


def _is_prompt(field: etree._Element, content: str) -> bool:
    if field.get("type") != "CLICK_HERE" or field.get("dirty") in ("1", "true"):
        return False
    direction = field.findtext(".//{*}stringParam[@name='Direction']")
    if direction is None:  # Older files have it only in the command, after its length.
        command = field.findtext(".//{*}stringParam[@name='Command']") or ""
        match = re.search(r"Direction:wstring:(\d{1,5}):", command)
        direction = command[match.end() :][: int(match[1])] if match else ""
    return "".join(content.split()) == "".join(direction.split())


def _get_selected_text(combo_box: etree._Element) -> str:
    value: str = combo_box.get("selectedValue", "")
    items = (item for item in combo_box.iter("{*}listItem") if item.get("value") == value)
    return next((item.get("displayText") for item in items), None) or value


def _is_large_object(element: etree._Element) -> bool:
    """Return whether `element` is displayed large. A member of a group has no `sz`."""
    return any(
        is_large_picture(
            *(int(size.get(name, 0)) / _UNITS_PER_POINT for name in ("width", "height"))
        )
        for size in (element.findall("{*}sz") or element.findall("{*}curSz"))
    )


class _SectionWalker:
    def __init__(self, header: etree._Element) -> None:
        self.notes = TextBuilder()
        self._strikeout_style_ids = {
            strikeout.getparent().get("id")
            for strikeout in header.iter("{*}strikeout")
            if strikeout.get("shape") in _STRIKEOUT_SHAPES
        }
        self._superscript_style_ids = {
            superscript.getparent().get("id") for superscript in header.iter("{*}supscript")
        }
        self._list_key_by_style = {
            style.get("id"): (heading.get("type"), heading.get("idRef"), heading.get("level"))
            for style in header.iter("{*}paraPr")
            for heading in style.iter("{*}heading")
            if heading.get("type") in ("BULLET", "NUMBER", "OUTLINE")
        }
        self._item_counts: Counter[tuple[str, str, str]] = Counter()
        self._is_deleted = False  # `deleteBegin` and `deleteEnd` may be in different paragraphs.

    def add_children(
        self, parent: etree._Element, builder: TextBuilder, is_struck: bool = False
    ) -> None:
        is_text = parent.tag.rpartition("}")[2] in _TEXT_TAGS
        if is_text:
            self._write_text(parent.text, builder, is_struck)
        for element in parent:
            name = element.tag.rpartition("}")[2]
            if name in ("deleteBegin", "deleteEnd"):
                self._is_deleted = name == "deleteBegin"
            elif name in _CHARACTER_BY_TAG:
                self._write_text(_CHARACTER_BY_TAG[name], builder, is_struck)
            elif name == "lineBreak":
                builder.end_line()
            elif name == "checkBtn" or name == "radioBtn":
                checkbox = "☑" if element.get("value") == "CHECKED" else "☐"
                self._write_text(f" {checkbox} {element.get('caption', '')} ", builder, is_struck)
            elif name == "comboBox":
                self._write_text(f" {_get_selected_text(element)} ", builder, is_struck)
            elif name == "edit":
                builder.write(" ")
                self.add_children(element, builder, is_struck)
                builder.write(" ")
            elif name == "p":
                self._add_paragraph(element, builder)
            elif name == "run":
                self._add_run(element, builder)
            elif name == "tr":
                self._add_row(element, builder)
            elif name in ("footNote", "endNote"):
                self.add_children(element, self.notes)
            elif name in _PICTURE_TAGS:
                builder.has_large_picture |= not self._is_deleted and _is_large_object(element)
                self.add_children(element, builder, is_struck)  # Its caption.
            elif name not in _IGNORED_TAGS:
                self.add_children(element, builder, is_struck)
            if is_text:
                self._write_text(element.tail, builder, is_struck)

    def _write_text(self, text: str | None, builder: TextBuilder, is_struck: bool) -> None:
        if text and not is_struck and not self._is_deleted:
            builder.write_lines(text)

    def _add_run(self, run: etree._Element, builder: TextBuilder) -> None:
        style_id = run.get("charPrIDRef")
        if is_superscript := style_id in self._superscript_style_ids:
            builder.write(SUPERSCRIPT_START)
        self.add_children(run, builder, style_id in self._strikeout_style_ids)
        if is_superscript:
            builder.write(SUPERSCRIPT_END)

    def _add_paragraph(self, paragraph: etree._Element, builder: TextBuilder) -> None:
        builder.end_line()
        if list_key := self._list_key_by_style.get(paragraph.get("paraPrIDRef")):
            self._item_counts[list_key] += 1
            builder.marker = "- " if list_key[0] == "BULLET" else f"{self._item_counts[list_key]}. "
        self.add_children(paragraph, builder)
        builder.end_line()
        builder.marker = ""

    def _add_row(self, row: etree._Element, builder: TextBuilder) -> None:
        cells: list[TextBuilder | None] = []
        for element in row.iterfind("{*}tc"):
            address = element.find("{*}cellAddr")
            column = 0 if address is None else int(address.get("colAddr", 0))
            cells += [None] * (min(column, _MAX_COLUMNS) - len(cells))
            cells.append(cell := TextBuilder())
            self.add_children(element, cell)
        builder.add_row(cells)
