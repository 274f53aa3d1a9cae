"""Test a year of model operations: runs, late outcomes, comparison, promotion and rollback."""

import json
import random
from datetime import UTC, datetime
from operator import itemgetter

import pytest

from nightchart.reports.training import train
from nightchart.synthetic.patients import ADHD, DISABILITY
from nightchart.synthetic.reports import generate_reports
from tests.support.operations import parse_samples
from tests.support.seeded_deployment import LABELS

METRIC_KEYS = ["results", "sent_to_review", "scored", "errors", "labels", "by_model", "by_month"]


def train_model(seed, relabel=lambda labels: labels):
    """Train a model on synthetic reports whose patient ids are t0, t1, ..."""
    reports = list(generate_reports(120, seed, labels=LABELS))
    labels = relabel([report.label for report in reports])
    rows = [
        {"text": report.text, "label": label, "patient_id": f"t{index}"}
        for index, (report, label) in enumerate(zip(reports, labels, strict=True))
    ]
    return train(rows, "nb", trials=1).file


def swap_labels(labels):
    return [ADHD if label == DISABILITY else DISABILITY for label in labels]


def insert_monthly_reports(deployment, month, count):
    """Insert `count` reports without outcomes, and return each report's true diagnosis."""
    reports = list(generate_reports(count, 100 + month, labels=LABELS))
    report_ids = [f"{month}-{index}" for index in range(count)]
    authored_at = datetime(2026, month, 15, tzinfo=UTC)
    rows = [
        (report_id, f"p{report_id}", report.text, authored_at, ["Child", "<b>Adult</b>"][index % 2])
        for index, (report_id, report) in enumerate(zip(report_ids, reports, strict=True))
    ]
    placeholders = ", ".join(["%s"] * count)
    columns = "report_id, patient_id, text, authored_at, department"
    deployment.execute_sql(f"INSERT INTO emr.reports ({columns}) VALUES {placeholders}", rows)
    return {report_id: report.label for report_id, report in zip(report_ids, reports, strict=True)}


def set_outcomes(deployment, outcomes):
    deployment.execute_sql(
        """
        UPDATE emr.reports SET label = outcome
        FROM unnest(%s, %s) AS known (id, outcome) WHERE id = report_id
        """,
        [list(outcomes), list(outcomes.values())],
    )


def insert_verdict(deployment, report_id, label):
    deployment.execute_sql(
        """
        INSERT INTO nightchart.verdicts (
            record_id, follows, patient_id, content_hashes, agrees, label, note, seen_state,
            seen_label, model_version, username
        )
        SELECT record_id, 0, patient_id, jsonb_build_array(content_hash), label = %(label)s,
               %(label)s, '', state, label, model_version, 'doctor'
        FROM nightchart.report_results WHERE id = %(id)s
        """,
        {"id": report_id, "label": label},
    )


def run_json_command(deployment, *arguments):
    return json.loads(deployment.run_command(*arguments, "--json").stdout)


def test_model_lifecycle_over_a_year(empty_deployment, role_urls):
    deployment = empty_deployment
    initial_model, inverted_model = train_model(1), train_model(2, swap_labels)
    random_model = train_model(3, lambda labels: random.Random(0).sample(labels, len(labels)))
    for name, model in {
        "first": initial_model,
        "wrong": inverted_model,
        "guess": random_model,
    }.items():
        model.save(deployment.directory / name)

    def read_metrics():
        deployment.env["NIGHTCHART_DATABASE_URL"] = role_urls["monitor"]
        metric_samples = parse_samples(deployment.run_command("metrics").stdout)
        deployment.env["NIGHTCHART_DATABASE_URL"] = role_urls["runtime"]
        return metric_samples

    def snapshot_views():
        names = ["current_predictions", "current_evidence", "predictions", "ledger", "batches"]
        return [
            sorted(map(repr, deployment.execute_sql(f"TABLE nightchart.{name}"))) for name in names
        ]

    # Winter: the first runs. Five of the patients are in the model's training set.
    deployment.run_command("models", "promote", "first", "--reason", "Go live")
    diagnoses = insert_monthly_reports(deployment, 1, 40) | insert_monthly_reports(
        deployment, 2, 40
    )
    deployment.execute_sql(
        "UPDATE emr.reports SET patient_id = 't' || right(report_id, 1) WHERE report_id ~ %s",
        ["^1-[0-4]$"],
    )
    deployment.run_night()
    initial_predictions = deployment.get_predictions()
    assert "No outcomes yet" in deployment.run_command("evaluate").stderr

    # Spring: diagnoses arrive with different spellings. The run itself refreshes the metrics.
    labeled_ids = [
        report_id
        for report_id, row in initial_predictions.items()
        if row.label and row.patient_id[0] == "p"
    ]
    amended_id, retracted_id, reassigned_id, erased_id, *autism_ids = labeled_ids[:6]
    diagnoses |= dict.fromkeys(autism_ids, "autism")
    set_outcomes(
        deployment,
        {
            report_id: {ADHD: "F90.0"}.get(diagnosis, diagnosis.upper())
            for report_id, diagnosis in diagnoses.items()
        },
    )
    opposite_label_id = next(
        report_id
        for report_id in labeled_ids[6:]
        if initial_predictions[report_id].label != initial_predictions[amended_id].label
    )
    deployment.execute_sql(
        """
        UPDATE emr.reports SET text = (SELECT text FROM emr.reports WHERE report_id = %s)
        WHERE report_id = %s;
        UPDATE emr.reports SET status = 'retracted' WHERE report_id = %s;
        UPDATE emr.reports SET patient_id = 'another', text = (
            SELECT text FROM emr.reports WHERE report_id = %s
        ) WHERE report_id = %s
        """,
        [opposite_label_id, amended_id, retracted_id, opposite_label_id, reassigned_id],
    )
    deployment.run_night()
    assert deployment.get_predictions()[amended_id].label != initial_predictions[amended_id].label
    first_labels = {
        report_id: row.label
        for report_id, row in initial_predictions.items()
        if row.label and report_id != retracted_id
    }
    first_labels[reassigned_id] = initial_predictions[opposite_label_id].label
    error_count = sum(label != diagnoses[report_id] for report_id, label in first_labels.items())
    insert_verdict(deployment, labeled_ids[6], diagnoses[labeled_ids[6]])
    insert_verdict(deployment, autism_ids[0], "autism")
    spring_metrics = read_metrics()
    assert spring_metrics["served_results source all wrong"] == error_count >= 2
    assert spring_metrics["served_results source all right"] == len(first_labels) - error_count
    spring_evaluation = run_json_command(deployment, "evaluate", "--out", "evaluation.html")
    assert (
        spring_evaluation["results"],
        spring_evaluation["scored"],
        spring_evaluation["errors"],
    ) == (79, len(first_labels), error_count)
    assert spring_evaluation["other_outcomes"]["AUTISM"]["outcomes"] == 2
    verdicts = spring_evaluation["verdicts"][initial_model.version]
    assert [verdicts[name] for name in ("verdicts", "agreed", "confirmed")] == [2, 1, 2]
    assert list(spring_evaluation["by_month"]) == ["2026-01", "2026-02"]
    assert spring_evaluation["by_training"]["trained on"]["results"] == 5
    assert "Read 'F90.0' as 'ADHD'." in spring_evaluation["notes"]
    assert "&lt;b&gt;Adult" in (deployment.directory / "evaluation.html").read_text()

    # Summer: two bad candidates are rejected, and comparing them changes no stored result.
    assert (
        "no better than a guess"
        in deployment.run_command("models", "promote", "guess", expected_exit_code=1).stderr
    )
    views_before = snapshot_views()
    comparison = run_json_command(
        deployment, "models", "compare", "wrong", "--out", "comparison.html"
    )
    assert snapshot_views() == views_before
    drift_metric_names = [
        name for name in spring_metrics if name.startswith(("recent_results", "recent_unfamiliar"))
    ]
    assert drift_metric_names
    assert itemgetter(*drift_metric_names)(read_metrics()) == pytest.approx(
        itemgetter(*drift_metric_names)(spring_metrics)
    )
    paired_test = comparison["paired_test"]
    assert (comparison["reports"], paired_test["left_out"], paired_test["reports"]) == (79, 5, 74)
    assert (paired_test["verdict"], paired_test["training_unknown"]) == ("worse", [])
    assert "<mark>" in (deployment.directory / "comparison.html").read_text()
    access_log_rows = deployment.execute_sql(
        "SELECT FROM nightchart.access_log WHERE action = 'compare'"
    )
    assert len(access_log_rows) == comparison["changed"]
    assert (
        "clearly worse"
        in deployment.run_command("models", "promote", "wrong", expected_exit_code=1).stderr
    )
    deployment.run_command("models", "promote", "wrong", "--override", " ", expected_exit_code=2)

    # Autumn: one is promoted by override. Neither a rescore nor a purge changes past metrics.
    deployment.run_command("models", "promote", "wrong", "--override", "The board insists")
    previous_predictions = deployment.get_predictions()
    deployment.run_night("--rescore")
    rescored_predictions = deployment.get_predictions()
    assert (
        comparison["changed"]
        == sum(
            previous_predictions[report_id].label != rescored_predictions[report_id].label
            for report_id in rescored_predictions
        )
        > 0
    )
    assert (
        "is active"
        in deployment.run_command(
            "models", "remove", inverted_model.version, expected_exit_code=1
        ).stderr
    )
    deployment.run_command("purge", "--older-than", 0)
    assert not deployment.execute_sql(
        "SELECT FROM nightchart.predictions WHERE model_version = %s", [initial_model.version]
    )
    autumn_evaluation = run_json_command(deployment, "evaluate")
    assert [autumn_evaluation[name] for name in METRIC_KEYS] == [
        spring_evaluation[name] for name in METRIC_KEYS
    ]

    # Roll back, then add patients whose outcomes match neither label.
    deployment.run_command("models", "promote", initial_model.version)
    assert (
        "current results"
        in deployment.run_command(
            "models", "remove", inverted_model.version, expected_exit_code=1
        ).stderr
    )
    set_outcomes(deployment, dict.fromkeys(insert_monthly_reports(deployment, 11, 50), "anxiety"))
    deployment.run_night("--rescore")
    assert spring_metrics["served_accuracy_fall_ratio source"] == 0
    assert read_metrics()["served_accuracy_fall_ratio source"] > 0.3

    # December: purge a patient from every table, and remove the bad model.
    deployment.run_command("models", "compare", inverted_model.version)
    deployment.execute_sql("DELETE FROM emr.reports WHERE report_id = %s", [erased_id])
    deployment.run_command("purge", "--patient", f"p{erased_id}")
    for table in ("first_results", "shadow_results"):
        patient_ids = {
            row.patient_id for row in deployment.execute_sql(f"TABLE nightchart.{table}")
        }
        assert len(patient_ids) > 70
        assert f"p{erased_id}" not in patient_ids
    december_evaluation = run_json_command(deployment, "evaluate", "--out", "evaluation.html")
    assert (
        december_evaluation["by_month"]["2026-01"]["scored"]
        + december_evaluation["by_month"]["2026-02"]["scored"]
        == len(first_labels) - 1
    )

    listed_models = {
        row["version"]: row
        for row in map(json.loads, deployment.run_command("models", "list").stdout.splitlines())
    }
    assert list(listed_models) == [initial_model.version, inverted_model.version]
    assert [
        promotion["reason"] for promotion in listed_models[initial_model.version]["history"]
    ] == [None, "Go live"]
    [promotion] = listed_models[inverted_model.version]["history"]
    assert (promotion["reason"], promotion["login"]) == ("The board insists", "nightchart_runtime")
    assert "clearly worse" in promotion["overrode"]
    assert listed_models[initial_model.version]["figures"]["cv_accuracy"] > 0.8
    deployment.run_command("models", "remove", inverted_model.version)
    assert not deployment.execute_sql("TABLE nightchart.shadow_results")
    deployment.run_command("models", "promote", inverted_model.version, expected_exit_code=1)
    # The model was promoted before, so this is a rollback and needs no override.
    deployment.run_command("models", "promote", "wrong")
