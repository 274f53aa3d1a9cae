"""Map a site's labels to the diagnoses of the lexicon."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, get_args

from nightchart.reports.extraction.diagnosis_names import (
    CODE_PATTERN,
    find_diagnosis_by_code,
    load_diagnoses,
)
from nightchart.results import Severity
from nightchart.text import lexicon
from nightchart.text.folding import fold_texts
from nightchart.text.phrase_matcher import PhraseMatcher
from nightchart.text.tokenizer import tokenize_text

_CODE_RANGE_PATTERN = re.compile(r"f(\d\d) ?(?:[-~]|to) ?f?(\d\d)(?![\d.])")
_CAMEL_CASE_PATTERN = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_SEPARATOR_PATTERN = re.compile(r"[,;+&)]|\b(?:and|with|plus)\b|및")
_MIN_UNAMBIGUOUS_LENGTH = 4  # "ID" in "patient ID" and "MR" in "MR imaging" are not diagnoses.
_SEVERITIES: tuple[str, ...] = get_args(Severity)
_PLAIN_KEYWORDS = frozenset({"qualifiers", "subtypes", "both", "neither"})

type SeveritiesByDiagnosis = Mapping[str, Sequence[str]]


class LabelMeaning(NamedTuple):
    """If both sets are empty, the label is not checked against a conclusion."""

    diagnoses: frozenset[str]
    needs_all: bool
    excluded: frozenset[str]  # The diagnoses of the model's other labels, and those it denies.
    severities: SeveritiesByDiagnosis  # Mildest first. A diagnosis of any severity has no key.
    is_relative: bool  # Like "both" or "other", it names no diagnosis itself.


class _ParsedLabel(NamedTuple):
    named: frozenset[str]
    denied: frozenset[str]
    keywords: frozenset[str]  # The keys of `[labels]` in `diagnoses.toml` that match.
    is_fully_matched: bool
    severities: SeveritiesByDiagnosis
    codes: Mapping[str, str]  # Maps a dotless code to its diagnosis, unless that has severities.


def map_labels(labels: Sequence[str]) -> dict[str, LabelMeaning]:
    """Return the meaning of each of one model's `labels`, which depends on the others."""
    all_named = frozenset().union(*(_parse_label(label).named for label in labels))
    meanings = {}
    for label in labels:
        named, denied, keywords, _, severities, _ = _parse_label(label)
        is_relative = not (named or denied)
        if not named and "both" in keywords and len(all_named) == 2:
            named = all_named
        is_matched = named or denied or "neither" in keywords
        excluded = (all_named | denied) - named if is_matched else frozenset()
        meanings[label] = LabelMeaning(
            named, "either" not in keywords, excluded, severities, is_relative
        )
    return meanings


def name_diagnoses(
    meanings: Mapping[str, LabelMeaning], format_name: Callable[[str], str]
) -> dict[str, str]:
    """Map each diagnosis of a model to the label for it alone, or else to `format_name` of it."""
    return {
        diagnosis: format_name(diagnosis)
        for meaning in meanings.values()
        for diagnosis in meaning.diagnoses | meaning.excluded
    } | {
        min(meaning.diagnoses): label
        for label, meaning in meanings.items()
        if len(meaning.diagnoses) == 1 and not meaning.severities
        if "subtypes" not in _parse_label(label).keywords
    }


def get_plain_diagnoses(label: str) -> frozenset[str]:
    """Return the diagnoses that `label` states, and none for "R/O ADHD" or "ADHD or ID"."""
    return _parse_label(label).named if _is_plain(label) else frozenset()


def find_covering_label(name: str, labels: Collection[str]) -> str | None:
    """Return the most specific of `labels` that is true of a patient with the diagnoses `name`.

    "F70 + F90.0" gives "both", and "F71" gives "moderate ID" or else "ID". Diagnoses that no label
    names are ignored beside one that a label does. Returns None if the choice is ambiguous.
    """
    specificities = {
        label: _compute_specificity(label)
        for label in _find_same_diagnosis_labels(name, labels)
        if _is_subtype(name, label)
    }
    highest = max(specificities.values(), default=0)
    best_labels = [label for label, value in specificities.items() if value == highest]
    return best_labels[0] if len(best_labels) == 1 else None


def find_narrower_labels(name: str, labels: Collection[str]) -> list[str]:
    """Return those `labels` that are subtypes of `name`, as "mild ID" is of "ID"."""
    return [
        label for label in _find_same_diagnosis_labels(name, labels) if _is_subtype(label, name)
    ]


def _find_same_diagnosis_labels(name: str, labels: Collection[str]) -> list[str]:
    if not _is_plain(name):
        return []
    meanings = map_labels(list(labels))
    plain_meanings = {label: meanings[label] for label in labels if _is_plain(label)}
    parsed = _parse_label(name)
    if "neither" in parsed.keywords:
        return [
            label
            for label, meaning in plain_meanings.items()
            if meaning.excluded and not meaning.diagnoses
        ]
    known_diagnoses = frozenset().union(*(meaning.diagnoses for meaning in meanings.values()))
    diagnoses = map_labels([*labels, name])[name].diagnoses & known_diagnoses
    return [
        label
        for label, meaning in plain_meanings.items()
        if diagnoses and meaning.diagnoses == diagnoses
    ]


def _is_plain(label: str) -> bool:
    parsed = _parse_label(label)
    is_qualified = "?" in label or parsed.denied or not parsed.keywords <= _PLAIN_KEYWORDS
    # "ADHD negative" and "other ADHD" are no statements of ADHD.
    is_contradictory = parsed.named and "neither" in parsed.keywords
    return parsed.is_fully_matched and not (is_qualified or is_contradictory)


def _is_subtype(name: str, label: str) -> bool:
    """Return whether `name` has each severity, code and subtype that `label` specifies."""
    narrow, broad = _parse_label(name), _parse_label(label)
    has_severities = all(
        set(narrow.severities.get(diagnosis, _SEVERITIES)) <= set(severities)
        for diagnosis, severities in broad.severities.items()
    )
    # A name without codes may be any code of its diagnosis, so it only fits a whole category.
    has_codes = all(
        any(code.startswith(prefix) for code in narrow.codes)
        or (len(prefix) == 3 and diagnosis not in narrow.codes.values())
        for prefix, diagnosis in broad.codes.items()
    )
    return has_severities and has_codes and "subtypes" not in broad.keywords


def _compute_specificity(label: str) -> int:
    parsed = _parse_label(label)
    return sum(map(len, parsed.codes)) + sum(
        len(_SEVERITIES) - len(severities) for severities in parsed.severities.values()
    )


@lru_cache(maxsize=4096)
def _parse_label(label: str) -> _ParsedLabel:
    text = fold_texts([_CAMEL_CASE_PATTERN.sub(" ", label).replace("_", " ")]).text
    codes, keywords = CODE_PATTERN.findall(text), set()
    if code_range := _CODE_RANGE_PATTERN.search(text):
        codes += [f"f{number:02}" for number in range(int(code_range[1]), int(code_range[2]) + 1)]
    coded_diagnoses = {code: name for code in codes if (name := find_diagnosis_by_code(code))}
    named = list(coded_diagnoses.values())
    if code_range and len(set(named)) > 1:
        keywords.add("either")
    severities = [
        (diagnosis, severity)
        for code, diagnosis in coded_diagnoses.items()
        if (severity := _find_code_severity(diagnosis, code))
    ]
    subtype_codes = {
        code.replace(".", ""): diagnosis
        for code, diagnosis in coded_diagnoses.items()
        if not code_range and _SEVERITIES[0] not in load_diagnoses()[diagnosis].icd10
    }

    text = " ".join(CODE_PATTERN.sub(" ", text).replace("(-)", " negative").split())
    text = f"\n\n{text}\n\n"
    matches = _load_label_matcher().match_phrases(tokenize_text(text))
    spans, suffixes = matches.get_spans("*"), matches.get_spans("not_after")
    phrases = [text[start:end] for start, end in zip(spans.starts, spans.ends, strict=True)]
    is_fully_matched = sum(map(str.isalpha, text)) == sum(map(str.isalpha, "".join(phrases)))
    denied: list[str] = []
    mentions = [(0, diagnosis) for diagnosis in named]
    for phrase, start, label_index, suffix_count in zip(
        phrases,
        spans.starts.tolist(),
        spans.labels,
        suffixes.count_inside(spans.starts, spans.ends),
        strict=True,
    ):
        kind, _, diagnosis = spans.label_names[label_index].partition(".")
        is_long = len(phrase) >= _MIN_UNAMBIGUOUS_LENGTH or not phrase.isascii()
        if not ((kind == "names" and is_long) or is_fully_matched or kind.startswith("not_")):
            continue
        if kind in ("names", "aliases"):
            (denied if "not_before" in keywords else named).append(diagnosis)
            mentions.append((start, diagnosis))
        elif suffix_count and named:
            denied.append(named.pop())
        elif kind != "severity":
            keywords.add(kind)
    if "not_before" in keywords and not denied:  # As in "non-F90".
        named, denied = [], named
    if is_fully_matched and mentions:
        words = matches.get_spans(*(f"severity.{severity}" for severity in _SEVERITIES))
        for start, end, label_index in zip(words.starts, words.ends, words.labels, strict=True):
            severity = words.label_names[label_index].partition(".")[2]
            severities.append((_find_modified_diagnosis(text, start, end, mentions), severity))
    if "or_worse" in keywords and severities:
        keywords.remove("or_worse")
        severities.append((severities[-1][0], _SEVERITIES[-1]))
    if severities and len(set(named)) == 1:
        keywords.discard("either")  # As in "mild or moderate ID".
    return _ParsedLabel(
        frozenset(named),
        frozenset(denied),
        frozenset(keywords),
        is_fully_matched,
        _build_severity_ranges([pair for pair in severities if pair[0] in named]),
        subtype_codes,
    )


def _find_code_severity(diagnosis: str, code: str) -> str | None:
    codes = load_diagnoses()[diagnosis].icd10
    return next((key for key in _SEVERITIES if codes.get(key) == code[:3].upper()), None)


def _find_modified_diagnosis(
    text: str, start: int, end: int, mentions: list[tuple[int, str]]
) -> str:
    """Return the diagnosis that a severity word directly precedes, or else the one before it."""
    following = [mention for mention in mentions if mention[0] >= start]
    preceding = [mention for mention in mentions if mention[0] < start]
    if following and not (preceding and _SEPARATOR_PATTERN.search(text[end : following[0][0]])):
        return following[0][1]
    return preceding[-1][1]


def _build_severity_ranges(pairs: list[tuple[str, str]]) -> SeveritiesByDiagnosis:
    """Return each diagnosis's severities from its mildest to its worst, unless that is all."""
    ranges = {}
    for diagnosis in dict(pairs):
        ranks = [_SEVERITIES.index(severity) for name, severity in pairs if name == diagnosis]
        if (severities := _SEVERITIES[min(ranks) : max(ranks) + 1]) != _SEVERITIES:
            ranges[diagnosis] = severities
    return ranges


@cache
def _load_label_matcher() -> PhraseMatcher:
    diagnoses, word_lists = load_diagnoses().values(), lexicon.load("diagnoses")
    names = {f"names.{diagnosis.id}": diagnosis.names for diagnosis in diagnoses}
    aliases = {
        f"aliases.{diagnosis.id}": diagnosis.abbreviations + diagnosis.labels
        for diagnosis in diagnoses
    }
    severities = {f"severity.{key}": words for key, words in word_lists["severity"].items()}
    return PhraseMatcher(names | aliases | severities | word_lists["labels"])
