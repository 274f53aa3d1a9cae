"""Read HTML and CDA narrative from the HTML5 tree that selectolax builds."""

import re
from base64 import b64decode
from contextlib import suppress
from html import escape
from io import BytesIO
from itertools import count

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from nightchart.text.documents.errors import DocumentExtractionError
from nightchart.text.documents.pictures import is_large_picture, parse_css_size
from nightchart.text.documents.symbol_fonts import SYMBOL_FONTS, decode_symbol
from nightchart.text.documents.text_builder import SUPERSCRIPT_END, SUPERSCRIPT_START, TextBuilder


def _split_tag_names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Every other element ends a line, so that an unknown element never joins adjacent words.
_INLINE_TAGS = _split_tag_names(
    "a abbr acronym b bdi bdo big cite code content data dfn em font i img ins kbd label linkhtml "
    "mark nobr q ruby samp small span strong sub sup time tt u var wbr"
)
_HIDDEN_TAGS = _split_tag_names(
    "del s strike head script style template noscript noframes xml rt rp button datalist"
)
_VOID_TAGS = _split_tag_names(
    "area base br col embed hr img input link meta param source track wbr"
)
_OPTIONAL_END_TAGS = _VOID_TAGS | _split_tag_names(
    "html head body p div center pre ul ol li dl dt dd table colgroup thead tbody tfoot tr td th "
    "option h1 h2 h3 h4 h5 h6 a b big em font i nobr small span strong sub sup tt u"
)
_MAX_COLUMNS = 100
_IMAGE_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_TABLE_ASPECT_RATIO = 2  # Assumed for a linked image that declares only one dimension.

_START_TAG_PATTERN = re.compile(r"<([a-z][\w:.-]*+)(?=([^<>]*+>|\s++[\w:-]++=)?)", re.IGNORECASE)
_END_TAG_PATTERN = re.compile(r"</([a-z][\w:.-]*+)", re.IGNORECASE)
_SELF_CLOSING_TAG_PATTERN = re.compile(r"<([a-z][\w:.-]*+)([^<>]*+)(?<=/)>", re.IGNORECASE)
_CAPTION_PATTERN = re.compile(r"(</?)caption\b", re.IGNORECASE)
_CDATA_PATTERN = re.compile(r"<!\[CDATA\[(.*?)]]>", re.DOTALL)
_LINE_TAG_PATTERN = re.compile(r"<(?:br|p|div|li|tr|h\d|paragraph|item|html|body)\b", re.IGNORECASE)
_SCRIPT_PATTERN = re.compile(
    r"<script\b[^<>]*+(?<!/)>(?:[^<]++|<(?!/?script\b))*+</script\s*+>", re.I
)
_PAGE_START_PATTERN = re.compile(r"<(?:html|body)\b", re.IGNORECASE)
# Word's comment anchors, and LibreOffice's page headers and footers.
_NON_CONTENT_SELECTOR = ".msocomanchor, div[title=header], div[title=footer]"
_EXTERNAL_CONTENT_SELECTOR = "frame, nonxmlbody"  # The report is in another file.

# The subset of CSS that determines an element's visibility and line break handling.
_DECLARATION_PATTERN = re.compile(
    r"(?<![\w-])(display|visibility|white-space|text-decoration|text-decoration-line|font-family"
    r"|vertical-align|mso-hide|mso-element)\s*+:\s*+([^;!]*+)"
)
_HIDING_DECLARATIONS = {
    "display": "none",
    "visibility": "hidden",
    "text-decoration": "line-through",
    "text-decoration-line": "line-through",
    "mso-hide": "all",
    "mso-element": "comment",
}
_CSS_COMMENT_PATTERN = re.compile(r"/\*.*?\*/|<!--|-->", re.DOTALL)
_MEDIA_RULE_PATTERN = re.compile(r"@media([^{]*+)\{((?:[^{}]*+\{[^{}]*+})*+)\s*}", re.IGNORECASE)
_SCREEN_QUERY_PATTERN = re.compile(
    r"(?:^|,)\s*+(?:only\s++)?(?:screen|all)\s*+(?:,|$)", re.IGNORECASE
)
_RELEVANT_PROPERTY_PATTERN = re.compile(
    r"display|visibility|white-space|text-decoration|vertical-align|mso-hide", re.IGNORECASE
)

_Style = dict[str, str]


def read_html(markup: str) -> TextBuilder:
    tree = LexborHTMLParser(_repair_markup(markup.lstrip("\ufeff")))
    # In concatenated pages, later titles are parsed into the body. In CDA, a title is a heading.
    if re.search(r"<(?:html|head)\b", markup, re.IGNORECASE):
        tree.strip_tags(["title"])
    if tree.css_first(_EXTERNAL_CONTENT_SELECTOR):
        raise DocumentExtractionError("unsupported_format")
    _apply_style_sheets(tree)
    for node in tree.css(_NON_CONTENT_SELECTOR):
        node.attrs["hidden"] = ""
    builder = TextBuilder()
    if tree.body:
        _add_children(
            tree.body,
            builder,
            _preserves_line_breaks(_parse_style(tree.body)) or not _LINE_TAG_PATTERN.search(markup),
        )
    if not builder.get_text() and tree.css_first("img"):
        raise DocumentExtractionError("scanned")
    return builder


def _repair_markup(markup: str) -> str:
    """Rewrite what would make an HTML parser drop text: a literal "IQ<average", or XML syntax."""
    markup = _CDATA_PATTERN.sub(lambda section: escape(section[1]), _SCRIPT_PATTERN.sub("", markup))
    markup = _SELF_CLOSING_TAG_PATTERN.sub(
        lambda tag: tag[0] if tag[1].lower() in _VOID_TAGS else f"{tag[0]}</{tag[1]}>", markup
    )
    closed_tags = {name.lower() for name in _END_TAG_PATTERN.findall(markup)}
    valid_tags = _OPTIONAL_END_TAGS | closed_tags | {"frame"}
    if _is_truncated(markup, closed_tags):
        raise DocumentExtractionError("damaged")

    def escape_invalid_tag(tag: re.Match[str]) -> str:
        name = tag[1].lower()
        if name in ("script", "style") and name not in valid_tags:
            raise DocumentExtractionError("damaged")
        return tag[0] if tag[2] and name in valid_tags else f"&lt;{tag[1]}"

    # CDA has captions outside tables, where the parser would drop their tags.
    return _CAPTION_PATTERN.sub(r"\1div", _START_TAG_PATTERN.sub(escape_invalid_tag, markup))


def _is_truncated(markup: str, closed_tags: set[str]) -> bool:
    """Return whether `markup` ends in a comment, a tag, or text of a page that uses end tags."""
    tail = markup[max(markup.rfind("<"), 0) :].rstrip()
    if markup.rfind("<!--") > markup.rfind("-->"):
        return True
    if re.fullmatch(r"<[a-z]++\s++[\w:-]++=[^<>]*+", tail, re.IGNORECASE):
        return True
    is_open = closed_tags & {"p", "div", "td", "span"} and not closed_tags & {"body", "html"}
    return bool(is_open and not tail.endswith(">") and _PAGE_START_PATTERN.search(markup))


def _select_screen_rules(css: str) -> str:
    """Unwrap the `@media` rules that apply to every screen, and remove the others."""
    return _MEDIA_RULE_PATTERN.sub(
        lambda rule: rule[2] if _SCREEN_QUERY_PATTERN.search(rule[1]) else "",
        _CSS_COMMENT_PATTERN.sub("", css),
    )


def _apply_style_sheets(tree: LexborHTMLParser) -> None:
    """Inline the style sheets' rules into `style` attributes, with the most specific last."""
    rules = [
        (selector.strip(), style)
        for style_sheet in tree.css("style:not([media=print])")
        for rule in _select_screen_rules(style_sheet.text()).split("}")
        for selectors, _, style in [rule.partition("{")]
        if _RELEVANT_PROPERTY_PATTERN.search(style)
        for selector in selectors.split(",")
    ]
    rules.sort(key=lambda rule: (rule[0].count("#"), rule[0].count(".") + rule[0].count("[")))
    for selector, style in reversed(rules):
        with suppress(SelectolaxError):  # Browsers also ignore a rule with an invalid selector.
            for node in tree.css(selector):
                node.attrs["style"] = f"{style};{node.attrs.get('style') or ''}"


def _parse_style(node: LexborNode) -> _Style:
    return dict(_DECLARATION_PATTERN.findall((node.attrs.get("style") or "").lower()))


def _is_hidden_style(style: _Style) -> bool:
    return any(
        name in _HIDING_DECLARATIONS and _HIDING_DECLARATIONS[name] in value
        for name, value in style.items()
    )


def _preserves_line_breaks(style: _Style) -> bool:
    return style.get("white-space", "").startswith(("pre", "break-spaces"))


def _is_hidden(node: LexborNode, style: _Style) -> bool:
    attributes = node.attributes
    return (
        node.tag in _HIDDEN_TAGS
        or "hidden" in attributes
        or attributes.get("revised") == "delete"
        or _is_hidden_style(style)
    )


def _get_symbol_text(node: LexborNode, style: _Style) -> str:
    """Return the decoded symbol if `node` is one character in a symbol font, or else ""."""
    font = (style.get("font-family") or node.attributes.get("face") or "").strip("'\" ").lower()
    character = node.text().strip() if font in SYMBOL_FONTS else ""
    return f"{decode_symbol(font, ord(character))} " if len(character) == 1 else ""


def _add_children(parent: LexborNode, builder: TextBuilder, preserve_breaks: bool) -> None:
    numbers = count(_get_integer_attribute(parent, "start")) if parent.tag == "ol" else None
    for node in parent.iter(include_text=True):
        tag = node.tag or "-"
        if tag == "-text":
            text = node.text_content or ""
            if preserve_breaks:
                builder.write_lines(text)
            else:
                builder.write(text.replace("\t", " "))
        elif not tag[0].isalpha() or _is_hidden(node, style := _parse_style(node)):
            continue
        elif tag in ("iframe", "embed"):
            if (node.attributes.get("src") or "about:blank") != "about:blank":
                raise DocumentExtractionError("unsupported_format")
        elif tag == "img":
            builder.has_large_picture |= is_large_picture(*_get_image_size(node))
        elif tag in ("span", "font") and (character := _get_symbol_text(node, style)):
            builder.write(character)
        elif tag in ("input", "select"):
            builder.write(f" {_get_field_value(node)} ")
        elif tag in ("thead", "tbody", "tfoot"):
            _add_rows(node, builder, preserve_breaks)
        else:
            preserve_child_breaks = (
                preserve_breaks or tag in ("pre", "textarea") or _preserves_line_breaks(style)
            )
            if tag in _INLINE_TAGS or tag.startswith(
                ("o:", "st1:", "w:")
            ):  # Word's namespaced inline tags.
                is_superscript = tag == "sup" or "super" in style.get("vertical-align", "")
                builder.write(SUPERSCRIPT_START if is_superscript else "")
                _add_children(node, builder, preserve_child_breaks)
                builder.write(SUPERSCRIPT_END if is_superscript else "")
                continue
            builder.end_line()
            if tag in ("li", "item"):
                builder.marker = f"{next(numbers)}. " if numbers else "- "
            _add_children(node, builder, preserve_child_breaks)
            builder.end_line()
            if tag in ("li", "item"):
                builder.marker = ""


def _add_rows(group: LexborNode, builder: TextBuilder, preserve_breaks: bool) -> None:
    rowspan_ends: dict[int, int] = {}  # The row index at which each column's rowspan ends.
    for row_index, row in enumerate(node for node in group.iter() if node.tag == "tr"):
        cells: list[TextBuilder | None] = []
        for node in () if _is_hidden(row, _parse_style(row)) else row.iter():
            if node.tag not in ("td", "th") or _is_hidden(node, style := _parse_style(node)):
                continue
            while rowspan_ends.get(len(cells), 0) > row_index:
                cells.append(None)
            cell = TextBuilder()
            _add_children(node, cell, preserve_breaks or _preserves_line_breaks(style))
            for grid_cell in [
                cell,
                *[None] * (min(_get_integer_attribute(node, "colspan"), _MAX_COLUMNS) - 1),
            ]:
                rowspan_ends[len(cells)] = row_index + _get_integer_attribute(node, "rowspan")
                cells.append(grid_cell)
        builder.add_row(cells)


def _get_image_size(image: LexborNode) -> tuple[float, float]:
    """Return the displayed width and height of an `img` element in points, or 0 if unknown."""
    attributes = image.attributes
    width, height = parse_css_size(
        f"width:{attributes.get('width')};height:{attributes.get('height')};"
        f"{attributes.get('style')}"
    )
    if width and height:
        return width, height
    intrinsic_width, intrinsic_height = _read_data_url_size(attributes.get("src") or "")
    aspect_ratio = intrinsic_width / intrinsic_height if intrinsic_height else _TABLE_ASPECT_RATIO
    width = width or height * aspect_ratio or intrinsic_width
    return width, width / aspect_ratio


def _read_data_url_size(url: str) -> tuple[float, float]:
    """Return the size in points of the image in a Base64 data URL, or else (0, 0)."""
    if not (content := url.partition(";base64,")[2]):
        return 0, 0
    from PIL import Image  # Deferred, since few documents need it.

    try:
        with Image.open(BytesIO(b64decode(content)), formats=_IMAGE_FORMATS) as image:
            return parse_css_size(f"width:{image.width}px;height:{image.height}px")
    except OSError, ValueError, Image.DecompressionBombError:
        return 0, 0


def _get_field_value(field: LexborNode) -> str:
    """Return the displayed value of an `input` or `select` element."""
    if field.tag == "select":
        selected_option = field.css_first("option[selected]") or field.css_first("option")
        return selected_option.text() if selected_option else ""
    input_type = (field.attributes.get("type") or "text").lower()
    if input_type in ("checkbox", "radio"):
        return "☑" if "checked" in field.attributes else "☐"
    return (field.attributes.get("value") or "") if input_type in ("text", "number", "date") else ""


def _get_integer_attribute(node: LexborNode, attribute: str) -> int:
    value = (node.attributes.get(attribute) or "")[:9]
    return int(value) if value.isdecimal() else 1
