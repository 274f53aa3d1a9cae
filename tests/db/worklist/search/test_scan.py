"""A property test of the scan of the search index, against sorting all its rows."""

from datetime import UTC, datetime, timedelta
from random import Random

from db.connection import fetch_all
from db.schema import open_transaction
from db.worklist.search.keys import compute_period
from db.worklist.search.scan import build_keys_condition, build_scan_sql

KEY_FREQUENCIES = {-1: 0.9, -2: 0.2, -3: 0.01}


def test_scan_returns_each_match_once_and_newest_first(empty_deployment):
    random, now = Random(3), datetime.now(UTC)
    dates = [None] * 100 + [now + timedelta(days=days) for days in range(-700, 200, 3)]
    rows = []
    for record_id in random.sample(range(1, 50_000), 600):
        authored_at = random.choice(dates)
        period = compute_period(authored_at, record_id)
        keys = [key for key, frequency in KEY_FREQUENCIES.items() if random.random() < frequency]
        rows.append((record_id, None, authored_at, period, [period, *keys]))
    rows.sort(key=lambda row: (row[2] or datetime.min.replace(tzinfo=UTC), row[0]), reverse=True)

    with open_transaction(empty_deployment.initialize().settings) as cursor:
        cursor.executemany("INSERT INTO nightchart.search_index VALUES (%s, %s, %s, %s, %s)", rows)
        for _ in range(40):
            key_groups = [random.sample(list(KEY_FREQUENCIES), count) for count in (1, 2)]
            since, before = random.choices(dates, k=2)
            allowed_ids = {
                record_id
                for record_id, _, date, *_ in rows
                if (not since or (date and date >= since))
                and (not before or (date and date < before))
            }
            query = build_scan_sql(build_keys_condition(key_groups, False), since, before)
            scanned_ids = [row.record_id for row in fetch_all(cursor, query)]
            assert [record_id for record_id in scanned_ids if record_id in allowed_ids] == [
                record_id
                for record_id, *_, keys in rows
                if record_id in allowed_ids and all({*group} & {*keys} for group in key_groups)
            ]
