"""Benchmark the time and memory of `train`, and each classifier's scoring speed with evidence."""

from functools import partial
from pathlib import Path

from benchmarks.data import DatasetSplit, format_table, load_split, read_dataset, write_dataset
from benchmarks.harness import measure_command, measure_seconds, start_servers
from nightchart.reports.model import ReportModel
from nightchart.reports.training import train
from nightchart.reports.training.classifiers import CLASSIFIER_SPECS
from tests.support.deployment import Deployment

SCORED_TEXT_COUNT = 2000
TRIAL_COUNT = 5
LINEAR_ONLY_OPTIONS = ("--classifier", "lr")


def measure(data_directory: Path) -> str:
    petitions, papers, notes = (
        read_dataset(data_directory, name) for name in ("ko_petitions", "ko_papers", "en_mtsamples")
    )
    cases = [
        ("`ko_petitions`", petitions[:50], LINEAR_ONLY_OPTIONS),
        ("`ko_petitions`", petitions, LINEAR_ONLY_OPTIONS),
        ("`ko_petitions`", petitions, ()),
        (
            "All three sets, labelled by set",
            _label_by_dataset(petitions, papers, notes),
            LINEAR_ONLY_OPTIONS,
        ),
    ]
    cost_rows = []
    with start_servers() as stack, Deployment(stack, stack.home) as deployment:
        for name, rows, options in cases:
            dataset_path = write_dataset(stack.home / "reports.jsonl", rows)
            cost = measure_command(
                deployment, "train", dataset_path, "--out", "reports.model", *options
            )
            cost_rows.append([f"`{' '.join(['train', *options])}`", name, f"{len(rows):,}", cost])
    command_table = format_table(["With its card", "Set", "Reports", "Cost"], cost_rows)
    return f"{command_table}\n\n{_measure_scoring_speed(load_split(data_directory, 'ko_papers'))}"


def _label_by_dataset(*datasets: list[dict[str, str]]) -> list[dict[str, str]]:
    return [row | {"label": f"set {index}"} for index, rows in enumerate(datasets) for row in rows]


def _measure_scoring_speed(papers: DatasetSplit) -> str:
    """Time single-threaded, in-memory scoring of held-out texts with a cold token cache."""
    held_out_texts = papers.test_texts[:SCORED_TEXT_COUNT]
    baseline_seconds = measure_seconds(partial(papers.baseline.predict_proba, held_out_texts))
    seconds_by_classifier = {}
    for name, spec in CLASSIFIER_SPECS.items():
        model = ReportModel(train(papers.training_rows, name, trials=TRIAL_COUNT).file)
        seconds_by_classifier[spec.title] = measure_seconds(partial(model.score, held_out_texts))
    speedups = (
        f"{baseline_seconds / elapsed_seconds:.1f}x"
        for elapsed_seconds in seconds_by_classifier.values()
    )
    return format_table(
        ["In memory, with evidence", *seconds_by_classifier],
        [["Against the plain pipeline", *speedups]],
    )
