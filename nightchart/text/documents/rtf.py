"""Read RTF with anydoc, after a pass over its tokens repairs what anydoc would misread."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from nightchart.text.documents.anydoc_adapter import check_embedded_class, read_with_anydoc
from nightchart.text.documents.errors import MAX_NESTING_DEPTH, DocumentExtractionError
from nightchart.text.documents.pictures import is_large_picture
from nightchart.text.documents.symbol_fonts import SYMBOL_FONTS, decode_symbol
from nightchart.text.documents.text_builder import (
    SUPERSCRIPT_END,
    SUPERSCRIPT_START,
    TAB_PLACEHOLDER,
    TextBuilder,
)

_TOKEN_PATTERN = re.compile(
    r"""
    (?P<text>(?:[^\\{}\r\n]++|\\'[0-9a-f]{2})++)  # A whole run: an image has millions of bytes.
    | \\(?P<word>[a-z]{1,32})(?P<parameter>-?\d{1,10})?[ ]?
    | \\(?P<symbol>[^a-z])
    | (?P<brace>[{}])
    | [\r\n\\]
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TWIPS_PER_POINT = 20
_HEADER_FOOTER_WORDS = {name + pages for name in ("header", "footer") for pages in ("", *"lrf")}
_CHARACTER_WORD_PATTERN = re.compile(r"u|tab|line|e[mn](?:dash|space)|bullet|[lr](?:dbl)?quote")
_CONTROL_WORD_REPLACEMENTS = {
    "\\fcharset79": "\\fcharset129",  # Mac Korean is EUC-KR.
    "\\ansicpg10003": "\\ansicpg949",
    "\\do": "\\shpinst",  # WordPad's and Word 95's text boxes.
    "\\dptxbxtext": "\\shptxt",
}
_HANGUL_ESCAPES_PATTERN = re.compile(r"(?:\\'(?:b.|c[0-8])\\'[a-f].){2}", re.IGNORECASE)
_HANGUL_MOJIBAKE_PATTERN = re.compile(r"(?!(.)\1{3})(?:[°-È][¡-þ]){3}")
_SINGLE_CHARACTER_PATTERN = re.compile(r"( *+)(?:\\'(..)|(\S))( *+)")
_SYMBOL_FIELD_PATTERN = re.compile(r'[^}]{0,200}?SYMBOL (\d{1,5}) \\\\f "([^"]++)"')
_EMPTY_RESULT_PATTERN = re.compile(r"(?:\\[a-z]++-?\d*+|[\s{])*+}")
_MARK_FRAGMENT_PATTERN = re.compile(r"[\d ,()\[\]-]{1,20}|[a-z]{1,2}\)? ?")
_NON_ASCII_PATTERN = re.compile(r"[^\0-\x7f]++")


@dataclass
class _RtfGroupState:
    is_hidden: bool = False
    is_deleted: bool = False
    is_duplicate: bool = False
    is_text_box: bool = False
    is_superscript: bool = False
    is_header_or_footer: bool = False
    font: str = ""
    destination: str = ""

    @property
    def is_visible(self) -> bool:
        return not (self.is_hidden or self.is_deleted or self.is_duplicate)


def read_rtf(body: bytes, encoding: str) -> TextBuilder:
    builder, repairer = TextBuilder(), _RtfRepairer()
    for document in repairer.iter_documents(_decode_rtf(body, encoding)):
        if "\\ansicpg" not in document[:200] and _HANGUL_ESCAPES_PATTERN.search(document):
            document = re.sub(
                r"\\rtf1? ?(\\ansi\b ?)?", r"\\rtf1\\ansi\\ansicpg949 ", document, count=1
            )
        builder.extend(read_with_anydoc(document.encode("latin-1"), "rtf"))
    if "\ufffd" in (text := builder.get_text()) or _HANGUL_MOJIBAKE_PATTERN.search(text):
        raise DocumentExtractionError("bad_encoding")
    builder.has_large_picture = any(
        is_large_picture(_compute_length(picture, "w", "x"), _compute_length(picture, "h", "y"))
        for picture in repairer.pictures
    )
    return builder


def _compute_length(picture: dict[str, int], side: str, axis: str) -> float:
    """Return the displayed length of one side of `picture` in points."""
    is_metafile = "wmetafile" in picture or "emfblip" in picture
    points_per_unit = 72 / 2540 if is_metafile else 0.75  # Hundredths of a millimeter, or pixels.
    length = picture.get(f"pic{side}goal", 0) / _TWIPS_PER_POINT or (
        picture.get(f"pic{side}", 0) * points_per_unit
    )
    return length * picture.get(f"picscale{axis}", 100) / 100


def _decode_rtf(body: bytes, encoding: str) -> str:
    """Decode `body`, escaping non-ASCII text if it is valid in `encoding`.

    Otherwise the bytes pass through as Latin-1, and the document's code page applies.
    """
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.isascii() or re.search(rb"\\bin\d", body):
        return body.decode("latin-1")
    try:
        return _NON_ASCII_PATTERN.sub(lambda run: _escape_unicode(run[0]), body.decode(encoding))
    except UnicodeError, LookupError:
        return body.decode("latin-1")


def _escape_unicode(text: str) -> str:
    units = memoryview(text.encode("utf-16")[2:]).cast("h")
    return "{\\uc0" + "".join(f"\\u{unit} " for unit in units) + "}"


class _RtfRepairer:
    def __init__(self) -> None:
        self.pictures: list[dict[str, int]] = []  # The control words of each picture in the body.
        self._picture: dict[str, int] = {}
        self._output_tokens: list[str] = []
        self._groups = [_RtfGroupState()]
        self._default_font = ""
        self._has_open_row = False
        self._symbol_fonts: dict[str, str] = {}
        self._field: dict[str, str] = {}
        self._choices: list[str] = []

    def iter_documents(self, rtf: str) -> Iterator[str]:
        """Yield each document concatenated in `rtf`, repaired and with hidden text removed."""
        position = 0
        while token := _TOKEN_PATTERN.match(rtf, position):
            position = token.end()
            text, word, parameter, escape, brace = token.groups()
            if word == "rtf" and len(self._groups) == 2 and len(self._output_tokens) > 1:
                yield self._join_tokens(self._output_tokens[:-1])
                self._output_tokens, self._default_font, self._has_open_row = ["{"], "", False
                self._symbol_fonts = {}
            if word == "bin":
                position += max(int(parameter or 0), 0)
            elif word:
                self._add_control_word(word, parameter or "")
                if word == "fldinst" and (match := _SYMBOL_FIELD_PATTERN.match(rtf, position)):
                    self._field["sign"] = decode_symbol(match[2], int(match[1]))
                elif word == "fldrslt":
                    self._end_field(is_blank=bool(_EMPTY_RESULT_PATTERN.match(rtf, position)))
            elif brace:
                self._add_brace(brace)
            elif escape == "*":
                # `\*` marks an ignorable group only at the group's start, not in a styled run.
                if self._output_tokens[-1] == "{":
                    self._output_tokens.append(token[0])
            elif (text or escape) and self._groups[-1].is_visible:
                self._add_text(token[0])
        if len(self._groups) > 1:
            raise DocumentExtractionError("damaged")
        yield self._join_tokens(self._output_tokens)

    def _join_tokens(self, tokens: list[str]) -> str:
        return "".join(tokens) + "\\row" * self._has_open_row

    def _add_text(self, text: str) -> None:
        group = self._groups[-1]
        if group.destination == "fonttbl":
            if (name := text.strip(" ;").lower()) in SYMBOL_FONTS:
                self._symbol_fonts[group.font] = name
        elif group.destination == "ffl" and self._choices:
            self._choices[-1] += text
        elif group.destination == "objclass":
            check_embedded_class(text)
        elif (
            group.is_superscript
            and not group.destination
            and _MARK_FRAGMENT_PATTERN.fullmatch(text)
            and not re.match(r"\\u-?\d", self._output_tokens[-1])
        ):
            text = _escape_unicode(SUPERSCRIPT_START + text + SUPERSCRIPT_END)
        elif (font := self._symbol_fonts.get(group.font)) and (
            match := _SINGLE_CHARACTER_PATTERN.fullmatch(text)
        ):
            code = int(match[2], 16) if match[2] else ord(match[3])
            if not re.match(
                r"\\u-?\d", self._output_tokens[-1]
            ):  # After `\uN`, `text` is only its fallback.
                text = match[1] + _escape_unicode(decode_symbol(font, code)) + match[4]
        if not group.destination:
            text = text.replace("\t", _escape_unicode(TAB_PLACEHOLDER))
        self._output_tokens.append(text)

    def _end_field(self, is_blank: bool) -> None:
        """Emit the value of a symbol, checkbox or dropdown field, which Word does not store."""
        field, choices, self._field, self._choices = self._field, self._choices, {}, []
        # An `ffres` of 25 means that the field has its default value.
        state = int(field.get("ffdefres" if field.get("ffres", "25") == "25" else "ffres") or 0)
        if not self._groups[-1].is_visible:
            return
        if field.get("fftype") == "1":
            self._output_tokens.append(_escape_unicode("☑" if state == 1 else "☐"))
        elif is_blank:
            self._output_tokens += (
                [_escape_unicode(field["sign"])] if "sign" in field else choices[state:][:1]
            )

    def _add_brace(self, brace: str) -> None:
        if brace == "{":
            self._groups.append(replace(self._groups[-1], is_text_box=False))
            if len(self._groups) > MAX_NESTING_DEPTH:
                raise DocumentExtractionError("too_complex")
            if self._output_tokens[-1:] == ["\\upr "]:  # The fallback for non-Unicode readers.
                self._output_tokens[-1] = "{\\*\\standin "
            else:
                self._output_tokens.append("{")
        elif len(self._groups) > 1:  # An unmatched closing brace is ignored.
            self._output_tokens.append("\\line }" if self._groups.pop().is_text_box else "}")

    def _add_control_word(self, word: str, parameter: str) -> None:
        group, token = self._groups[-1], f"\\{word}{parameter}"
        token = _CONTROL_WORD_REPLACEMENTS.get(token, token)
        if group.destination == "pict":
            self._picture[word] = int(parameter or 0)
        match word:
            case "pict":
                group.destination, self._picture = word, {}
                if group.is_visible and not group.is_header_or_footer:
                    self.pictures.append(self._picture)
            case _ if word in _HEADER_FOOTER_WORDS:
                group.is_header_or_footer = True
            case "v":
                group.is_hidden = parameter != "0"
            case "deleted" | "mvf":
                group.is_deleted = parameter != "0"
            case "f":
                group.font = parameter
            case "fonttbl" | "objclass" | "listtext" | "pntext" | "objdata":
                group.destination = word
            case "super" | "sub" | "nosupersub":
                group.is_superscript = word == "super" and parameter != "0"
            case "up":
                group.is_superscript = parameter != "0"
            case "tab" if not group.destination:  # anydoc would convert it to a space.
                token = _escape_unicode(TAB_PLACEHOLDER)
                self._output_tokens += [token] if group.is_visible else []
                return
            case "ffl":
                group.destination = word
                self._choices.append("")
            case "plain":
                group.font = ""
                group.is_hidden = group.is_deleted = group.is_superscript = False
                token += self._default_font
            case "deff":
                self._default_font = f"\\f{parameter}"
                token += self._default_font
            case "cell" | "row":
                self._has_open_row = word == "cell"
            case "shptxt" | "dptxbxtext":
                group.is_text_box = True
                token += "\\line"
            case "shprslt":  # A duplicate of the text box, for older readers.
                group.is_duplicate = True
            case "ud" if self._output_tokens[-1] == "\\*":
                self._output_tokens[-1] = ""
                return
            case "fftype" | "ffres" | "ffdefres":
                self._field[word] = parameter
            case "u" if not -(2**15) <= int(parameter or 0) < 2**16:
                raise DocumentExtractionError("damaged")
            case "u":
                code = int(parameter or 0) % 2**16
                if font := self._symbol_fonts.get(group.font):
                    token = f"\\u{ord(decode_symbol(font, code))}"
                elif group.destination == "ffl" and self._choices:
                    self._choices[-1] += f"{token} "
        if group.is_visible or not _CHARACTER_WORD_PATTERN.fullmatch(word):
            self._output_tokens.append(f"{token} ")
