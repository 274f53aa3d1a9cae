"""Compare `answers score` with published scores, and its speed with scorify's."""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import median

import psutil

from benchmarks.data import format_speedup, format_table
from benchmarks.harness import measure_seconds, start_servers
from db.schema import open_transaction
from db.synthetic_emr import create_answers_table
from tests.support.deployment import NIGHTCHART_COMMAND, Deployment, get_peak_rss_megabytes

RESPONSE_COUNT, REPEAT_COUNT = 100_000, 5
ITEM_IDS = [f"Q{number}" for number in range(1, 19)]
ASRS_COLUMNS = "finaldetail organize remappointment aviodstart fidget overactive"
ADHD_RS_SCALES = {
    "total": "ADHD_Total_Raw",
    "inattention": "ADHD_IA_Raw",
    "hyperactivity_impulsivity": "ADHD_HI_Raw",
}
SCORIFY_COMMAND = [
    sys.executable,
    "-c",
    "from scorify.scripts.score_data import entry_point as e; e()",
]

CsvRow = dict[str, str]


def measure(data_directory: Path) -> str:
    answers_directory = data_directory / "answers"
    with tempfile.TemporaryDirectory(prefix="nightchart-") as directory:
        tables = (
            measure_agreement(answers_directory, Path(directory)),
            measure_speed(answers_directory, Path(directory)),
            measure_night(answers_directory),
        )
    return "\n\n".join(tables)


def measure_agreement(answers_directory: Path, directory: Path) -> str:
    key_path = directory / "asrs.toml"
    columns = (f"{name} = {item}" for item, name in enumerate(ASRS_COLUMNS.split(), 1))
    key_path.write_text("\n".join(['extends = "asrs-v1.1"', "[columns]", *columns]))
    asrs_scores = {
        row["participant_id"]: _get_asrs_scores(row)
        for row in _read_rows(answers_directory / "asrs_screener.tsv")
    }
    scores_by_visit = {
        visit: {
            row["participant_id"]: _get_adhd_rs_scores(row)
            for row in _read_complete_rows(answers_directory / f"adhd_rs_{name}.tsv")
        }
        for visit, name in (("T1", "first"), ("T2", "second"))
    }
    longitudinal_scores = {
        f"{id_}/{visit}": scores
        for visit, visit_scores in scores_by_visit.items()
        for id_, scores in visit_scores.items()
    }
    files = [
        ("asrs_screener.tsv", str(key_path), asrs_scores),
        ("asrs_screener.QuestionnaireResponse.ndjson", "asrs-v1.1", asrs_scores),
        ("adhd_rs_first.tsv", "adhd-rs-iv", scores_by_visit["T1"]),
        ("adhd_rs_second.tsv", "adhd-rs-iv", scores_by_visit["T2"]),
        ("adhd_rs_long.csv", "adhd-rs-iv", longitudinal_scores),
    ]
    table_rows = []
    for name, key_name, published_scores in files:
        actual_scores = _load_scores(
            _run_to_file(
                _build_score_command(answers_directory / name, key_name), directory / "results"
            )
        )
        differing_ids = [
            id_ for id_, scores in published_scores.items() if actual_scores.get(id_) != scores
        ]
        equal_count = len(published_scores) - len(differing_ids)
        table_rows.append(
            [f"`{name}`", len(published_scores), equal_count, ", ".join(differing_ids)]
        )
    return format_table(
        ["File", "Complete forms", "Equal to the published scores", "Differing"], table_rows
    )


def measure_speed(answers_directory: Path, directory: Path) -> str:
    """Time both programs in alternation, so that changes in machine load affect both equally."""
    forms = _read_complete_rows(answers_directory / "adhd_rs_first.tsv") + _read_complete_rows(
        answers_directory / "adhd_rs_second.tsv"
    )
    sampled_forms = enumerate(Random(0).choices(forms, k=RESPONSE_COUNT))
    responses_path, scoresheet_path = directory / "responses.csv", directory / "scoresheet.csv"
    _write_csv(
        responses_path,
        [
            ["id", *ITEM_IDS],
            *([f"r{index}", *(row[item] for item in ITEM_IDS)] for index, row in sampled_forms),
        ],
    )
    _write_csv(
        scoresheet_path,
        [
            *(["layout", part] for part in ("header", "data")),
            ["score", "id"],
            *(["score", item, "hi" if index % 2 else "ia"] for index, item in enumerate(ITEM_IDS)),
            *(["measure", name, f"sum({name})"] for name in ("ia", "hi")),
            ["measure", "total", "sum(ia, hi)"],
        ],
    )
    nightchart_output, scorify_output = directory / "ours", directory / "theirs"
    timings = [
        (
            measure_seconds(
                lambda: _run_to_file(
                    [*SCORIFY_COMMAND, scoresheet_path, responses_path], scorify_output
                )
            ),
            measure_seconds(
                lambda: _run_to_file(
                    _build_score_command(responses_path, "adhd-rs-iv"), nightchart_output
                )
            ),
        )
        for _ in range(REPEAT_COUNT)
    ]
    scorify_scores = {
        row["id"]: [f"{float(row[name]):g}" for name in ("total", "ia", "hi")]
        for row in _read_rows(scorify_output, ",")
    }
    assert _load_scores(nightchart_output) == scorify_scores
    scorify_seconds, nightchart_seconds = zip(*timings, strict=True)
    medians = (f"{median(column):.2f} s" for column in (scorify_seconds, nightchart_seconds))
    headings = ["Responses", "scorify", "`answers score`", "Speed (lowest to highest)"]
    return format_table(
        headings,
        [[f"{RESPONSE_COUNT:,}", *medians, format_speedup(scorify_seconds, nightchart_seconds)]],
    )


def measure_night(answers_directory: Path) -> str:
    """Score the published forms, then increasing numbers of copies, on one worker process."""
    asrs_rows = _read_rows(answers_directory / "asrs_screener.tsv")
    forms = _read_complete_rows(answers_directory / "adhd_rs_first.tsv") + _read_complete_rows(
        answers_directory / "adhd_rs_second.tsv"
    )
    published_scores = {f"a{index}": _get_asrs_scores(row) for index, row in enumerate(asrs_rows)}
    published_scores |= {f"r{index}": _get_adhd_rs_scores(row) for index, row in enumerate(forms)}
    rows = [
        (f"a{index}", "asrs-v1.1", str(item), row[column])
        for index, row in enumerate(asrs_rows)
        for item, column in enumerate(ASRS_COLUMNS.split(), 1)
    ]
    rows += [
        (f"r{index}", "adhd-rs-iv", item, row[item])
        for index, row in enumerate(forms)
        for item in ITEM_IDS
    ]
    with start_servers() as stack, Deployment(stack, stack.home).initialize() as deployment:
        with open_transaction(deployment.settings) as cursor:
            create_answers_table(cursor)
        deployment.insert_rows(
            "questionnaire_answers", "response_id instrument item_id value", rows
        )
        for key in ("asrs-v1.1", "adhd-rs-iv"):
            deployment.run_command("answers", "approve", key)
        worker = psutil.Process(deployment.start_process("worker", "--pool", "answers").pid)
        deployment.run_command("run")
        deployment.run_command("export", "--view", "answers", "--out", "scores.jsonl")
        actual_scores = _load_scores(deployment.directory / "scores.jsonl")
        equal_count = sum(
            actual_scores.get(id_) == scores for id_, scores in published_scores.items()
        )
        table_rows = []
        for size in (RESPONSE_COUNT // 10, RESPONSE_COUNT):
            deployment.execute_sql(
                _COPY_RESPONSES_SQL, {"size": size, "copies": size // len(forms) + 1}
            )
            seconds = measure_seconds(lambda: deployment.run_command("run"))
            table_rows.append(
                [f"{size:,}", f"{seconds:.1f} s", f"{get_peak_rss_megabytes(worker)} MB"]
            )
    return (
        f"Through a night, {equal_count} of the {len(published_scores)} forms equal their "
        "scores.\n\n" + format_table(["New responses", "`run`", "Worker's peak memory"], table_rows)
    )


_COPY_RESPONSES_SQL = """
    INSERT INTO emr.questionnaire_answers (response_id, patient_id, instrument, item_id, value)
    SELECT concat_ws('-', 'copy', %(size)s, copy, response_id), copy || response_id, instrument,
           item_id, value
    FROM generate_series(1, %(copies)s) AS copy, emr.questionnaire_answers
    WHERE response_id LIKE 'r%%';
    ANALYZE emr.questionnaire_answers
"""


def _get_asrs_scores(row: CsvRow) -> list[str]:
    return [row["asrs_score"], row["asrs_exclusionscore"], row["asrs_flag"]]


def _get_adhd_rs_scores(row: CsvRow) -> list[str]:
    return [row[column] for column in ADHD_RS_SCALES.values()]


def _build_score_command(responses_path: Path, key: str) -> list[Path | str]:
    return [*NIGHTCHART_COMMAND, "answers", "score", responses_path, "--key", key]


def _run_to_file(command: Sequence[Path | str], output_path: Path) -> Path:
    with output_path.open("wb") as file:
        subprocess.run(command, stdout=file, stderr=subprocess.PIPE, check=True)
    return output_path


def _load_scores(results_path: Path) -> dict[str, list[str]]:
    """Return the scores of each scored response by id, in the format of its published data set."""
    scores_by_id = {}
    for result in map(json.loads, results_path.read_bytes().splitlines()):
        values = {
            name: f"{scale['value']:g}" if scale["value"] is not None else ""
            for name, scale in result["scales"].items()
        }
        if screen := result["screens"].get("part_a"):
            flag = {"positive": "1", "negative": "0"}.get(screen, screen)
            scores_by_id[result["id"]] = [values["total"], values["part_a_count"], flag]
        elif values:
            scores_by_id[result["id"]] = [values[name] for name in ADHD_RS_SCALES]
    return scores_by_id


def _read_rows(path: Path, delimiter: str = "\t") -> list[CsvRow]:
    return list(csv.DictReader(path.read_text().splitlines(), delimiter=delimiter))


def _read_complete_rows(path: Path) -> list[CsvRow]:
    return [row for row in _read_rows(path) if all(row[item].isdigit() for item in ITEM_IDS)]


def _write_csv(path: Path, rows: Sequence[Sequence[str]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
