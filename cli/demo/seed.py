"""Populate the demo's EMR with synthetic reports and questionnaire answers."""

from datetime import UTC, datetime
from itertools import chain

from config.settings import Settings
from db.connection import Cursor
from db.schema import open_transaction
from db.synthetic_emr import create_answers_table, create_emr, insert_emr_rows
from nightchart.answers.keyfiles import find_key
from nightchart.synthetic.answers import FORMS_BY_LANGUAGE, generate_answer_rows
from nightchart.synthetic.reports import INVALID_TEXTS
from nightchart.synthetic.visits import Visit, generate_histories
from tasks.refresh_answer_keys import approve_key

EMR_PATIENT_COUNT = 400
RECENT_PATIENT_COUNT = 60  # Their reports are read on the first night, and they have answers.


def generate_emr_histories() -> list[list[Visit]]:
    """Return the visits of each of the EMR's patients, the most recently seen first."""
    return generate_histories(EMR_PATIENT_COUNT, seed=2, now=datetime.now(UTC))


def seed_recent_records(settings: Settings, histories: list[list[Visit]]) -> None:
    """Create the EMR with the most recent of `histories`, and their questionnaire answers."""
    visits = list(chain.from_iterable(histories[:RECENT_PATIENT_COUNT]))
    with open_transaction(settings) as cursor:
        create_emr(cursor)
        _insert_reports(cursor, visits)
    seed_answers(settings, visits)


def seed_archive(settings: Settings, histories: list[list[Visit]]) -> None:
    """Insert the rest of `histories`, and some invalid reports."""
    invalid_rows = [
        (f"bad-{index}", f"bad-{index}", text) for index, text in enumerate(INVALID_TEXTS, 1)
    ]
    with open_transaction(settings) as cursor:
        _insert_reports(cursor, list(chain.from_iterable(histories[RECENT_PATIENT_COUNT:])))
        insert_emr_rows(cursor, "reports", "report_id patient_id text", invalid_rows)


def _insert_reports(cursor: Cursor, visits: list[Visit]) -> None:
    rows = [
        (
            *(report.report_id, report.patient_id, report.text),
            "draft" if index % 200 == 199 else "final",
            *(visit_time, report.age_years, report.sex, report.department),
        )
        for index, (report, visit_time) in enumerate(visits)
    ]
    columns = "report_id patient_id text status authored_at age_years sex department"
    insert_emr_rows(cursor, "reports", columns, rows)


def seed_answers(settings: Settings, visits: list[Visit]) -> None:
    """Insert a parent and a teacher response before each visit, and approve their keys."""
    key_names = dict(form for forms in FORMS_BY_LANGUAGE.values() for form in forms.values())
    keys = {instrument: find_key(name) for instrument, name in key_names.items()}
    columns = "response_id patient_id instrument item_id value informant answered_at age_years"
    with open_transaction(settings) as cursor:
        create_answers_table(cursor)
        insert_emr_rows(
            cursor, "questionnaire_answers", columns, generate_answer_rows(visits, keys)
        )
    for instrument, key in keys.items():
        approve_key(settings, key, instrument, "the demo")
