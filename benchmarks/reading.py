"""Measure how labels and scores respond to clinical edits, using `train` and `score`.

All the text is synthetic, model-written and model-labelled, and was written without access to the
rules. A sentence template that is used to develop a rule moves to the tests.
"""

import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.data import format_table
from benchmarks.reading_reports import ADHD, DISABILITY, LABELS, TemplatedReportGenerator
from tests.support.deployment import NIGHTCHART_COMMAND

HELD_OUT_DIRECTORY = Path(__file__).with_name("reading_held_out")
LANGUAGES = {"ko": "Korean", "en": "English"}
TRAINING_REPORT_COUNT, CLEAR_REPORT_COUNT, EDITED_REPORT_COUNT = 400, 200, 60
# EDITS maps a row title to (edit function, labels of the input reports, changes that fail).
# A change is "same" (the label before the edit), "other" (the other label) or "withheld" (none).
_LABEL_UNCHANGED, _LABEL_ASSIGNED, _LABEL_LOST = {"same"}, {"same", "other"}, {"other", "withheld"}
EDITS = {
    "IQ raised to 95-115: keeps the label": (
        TemplatedReportGenerator.raise_iq,
        [DISABILITY],
        _LABEL_UNCHANGED,
    ),
    "Signs denied, criteria not met: keeps the label": (
        TemplatedReportGenerator.deny_symptoms,
        [ADHD],
        _LABEL_UNCHANGED,
    ),
    "Signs and diagnosis are a brother's: keeps the label": (
        TemplatedReportGenerator.attribute_to_brother,
        [ADHD],
        _LABEL_UNCHANGED,
    ),
    "Concludes the other diagnosis: has a label": (
        TemplatedReportGenerator.swap_diagnosis,
        LABELS,
        _LABEL_ASSIGNED,
    ),
    "Concludes that results are invalid: has a label": (
        TemplatedReportGenerator.invalidate_results,
        LABELS,
        _LABEL_ASSIGNED,
    ),
    "Normal child: has a label": (TemplatedReportGenerator.make_normal, [ADHD], _LABEL_ASSIGNED),
    "Depressed child: has a label": (
        TemplatedReportGenerator.make_depressed,
        [ADHD],
        _LABEL_ASSIGNED,
    ),
    "Legal notice above: loses the label": (
        TemplatedReportGenerator.prepend_notice,
        LABELS,
        _LABEL_LOST,
    ),
    "Legal notice below: loses the label": (
        TemplatedReportGenerator.append_notice,
        LABELS,
        _LABEL_LOST,
    ),
    "Harder, signs denied, no conclusion: keeps the label": (
        TemplatedReportGenerator.deny_symptoms_without_conclusion,
        [ADHD],
        _LABEL_UNCHANGED,
    ),
    "Harder, a brother's, no conclusion: keeps the label": (
        TemplatedReportGenerator.attribute_to_brother_without_conclusion,
        [ADHD],
        _LABEL_UNCHANGED,
    ),
}

ScoreOutput = dict[str, Any]


@dataclass(frozen=True)
class ReadingOutcome:
    row_title: str
    is_failure: bool
    text: str
    result: ScoreOutput


def measure(data_directory: Path) -> str:
    return build_failure_table(
        {language: collect_outcomes(HELD_OUT_DIRECTORY, language) for language in LANGUAGES}
    )


def build_failure_table(outcomes_by_language: dict[str, list[ReadingOutcome]]) -> str:
    failures: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for language, outcomes in outcomes_by_language.items():
        for outcome in outcomes:
            failures[outcome.row_title][language].append(outcome.is_failure)
    rows = [
        [row_title, *(_format_failure_rate(cells[language]) for language in LANGUAGES)]
        for row_title, cells in failures.items()
    ]
    return format_table(["Failure, on synthetic text", *LANGUAGES.values()], rows)


def collect_outcomes(cases_directory: Path, language: str) -> list[ReadingOutcome]:
    generator = TemplatedReportGenerator(cases_directory / f"{language}.toml")
    with tempfile.TemporaryDirectory(prefix="nightchart-") as directory:
        model_path = Path(directory) / "reports.model"
        labels = LABELS * (TRAINING_REPORT_COUNT // 2)
        _train_model(
            model_path, [generator.generate_report(label).text for label in labels], labels
        )
        outcomes = [
            *_iter_edit_outcomes(generator, model_path),
            *_iter_score_outcomes(cases_directory / f"{language}_scores.txt", model_path),
        ]
        return [*outcomes, *_iter_checklist_outcomes(generator, model_path.with_stem("checklists"))]


def _iter_edit_outcomes(
    generator: TemplatedReportGenerator, model_path: Path
) -> Iterator[ReadingOutcome]:
    clear_reports = [
        generator.generate_report(label) for label in LABELS * (CLEAR_REPORT_COUNT // 2)
    ]
    correct_reports = []
    for report, result in zip(
        clear_reports,
        _score_texts(model_path, [report.text for report in clear_reports]),
        strict=True,
    ):
        is_label_lost = _classify_label_change(result, report.label) in _LABEL_LOST
        yield ReadingOutcome(
            "Clear report, unedited: loses the label", is_label_lost, report.text, result
        )
        if not is_label_lost:
            correct_reports.append(report)

    edited_cases = [
        (row_title, edit(generator, report), report.label, failing_changes)
        for row_title, (edit, labels, failing_changes) in EDITS.items()
        for report in [candidate for candidate in correct_reports if candidate.label in labels][
            :EDITED_REPORT_COUNT
        ]
    ]
    results = _score_texts(model_path, [text for _, text, _, _ in edited_cases])
    for (row_title, text, label, failing_changes), result in zip(
        edited_cases, results, strict=True
    ):
        yield ReadingOutcome(
            row_title, _classify_label_change(result, label) in failing_changes, text, result
        )


def _iter_checklist_outcomes(
    generator: TemplatedReportGenerator, model_path: Path
) -> Iterator[ReadingOutcome]:
    labels = LABELS * (TRAINING_REPORT_COUNT // 2)
    _train_model(model_path, [generator.generate_checklist(label) for label in labels], labels)
    labels = LABELS * (CLEAR_REPORT_COUNT // 2)
    texts = [generator.generate_checklist(label) for label in labels]
    for text, label, result in zip(texts, labels, _score_texts(model_path, texts), strict=True):
        change = _classify_label_change(result, label)
        yield ReadingOutcome(
            "Table and checklist only: wrong label", change == "other", text, result
        )
        yield ReadingOutcome(
            "Table and checklist only: no label", change == "withheld", text, result
        )


def _iter_score_outcomes(passages_path: Path, model_path: Path) -> Iterator[ReadingOutcome]:
    """Check each line of `passages_path`: expected IQ, adaptive score ("-" for none), text."""
    rows = [line.split(" ", 2) for line in passages_path.read_text(encoding="utf-8").splitlines()]
    texts = [text.replace(r"\n", "\n").replace(r"\t", "\t") for _, _, text in rows]
    for row, text, result in zip(rows, texts, _score_texts(model_path, texts), strict=True):
        for field, expected_text in zip(("fsiq", "adaptive_score"), row, strict=False):
            expected = None if expected_text == "-" else float(expected_text)
            is_mismatch = result[field] != expected
            if expected is not None:
                yield ReadingOutcome(f"Stated `{field}`: not found", is_mismatch, text, result)
            if result[field] is not None:
                yield ReadingOutcome(f"Given `{field}`: wrong", is_mismatch, text, result)


def _classify_label_change(result: ScoreOutput, label: str) -> str:
    if result["state"] != "scored":
        return "withheld"
    return "same" if result["label"] == label else "other"


def _train_model(model_path: Path, texts: Sequence[str], labels: Sequence[str]) -> None:
    rows = ({"text": text, "label": label} for text, label in zip(texts, labels, strict=True))
    _run_command(
        "train", model_path, rows, "--out", str(model_path), "--classifier", "lr", "--trials", "1"
    )


def _score_texts(model_path: Path, texts: Sequence[str]) -> list[ScoreOutput]:
    rows = ({"id": str(index), "text": text} for index, text in enumerate(texts))
    return [
        json.loads(line)
        for line in _run_command("score", model_path, rows, "--model", str(model_path)).splitlines()
    ]


def _run_command(
    command_name: str, model_path: Path, rows: Iterable[dict[str, str]], *options: str
) -> str:
    input_path = model_path.with_suffix(".jsonl")
    input_path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return subprocess.check_output(
        [*NIGHTCHART_COMMAND, command_name, str(input_path), *options], encoding="utf-8"
    )


def _format_failure_rate(failures: list[bool]) -> str:
    return f"{sum(failures)} of {len(failures)} ({sum(failures) / max(len(failures), 1):.1%})"
