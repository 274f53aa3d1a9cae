"""Tests of the comparison of stored versions with the source."""

from db.schema import open_transaction
from db.source.verification import SourceStatus, StoredVersion, verify_records
from db.synthetic_emr import create_answers_table
from nightchart.synthetic.reports import generate_reports

[TEXT] = [report.text for report in generate_reports(1, seed=7)]
EDITED_TEXT = f"{TEXT} Addendum."
REPORT_COLUMNS = "report_id patient_id text status"
ORIGINAL_ROW = ("p", TEXT, "final")
# Each report id maps to its rows at the time of the run, its rows now, and the expected status.
REPORT_CASES = {
    "unchanged": ([ORIGINAL_ROW], [ORIGINAL_ROW], SourceStatus.UNCHANGED),
    "signed_again": ([ORIGINAL_ROW], [("p", TEXT, "Signed")], SourceStatus.UNCHANGED),
    "identical_duplicate": ([ORIGINAL_ROW], [ORIGINAL_ROW] * 2, SourceStatus.UNCHANGED),
    "edited": ([ORIGINAL_ROW], [("p", EDITED_TEXT, "final")], SourceStatus.AMENDED),
    "edited_and_signed": ([ORIGINAL_ROW], [("p", EDITED_TEXT, "signed")], SourceStatus.AMENDED),
    "reopened": ([ORIGINAL_ROW], [("p", TEXT, "draft")], SourceStatus.AMENDED),
    "two_statuses": (
        [ORIGINAL_ROW],
        [ORIGINAL_ROW, ("p", TEXT, "signed")],
        SourceStatus.AMENDED,
    ),
    "retracted_duplicate": (
        [ORIGINAL_ROW],
        [ORIGINAL_ROW, ("p", TEXT, "retracted")],
        SourceStatus.AMENDED,
    ),
    "reassigned": ([ORIGINAL_ROW], [("q", TEXT, "final")], SourceStatus.REASSIGNED),
    "two_patients": (
        [ORIGINAL_ROW],
        [ORIGINAL_ROW, ("q", TEXT, "final")],
        SourceStatus.REASSIGNED,
    ),
    "retracted": ([ORIGINAL_ROW], [("p", TEXT, "retracted")], SourceStatus.WITHDRAWN),
    "deleted": ([ORIGINAL_ROW], [], SourceStatus.WITHDRAWN),
    "draft_edited": ([("p", TEXT, "draft")], [("p", EDITED_TEXT, "draft")], SourceStatus.UNCHANGED),
    "draft_signed": ([("p", TEXT, "draft")], [ORIGINAL_ROW], SourceStatus.SIGNED),
    "conflicting": ([ORIGINAL_ROW, ("p", EDITED_TEXT, "final")], [], SourceStatus.UNVERIFIABLE),
}


def replace_reports(deployment, rows_by_id):
    deployment.execute_sql("DELETE FROM emr.reports")
    rows = [(report_id, *row) for report_id, rows in rows_by_id.items() for row in rows]
    deployment.insert_rows("reports", REPORT_COLUMNS, rows)


def verify_view(deployment, pool, view, instrument_sql="''"):
    """Verify every record of the results view `view`, and return the outcomes by record id."""
    rows = deployment.execute_sql(
        f"SELECT {instrument_sql} AS instrument, id, patient_id, content_hash, reason "
        f"FROM nightchart.{view}"
    )
    versions = [StoredVersion((row.instrument, row.id), *row[2:]) for row in rows]
    with deployment.open_source(pool) as source:
        verifications = verify_records(source, versions, include_bodies=True)
    return dict(zip((row.id for row in rows), verifications, strict=True))


def test_report_status_after_each_source_change(deployment):
    deployment.execute_sql("ALTER TABLE emr.reports DROP CONSTRAINT reports_pkey")
    replace_reports(deployment, {report_id: case[0] for report_id, case in REPORT_CASES.items()})
    deployment.run_night()
    replace_reports(deployment, {report_id: case[1] for report_id, case in REPORT_CASES.items()})

    verifications = verify_view(deployment, "reports", "report_results")

    statuses = {report_id: status for report_id, (status, _) in verifications.items()}
    assert statuses == {report_id: case[2] for report_id, case in REPORT_CASES.items()}
    assert verifications["signed_again"].body == TEXT.encode()
    assert verifications["edited"].body == b""


def test_empty_patient_id_is_not_a_reassignment(deployment):
    replace_reports(deployment, {"r0": [("", TEXT, "final")]})
    with deployment.open_source() as source:
        [verification] = verify_records(source, [StoredVersion(("", "r0"), "", None, None)])
    assert verification.status is SourceStatus.UNCHANGED


def test_response_survives_a_new_final_status_but_not_an_edit(deployment):
    with open_transaction(deployment.settings) as cursor:
        create_answers_table(cursor)
    deployment.execute_sql(
        "ALTER TABLE emr.questionnaire_answers ADD COLUMN IF NOT EXISTS status text"
    )
    rows = [
        (response_id, "p", "ASRS", str(item), "2", "final")
        for response_id in ("completed", "edited")
        for item in range(1, 7)
    ]
    columns = "response_id patient_id instrument item_id value status"
    deployment.insert_rows("questionnaire_answers", columns, rows)
    deployment.run_command("answers", "approve", "asrs-v1.1", "--instrument", "ASRS")
    deployment.run_night()
    deployment.execute_sql("""
        UPDATE emr.questionnaire_answers SET status = 'completed';
        UPDATE emr.questionnaire_answers SET value = '3' WHERE response_id = 'edited'
    """)

    verifications = verify_view(deployment, "answers", "answer_results", "instrument")

    assert verifications["completed"].status is SourceStatus.UNCHANGED
    assert verifications["edited"].status is SourceStatus.AMENDED
