"""Measure the symptoms that are found in the fictional reports, once for each report and code.

Only counts and figures are returned, so that a run discloses no held-out text.
"""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from benchmarks.clinical_data import (
    LANGUAGES,
    Record,
    read_fictional_reports,
)
from benchmarks.data import format_column_table, format_table
from benchmarks.symptom_prototypes import (
    ClauseClassifier,
    build_encoder_classifier,
    build_ngram_classifier,
    find_present_codes,
)
from nightchart.reports.facts import FactExtractor
from nightchart.reports.symptoms.codes import ADAPTIVE_CODES, ADHD_CODES, SYMPTOM_CODES
from nightchart.reports.symptoms.extraction import extract_symptoms
from nightchart.results import Assertion, Symptom
from nightchart.text.pipeline import annotate_texts

type Results = list[tuple[Record, list[Symptom]]]

ENCODER_SAMPLE_INTERVAL = 3  # The encoder takes seconds for a report.
TIMING_REPEAT_COUNT = 5
# The labels name relatives and carers freely. Any that is not here is "other".
_INFORMANTS = {"": None, "examiner": "clinician"} | {
    name: name for name in ("parent", "teacher", "self", "clinician")
}


def measure(_data_directory: Path) -> str:
    reports = read_fictional_reports("held_out")
    predictions = FactExtractor().score([report["text"] for report in reports])
    held_out = [
        (report, result.symptoms) for report, result in zip(reports, predictions, strict=True)
    ]
    accuracy_table = format_column_table(
        ["Precision, recall", "Held out"], [_compute_accuracy_cells(held_out)]
    )
    prototype_table = format_table(
        ["Present ADHD symptoms, held out", "Reports", *LANGUAGES.values(), "Both", "CPU time"],
        _iter_prototype_rows(held_out),
    )
    return f"{accuracy_table}\n\n{prototype_table}"


def _compute_accuracy_cells(results: Results) -> dict[str, str]:
    def format_results(assertion: Assertion, codes: Collection[str], language: str = "") -> str:
        return _format_accuracy(_pair_codes(results, assertion), assertion, codes, language)

    return {
        "Present": format_results("present", SYMPTOM_CODES),
        **{
            f"Present, {title}": format_results("present", SYMPTOM_CODES, language)
            for language, title in LANGUAGES.items()
        },
        "Present, the 18 of ADHD": format_results("present", ADHD_CODES),
        "Present, adaptive": format_results("present", ADAPTIVE_CODES),
        "Negated": format_results("negated", SYMPTOM_CODES),
        "Another person's": format_results("other_person", SYMPTOM_CODES),
        **_compute_observer_cells(results),
    }


def _pair_codes(results: Results, assertion: Assertion) -> list[tuple[Record, set[str]]]:
    return [
        (report, {symptom.symptom for symptom in symptoms if symptom.assertion == assertion})
        for report, symptoms in results
    ]


def _format_accuracy(
    pairs: Sequence[tuple[Record, set[str]]],
    assertion: Assertion,
    codes: Collection[str],
    language: str,
) -> str:
    correct_count = predicted_count = expected_count = 0
    for report, predicted_codes in pairs:
        if language in ("", report["language"]):
            expected = {label[0] for label in report["symptoms"] if label[1] == assertion}
            correct_count += len(predicted_codes.intersection(codes, expected))
            predicted_count += len(predicted_codes.intersection(codes))
            expected_count += len(expected.intersection(codes))
    return _format_counts(correct_count, predicted_count, expected_count)


def _compute_observer_cells(results: Results) -> dict[str, str]:
    """Compare the informant and setting of each found symptom whose label states one."""
    counts: Counter[tuple[str, str]] = Counter()
    for report, symptoms in results:
        for code, _, informant, setting, quote in report["symptoms"]:
            start = report["text"].index(quote)
            matches = [
                symptom
                for symptom in symptoms
                if symptom.symptom == code
                and start < symptom.end_char
                and symptom.start_char < start + len(quote)
            ]
            for symptom in matches[:1]:
                for title, actual, expected in [
                    ("Informant", symptom.informant, _INFORMANTS.get(informant, "other")),
                    ("Setting", symptom.setting, setting),
                ]:
                    if expected:
                        counts[title, "expected"] += 1
                        counts[title, "predicted"] += actual is not None
                        counts[title, "correct"] += actual == expected
    return {
        title: _format_counts(*(counts[title, key] for key in ("correct", "predicted", "expected")))
        for title in ("Informant", "Setting")
    }


def _format_counts(correct_count: int, predicted_count: int, expected_count: int) -> str:
    precision, recall = correct_count / max(predicted_count, 1), correct_count / expected_count
    return f"{precision:.2f}, {recall:.2f} of {expected_count}"


def _iter_prototype_rows(results: Results) -> Iterator[list[object]]:
    reports = [report for report, _ in results]
    pairs, seconds = _pair_codes(results, "present"), _measure_extraction_seconds(reports)
    yield _build_row("The symptom model", pairs, seconds)
    yield _build_row("Character n-grams", *_run_prototype(build_ngram_classifier(), reports))
    sample = slice(None, None, ENCODER_SAMPLE_INTERVAL)
    yield _build_row("The symptom model, on a sample", pairs[sample], seconds)
    yield _build_row(
        "The items model, on that sample",
        *_run_prototype(build_encoder_classifier(), reports[sample]),
    )


def _build_row(
    title: str, pairs: Sequence[tuple[Record, set[str]]], seconds: float
) -> list[object]:
    cells = [
        _format_accuracy(pairs, "present", ADHD_CODES, language) for language in (*LANGUAGES, "")
    ]
    return [title, len(pairs), *cells, f"{seconds * 1000:,.1f} ms"]


def _run_prototype(
    classify: ClauseClassifier, reports: Sequence[Record]
) -> tuple[list[tuple[Record, set[str]]], float]:
    """Return each report with its codes, and the CPU seconds for a report."""
    started_at = time.process_time()
    codes = find_present_codes(classify, [report["text"] for report in reports])
    seconds = (time.process_time() - started_at) / len(reports)
    return list(zip(reports, codes, strict=True)), seconds


def _measure_extraction_seconds(reports: Sequence[Record]) -> float:
    """Return the least CPU seconds for a report, without the annotation that all facts share."""
    durations = []
    for _ in range(TIMING_REPEAT_COUNT):
        annotated = annotate_texts([report["text"] for report in reports])
        started_at = time.process_time()
        extract_symptoms(annotated)
        durations.append(time.process_time() - started_at)
    return min(durations) / len(reports)
