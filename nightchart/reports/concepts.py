"""Encode a report's facts as binary features, and define what each says about a diagnosis.

| Concept | Example |
| --- | --- |
| A finding | `#symptom.IA7=present`, `#score.inattention=clinical`, `#diagnosis.adhd=excluded` |
| A count of a diagnosis's findings | `#symptom.adhd.present≥4` |
| A bin of a cognitive or adaptive score | `#fsiq<70` |
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from nightchart.reports.extraction import Facts
from nightchart.reports.extraction.diagnosis_names import load_diagnoses
from nightchart.results import PsychometricScore
from nightchart.text.lexicon.instruments import get_construct

CONCEPT_PREFIX = "#"  # It sorts before every letter, so concepts come first in a vocabulary.
# A less certain symptom is a feature, but is wrong too often to show to a physician as evidence.
MIN_QUOTED_CONFIDENCE = 0.7

_ADHD, _LOW_IQ_DIAGNOSIS = "adhd", "intellectual_disability"
# The subject may be a site's diagnosis id, which can have any character.
_CONCEPT_PATTERN = re.compile(r"(?s)#(\w+)(?:\.(.*)[.=](\w+))?(?:([<≥])(\d+))?")
# Thresholds are densest near diagnostic cutoffs. Index scores correlate strongly with the
# full-scale IQ, so they have fewer thresholds.
_THRESHOLDS_BY_MEASURE = {"fsiq": (60, 70, 75, 80, 85, 95, 110), "adaptive": (60, 70, 80, 90)}
_INDEX_THRESHOLDS = (70, 85, 100)
_COUNT_THRESHOLDS = (1, 2, 4, 6)

# DSM-5 puts a deficit two standard deviations below the mean, with a margin of error of 5 points.
_MAX_CLINICAL_SCORE, _MAX_BORDERLINE_SCORE = 70, 75
_MIN_NORMAL_SCORES = {"intelligence": 80, "adaptive": 85}
_CONSTRUCTS_BY_COMPOSITE = {
    **dict.fromkeys(("fsiq", "nviq", "gai"), "intelligence"),
    **dict.fromkeys(("adaptive_composite", "sq"), "adaptive"),
}
_DIRECTIONS_BY_VALUE = {
    **dict.fromkeys(("present", "clinical", "borderline", "affirmed", "suspected"), 1),
    **dict.fromkeys(("negated", "normal", "excluded"), -1),
}

type Finding = tuple[str, int, int, bool]
"""A finding's concept, its start and end in the original text, and whether it may be quoted."""


class Concept(NamedTuple):
    """The parts of a concept's name, and its clinical meaning."""

    kind: str  # "symptom", "score" or "diagnosis", or the measure of a score bin.
    subject: str | None  # A symptom's code, a construct or a diagnosis id.
    value: str | None  # An assertion, an interpretation or a status.
    operator: str | None  # None for a finding.
    threshold: int | None
    diagnosis: str | None  # The diagnosis that it is evidence about.
    direction: int  # 1 for `diagnosis`, -1 against it, and 0 if `diagnosis` is None.

    @property
    def is_sign(self) -> bool:
        return self.value in ("present", "clinical")


@lru_cache(maxsize=2**12)
def parse_concept(name: str) -> Concept:
    """Raise `ValueError` if `name` is not the name of a concept."""
    if not (match := _CONCEPT_PATTERN.fullmatch(name)):
        raise ValueError(f"{name!r} is not the name of a concept")
    kind, subject, value, operator, digits = match.groups()
    threshold = int(digits) if digits else None
    direction = _DIRECTIONS_BY_VALUE.get(value, 0)
    if subject is None:
        diagnosis, direction = _LOW_IQ_DIAGNOSIS, _get_bin_direction(kind, operator, int(digits))
    elif operator or kind == "diagnosis":
        diagnosis = subject
    elif kind == "symptom":
        diagnosis = _LOW_IQ_DIAGNOSIS if subject.startswith("adaptive") else _ADHD
    else:
        diagnosis = _index_diagnoses_by_construct().get(subject, "")
    if not (diagnosis and direction):
        return Concept(kind, subject, value, operator, threshold, None, 0)
    return Concept(kind, subject, value, operator, threshold, diagnosis, direction)


@lru_cache(maxsize=2**12)
def get_score_bins(measure: str, value: float) -> list[str]:
    thresholds = _THRESHOLDS_BY_MEASURE.get(measure, _INDEX_THRESHOLDS)
    return [
        f"{CONCEPT_PREFIX}{measure}{'<' if value < threshold else '≥'}{threshold}"
        for threshold in thresholds
    ]


def list_findings(facts: Facts) -> list[Finding]:
    """Return the patient's own symptoms, current interpreted scores and concluded diagnoses."""
    findings = [
        (
            f"#symptom.{symptom.symptom}={symptom.assertion}",
            symptom.start_char,
            symptom.end_char,
            symptom.confidence >= MIN_QUOTED_CONFIDENCE,
        )
        for symptom in facts.symptoms
        if symptom.assertion in _DIRECTIONS_BY_VALUE
    ]
    findings += [
        (name, score.start_char, score.end_char, True)
        for score in facts.scores
        if score.is_current and (name := _get_score_concept(score))
    ]
    findings += [
        (f"#diagnosis.{entry.diagnosis}={entry.status}", entry.start_char, entry.end_char, True)
        for entry in facts.diagnoses
        if entry.status in _DIRECTIONS_BY_VALUE
    ]
    return findings


def iter_finding_features(findings: Sequence[Finding]) -> Iterator[tuple[str, ...]]:
    """Yield the features of each of one text's `findings`: itself, and the counts that it adds to.

    A symptom counts once however often it is mentioned, as in DSM-5. Every score counts.
    A diagnosis has no feature: a model that copied the conclusion could not be checked against it.
    """
    counts: dict[str, int] = {}
    names = [finding[0] for finding in findings]
    groups = list(map(_get_count_group, names))
    counted_symptoms = set()
    for name, group in zip(names, groups, strict=True):
        if name not in counted_symptoms:
            counts[group] = counts.get(group, 0) + 1
            if name.startswith("#symptom"):
                counted_symptoms.add(name)
    return map(_get_finding_features, names, groups, map(counts.__getitem__, groups), strict=True)


@lru_cache(maxsize=2**12)
def _get_count_group(name: str) -> str:
    concept = parse_concept(name)
    if not concept.diagnosis:
        return ""
    return f"{CONCEPT_PREFIX}{concept.kind}.{concept.diagnosis}.{concept.value}"


@lru_cache(maxsize=2**14)
def _get_finding_features(name: str, group: str, count: int) -> tuple[str, ...]:
    if parse_concept(name).kind == "diagnosis":
        return ()
    thresholds = [threshold for threshold in _COUNT_THRESHOLDS if group and threshold <= count]
    return name, *(f"{group}≥{threshold}" for threshold in thresholds)


def _get_score_concept(score: PsychometricScore) -> str | None:
    interpretation = score.interpretation
    if construct := _CONSTRUCTS_BY_COMPOSITE.get(score.measure):
        if score.value <= _MAX_BORDERLINE_SCORE:
            interpretation = "clinical" if score.value <= _MAX_CLINICAL_SCORE else "borderline"
        else:
            interpretation = "normal" if score.value >= _MIN_NORMAL_SCORES[construct] else None
    else:
        construct = get_construct(score.instrument, score.measure)
    return f"#score.{construct}={interpretation}" if construct and interpretation else None


def _get_bin_direction(measure: str, operator: str, threshold: int) -> int:
    """Bins such as "IQ under 110" and "IQ 60 or over" hold scores on both sides of the cutoff."""
    if measure not in _THRESHOLDS_BY_MEASURE:
        return 0
    if operator == "<":
        return int(threshold <= _MIN_NORMAL_SCORES["intelligence"])
    return -int(threshold >= _MAX_BORDERLINE_SCORE)


@cache
def _index_diagnoses_by_construct() -> dict[str, str]:
    return {
        construct: diagnosis.id
        for diagnosis in load_diagnoses().values()
        for construct in diagnosis.constructs
    }
