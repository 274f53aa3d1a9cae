"""Measure the scores other than IQs and adaptive composites in the fictional reports.

Only counts are returned, so that a run discloses no held-out text.

The labels name instruments and measures freely. A score matches a label if both have the same
value, instrument and scale. A label's instrument and scale are the lexicon's entries whose names
they contain. Where the lexicon has no such name, or the label has no instrument, that part is not
compared. Nor is the type of score. A correct score that the report repeats counts once.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.clinical_data import PARTS, Part, Record, read_fictional_reports
from benchmarks.data import format_column_table
from nightchart.reports.extraction.measure_names import MEASURES
from nightchart.reports.extraction.scale_mentions import CONDITION, INSTRUMENT, SCALE, find_mentions
from nightchart.reports.facts import FactExtractor
from nightchart.results import PsychometricScore
from nightchart.text.lexicon.instruments import load_instruments
from nightchart.text.pipeline import annotate_texts

CORE_INSTRUMENTS = {
    *("K-ARS", "ADHD-RS", "SNAP-IV", "Vanderbilt", "Conners", "CAARS", "CBCL", "TRF", "YSR"),
    *("BASC", "BRIEF", "CAT", "ATA", "CPT", "CARS", "ADOS", "SRS", "CDI", "BDI", "WIAT"),
    *("Vineland", "ABAS"),
}
COGNITIVE_MEASURES = set(MEASURES) - {"total"}
ROW_TITLES = (FOUND_CORE, FOUND, WRONG, INFORMANT_RIGHT, INFORMANT_WRONG, SESSION_RIGHT) = (
    "Labelled scores found, core instruments",
    "Labelled scores found, all instruments",
    "Extracted scores that match no label",
    "Informant is the labelled one",
    "Informant is another, and not null",
    "`is_current` is as labelled",
)


class Label(NamedTuple):
    instrument: str | None
    measure: str | None
    value: float
    informant: str
    is_current: bool


def measure(data_directory: Path) -> str:
    columns = [_format_counts(count_outcomes(part)) for part in PARTS]
    return format_column_table(["Count", "Development", "Held out"], columns)


def count_outcomes(part: Part) -> Counter[tuple[str, bool]]:
    reports = read_fictional_reports(part)
    counts: Counter[tuple[str, bool]] = Counter()
    for labels, scores in zip(read_labels(reports), extract_scores(reports), strict=True):
        for label, score in pair_scores(labels, scores):
            if score:
                counts[WRONG, label is None] += 1
            if label:
                counts[FOUND, score is not None] += 1
            if label and label.instrument in CORE_INSTRUMENTS:
                counts[FOUND_CORE, score is not None] += 1
            if label and score:
                counts[SESSION_RIGHT, score.is_current == label.is_current] += 1
            if label and score and label.informant:
                counts[INFORMANT_RIGHT, has_informant(score, label)] += 1
                is_other = score.informant is not None and not has_informant(score, label)
                counts[INFORMANT_WRONG, is_other] += 1
    return counts


def extract_scores(reports: Sequence[Record]) -> list[list[PsychometricScore]]:
    results = FactExtractor().score([report["text"] for report in reports])
    return [
        [score for score in result.scores if score.measure not in COGNITIVE_MEASURES]
        for result in results
    ]


def read_labels(reports: Sequence[Record]) -> list[list[Label]]:
    rows = [
        [row for row in report["scores"] if row[1] not in COGNITIVE_MEASURES] for report in reports
    ]
    instruments = _resolve_names({row[0] for group in rows for row in group}, INSTRUMENT)
    measures = _resolve_names({row[1] for group in rows for row in group}, CONDITION, SCALE)
    return [
        [Label(instruments[row[0]], measures[row[1]], *row[2:]) for row in group] for group in rows
    ]


def pair_scores(
    labels: Sequence[Label], scores: Sequence[PsychometricScore]
) -> Iterator[tuple[Label | None, PsychometricScore | None]]:
    """Yield each label with its score or None, and then each score that matches no label."""
    unused = list(scores)
    for label in labels:
        matches = [score for score in unused if _is_match(score, label)]
        score = max(matches, key=lambda score: has_informant(score, label), default=None)
        if score:
            unused.remove(score)
        yield label, score
    for score in unused:
        if not any(_is_match(score, label) for label in labels):
            yield None, score


def has_informant(score: PsychometricScore, label: Label) -> bool:
    if label.informant == "caregiver":
        return score.informant in ("parent", "other")
    is_listed = label.informant in ("parent", "teacher", "self")
    return score.informant == (label.informant if is_listed else "other")


def _is_match(score: PsychometricScore, label: Label) -> bool:
    if score.value != label.value or label.instrument not in (None, score.instrument):
        return False
    if label.measure is None:
        return True
    aliases = load_instruments().instruments[score.instrument or ""].aliases
    measure = score.measure.removesuffix("_t").removesuffix("_count").removesuffix("_mean")
    # A label may omit the condition that a heading gives.
    expected = label.measure, aliases.get(label.measure)
    return measure in expected or measure.removeprefix("visual_") in expected


def _resolve_names(names: set[str], *kinds: int) -> dict[str, str | None]:
    """Return the first catalog entry of each of `kinds` that a name contains, joined with "_"."""
    catalog = load_instruments()
    keys = {
        INSTRUMENT: list(catalog.instruments),
        SCALE: list(catalog.scales),
        CONDITION: list(catalog.conditions),
    }
    texts = sorted(names)
    annotated = annotate_texts([text.replace("_", " ") for text in texts])
    spans, identities = find_mentions(annotated)
    found: dict[tuple[str, int], str] = {}
    for index, kind, identity in zip(
        annotated.find_text_indices(spans.starts), spans.labels, identities, strict=True
    ):
        if kind in kinds and identity >= 0:
            found.setdefault((texts[index], kind), keys[kind][identity])
    return {
        text: "_".join(found[text, kind] for kind in kinds if (text, kind) in found)
        if (text, kinds[-1]) in found
        else None
        for text in texts
    }


def _format_counts(counts: Counter[tuple[str, bool]]) -> dict[str, str]:
    cells = {}
    for title in ROW_TITLES:
        count, total = counts[title, True], counts[title, True] + counts[title, False]
        cells[title] = f"{count} of {total} ({count / total:.1%})"
    return cells
