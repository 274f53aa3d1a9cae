"""Tune each classifier by Bayesian optimization over cross-validation, and select the best."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from joblib import cpu_count
from scipy.stats import sem

from nightchart.arrays import BoolArray, FloatArray, IntArray
from nightchart.progress import ProgressCallback
from nightchart.reports.training.calibration import Calibration, compute_log_losses, fit_calibration
from nightchart.reports.training.classifiers import CLASSIFIER_SPECS
from nightchart.reports.training.features import (
    FOLD_COUNT,
    CohortFeatures,
    Fold,
    NgramSample,
    assign_folds,
)
from nightchart.reports.training.search import Hyperparameters, suggest_hyperparameters

MAX_TRIALS = 20
# The limit on trials * matrix entries * labels. Unlike a timeout, it keeps training reproducible.
SEARCH_BUDGET = 50e6
MAX_SEARCH_REPORTS = 2000  # A larger cohort is tuned on a sample of about this size.
MIN_SEARCH_PATIENTS_PER_LABEL = 20  # In that sample, for each label that has this many.
MIN_LOSS_IMPROVEMENT = 0.005  # A smaller gain in log loss changes the evidence but no prediction.
# By default, a tree model's search ends once it has had this many trials and still trails the best
# linear model by this many standard errors. To be selected, it would have to lead by one.
MIN_TREE_TRIALS, MAX_TRAILING_STANDARD_ERRORS = 3, 2


@dataclass(frozen=True)
class TunedCandidate:
    """A classifier with fixed hyperparameters, and its out-of-fold scores, one row per report."""

    name: str
    hyperparameters: Hyperparameters
    trial_count: int
    scores: FloatArray
    targets: IntArray
    calibration: Calibration

    @property
    def losses(self) -> FloatArray:
        return compute_log_losses(self.calibration.compute_probabilities(self.scores), self.targets)

    @property
    def is_correct(self) -> BoolArray:
        predicted_labels = self.calibration.compute_probabilities(self.scores).argmax(axis=1)
        is_correct: BoolArray = predicted_labels == self.targets
        return is_correct

    @property
    def accuracy(self) -> float:
        return float(self.is_correct.mean())


class CrossValidator:
    """Five-fold cross-validation over the reports that `row_mask` selects."""

    def __init__(
        self,
        features: CohortFeatures,
        row_mask: BoolArray,
        seed: int,
        cache_folds: bool = True,
        train_mask: BoolArray | None = None,
    ) -> None:
        """`cache_folds` reuses the folds across trials, but holds five copies of the counts.

        `train_mask` limits the reports that the folds train on, and not those that they test.
        """
        is_trainable = row_mask if train_mask is None else train_mask
        all_reports, fold_indices = features.all_reports, np.full(len(row_mask), -1)
        fold_indices[row_mask] = assign_folds(
            all_reports.targets[row_mask], all_reports.patient_indices[row_mask], seed + 1
        )

        def build_fold(fold_index: int) -> Fold:
            return features.build_fold(
                is_trainable & (fold_indices != fold_index), fold_indices == fold_index
            )

        self.fold_indices = fold_indices
        self.get_fold: Callable[[int], Fold] = cache(build_fold) if cache_folds else build_fold
        self._report_order = np.argsort(np.argsort(fold_indices[row_mask], kind="stable"))
        self._targets, self._seed = all_reports.targets[row_mask], seed

    def cross_validate(
        self, name: str, hyperparameters: Hyperparameters, trial_count: int = 1
    ) -> TunedCandidate:
        spec, seed, targets = CLASSIFIER_SPECS[name], self._seed, self._targets

        def score_fold(fold_index: int) -> FloatArray:
            fold = self.get_fold(fold_index)
            return spec.fit(fold, hyperparameters, seed).compute_scores(fold.test)

        # The executor starts threads only on demand. Each would leave a malloc heap behind.
        with ThreadPoolExecutor(min(FOLD_COUNT, cpu_count())) as executor:
            fold_scores = (executor.map if spec.is_thread_safe else map)(
                score_fold, range(FOLD_COUNT)
            )
            scores = np.concatenate(list(fold_scores))[self._report_order]
        return TunedCandidate(
            name, hyperparameters, trial_count, scores, targets, fit_calibration(scores, targets)
        )


def tune_classifiers(
    names: Sequence[str],
    features: CohortFeatures,
    row_mask: BoolArray,
    trial_count: int | None,
    seed: int,
    progress: ProgressCallback,
) -> list[TunedCandidate]:
    """Return each classifier with the hyperparameters of lowest calibrated log loss."""
    sample_mask = (
        row_mask if trial_count == 1 else draw_search_sample(features.all_reports, row_mask, seed)
    )
    search_validator = CrossValidator(features, sample_mask, seed, cache_folds=trial_count != 1)
    tuned: dict[str, TunedCandidate] = {}
    for name in sorted(names, key=lambda name: not CLASSIFIER_SPECS[name].is_linear):
        is_stoppable = trial_count is None and not CLASSIFIER_SPECS[name].is_linear
        rival = _find_best_linear(list(tuned.values())) if is_stoppable else None
        trial_results = _search_hyperparameters(
            name, search_validator, trial_count, rival, seed, progress
        )
        # Require a margin: the best of many trials is biased by noise, which favors extreme values.
        best_candidate = _find_lowest_loss(trial_results)
        if not _is_better(best_candidate, trial_results[0], 0.5, MIN_LOSS_IMPROVEMENT):
            best_candidate = trial_results[0]
        tuned[name] = replace(best_candidate, trial_count=len(trial_results))
    candidates = [tuned[name] for name in names]
    if (sample_mask == row_mask).all():
        return candidates
    del search_validator
    validator = CrossValidator(features, row_mask, seed, cache_folds=False)
    return [
        validator.cross_validate(
            best_candidate.name, best_candidate.hyperparameters, best_candidate.trial_count
        )
        for best_candidate in candidates
    ]


def draw_search_sample(all_reports: NgramSample, row_mask: BoolArray, seed: int) -> BoolArray:
    """Return a row mask that samples whole patients, to bound the search cost on large cohorts."""
    draws = np.random.default_rng(seed).random(int(all_reports.patient_indices.max()) + 1)
    is_drawn = draws < MAX_SEARCH_REPORTS / row_mask.sum()
    for label in np.unique(all_reports.targets):
        patient_indices = np.unique(
            all_reports.patient_indices[row_mask & (all_reports.targets == label)]
        )
        is_drawn[
            patient_indices[np.argsort(draws[patient_indices])[:MIN_SEARCH_PATIENTS_PER_LABEL]]
        ] = True
    sample_mask: BoolArray = row_mask & is_drawn[all_reports.patient_indices]
    return sample_mask


def _search_hyperparameters(
    name: str,
    validator: CrossValidator,
    trial_count: int | None,
    rival: TunedCandidate | None,
    seed: int,
    progress: ProgressCallback,
) -> list[TunedCandidate]:
    """Return the result of each trial, stopping early if the best of them is far behind `rival`."""
    spec, fold = CLASSIFIER_SPECS[name], validator.get_fold(0)
    trial_cost = spec.relative_cost * fold.train.counts.nnz * (fold.label_count - 1)
    trial_count = trial_count or int(
        np.clip(SEARCH_BUDGET // trial_cost, 1 + len(spec.initial_overrides), MAX_TRIALS)
    )

    random = np.random.default_rng(seed)
    trial_results: list[TunedCandidate] = []
    for trial_index in range(trial_count):
        progress(f"Tuning {spec.title}", trial_index, trial_count)
        trials = [(result.hyperparameters, result.losses.mean()) for result in trial_results]
        hyperparameters = suggest_hyperparameters(
            spec.search_space, spec.initial_overrides, trials, random
        )
        trial_results.append(validator.cross_validate(name, hyperparameters))
        if (
            rival
            and len(trial_results) >= MIN_TREE_TRIALS
            and _is_better(rival, _find_lowest_loss(trial_results), MAX_TRAILING_STANDARD_ERRORS)
        ):
            break
    progress(f"Tuning {spec.title}", len(trial_results), len(trial_results))
    return trial_results


def select_candidate(candidates: Sequence[TunedCandidate]) -> TunedCandidate:
    """Select the lowest log loss. A tree model must beat the linear ones by a standard error."""
    best_candidate = _find_lowest_loss(candidates)
    best_linear = _find_best_linear(candidates) or best_candidate
    is_better = _is_better(best_candidate, best_linear, standard_errors=1)
    return best_candidate if is_better else best_linear


def _is_better(
    candidate: TunedCandidate,
    baseline: TunedCandidate,
    standard_errors: float,
    min_improvement: float = 0,
) -> bool:
    improvements = baseline.losses - candidate.losses
    return bool(improvements.mean() > max(min_improvement, standard_errors * sem(improvements)))


def _find_best_linear(candidates: Sequence[TunedCandidate]) -> TunedCandidate | None:
    linear_candidates = [
        candidate for candidate in candidates if CLASSIFIER_SPECS[candidate.name].is_linear
    ]
    return _find_lowest_loss(linear_candidates) if linear_candidates else None


def _find_lowest_loss(candidates: Sequence[TunedCandidate]) -> TunedCandidate:
    return min(candidates, key=lambda candidate: candidate.losses.mean())
