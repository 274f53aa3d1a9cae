"""Tests of nightly scoring in the items pool, which shares the ledger and task with reports."""

import shutil
from pathlib import Path

import psutil
import pytest
from msgspec.structs import astuple

from nightchart.results import ItemMapping
from nightchart.synthetic.reports import DEMO_ITEMS
from tests.support.deployment import get_peak_rss_megabytes
from tests.support.seeded_deployment import NIGHTCHART_COMMAND

COLUMNS = "instrument item_id text"


def get_mappings(deployment):
    fields = ", ".join(ItemMapping.__struct_fields__)
    rows = deployment.execute_sql(
        f"SELECT instrument, item_id, {fields} FROM nightchart.current_item_mappings"
    )
    return {(instrument, item_id): tuple(result) for instrument, item_id, *result in rows}


def test_items_only_deployment_matches_the_library(empty_deployment, item_model):
    deployment = empty_deployment.initialize()
    deployment.execute_sql("DROP TABLE emr.reports")
    items = [*DEMO_ITEMS, ("odd", "1", None), ("odd", "2", "Is easily distracted and " * 60)]
    deployment.insert_rows("questionnaire_items", COLUMNS, items)
    worker = psutil.Process(deployment.start_worker("--pool", "items").pid)
    deployment.run_command("run")

    expected = item_model.score([text for *_, text in items])
    actual = get_mappings(deployment)
    assert len(actual) == len(items)
    for item, result in zip(items, expected, strict=True):
        assert actual[item[:2]] == pytest.approx(astuple(result), abs=2e-4)
    assert actual["odd", "1"][:2] == ("skipped", "empty")
    assert actual["odd", "2"][:2] == ("needs_review", "too_long")
    assert get_peak_rss_megabytes(worker) < 2000
    assert "libtorch" not in Path(f"/proc/{worker.children()[0].pid}/maps").read_text()

    # A repeated item text reuses the stored result, so the modified confidence must be copied.
    deployment.execute_sql("UPDATE nightchart.item_mappings SET confidence = 0.123")
    deployment.insert_rows("questionnaire_items", COLUMNS, [("again", "1", DEMO_ITEMS[0][2])])
    deployment.run_command("run")
    assert ItemMapping(*get_mappings(deployment)["again", "1"]).confidence == 0.123


def test_missing_assets_are_reported_and_do_not_block_reports(deployment, tmp_path):
    deployment.env["NIGHTCHART_ASSETS"] = str(tmp_path / "nothing")
    deployment.add_reports(5)
    deployment.insert_rows("questionnaire_items", COLUMNS, DEMO_ITEMS)
    deployment.fork_worker("--concurrency", 2)

    assert "`nightchart assets fetch`" in deployment.run_command("run", expected_exit_code=1).stderr
    assert all(row.probabilities for row in deployment.get_predictions().values())
    assert {result[0] for result in get_mappings(deployment).values()} == {"pending"}


def test_reports_worker_has_bounded_memory_and_loads_no_unneeded_library(deployment):
    deployment.add_reports(1500)
    worker = psutil.Process(deployment.start_worker().pid)
    deployment.run_night()

    [child] = worker.children()
    memory_maps = Path(f"/proc/{child.pid}/maps").read_text()
    assert "mecab" in memory_maps
    assert [
        name for name in ("torch", "onnxruntime", "spacy", "sklearn") if name in memory_maps
    ] == []
    assert get_peak_rss_megabytes(worker) < 400


@pytest.mark.extra
def test_night_with_reports_and_items_needs_no_network(deployment, item_model, tmp_path):
    deployment.add_reports(20)
    deployment.insert_rows("questionnaire_items", COLUMNS, DEMO_ITEMS)
    deployment.run_command("assets", "fetch", "--to", "gathered")
    transferred_directory = (tmp_path / "gathered").rename(tmp_path / "carried")
    deployment.env |= {
        "NIGHTCHART_ASSETS": str(transferred_directory),
        "HOME": str(tmp_path / "empty"),
    }

    # The network namespace has no active interface. The servers are reached through Unix sockets.
    process = deployment.start_process(
        "run", "--workers", 2, command=["unshare", "--net", *NIGHTCHART_COMMAND]
    )
    assert process.wait(timeout=240) == 0, process.log.read_text()
    assert all(row.probabilities for row in deployment.get_predictions().values())
    assert sum(result[0] == "scored" for result in get_mappings(deployment).values()) > 15
    shutil.rmtree(transferred_directory)


def test_failed_asset_fetch_does_not_block_reports(deployment, tmp_path):
    (tmp_path / "file").touch()
    deployment.env["NIGHTCHART_ASSETS"] = str(tmp_path / "file")
    deployment.add_reports(5)
    deployment.insert_rows("questionnaire_items", COLUMNS, DEMO_ITEMS)

    stderr = deployment.run_command("run", "--workers", 1, expected_exit_code=1).stderr
    assert "Cannot install assets" in stderr
    assert all(row.probabilities for row in deployment.get_predictions().values())
