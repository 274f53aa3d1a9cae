"""Tests that `check` prints each role and counts each value."""

from zoneinfo import ZoneInfo

from config.mapping import ItemsMapping, ReportsMapping
from db.source.diagnostics import collect_source_diagnostics
from db.source.items import ItemsRelation
from db.source.reports import ReportsRelation
from workers.mapping_checks import check_mapping, describe_version_method


def test_roles_statuses_filters_and_dates_are_counted(empty_deployment):
    def check_reports(settings):
        empty_deployment.write_config(f"[reports]\n{settings}")
        with empty_deployment.open_source() as source:
            messages = list(check_mapping(source.relation, collect_source_diagnostics(source)))
        return [
            " ".join(message for level, message in messages if level == expected_level)
            for expected_level in ("ok", "warning")
        ]

    empty_deployment.execute_sql("""
        CREATE SCHEMA emr;
        CREATE TABLE emr.reports AS
        SELECT index AS report_id, 'p' AS patient_id, 'text' AS text, 'PSY' AS kind,
               (ARRAY['Final', 'final', 'cancelled', 'X', NULL])[index] AS rpt_state,
               CASE index WHEN 1 THEN '31/01/2026' ELSE '20260131' END AS authored_at
        FROM generate_series(1, 5) AS index
    """)
    facts, warnings = check_reports('where = { kind = ["PSY", "psy"] }')
    assert "report_id = report_id (int4)" in facts
    assert "No column for line, status, label" in facts
    assert 'matches no row: "PSY" 5, "psy" 0' in warnings
    assert "If rpt_state is one" in warnings
    assert "not a date with the year first: 1." in warnings

    facts, warnings = check_reports('columns = { status = "rpt_state", authored_at = "" }')
    assert 'Statuses: "final" 2 (final), "cancelled" 1 (withdrawn).' in facts
    assert '"x" 1' in warnings
    assert "NULL 1" in warnings
    assert not check_reports('columns = { status = "", authored_at = "" }')[1]


def test_updated_at_is_suggested_only_to_a_pool_that_has_the_setting():
    reports = ReportsRelation(ReportsMapping(), {}, ZoneInfo("UTC"))
    items = ItemsRelation(ItemsMapping(), {}, ZoneInfo("UTC"))
    assert "by xmin" in describe_version_method("reports", reports, "xmin")
    assert "[reports.columns]" in describe_version_method("reports", reports, "hash")
    assert "updated_at" not in describe_version_method("items", items, "hash")
