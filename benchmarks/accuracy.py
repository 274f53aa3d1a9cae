"""Benchmark the error rate, calibration and abstention of report models against two baselines."""

import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

import numpy as np
from joblib import Parallel, delayed
from scipy.stats import sem
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.data import DatasetRows, format_table, read_dataset
from benchmarks.plain import PlainPipeline, PlainSvm
from nightchart.arrays import FloatArray, IntArray
from nightchart.reports.model import ReportModel
from nightchart.reports.training import train
from nightchart.reports.training.cohort import MIN_PATIENTS_PER_LABEL
from nightchart.reports.training.metrics import HoldoutPredictions
from nightchart.synthetic.reports import generate_reports

CLASSIFIER = "lr"  # Comparing all five classifiers, the default, would take hours.
FOLD_COUNT = 5


@dataclass(frozen=True)
class AccuracyCase:
    name: str
    rows: DatasetRows
    is_development_set: bool
    repeat_count: int = 1


@dataclass(frozen=True)
class BaselineComparison:
    case: AccuracyCase
    holdout: HoldoutPredictions
    # Error rate per text, in three rows: the baseline pipeline, the SVM and nightchart.
    error_rates: FloatArray


def measure(data_directory: Path) -> str:
    comparisons = [compare_with_baselines(case) for case in build_cases(data_directory)]
    dataset_names = ("ko_petitions", "ko_papers", "ko_adhd_id_passages", "en_mtsamples")
    out_of_distribution_summary = _measure_out_of_distribution(
        {name: read_dataset(data_directory, name) for name in dataset_names}
    )
    return "\n\n".join([_format_error_table(comparisons), out_of_distribution_summary])


def build_cases(data_directory: Path) -> list[AccuracyCase]:
    petitions = read_dataset(data_directory, "ko_petitions")
    notes = read_dataset(data_directory, "en_mtsamples")
    category_rows = [row | {"label": row["category"]} for row in petitions]
    label_counts = Counter(row["label"] for row in notes)
    two_class_rows = [row for row in notes if row["label"] in dict(label_counts.most_common(2))]
    multiclass_rows = [row for row in notes if label_counts[row["label"]] >= MIN_PATIENTS_PER_LABEL]
    return [
        AccuracyCase(
            "`en_pubmed_diagnoses`", read_dataset(data_directory, "en_pubmed_diagnoses"), False
        ),
        AccuracyCase(
            "`ko_adhd_id_passages`",
            read_dataset(data_directory, "ko_adhd_id_passages"),
            False,
            repeat_count=3,
        ),
        AccuracyCase("`ko_petitions`, 7 categories", category_rows, False),
        AccuracyCase("`ko_petitions`", petitions, True),
        AccuracyCase(
            "`en_movie_rationales`", read_dataset(data_directory, "en_movie_rationales"), True
        ),
        AccuracyCase("`en_mtsamples`, the 2 largest classes", two_class_rows, True),
        AccuracyCase(
            f"`en_mtsamples`, {len({row['label'] for row in multiclass_rows})} classes",
            multiclass_rows,
            True,
        ),
    ]


def compare_with_baselines(case: AccuracyCase) -> BaselineComparison:
    """Cross-validate nightchart and both baselines on the same repeated stratified folds."""
    labels = [row["label"] for row in case.rows]
    splitter = RepeatedStratifiedKFold(
        n_splits=FOLD_COUNT, n_repeats=case.repeat_count, random_state=0
    )
    splits = list(splitter.split(labels, labels))
    results = Parallel(n_jobs=-1)(delayed(_evaluate_fold)(case, *split) for split in splits)
    fold_predictions, fold_errors = zip(*results, strict=True)
    error_rates = np.zeros((3, len(labels)))
    for (_, test_indices), is_incorrect in zip(splits, fold_errors, strict=True):
        error_rates[:, test_indices] += is_incorrect / case.repeat_count
    columns = ((fold.targets, fold.probabilities, fold.reasons) for fold in fold_predictions)
    return BaselineComparison(
        case, HoldoutPredictions(*map(np.concatenate, zip(*columns, strict=True))), error_rates
    )


def _evaluate_fold(
    case: AccuracyCase, train_indices: IntArray, test_indices: IntArray
) -> tuple[HoldoutPredictions, FloatArray]:
    """Return one fold's predictions and errors. A report with no probabilities is an error."""
    labels, targets = np.unique([row["label"] for row in case.rows], return_inverse=True)
    training_rows = [case.rows[index] for index in train_indices]
    texts = [case.rows[index]["text"] for index in test_indices]
    probabilities, reasons = [], []
    predictions = ReportModel(train(training_rows, CLASSIFIER).file).score(texts)
    for target, prediction in zip(targets[test_indices], predictions, strict=True):
        label_probabilities = prediction.probabilities or {labels[target - 1]: 1 / len(labels)}
        probabilities.append([label_probabilities.get(label, 0) for label in labels])
        reasons.append(prediction.reason or "")
    holdout = HoldoutPredictions(targets[test_indices], np.array(probabilities), np.array(reasons))

    training_data = [row["text"] for row in training_rows], [row["label"] for row in training_rows]
    is_korean = case.name.startswith("`ko")
    with warnings.catch_warnings(action="ignore"):  # Some classes have fewer texts than folds.
        pipeline = PlainPipeline(*training_data, is_korean)
        svm = PlainSvm(*training_data, is_korean)
    baseline_predictions = [
        np.take(pipeline.labels, pipeline.predict_proba(texts).argmax(axis=1)),
        svm.predict(texts),
    ]
    return holdout, np.vstack(
        [np.array(baseline_predictions) != labels[holdout.targets], ~holdout.is_correct]
    )


def _format_error_table(comparisons: list[BaselineComparison]) -> str:
    rows, error_reductions = [], []
    for comparison in comparisons:
        *baseline_errors, model_errors = comparison.error_rates
        best_baseline_errors = min(baseline_errors, key=np.mean)
        error_reductions.append(1 - model_errors.mean() / best_baseline_errors.mean())
        rate_cells = [f"{100 * errors.mean():.1f}" for errors in comparison.error_rates]
        name = comparison.case.name + " †" * comparison.case.is_development_set
        improvement_cells = [
            _format_mean_and_standard_error(best_baseline_errors - model_errors),
            f"{error_reductions[-1]:.0%}",
        ]
        rows.append(
            [name, *rate_cells, *improvement_cells, *_format_abstention_cells(comparison.holdout)]
        )
    rows.append(["Median", *[""] * 4, f"**{median(error_reductions):.0%}**", *[""] * 3])
    error_headings = [
        "Plain pipeline",
        "Plain SVM",
        "nightchart",
        "Lead over the better",
        "Fewer by",
    ]
    return format_table(
        ["Errors, %", *error_headings, "Labelled", "Errors in those", "Calibration error"], rows
    )


def _format_mean_and_standard_error(differences: FloatArray) -> str:
    """Format per-text differences in percent. Repeats of a text are not independent samples."""
    return f"{100 * differences.mean():.1f} ± {100 * sem(differences):.1f}"


def _format_abstention_cells(holdout: HoldoutPredictions) -> list[str]:
    error_rate = 1 - holdout.is_correct[holdout.is_scored].mean()
    return [
        f"{holdout.is_scored.mean():.0%}",
        f"{100 * error_rate:.1f}",
        f"{holdout.calibration_error:.3f}",
    ]


def _measure_out_of_distribution(datasets: dict[str, DatasetRows]) -> str:
    def compute_min_abstention_rate(training_rows: DatasetRows, names: Iterable[str]) -> float:
        model = ReportModel(train(training_rows, CLASSIFIER).file)
        results = (model.score([row["text"] for row in datasets[name]]) for name in names)
        return min(
            mean(prediction.label is None for prediction in predictions) for predictions in results
        )

    synthetic_rows = [
        {"text": report.text, "label": report.label} for report in generate_reports(600, seed=1)
    ]
    synthetic_rate = compute_min_abstention_rate(synthetic_rows, datasets)
    petitions_rate = compute_min_abstention_rate(datasets["ko_petitions"], ["ko_papers"])
    return (
        f"A model of synthetic reports gives no label to at least {synthetic_rate:.1%}"
        f" of each of {len(datasets)} real sets. One of `ko_petitions` gives none to "
        f"{petitions_rate:.1%} of `ko_papers`."
    )
