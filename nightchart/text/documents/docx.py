"""Read DOCX with anydoc, which drops tracked deletions, after rewriting elements it would lose."""

import re
from collections.abc import Iterator, Mapping
from io import BytesIO
from itertools import chain
from zipfile import ZipFile

from lxml import etree

from nightchart.text.documents.anydoc_adapter import check_embedded_class, read_with_anydoc
from nightchart.text.documents.errors import DocumentExtractionError
from nightchart.text.documents.pictures import is_large_picture, parse_css_size
from nightchart.text.documents.symbol_fonts import SYMBOL_FONTS, decode_symbol
from nightchart.text.documents.text_builder import (
    SUPERSCRIPT_END,
    SUPERSCRIPT_START,
    TAB_PLACEHOLDER,
    TextBuilder,
)
from nightchart.text.documents.xml import parse_xml

_TEXT_PART_PATTERN = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
_EMUS_PER_POINT = 12700
_WRAPPER_TAGS = ("{*}sdt", "{*}sdtContent", "{*}customXml")


def read_docx(parts: Mapping[str, bytes]) -> TextBuilder:
    hidden_styles = _find_hidden_styles(parts.get("word/styles.xml", b""))
    superscript_styles = _find_superscript_styles(parts.get("word/styles.xml", b""))
    buffer, has_large_picture = BytesIO(), False
    with ZipFile(buffer, "w") as archive:
        for name, part in parts.items():
            if _TEXT_PART_PATTERN.match(name):
                root = _preprocess_part(part, hidden_styles, superscript_styles)
                has_large_picture |= any(
                    is_large_picture(*size) for size in _iter_picture_sizes(root)
                )
                archive.writestr(name, etree.tostring(root, encoding="utf-8"))
            else:
                archive.writestr(name, part)
    builder = read_with_anydoc(buffer.getvalue(), "docx")
    builder.has_large_picture = has_large_picture
    return builder


def _iter_picture_sizes(root: etree._Element) -> Iterator[tuple[float, float]]:
    """Yield the width and height in points of each DrawingML or VML picture, and of each chart."""
    for picture in root.iter("{*}blip", "{*}chart", "{*}imagedata"):
        if next(picture.iterancestors("{*}del", "{*}moveFrom"), None) is not None:
            continue
        frame = next(picture.iterancestors("{*}inline", "{*}anchor", "{*}shape"), picture)
        if (extent := frame.find("{*}extent")) is None:
            yield parse_css_size(frame.get("style", ""))
        else:
            width, height = (float(extent.get(name, 0)) / _EMUS_PER_POINT for name in ("cx", "cy"))
            yield width, height


def _preprocess_part(
    part: bytes, hidden_styles: set[str | None], superscript_styles: set[str | None]
) -> etree._Element:
    root = parse_xml(part)
    if root.find(".//{*}altChunk") is not None:  # An embedded file, which only Word can merge.
        raise DocumentExtractionError("unsupported_format")
    _remove_hidden_content(root, hidden_styles)
    for embedded_object in root.iter("{*}OLEObject", "{*}objectEmbed", "{*}objectLink"):
        if next(embedded_object.iterancestors("{*}del"), None) is None:
            check_embedded_class(
                embedded_object.get("ProgID") or _get_attribute(embedded_object, "progId") or ""
            )
    _convert_special_elements(root)
    _encode_run_formatting(root, superscript_styles)
    etree.strip_tags(root, *_WRAPPER_TAGS)  # anydoc would skip table rows inside these wrappers.
    return root


def _remove_hidden_content(root: etree._Element, hidden_styles: set[str | None]) -> None:
    # An empty content control shows placeholder text. A tracked deletion may cover a whole row.
    for marker in list(root.iter("{*}showingPlcHdr", "{*}del")):
        properties = marker.getparent()
        if etree.QName(properties).localname in ("sdtPr", "trPr") and _is_enabled(marker):
            for text in properties.getparent().iter("{*}t"):
                text.text = ""
    for paragraph in list(root.iter("{*}p")):
        is_hidden_by_paragraph = _get_child_value(paragraph, "{*}pPr/{*}pStyle") in hidden_styles
        for run in list(paragraph.iter("{*}r")):
            is_hidden_by_style = (
                is_hidden_by_paragraph or _get_child_value(run, "{*}rPr/{*}rStyle") in hidden_styles
            )
            if _is_hidden(run, is_hidden_by_style):
                # Retain `fldChar`: an unterminated field would consume the following text.
                run[:] = run.findall("{*}fldChar")
                etree.strip_elements(run, "{*}ffData")
    for marker in root.findall(".//{*}p/{*}pPr/{*}rPr/{*}del"):
        paragraph = marker.getparent().getparent().getparent()
        next_element = paragraph.getnext()
        if next_element is not None and next_element.tag == paragraph.tag:
            insert_index = int(next_element.find("{*}pPr") is not None)
            next_element[insert_index:insert_index] = [
                child for child in paragraph[1:] if not child.tag.endswith("}del")
            ]
    etree.strip_elements(root, "{*}sdtPr", "{*}sdtEndPr")


def _convert_special_elements(root: etree._Element) -> None:
    """Replace symbol characters, form field values and ruby annotations with plain text."""
    for fonts in root.iterfind(".//{*}r/{*}rPr/{*}rFonts"):
        if (font := _get_attribute(fonts, "ascii") or "").lower() in SYMBOL_FONTS:
            for text in fonts.getparent().itersiblings("{*}t"):
                if len(character := (text.text or "").strip()) == 1:
                    text.text = text.text.replace(character, decode_symbol(font, ord(character)))
    for element in list(
        root.iter("{*}sym", "{*}noBreakHyphen", "{*}ruby", "{*}checkBox", "{*}ddList")
    ):
        # Insert before `fldChar`, since text after a field's start is parsed as its instruction.
        anchor = next(element.iterancestors("{*}fldChar"), element)
        text = etree.Element(etree.QName(etree.QName(element).namespace, "t"))
        text.text = _get_element_text(element)
        anchor.addprevious(text)
        element.getparent().remove(element)


def _encode_run_formatting(root: etree._Element, superscript_styles: set[str | None]) -> None:
    """Encode tabs and superscripts in the text, since anydoc's tree has neither."""
    for tab in root.findall(".//{*}r/{*}tab"):
        tab.tag = etree.QName(etree.QName(tab).namespace, "t")
        tab.text = TAB_PLACEHOLDER
    for text in root.iterfind(".//{*}r/{*}t"):
        run, content = text.getparent(), (text.text or "").replace("\t", TAB_PLACEHOLDER)
        alignment = _get_child_value(run, "{*}rPr/{*}vertAlign")
        is_superscript = (
            alignment == "superscript"
            if alignment
            else _get_child_value(run, "{*}rPr/{*}rStyle") in superscript_styles
        )
        text.text = SUPERSCRIPT_START + content + SUPERSCRIPT_END if is_superscript else content


def _find_superscript_styles(part: bytes) -> set[str | None]:
    if b"superscript" not in part:
        return set()
    return {
        _get_attribute(style, "styleId")
        for style in parse_xml(part).iter("{*}style")
        if _get_child_value(style, "{*}rPr/{*}vertAlign") == "superscript"
    } - {None}


def _get_element_text(element: etree._Element) -> str:
    match etree.QName(element).localname:
        case "sym":
            code = int(_get_attribute(element, "char") or "20", 16)
            return decode_symbol(_get_attribute(element, "font") or "", code)
        case "noBreakHyphen":
            return "-"
        case "ruby":
            return "".join(text.text or "" for text in element.iterfind("{*}rubyBase//{*}t"))
        case "checkBox":
            state = next(chain(element.iter("{*}checked"), element.iter("{*}default")), None)
            return "☑" if state is not None and _is_enabled(state) else "☐"
    selected_index = int(
        _get_child_value(element, "{*}result") or _get_child_value(element, "{*}default") or 0
    )
    return _get_child_value(element, f"{{*}}listEntry[{selected_index + 1}]") or ""


def _find_hidden_styles(part: bytes) -> set[str | None]:
    if b"vanish" not in part:
        return set()
    styles = {_get_attribute(style, "styleId"): style for style in parse_xml(part).iter("{*}style")}

    def is_hidden_style(name: str | None) -> bool:
        style = styles.pop(name, None)  # Removed during recursion, since `basedOn` may be cyclic.
        if style is None:
            return False
        is_hidden = _is_hidden(style, is_hidden_style(_get_child_value(style, "{*}basedOn")))
        styles[name] = style
        return is_hidden

    return {name for name in list(styles) if name and is_hidden_style(name)}


def _is_hidden(element: etree._Element, is_hidden_by_parent: bool) -> bool:
    toggle = element.find("{*}rPr/{*}vanish")
    return is_hidden_by_parent if toggle is None else _is_enabled(toggle)


def _is_enabled(toggle: etree._Element) -> bool:
    return _get_attribute(toggle, "val") not in ("0", "false", "off")


def _get_child_value(element: etree._Element, path: str) -> str | None:
    child = element.find(path)
    return None if child is None else _get_attribute(child, "val")


def _get_attribute(element: etree._Element, name: str) -> str | None:
    """Return attribute `name` in the element's namespace, which differs in Strict OOXML."""
    value: str | None = element.get(f"{{{etree.QName(element).namespace}}}{name}")
    return value
