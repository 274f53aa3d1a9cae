"""Convert anydoc's document tree of an RTF or DOCX file to text."""

import re
from collections.abc import Sequence
from typing import Literal

import anydoc

from nightchart.text.documents.errors import DocumentExtractionError
from nightchart.text.documents.text_builder import TextBuilder, format_list_marker

_GRAPHIC_CLASS_PATTERN = re.compile(
    r"\s*(?:Equation|PBrush|Paint\.|Photoshop|MSPhotoEd|Word\.Picture|Static|MSGraph|Excel\.Chart)",
    re.IGNORECASE,
)


def check_embedded_class(class_name: str) -> None:
    """Raise unless an OLE object of `class_name` is a graphic, since anydoc drops its content."""
    if not _GRAPHIC_CLASS_PATTERN.match(class_name):
        raise DocumentExtractionError("unsupported_format")


def read_with_anydoc(body: bytes, body_format: Literal["rtf", "docx"]) -> TextBuilder:
    try:
        document = anydoc.to_document(body, body_format)
    except anydoc.ResourceLimitError:
        raise DocumentExtractionError("too_complex") from None
    builder = _add_blocks(document.blocks, TextBuilder())
    for note in document.notes:
        _add_blocks(note.blocks, builder)
    if document.assets and not builder.get_text():
        raise DocumentExtractionError("scanned")
    return builder


def _add_blocks(blocks: Sequence[anydoc.Block], builder: TextBuilder) -> TextBuilder:
    for block in blocks:
        if table := block.table:
            for row in table.grid:
                cells = [slot.cell for slot in row]
                builder.add_row(
                    [_add_blocks(cell.blocks, TextBuilder()) if cell else None for cell in cells]
                )
        elif list_block := block.list:
            for number, item in enumerate(list_block.items, list_block.start):
                label = "" if list_block.marker == "bullet" else f"{number}."
                builder.marker = format_list_marker(item.marker_label or label)
                _add_blocks(item.blocks, builder)
            builder.marker = ""
        else:
            _add_blocks(block.blocks or (), builder)
            _add_inlines(block.content or (), builder)
            builder.write_lines(block.text or "")
            builder.end_line()
    return builder


def _add_inlines(inlines: Sequence[anydoc.Inline], builder: TextBuilder) -> None:
    for inline in inlines:
        if inline.kind == "line_break":
            builder.end_line()
        elif inline.kind == "checkbox":
            builder.write("☑" if inline.checked else "☐")
        elif inline.kind == "link":
            _add_inlines(inline.content or (), builder)
        elif not (inline.style and inline.style.strike):
            builder.write(inline.text or "")
