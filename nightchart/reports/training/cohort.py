"""Select the reports to train on, and count the exclusions."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from nightchart.arrays import IntArray
from nightchart.errors import NightchartError
from nightchart.reports.abstention import MIN_TEXT_MORPHEMES
from nightchart.reports.chunking import get_skip_reason
from nightchart.reports.columns import (
    OPTIONAL_COLUMNS,
    is_missing,
    parse_age,
    parse_date,
)
from nightchart.reports.evaluation.label_normalization import format_labels
from nightchart.reports.tokenization import CorpusTokenizer, FeatureMode
from nightchart.text.documents.errors import UNREADABLE_REASONS
from nightchart.text.normalization import collapse_whitespace, normalize_cell, normalize_nfc

TrainingRow = Mapping[str, str | None]
"""A row of the training file. A loader may add the fields `skip_reason` and `verdict`."""

MIN_PATIENTS_PER_LABEL = 5  # One for the holdout, and enough for every training fold.
MAX_LABELS = 100
MAX_TRAINING_REPORTS = 100_000
MAX_TRAINING_CHARACTERS = 200_000_000

_WORD_PATTERN = re.compile(r"[가-힣A-Za-z]{2,}")
_SKIP_DESCRIPTIONS = {
    "changed_since_verdict": "changed in the source since their verdict",
    "no_severity": "with no severity in the conclusion",
}


@dataclass(frozen=True)
class LabeledReport:
    text: str
    label: str
    patient: str
    fingerprint: str  # Equal for texts that differ only in spacing, case, width or Unicode form.
    row: TrainingRow


@dataclass
class Cohort:
    """The training reports. `exclusion_counts` is keyed by reason, in the order of the checks."""

    reports: list[LabeledReport]
    exclusion_counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def labels(self) -> list[str]:
        return sorted({report.label for report in self.reports})

    @property
    def targets(self) -> IntArray:
        return _encode_values([report.label for report in self.reports], self.labels)

    @property
    def patient_indices(self) -> IntArray:
        patient_ids = [report.patient for report in self.reports]
        return _encode_values(patient_ids, list(dict.fromkeys(patient_ids)))

    @property
    def verdict_counts(self) -> Counter[str]:
        """The reports that have a verdict's label, by its effect on their other label."""
        return Counter(filter(None, (report.row.get("verdict") for report in self.reports)))

    def exclude_reports(
        self, reason: str, should_exclude: Callable[[LabeledReport], object]
    ) -> None:
        remaining_reports = [report for report in self.reports if not should_exclude(report)]
        if len(remaining_reports) < len(self.reports):
            self.exclusion_counts[reason] = len(self.reports) - len(remaining_reports)
        self.reports = remaining_reports

    def format_exclusions(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.exclusion_counts.items())


def select_cohort(
    rows: Sequence[TrainingRow], tokenizer: CorpusTokenizer, feature_mode: FeatureMode
) -> Cohort:
    """Apply the paper's exclusions and a few others. The order of `rows` has no effect."""
    _check_size(rows)
    nullable_columns = ("label", *OPTIONAL_COLUMNS)
    rows = [
        {**row} | {name: None for name in nullable_columns if is_missing(row.get(name))}
        for row in rows
    ]
    label_variants = _group_label_variants([row.get("label") or "" for row in rows])
    reports = []
    for row in rows:
        text, label = row.get("text") or "", label_variants[normalize_cell(row.get("label"))][0]
        fingerprint = normalize_cell(text)
        reports.append(
            LabeledReport(text, label, row.get("patient_id") or fingerprint, fingerprint, row)
        )
    cohort = Cohort(sorted(reports, key=lambda report: (report.fingerprint, report.patient)))

    _exclude_skipped_reports(cohort)
    cohort.exclude_reports(
        "with no text",
        lambda report: (
            get_skip_reason(report.text) == "empty" and not report.row.get("skip_reason")
        ),
    )
    cohort.exclude_reports("with no label", lambda report: not normalize_cell(report.label))
    cohort.exclude_reports("too long", lambda report: get_skip_reason(report.text))
    short_texts = _find_short_texts(
        [report.text for report in cohort.reports], tokenizer, feature_mode
    )
    cohort.exclude_reports("too short", lambda report: report.text in short_texts)

    pairs = {(report.fingerprint, report.label) for report in cohort.reports}
    label_counts = Counter(fingerprint for fingerprint, _ in pairs)
    cohort.exclude_reports(
        "with the same text under two labels", lambda report: label_counts[report.fingerprint] > 1
    )
    first_reports = {report.fingerprint: report for report in reversed(cohort.reports)}
    cohort.exclude_reports(
        "identical to another", lambda report: first_reports[report.fingerprint] is not report
    )

    patient_counts = Counter(
        label for label, _ in {(report.label, report.patient) for report in cohort.reports}
    )
    rare_labels = {
        label for label, count in patient_counts.items() if count < MIN_PATIENTS_PER_LABEL
    }
    cohort.exclude_reports(
        f"with a verdict's label of fewer than {MIN_PATIENTS_PER_LABEL} patients",
        lambda report: report.label in rare_labels and report.row.get("verdict"),
    )
    cohort.exclude_reports(
        f"with a label of fewer than {MIN_PATIENTS_PER_LABEL} patients",
        lambda report: report.label in rare_labels,
    )
    _check_labels(cohort, len(rows))

    for label in cohort.labels:
        if variants := label_variants[normalize_cell(label)][1:]:
            cohort.notes.append(f"Read {format_labels(variants)} as {label!r}.")
    if missing_id_count := sum(not report.row.get("patient_id") for report in cohort.reports):
        cohort.notes.append(
            f"{missing_id_count:,} reports have no patient_id, so each counts as a patient of "
            "its own."
        )
    cohort.notes += _iter_unparsed_cell_notes(cohort)
    if rare_labels:
        cohort.notes.append(
            f"The model cannot predict {format_labels(sorted(rare_labels))}: "
            f"a label needs {MIN_PATIENTS_PER_LABEL} patients."
        )
    return cohort


def _exclude_skipped_reports(cohort: Cohort) -> None:
    """Exclude the labeled reports that have a `skip_reason`, and count each reason."""
    reports_by_reason = defaultdict(list)
    for report in cohort.reports:
        reason = report.row.get("skip_reason") if report.label else None
        reports_by_reason[reason or ""].append(report)
    cohort.reports = reports_by_reason.pop("", [])
    for reason, reports in sorted(reports_by_reason.items()):
        description = _SKIP_DESCRIPTIONS.get(reason, f"unreadable ({reason})")
        cohort.exclusion_counts[description] = len(reports)
        if reason in UNREADABLE_REASONS:
            cohort.notes.append(f"{reason}: {UNREADABLE_REASONS[reason]}")


def _iter_unparsed_cell_notes(cohort: Cohort) -> Iterator[str]:
    for name, parse, expected_format in (
        ("age_years", parse_age, "an age, such as 9, 9.5 or 48 months"),
        ("authored_at", parse_date, "a date with the year first, such as 2024-03-02"),
    ):
        cells = filter(None, (report.row.get(name) for report in cohort.reports))
        if unparsed_count := sum(parse(cell) is None for cell in cells):
            yield (
                f"In {unparsed_count:,} reports {name} is not {expected_format}, "
                "so it counts as not given."
            )


def _group_label_variants(labels: list[str]) -> dict[str, list[str]]:
    """Map each normalized label to its spellings, most frequent first."""
    label_variants = defaultdict(list)
    normalized_labels = sorted(collapse_whitespace(normalize_nfc(label)) for label in labels)
    for label, _ in Counter(normalized_labels).most_common():
        label_variants[normalize_cell(label)].append(label)
    return label_variants


def _find_short_texts(
    texts: list[str], tokenizer: CorpusTokenizer, feature_mode: FeatureMode
) -> set[str]:
    """Return the texts that scoring would skip as too short.

    Only texts with few distinct words are tokenized here, since training tokenizes the rest later.
    """
    candidates = [
        text for text in texts if len(set(_WORD_PATTERN.findall(text))) < 10 * MIN_TEXT_MORPHEMES
    ]
    tokens = tokenizer.tokenize_texts(candidates, feature_mode).tokens
    return set(compress(candidates, tokens.morpheme_counts < MIN_TEXT_MORPHEMES))


def _check_size(rows: Sequence[TrainingRow]) -> None:
    character_count = sum(len(row.get("text") or "") for row in rows)
    if len(rows) > MAX_TRAINING_REPORTS or character_count > MAX_TRAINING_CHARACTERS:
        raise NightchartError(
            f"Training accepts up to {MAX_TRAINING_REPORTS:,} reports and "
            f"{MAX_TRAINING_CHARACTERS:,} characters, but the input has {len(rows):,} reports and "
            f"{character_count:,} characters. Train on the most recent reports."
        )


def _check_labels(cohort: Cohort, row_count: int) -> None:
    label_count = len(cohort.labels)
    if label_count < 2:
        subject = f"only {format_labels(cohort.labels)} has" if label_count else "no label has"
        exclusions = f" Left out: {cohort.format_exclusions()}." if cohort.exclusion_counts else ""
        raise NightchartError(
            f"Training needs two or more labels, each with {MIN_PATIENTS_PER_LABEL} or more "
            f"patients, and among these {row_count:,} reports {subject} that many.{exclusions} "
            "Add labelled reports."
        )
    if label_count > MAX_LABELS:
        raise NightchartError(
            f"The `label` column has {label_count} labels, and the limit is {MAX_LABELS}. "
            "Merge them into groups."
        )


def _encode_values(values: list[str], order: list[str]) -> IntArray:
    indices = {value: index for index, value in enumerate(order)}
    return np.array([indices[value] for value in values])
