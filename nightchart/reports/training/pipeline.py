"""The training pipeline: select the cohort, tune, evaluate, and refit the selected classifier."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ContextDecorator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import compress

import numpy as np
from threadpoolctl import threadpool_limits

from nightchart.arrays import BoolArray, FloatArray, IntArray
from nightchart.errors import NightchartError
from nightchart.modelfile import ModelFile
from nightchart.progress import ProgressCallback, ignore_progress
from nightchart.reports.abstention import AbstentionPolicy, select_first_reason
from nightchart.reports.chunking import iter_chunks
from nightchart.reports.consistency.checks import Checks
from nightchart.reports.extraction import extract_facts
from nightchart.reports.korean import create_korean_analyzer
from nightchart.reports.token_cache import TokenCache
from nightchart.reports.tokenization import CorpusTokenizer, FeatureMode
from nightchart.reports.training.ablations import (
    AblationResult,
    AblationRunner,
    TemporalValidation,
    evaluate_majority_baseline,
    evaluate_numeric_baseline,
    list_names_to_mask,
)
from nightchart.reports.training.calibration import fit_abstention_policy, fit_calibration
from nightchart.reports.training.classifiers import CLASSIFIER_SPECS, FittedModel
from nightchart.reports.training.cohort import Cohort, TrainingRow, select_cohort
from nightchart.reports.training.concordance import compute_concordance
from nightchart.reports.training.fact_summary import FactSummary, LabelConflicts
from nightchart.reports.training.features import CohortFeatures, Fold, assign_folds, count_features
from nightchart.reports.training.importance import (
    FeatureExample,
    RankedFeature,
    find_examples,
    find_top_words,
    rank_features,
)
from nightchart.reports.training.learning_curve import LearningCurve, compute_learning_curve
from nightchart.reports.training.metadata import (
    build_cohort_membership,
    compute_stored_metrics,
    flatten_estimate,
    is_better_than_chance,
)
from nightchart.reports.training.metrics import HoldoutPredictions
from nightchart.reports.training.model_warnings import list_model_warnings
from nightchart.reports.training.serialization import build_model_file
from nightchart.reports.training.subgroups import SubgroupBreakdown, compute_breakdowns
from nightchart.reports.training.tuning import TunedCandidate, select_candidate, tune_classifiers
from nightchart.statistics import Estimate
from nightchart.text.pipeline import annotate_texts

type ConflictFinder = Callable[[IntArray], list[str | None]]
"""Maps the predicted label index of each held-out report to its conflict reason, or None."""


@dataclass(frozen=True)
class EvaluatedModel:
    """A tuned classifier, fitted without the holdout and tested on it."""

    candidate: TunedCandidate
    scores: FloatArray
    policy: AbstentionPolicy
    predictions: HoldoutPredictions
    rankings: dict[str, list[RankedFeature]]

    @property
    def title(self) -> str:
        return CLASSIFIER_SPECS[self.candidate.name].title


@dataclass(frozen=True)
class TrainingResult:
    """A trained model and its card's contents. It holds the reports, so it is patient data."""

    file: ModelFile
    cohort: Cohort
    holdout_mask: BoolArray
    evaluated_models: list[EvaluatedModel]
    selected_model: EvaluatedModel
    majority_accuracy: Estimate | None
    masked_names: list[str]  # Names masked in addition to the lexicon's diagnosis names.
    masked_ablation: AblationResult
    impression_ablation: AblationResult
    iq_baseline: AblationResult
    latest_period: TemporalValidation | None
    # The model's own feature mode comes first.
    accuracy_by_feature_mode: dict[FeatureMode, Estimate | None]
    checks: Checks
    breakdowns: list[SubgroupBreakdown]
    concordance: dict[str, Counter[str]]
    top_words: dict[str, list[tuple[str, int]]]
    examples: dict[int, FeatureExample]  # Keyed by feature index.
    learning_curve: LearningCurve
    label_conflicts: LabelConflicts


# Single-threaded linear algebra makes training reproducible, and is faster on small matrices.
_single_threaded: ContextDecorator = threadpool_limits.wrap(limits=1)


@_single_threaded
def train(
    rows: Sequence[TrainingRow],
    classifier: str | Sequence[str] | None = None,
    *,
    seed: int = 0,
    demo: bool = False,
    progress: ProgressCallback = ignore_progress,
    analyzer: str = "mecab",
    trials: int | None = None,
    mask: Sequence[str] = (),
    reading: FeatureMode = "clinical",
) -> TrainingResult:
    """Train a report model on `rows`, each with `text` and `label`.

    `classifier` names one classifier or several to compare; by default all five are compared.
    `trials` is the number of hyperparameter trials per classifier; by default it depends on the
    size of the data. `mask` adds to the diagnosis names that the masking ablation removes.
    """
    names = [classifier] if isinstance(classifier, str) else list(classifier or CLASSIFIER_SPECS)
    if unknown_names := [name for name in names if name not in CLASSIFIER_SPECS]:
        raise NightchartError(
            f"Unknown classifier {unknown_names[0]!r}: use one of {', '.join(CLASSIFIER_SPECS)}."
        )
    progress("Reading reports", 0, 1)
    korean_analyzer = create_korean_analyzer(analyzer)
    tokenizer = CorpusTokenizer(korean_analyzer)
    cohort = select_cohort(rows, tokenizer, reading)
    labels, targets, patient_indices = cohort.labels, cohort.targets, cohort.patient_indices
    texts = [report.text for report in cohort.reports]
    holdout_mask = assign_folds(targets, patient_indices, seed) == 0
    masked_names = list_names_to_mask(labels, mask)
    corpus = tokenizer.tokenize_texts(texts, reading)
    fact_summary = FactSummary.from_facts(cohort, corpus.facts, holdout_mask, masked_names)
    features = count_features(corpus, targets, patient_indices, labels)
    del corpus
    progress("Reading reports", 1, 1)

    candidates = tune_classifiers(names, features, ~holdout_mask, trials, seed, progress)
    selected_candidate = select_candidate(candidates)

    stage, step_count = "Testing and explaining", len(candidates) + 2
    holdout_fold = features.build_fold(~holdout_mask, holdout_mask)
    checks = Checks(labels, fact_summary.ranges_without_holdout)
    find_conflicts = _build_conflict_finder(list(compress(texts, holdout_mask)), labels, checks)
    evaluated_models = []
    for index, candidate in enumerate(candidates):
        progress(stage, index, step_count)
        evaluated_models.append(
            _evaluate_candidate(candidate, holdout_fold, features, find_conflicts, seed)
        )
    del holdout_fold, find_conflicts
    selected_model = evaluated_models[names.index(selected_candidate.name)]
    progress(stage, step_count - 2, step_count)
    ablation_runner = AblationRunner(cohort, tokenizer, selected_candidate, holdout_mask, seed)
    ablations = {
        "masked": ablation_runner.evaluate_edited_texts(fact_summary.masked_texts, reading),
        "no_impression": ablation_runner.evaluate_edited_texts(
            fact_summary.texts_without_impression, reading
        ),
        "iq_alone": evaluate_numeric_baseline(fact_summary.fsiq, targets, holdout_mask),
    }
    latest_period = ablation_runner.evaluate_latest_period(features)
    other_mode: FeatureMode = "paper" if reading == "clinical" else "clinical"
    accuracy_by_feature_mode = {
        reading: selected_model.predictions.accuracy,
        other_mode: ablation_runner.evaluate_texts(texts, other_mode),
    }
    progress(stage, step_count - 1, step_count)
    fitted_model, policy, predicted_labels = _fit_final_model(
        selected_model, features, holdout_mask, seed
    )

    metrics = compute_stored_metrics(cohort, selected_candidate, selected_model.predictions)
    metrics["is_better_than_guess"] = is_better_than_chance(
        predicted_labels, targets, patient_indices
    )
    for name, ablation in (ablations | {"latest_period": latest_period}).items():
        metrics |= flatten_estimate(f"{name}_accuracy", ablation.accuracy if ablation else None)
    for name, accuracy in accuracy_by_feature_mode.items():
        metrics |= flatten_estimate(f"{name}_reading_accuracy", accuracy)
    metadata = {
        "summary": f"{selected_model.title}, {len(labels)} labels, {len(targets):,} reports, "
        f"hold-out accuracy {selected_model.predictions.is_correct.mean():.1%}",
        "classifier": selected_candidate.name,
        "settings": dict(selected_candidate.hyperparameters),
        "seed": seed,
        "trained_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "figures": metrics,
        "trained_on": build_cohort_membership(cohort),
    }
    ranked_features = [
        feature
        for model in evaluated_models
        for ranking in model.rankings.values()
        for feature in ranking
    ]
    displayed_features = [feature for feature in ranked_features if feature.status == "kept"]
    ranges = fact_summary.ranges
    settings = {"labels": labels, "analyser": analyzer, "reading": reading, "ranges": ranges}
    training = TrainingResult(
        build_model_file(fitted_model, policy, features, settings, metadata, demo),
        cohort,
        holdout_mask,
        evaluated_models,
        selected_model,
        evaluate_majority_baseline(np.zeros_like(targets), targets, holdout_mask),
        masked_names,
        ablations["masked"],
        ablations["no_impression"],
        ablations["iq_alone"],
        latest_period,
        accuracy_by_feature_mode,
        Checks(labels, ranges),
        compute_breakdowns(cohort, holdout_mask, selected_model.predictions),
        compute_concordance(cohort),
        {label: find_top_words(features, label_index) for label_index, label in enumerate(labels)},
        find_examples(
            displayed_features,
            cohort,
            features,
            TokenCache(korean_analyzer, features.vocabulary.encode_morphemes),
            reading,
        ),
        compute_learning_curve(features, selected_candidate, ~holdout_mask, seed),
        fact_summary.label_conflicts,
    )
    training.file.about["warnings"] = list_model_warnings(training)
    progress(stage, step_count, step_count)
    return training


def _build_conflict_finder(texts: list[str], labels: list[str], checks: Checks) -> ConflictFinder:
    facts = [
        facts for batch in iter_chunks(texts) for facts in extract_facts(annotate_texts(batch))
    ]
    return lambda predicted_labels: [
        checks.find_conflict(labels[predicted_label], report_facts)
        for predicted_label, report_facts in zip(predicted_labels, facts, strict=True)
    ]


def _evaluate_candidate(
    candidate: TunedCandidate,
    holdout_fold: Fold,
    features: CohortFeatures,
    find_conflicts: ConflictFinder,
    seed: int,
) -> EvaluatedModel:
    """Evaluate `candidate` on the holdout, which affects no weight, calibration or threshold."""
    calibration, familiarity = candidate.calibration, holdout_fold.compute_train_familiarity()
    policy = fit_abstention_policy(calibration, candidate.scores, candidate.targets, familiarity)
    fitted_model = CLASSIFIER_SPECS[candidate.name].fit(
        holdout_fold, candidate.hyperparameters, seed
    )
    scores = fitted_model.compute_scores(holdout_fold.test)
    probabilities = calibration.compute_probabilities(scores)
    review_reasons = policy.get_reasons(
        probabilities, holdout_fold.compute_test_familiarity()
    ).tolist()
    conflict_reasons = find_conflicts(probabilities.argmax(axis=1))
    reasons = np.array(
        list(map(select_first_reason, review_reasons, conflict_reasons, strict=True))
    )
    rankings = rank_features(
        calibration.apply_offsets(fitted_model), policy, holdout_fold, features.vocabulary, seed
    )
    predictions = HoldoutPredictions(holdout_fold.test.targets, probabilities, reasons)
    return EvaluatedModel(candidate, scores, policy, predictions, rankings)


def _fit_final_model(
    selected_model: EvaluatedModel, features: CohortFeatures, holdout_mask: BoolArray, seed: int
) -> tuple[FittedModel, AbstentionPolicy, IntArray]:
    """Refit to all reports, and return the model, its policy and the out-of-sample top labels.

    Every report has a cross-validation or holdout score, so all of them are used for calibration.
    """
    targets = features.all_reports.targets
    scores = np.empty((len(targets), selected_model.scores.shape[1]))
    scores[holdout_mask] = selected_model.scores
    scores[~holdout_mask] = selected_model.candidate.scores
    calibration = fit_calibration(scores, targets)
    full_fold = features.build_fold(np.ones_like(holdout_mask), np.zeros_like(holdout_mask))
    fitted_model = CLASSIFIER_SPECS[selected_model.candidate.name].fit(
        full_fold, selected_model.candidate.hyperparameters, seed
    )
    policy = fit_abstention_policy(
        calibration, scores, targets, full_fold.compute_train_familiarity()
    )
    return (
        calibration.apply_offsets(fitted_model),
        policy,
        calibration.compute_probabilities(scores).argmax(axis=1),
    )
