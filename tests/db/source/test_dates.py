"""Tests that dates of every type and form are read in `schedule.timezone`."""

import random
from datetime import UTC, datetime
from math import inf
from zoneinfo import ZoneInfo

import pytest

from db.source.labels import load_labeled_reports
from tests.support.discovery import discover_reports

SEOUL = ZoneInfo("Asia/Seoul")
TEXT_DATES = {
    "20260131": "2026-01-31 00:00",
    "202601310930": "2026-01-31 09:30",
    "20260131093015": "2026-01-31 09:30:15",
    "20260131T093015Z": "2026-01-31 18:30:15",
    "20260131 09:30": "2026-01-31 09:30",
    "2026-01-31 09:30": "2026-01-31 09:30",
    " 2026/01/31 ": "2026-01-31 00:00",
    "2026-01-31T09:30:15.5": "2026-01-31 09:30:15.5",
    "2026. 1. 12. 10:30": "2026-01-12 10:30",
    "2026. 1. 12.": "2026-01-12 00:00",
    "2026-1-5": "2026-01-05 00:00",
    "2026.1.5 9:05": "2026-01-05 09:05",
    "2026년 1월 5일 10:30": "2026-01-05 10:30",
    "2026년 1월 5일 (월)": "2026-01-05 00:00",
    "2026-01-31T20:00:00Z": "2026-02-01 05:00",
    "2026-01-31 20:00:00.123-05": "2026-02-01 10:00:00.123",
    "2026/01/31 20:00 +0100": "2026-02-01 04:00",
    "2024-02-29": "2024-02-29 00:00",
}
INVALID_DATES = ["2026-02-29", "20260431", "31/01/2026", "2026-13-01", "2026-1-123", "unknown"]
BLANK_DATES = ["", "00000000", "0000-00-00", None]


def read_epochs(deployment, type_name, values, zone="Asia/Seoul"):
    deployment.execute_sql(
        f"""
        DROP TABLE emr.reports;
        CREATE TABLE emr.reports AS
        SELECT index AS report_id, 'p' AS patient_id, 'text' AS text, 'ADHD' AS label,
               value::{type_name} AS authored_at
        FROM unnest(%s::text[]) WITH ORDINALITY AS dates (value, index)
        """,
        [list(values)],
    )
    deployment.write_config(f'[schedule]\ntimezone = "{zone}"')
    with deployment.open_source() as source:
        rows = source.fetch_rows(source.required_relation.build_records_query("key::int, authored"))
    return [epoch for _, epoch in sorted(rows)]


def test_text_dates_are_read_or_marked_invalid(shared_deployment):
    values = [*TEXT_DATES, *INVALID_DATES, *BLANK_DATES]
    expected = {
        value: datetime.fromisoformat(local_time).replace(tzinfo=SEOUL).timestamp()
        for value, local_time in TEXT_DATES.items()
    }
    expected |= dict.fromkeys(INVALID_DATES, -inf) | dict.fromkeys(BLANK_DATES)
    epochs = read_epochs(shared_deployment, "text", values)
    assert dict(zip(values, epochs, strict=True)) == expected


def test_no_text_fails_the_statement(shared_deployment):
    generator = random.Random(1)

    def mutate(value):
        start = generator.randrange(len(value) + 1)
        insertion = "".join(generator.choices("0123456789-+/.:TZ ", k=generator.randrange(3)))
        return value[:start] + insertion + value[start + generator.randrange(3) :]

    values = [mutate(mutate(value)) for value in TEXT_DATES for _ in range(400)]
    assert len(read_epochs(shared_deployment, "text", values)) == len(values)


@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Seoul", "UTC"])
@pytest.mark.parametrize(
    ("type_name", "value"), [("date", "2026-01-12"), ("timestamp", "2026-07-12 23:30")]
)
def test_values_without_an_offset_are_local(shared_deployment, zone, type_name, value):
    expected = datetime.fromisoformat(value).replace(tzinfo=ZoneInfo(zone)).timestamp()
    assert read_epochs(shared_deployment, type_name, [value], zone) == [expected]
    with shared_deployment.open_source() as source:
        assert load_labeled_reports(source)[0]["authored_at"] == value[:10]


def test_dates_stored_in_the_servers_zone_are_corrected_without_a_rescore(shared_deployment):
    read_epochs(shared_deployment, "date", ["2026-01-12"] * 30, "UTC")
    discover_reports(shared_deployment)
    shared_deployment.write_config('[schedule]\ntimezone = "Asia/Seoul"')
    assert discover_reports(shared_deployment).changed == 0
    stored_dates = shared_deployment.execute_sql(
        "SELECT DISTINCT authored_at FROM nightchart.ledger"
    )
    assert stored_dates == [(datetime(2026, 1, 11, 15, tzinfo=UTC),)]
