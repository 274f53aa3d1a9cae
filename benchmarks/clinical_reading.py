"""Measure the reading of clinicians' text and of full-length fictional reports, through `score`.

Only counts are returned, so that a run discloses no held-out text.
"""

import hashlib
import json
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.clinical_data import (
    LABELS_DIRECTORY,
    LANGUAGES,
    PARTS,
    Part,
    Record,
    read_conclusions_as_adhd,
    read_fictional_reports,
    read_labels,
    read_public_part,
)
from benchmarks.data import format_column_table, format_table, write_dataset
from nightchart.modelfile import ModelFile
from nightchart.synthetic.reports import generate_reports
from tests.support.deployment import NIGHTCHART_COMMAND
from tests.support.releases import RELEASES_DIRECTORY

type Count = tuple[str, list[bool]]  # A row title, and one outcome per case.
type ScoredRecords = list[tuple[Record, Record]]  # Pairs of an input row and its result.

TRAINING_OPTIONS = ("--classifier", "lr", "--trials", "2")
PART_TITLES = {"development": "Development", "held_out": "Held out"}
LABELS_BY_DIAGNOSIS = {"adhd": "ADHD", "intellectual_disability": "intellectual disability"}
DIAGNOSTIC_LABELS = (*LABELS_BY_DIAGNOSIS.values(), "both")
STATUS_TITLES = {
    "excluded": "Denials",
    "affirmed": "Affirmations",
    "suspected": "Suspected diagnoses",
    "historical": "Past diagnoses",
}
# Each clinician's paragraph replaces everything after this heading in this development report.
BODY_REPORT_ID, BODY_FINAL_HEADING = "ena-01", "\nImpressions\n"

RELEASED_MODELS = (
    "0.1.0/reports-1-lr.zip",
    "0.1.0/reports-1-xgb.zip",
    "0.2.0/reports-2-lr.zip",
    "0.2.0/reports-2-xgb.zip",
)
FROZEN_LABELS_PATH = LABELS_DIRECTORY / "released_synthetic.json"
SYNTHETIC_REPORT_COUNT, SYNTHETIC_SEED = 1000, 21

_FORCING_BIAS = 1000.0  # Far above any margin that a logistic regression on TF-IDF can reach.


def measure(data_directory: Path) -> str:
    with tempfile.TemporaryDirectory(prefix="nightchart-") as directory:
        model_path = Path(directory) / "reports.model"
        _train_model(model_path)
        columns = [
            {
                title: _format_count(outcomes)
                for title, outcomes in _iter_counts(data_directory, part, model_path)
            }
            for part in PARTS
        ]
    part_titles = [PART_TITLES[part] for part in PARTS]
    reading_table = format_column_table(["Count", *part_titles], columns)
    release_table = format_table(
        ["Keeps its likeliest label", "Synthetic", *part_titles], _iter_release_rows()
    )
    return f"{reading_table}\n\n{release_table}"


def score_texts(model_path: Path, texts: Iterable[str]) -> list[Record]:
    rows = [{"id": str(index), "text": text} for index, text in enumerate(texts)]
    if not rows:
        return []
    output = run_on_rows("score", rows, "--model", str(model_path))
    return [json.loads(line) for line in output.splitlines()]


def get_top_label(result: Record) -> str | None:
    probabilities: dict[str, float] = result["probabilities"] or {}
    return max(probabilities, key=probabilities.__getitem__, default=None)


def generate_synthetic_texts() -> list[str]:
    return [report.text for report in generate_reports(SYNTHETIC_REPORT_COUNT, SYNTHETIC_SEED)]


def compute_digest(texts: Sequence[str]) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


def _train_model(model_path: Path) -> None:
    """Train on the development reports, and save one forced copy per diagnostic label."""
    rows = [
        {"patient_id": report["id"], "text": report["text"], "label": report["label"]}
        for report in read_fictional_reports("development")
    ]
    run_on_rows("train", rows, "--out", str(model_path), *TRAINING_OPTIONS)
    model = ModelFile.load(model_path)
    for label in DIAGNOSTIC_LABELS:
        _force_top_label(model, label).save(model_path.with_stem(label))


def _force_top_label(model: ModelFile, label: str) -> ModelFile:
    """Return a copy of `model` whose top label is always `label`, and to which no text is new.

    `score` checks the conclusion against the top label only, and `unfamiliar` takes precedence
    over `conflicting_impression`. Either would hide how the conclusion was read.
    """
    bias = model.arrays["bias"].copy()
    bias[model.settings["labels"].index(label)] += _FORCING_BIAS
    policy = model.settings["judge"] | {"least_known_pairs": -1e9, "least_known_words": -1.0}
    return replace(
        model,
        settings=model.settings | {"judge": policy},
        arrays=model.arrays | {"bias": bias},
        probes=[],
    )


def _iter_counts(data_directory: Path, part: Part, model_path: Path) -> Iterator[Count]:
    yield from _iter_paragraph_counts(read_conclusions_as_adhd(data_directory, part), model_path)

    names_by_id = read_labels("en_mental_health_reports")
    real_reports = read_public_part(data_directory, "en_mental_health_reports", part)
    for title, outcomes in _iter_impression_counts(
        _score_records(model_path, real_reports), names_by_id
    ):
        yield f"Real reports: {title}", outcomes

    stated_scores = read_public_part(data_directory, "stated_scores", part)
    for title, outcomes in _iter_score_counts(_score_records(model_path, stated_scores)):
        yield f"`stated_scores`: {title}", outcomes

    fictional_reports = read_fictional_reports(part)
    for language, language_name in LANGUAGES.items():
        reports = [report for report in fictional_reports if report["language"] == language]
        for title, outcomes in _iter_fictional_counts(reports, model_path):
            yield f"Fictional, {language_name}: {title}", outcomes


def _iter_paragraph_counts(paragraphs: list[Record], model_path: Path) -> Iterator[Count]:
    [body] = [
        report["text"][: report["text"].index(BODY_FINAL_HEADING)] + BODY_FINAL_HEADING
        for report in read_fictional_reports("development")
        if report["id"] == BODY_REPORT_ID
    ]
    reports = [paragraph | {"text": body + paragraph["text"]} for paragraph in paragraphs]
    scored = _score_records(model_path.with_stem("ADHD"), reports)
    for status, title in STATUS_TITLES.items():
        yield (
            f"Clinicians' paragraphs: {title.lower()} that read as affirmed",
            [_is_read_as_affirmed(result) for row, result in scored if row["status"] == status],
        )


def _iter_fictional_counts(reports: list[Record], model_path: Path) -> Iterator[Count]:
    valid_reports = [report for report in reports if report["is_valid"]]
    denial_outcomes, affirmation_outcomes = [], []
    for label in DIAGNOSTIC_LABELS:
        for report, result in _score_records(model_path.with_stem(label), valid_reports):
            statuses = {
                LABELS_BY_DIAGNOSIS[diagnosis]: status
                for diagnosis, status, *_ in report["diagnoses"]
                if diagnosis in LABELS_BY_DIAGNOSIS
            }
            if report["label"] == label and "suspected" not in statuses.values():
                affirmation_outcomes.append(_is_read_as_affirmed(result))
            elif statuses.get(label) == "excluded":
                denial_outcomes.append(_is_read_as_affirmed(result))
    yield "denials that read as affirmed", denial_outcomes
    yield "affirmations that read as affirmed", affirmation_outcomes

    scored = _score_records(model_path, reports)
    yield "labels given", [result["label"] is not None for _, result in scored]
    yield (
        "given labels that are wrong",
        [result["label"] != report["label"] for report, result in scored if result["label"]],
    )
    names_by_id = {
        report["id"]: [
            quote for _, status, *_, quote in report["diagnoses"] if _is_concluded(status)
        ]
        for report in reports
    }
    yield from _iter_impression_counts(scored, names_by_id)
    yield from _iter_score_counts(scored)
    validity = [
        (report["is_valid"], result["reason"] == "invalid_session") for report, result in scored
    ]
    yield (
        "invalid sessions missed",
        [not is_flagged for is_valid, is_flagged in validity if not is_valid],
    )
    yield (
        "valid sessions called invalid",
        [is_flagged for is_valid, is_flagged in validity if is_valid],
    )


def _iter_impression_counts(
    scored: ScoredRecords, names_by_id: dict[str, list[str]]
) -> Iterator[Count]:
    cases = [
        (_normalize_text(result["impression"] or ""), _normalize_text(report["text"]), names)
        for report, result in scored
        if (names := names_by_id[report["id"]])
    ]
    yield (
        "`impression` holds every concluded diagnosis",
        [
            all(_normalize_text(name) in impression for name in names)
            for impression, _, names in cases
        ],
    )
    # Quoting the whole report would satisfy the count above.
    yield (
        "`impression` is over half of the report",
        [2 * len(impression) > len(text) for impression, text, _ in cases],
    )


def _iter_score_counts(scored: ScoredRecords) -> Iterator[Count]:
    for field in ("fsiq", "adaptive_score"):
        pairs = [(row.get(field), result[field]) for row, result in scored]
        yield (
            f"stated `{field}` found",
            [actual == expected for expected, actual in pairs if expected is not None],
        )
        yield (
            f"given `{field}` wrong",
            [actual != expected for expected, actual in pairs if actual is not None],
        )


def _iter_release_rows() -> Iterator[list[str]]:
    """Compare each released model's top labels with those that it gave under release 0.2.0."""
    frozen = json.loads(FROZEN_LABELS_PATH.read_text(encoding="utf-8"))
    synthetic_texts = generate_synthetic_texts()
    assert compute_digest(synthetic_texts) == frozen["digest"], (
        f"generate_reports no longer gives the texts whose labels are in {FROZEN_LABELS_PATH.name}."
    )
    fictional_parts = [read_fictional_reports(part) for part in PARTS]
    for model_name in RELEASED_MODELS:
        synthetic_reports = [
            {"text": text, "released_labels": {model_name: frozen["labels"][code]}}
            for text, code in zip(synthetic_texts, frozen["codes"][model_name], strict=True)
        ]
        cells = [
            _format_count(
                [
                    get_top_label(result) == expected
                    for report, result in _score_records(RELEASES_DIRECTORY / model_name, reports)
                    if (expected := report["released_labels"][model_name])
                ]
            )
            for reports in (synthetic_reports, *fictional_parts)
        ]
        yield [f"`{model_name}`", *cells]


def _is_concluded(status: str) -> bool:
    return status in ("affirmed", "suspected")


def _is_read_as_affirmed(forced_result: Record) -> bool:
    assert get_top_label(forced_result), f"No top label: reason={forced_result['reason']}."
    return forced_result["reason"] not in ("conflicting_impression", "invalid_session")


def _normalize_text(text: str) -> str:
    return "".join(text.casefold().split())


def _score_records(model_path: Path, records: list[Record]) -> ScoredRecords:
    results = score_texts(model_path, (record["text"] for record in records))
    return list(zip(records, results, strict=True))


def run_on_rows(command_name: str, rows: list[dict[str, str]], *options: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="nightchart-") as directory:
        input_path = write_dataset(Path(directory) / "reports.jsonl", rows)
        process = subprocess.run(
            [*NIGHTCHART_COMMAND, command_name, str(input_path), *options],
            capture_output=True,
            check=False,
        )
    assert process.returncode == 0, process.stderr.decode()[-2000:]
    return process.stdout


def _format_count(outcomes: list[bool]) -> str:
    if not outcomes:
        return "0 of 0"
    return f"{sum(outcomes):,} of {len(outcomes):,} ({sum(outcomes) / len(outcomes):.1%})"
