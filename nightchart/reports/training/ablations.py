"""Detect shortcut learning with ablations, trivial baselines and a temporal split.

The ablations remove the text that can leak a report's label: diagnosis names, or the impression.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from nightchart.arrays import BoolArray, IntArray
from nightchart.errors import NightchartError
from nightchart.reports.columns import parse_date
from nightchart.reports.extraction import Facts
from nightchart.reports.extraction.diagnosis_names import find_diagnosis_names
from nightchart.reports.tokenization import CorpusTokenizer, FeatureMode
from nightchart.reports.training.classifiers import CLASSIFIER_SPECS
from nightchart.reports.training.cohort import Cohort
from nightchart.reports.training.features import FOLD_COUNT, CohortFeatures, count_features
from nightchart.reports.training.metrics import estimate_true_fraction
from nightchart.reports.training.tuning import TunedCandidate
from nightchart.statistics import Estimate
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.normalization import normalize_key
from nightchart.text.spans import Spans

_ALPHANUMERIC_PATTERN = re.compile(r"[^\W_]")
_CODE_LABEL_PATTERN = re.compile(r"[\W\d_]*[A-Za-z]?\W*")


def list_names_to_mask(labels: Iterable[str], extra_names: Iterable[str]) -> list[str]:
    """Return `extra_names`, and those `labels` that are names and not codes such as 1 or A."""
    names = [*(label for label in labels if not _CODE_LABEL_PATTERN.fullmatch(label)), *extra_names]
    return list(dict.fromkeys(filter(_ALPHANUMERIC_PATTERN.search, names)))


def compile_name_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """Compile a pattern for `names` that ignores spacing, hyphens and case.

    The pattern does not match inside a Latin word or a number.
    """
    normalized_names = map(normalize_key, names)
    alternatives = [
        _build_boundary_pattern("(?<!{})", name[0])
        + r"[\W_]{0,3}".join(name)
        + _build_boundary_pattern("(?!{})", name[-1])
        for name in sorted(filter(None, normalized_names), key=len, reverse=True)
    ]
    return re.compile("|".join(alternatives) or "(?!)", re.IGNORECASE)


def remove_diagnosis_names(annotated: AnnotatedText, name_pattern: re.Pattern[str]) -> list[str]:
    """Return each text without matches of `name_pattern` or the lexicon's diagnoses and codes."""
    names = find_diagnosis_names(annotated)
    bounds = list(zip(names.starts.tolist(), names.ends.tolist(), strict=True))
    for start, end in zip(annotated.text_spans.starts, annotated.text_spans.ends, strict=True):
        bounds += [match.span() for match in name_pattern.finditer(annotated.text, start, end)]
    starts, ends = np.array(sorted(bounds), dtype=np.intp).reshape(-1, 2).T
    return _remove_spans(annotated, Spans.from_bounds(starts, ends))


def remove_impressions(annotated: AnnotatedText, facts: Sequence[Facts]) -> list[str]:
    """Return each text without its impression sections and its quoted impression."""
    is_removed = annotated.passages.has_label("impression")
    passages = annotated.passages
    starts, ends = annotated.to_original_spans(passages.starts, passages.ends)
    quote_bounds = np.zeros((len(facts), 2), dtype=np.intp)
    for index, (text, report_facts) in enumerate(zip(annotated.original_texts, facts, strict=True)):
        if report_facts.impression:
            start = text.rfind(report_facts.impression)
            quote_bounds[index] = start, start + len(report_facts.impression)
    quote_starts, quote_ends = quote_bounds[annotated.find_text_indices(passages.starts)].T
    return _remove_spans(
        annotated, passages[is_removed | ((starts < quote_ends) & (ends > quote_starts))]
    )


def _remove_spans(annotated: AnnotatedText, spans: Spans) -> list[str]:
    """Replace `spans`, which are sorted by start and may overlap, with spaces."""
    texts = annotated.original_texts
    pieces: list[list[str]] = [[] for _ in texts]
    offsets = [0] * len(texts)
    for index, start, end in zip(
        annotated.find_text_indices(spans.starts),
        *annotated.to_original_spans(spans.starts, spans.ends),
        strict=True,
    ):
        pieces[index].append(texts[index][offsets[index] : start])
        offsets[index] = max(offsets[index], end)
    return [
        " ".join([*text_pieces, text[offset:]])
        for text_pieces, text, offset in zip(pieces, texts, offsets, strict=True)
    ]


def _build_boundary_pattern(lookaround: str, character: str) -> str:
    return (
        lookaround.format(r"\d" if character.isdigit() else "[a-z]") if character.isascii() else ""
    )


@dataclass(frozen=True)
class AblationResult:
    report_count: int  # Reports that the ablation changes, or that have the baseline's input.
    accuracy: Estimate | None  # None if report_count is 0 or no features remain.


@dataclass(frozen=True)
class TemporalValidation:
    start_date: date
    report_count: int
    accuracy: Estimate | None  # None if the earlier reports lack a label.


@dataclass(frozen=True)
class AblationRunner:
    """Refits `candidate` with fixed hyperparameters on edited texts or on another split."""

    cohort: Cohort
    tokenizer: CorpusTokenizer
    candidate: TunedCandidate
    holdout_mask: BoolArray
    seed: int

    def evaluate_texts(self, texts: Sequence[str], feature_mode: FeatureMode) -> Estimate | None:
        cohort = self.cohort
        features = count_features(
            self.tokenizer.tokenize_texts(texts, feature_mode),
            cohort.targets,
            cohort.patient_indices,
            cohort.labels,
        )
        return self._fit_and_evaluate(features, ~self.holdout_mask, self.holdout_mask)

    def evaluate_edited_texts(
        self, texts: Sequence[str], feature_mode: FeatureMode
    ) -> AblationResult:
        changed_count = sum(
            text != report.text for text, report in zip(texts, self.cohort.reports, strict=True)
        )
        return AblationResult(
            changed_count, self.evaluate_texts(texts, feature_mode) if changed_count else None
        )

    def evaluate_latest_period(self, features: CohortFeatures) -> TemporalValidation | None:
        """Test on the latest fifth of the dated reports, trained on other patients' earlier ones.

        Returns None if there are fewer than two distinct dates.
        """
        dates = [parse_date(report.row.get("authored_at")) for report in self.cohort.reports]
        days = np.array([report_date.toordinal() if report_date else 0 for report_date in dates])
        sorted_days = np.sort(days[days > 0])
        if not len(later_days := np.unique(sorted_days)[1:]):
            return None
        start_day = int(max(later_days[0], sorted_days[-1 - (len(sorted_days) - 1) // FOLD_COUNT]))
        all_reports, is_latest = features.all_reports, days >= start_day
        is_earlier = (days > 0) & ~np.isin(
            all_reports.patient_indices, all_reports.patient_indices[is_latest]
        )
        has_every_label = np.isin(all_reports.targets, all_reports.targets[is_earlier]).all()
        accuracy = (
            self._fit_and_evaluate(features, is_earlier, is_latest) if has_every_label else None
        )
        return TemporalValidation(date.fromordinal(start_day), int(is_latest.sum()), accuracy)

    def _fit_and_evaluate(
        self, features: CohortFeatures, train_mask: BoolArray, test_mask: BoolArray
    ) -> Estimate | None:
        try:
            fold = features.build_fold(train_mask, test_mask)
        except NightchartError:  # The training reports have no words in common.
            return None
        candidate = self.candidate
        scores = (
            CLASSIFIER_SPECS[candidate.name]
            .fit(fold, candidate.hyperparameters, self.seed)
            .compute_scores(fold.test)
        )
        return estimate_true_fraction(
            candidate.calibration.compute_probabilities(scores).argmax(axis=1) == fold.test.targets
        )


def evaluate_majority_baseline(
    groups: IntArray, targets: IntArray, holdout_mask: BoolArray
) -> Estimate | None:
    """Return the holdout accuracy of predicting the most frequent label of each report's group."""
    label_counts = np.zeros((groups.max() + 1, targets.max() + 1))
    np.add.at(label_counts, (groups[~holdout_mask], targets[~holdout_mask]), 1)
    # Ties go to the overall majority label.
    predicted_labels = (label_counts + label_counts.sum(axis=0) / len(targets)).argmax(axis=1)
    return estimate_true_fraction(predicted_labels[groups[holdout_mask]] == targets[holdout_mask])


def evaluate_numeric_baseline(
    values: Sequence[float | None], targets: IntArray, holdout_mask: BoolArray
) -> AblationResult:
    """Evaluate a decision tree on a single numeric input, such as age or IQ."""
    column = np.array(values, dtype=float)[:, None]
    if not (value_count := int(np.isfinite(column).sum())):
        return AblationResult(0, None)
    column = np.nan_to_num(column, nan=-1)
    max_leaves = 2 * int(targets.max() + 1)
    tree = DecisionTreeClassifier(max_leaf_nodes=max_leaves, min_samples_leaf=0.01, random_state=0)
    predicted_labels = tree.fit(column[~holdout_mask], targets[~holdout_mask]).predict(
        column[holdout_mask]
    )
    return AblationResult(
        value_count, estimate_true_fraction(predicted_labels == targets[holdout_mask])
    )
