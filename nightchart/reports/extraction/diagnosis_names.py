"""Load the lexicon's diagnoses, and find their names, abbreviations and codes in a batch."""

import re
from functools import cache

import msgspec
import numpy as np

from nightchart.errors import NightchartError
from nightchart.text import lexicon
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.folding import fold_texts
from nightchart.text.spans import Spans, select_longest
from nightchart.text.tokenizer import DIGIT, LATIN_LETTER

# A bare number such as 317 is a code only in brackets or at the start of a line.
CODE_PATTERN = re.compile(
    r"(?<![a-z\d.])(?:[fgrv]\d\d(?:\.?\d{1,3})?|[68][a-e]\d\d(?:\.\w\w?)?|[23]\d\d\.\d\d?"
    r"|(?<![^(\n])31\d(?=\)| [a-z]|$))(?![a-z\d])",
    re.MULTILINE,
)
# Follows an abbreviation that is not a diagnosis, as in "ID: 1234", "MR. KIM" or "GAD-7".
_IDENTIFIER_PATTERN = re.compile(
    r" ?[:#-]? ?\d{3}(?!\.\d|\b)|(?<=mr)\. \w| no\b\.| number|(?<=gad)-?\d"
)


class DiagnosisEntry(msgspec.Struct, forbid_unknown_fields=True):
    """An entry of `diagnoses.toml`, whose comments describe the fields."""

    id: str
    names: list[str] = []
    abbreviations: list[str] = []
    labels: list[str] = []
    codes: list[str] = []
    icd10: dict[str, str] = {}
    icd10_by_name: dict[str, list[str]] = {}
    signs: list[str] = []
    abilities: list[str] = []
    constructs: list[str] = []
    fsiq: tuple[float, float] | None = None
    adaptive_score: tuple[float, float] | None = None
    is_apart_from_low_iq: bool = False


@cache
def load_diagnoses() -> dict[str, DiagnosisEntry]:
    """Return the diagnoses by id. A site's entry extends the lists and overrides the ranges."""
    try:
        entries = msgspec.convert(lexicon.load("diagnoses")["diagnoses"], list[DiagnosisEntry])
    except msgspec.ValidationError as error:
        raise NightchartError(
            f"In the directory NIGHTCHART_LEXICON, diagnoses.toml has an invalid entry: {error}. "
            f"The keys are {', '.join(DiagnosisEntry.__struct_fields__)}."
        ) from None
    diagnoses: dict[str, DiagnosisEntry] = {}
    for entry in entries:
        if (merged := diagnoses.setdefault(entry.id, entry)) is not entry:
            for field in DiagnosisEntry.__struct_fields__[1:]:
                old, new = getattr(merged, field), getattr(entry, field)
                setattr(merged, field, old + new if isinstance(new, list) else old or new)
    return diagnoses


def find_diagnosis_by_code(code: str) -> str | None:
    """Return the id of the diagnosis with the longest prefix of the lowercase `code`."""
    ids, key = _load_ids_by_code_prefix(), code.replace(".", "")
    return next((ids[key[:end]] for end in range(len(key), 1, -1) if key[:end] in ids), None)


def find_diagnosis_names(annotated: AnnotatedText) -> Spans:
    """Return every name, uppercase abbreviation and code, labeled with its diagnosis id."""
    ids = tuple(load_diagnoses())
    matches = annotated.get_spans("diagnoses.names", "diagnoses.abbreviations")
    is_rejected = matches.has_label(*(f"abbreviations.{diagnosis_id}" for diagnosis_id in ids))
    abbreviations = matches[is_rejected]
    quotes = annotated.get_quotes(abbreviations.starts, abbreviations.ends)
    is_rejected[is_rejected] = [
        not quote.isupper() or bool(_IDENTIFIER_PATTERN.match(annotated.text, end))
        for quote, end in zip(quotes, abbreviations.ends.tolist(), strict=True)
    ]
    names = label_with_diagnoses(matches[~is_rejected])
    code_rows = [
        (*match.span(), ids.index(diagnosis))
        for start in _find_code_candidates(annotated)
        if (match := CODE_PATTERN.match(annotated.text, start))
        and (diagnosis := find_diagnosis_by_code(match[0]))
    ]
    columns = np.array(code_rows, dtype=np.intp).reshape(-1, 3).T
    columns = np.hstack([columns, [names.starts, names.ends, names.labels]])
    return select_longest(Spans(columns[0], columns[1], columns[2], ids))


def label_with_diagnoses(matches: Spans) -> Spans:
    """Replace labels such as "diagnoses.signs.adhd" with diagnosis ids."""
    return Spans(
        matches.starts,
        matches.ends,
        np.array(_get_diagnosis_indices(matches.label_names)).take(matches.labels),
        tuple(load_diagnoses()),
    )


@cache
def _get_diagnosis_indices(label_names: tuple[str, ...]) -> list[int]:
    return [list(load_diagnoses()).index(name.split(".", 2)[2]) for name in label_names]


def _find_code_candidates(annotated: AnnotatedText) -> list[int]:
    """Return the starts of "f90", "6a05" and "314.01", and of few other numbers."""
    tokens, classes = annotated.tokens.spans, annotated.tokens.character_classes
    numbers = tokens[np.flatnonzero(tokens.labels == DIGIT)]
    has_prefix = classes[numbers.starts - 1] == LATIN_LETTER
    has_suffix = classes[numbers.ends] == LATIN_LETTER
    lengths = numbers.ends - numbers.starts
    is_dsm_code = (lengths >= 3) & (annotated.tokens.codes[numbers.starts] != ord("1"))
    is_candidate = has_prefix | (has_suffix & (lengths == 1)) | is_dsm_code
    starts: list[int] = (numbers.starts - has_prefix)[is_candidate].tolist()
    return starts


@cache
def _load_ids_by_code_prefix() -> dict[str, str]:
    return {
        fold_texts([code]).text.strip().replace(".", ""): diagnosis.id
        for diagnosis in reversed(load_diagnoses().values())
        for code in diagnosis.codes
    }
