"""The synthetic reports of the worklist benchmark. A lower number is a newer report.

A run scores the newest reports. The older ones are copies of a few short templates, whose facts,
quotes, flags, verdicts and index keys are copied in bulk.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from itertools import product
from typing import Any

from db.connection import Cursor, fetch_all
from db.queue import record_metadata
from db.schema import open_database
from db.worklist.search import keys, update
from nightchart.synthetic.reports import generate_reports
from tests.support.deployment import Deployment

RARE_NUMBERS = range(303, 1803, 300)  # These five reports are in every measured scope.
TIMEOUT_SECONDS = 3600

_OPENINGS = ("He voiced suicidal thoughts.\n\n", "최근 자해를 반복하였다.\n\n", "")
_RARE_TEXT = """He plays the xylophone, and often loses things. 실로폰을 치다가 자리를 이탈한다.

WISC-V FSIQ 148. Conners 3 inattention, parent: T 82. Conners 3 inattention, teacher: T 45.

Diagnosis
Tourette's disorder"""
_TEMPLATE_TEXTS = [
    f"{opening} Full Scale IQ {fsiq}.\n\nDiagnosis\n{diagnosis}"
    for opening, (fsiq, diagnosis) in product(
        (
            "He often loses things at school, and was suicidal.",
            "수업 시간에 자주 자리를 이탈하고 자해를 한다.",
            "He often loses things at school and at home.",
            "수업 시간에 자주 자리를 이탈하고 산만하다.",
        ),
        [(84, "ADHD"), (90, "ADHD"), (96, "ADHD"), (96, "R/O ADHD"), (88, "ADHD"), (91, "ADHD"),
         (86, "Dyslexia")],
    )
]  # fmt: skip
_NUMBER_SQL = "btrim(key, 'r-x')::int"
# Columns of report n: 3 reports per patient, 20 departments and 100 physicians.
_INSERT_REPORTS_SQL = """
    INSERT INTO emr.reports (report_id, patient_id, authored_at, department, physician, text)
    SELECT 'r' || n, 'p' || n / 3, now() - n * interval '5 minutes', 'D' || n / 3 %% 20,
           'M' || n / 3 %% 100, (%(texts)s::text[])[1 + abs(n) %% %(count)s]
    FROM generate_series(%(first)s, %(last)s) AS n
"""
_INSERT_VERDICTS_SQL = """
    INSERT INTO nightchart.verdicts (
        record_id, follows, patient_id, content_hashes, note, seen_state, username, agrees, label,
        seen_label
    )
    SELECT l.id, 0, l.patient_id, jsonb_build_array(l.content_hash), '', l.state, 'all',
"""


def generate_texts() -> list[str]:
    """Return full-length reports, of which two in three have a self-harm flag."""
    reports = generate_reports(499, seed=2)
    return [_OPENINGS[index % 3] + report.text for index, report in enumerate(reports)]


def insert_reports(
    deployment: Deployment, texts: list[str], first_number: int, last_number: int
) -> None:
    values = {"texts": texts, "count": len(texts), "first": first_number, "last": last_number}
    deployment.execute_sql(_INSERT_REPORTS_SQL, values)


def score_reports(deployment: Deployment, texts: list[str], report_count: int) -> None:
    """Score and index the newest `report_count` reports. The last of them are the templates."""
    last_long_number = report_count - len(_TEMPLATE_TEXTS)
    insert_reports(deployment, texts, 1, last_long_number)
    insert_reports(deployment, _TEMPLATE_TEXTS, last_long_number + 1, report_count)
    deployment.execute_sql(
        "UPDATE emr.reports SET text = %s, report_id = report_id || '-x' WHERE report_id = ANY(%s)",
        [_RARE_TEXT, [f"r{number}" for number in RARE_NUMBERS]],
    )
    deployment.run_command("run", "--workers", 2)
    deployment.execute_sql(
        f"""
        {_INSERT_VERDICTS_SQL} NOT is_rare, CASE WHEN is_rare THEN 'tics' ELSE seen_label END,
            seen_label
        FROM nightchart.ledger l JOIN nightchart.report_results r ON r.record_id = l.id,
            LATERAL (SELECT key LIKE '%-x', coalesce(label, 'ADHD')) AS v (is_rare, seen_label)
        WHERE is_rare OR abs(hashtext(key)) % 2 = 0
           -- No review of an old report is open, so a list of open ones must skip them all.
           OR l.state = 'needs_review' AND {_NUMBER_SQL} > {last_long_number}
        """
    )
    with open_database(deployment.settings) as database:
        is_indexed = False
        while not is_indexed:
            with database.transaction(TIMEOUT_SECONDS) as cursor:
                is_indexed = update.index_next_batch(cursor)
    deployment.execute_sql("VACUUM ANALYZE")


def copy_templates(deployment: Deployment, scored_count: int, report_count: int) -> None:
    """Add older reports up to `report_count`, as if runs had scored them."""
    insert_reports(deployment, _TEMPLATE_TEXTS, scored_count + 1, report_count)
    with deployment.open_source() as source, open_database(deployment.settings) as database:
        listing_query = source.required_relation.build_metadata_query("*")
        with database.transaction(TIMEOUT_SECONDS) as cursor, _suspend_indexes(cursor):
            _copy_results(cursor, listing_query.as_string(database.connection), scored_count)
            _copy_keys(cursor)
        with database.transaction(TIMEOUT_SECONDS) as cursor:
            _assert_keys_are_current(cursor)
    deployment.execute_sql("VACUUM ANALYZE")
    deployment.execute_sql("CHECKPOINT")


@contextmanager
def _suspend_indexes(cursor: Cursor) -> Iterator[None]:
    """Disable triggers, and build the secondary indexes afterwards, which is much faster."""
    query = """
        SELECT indexrelid::regclass::text AS name, pg_get_indexdef(indexrelid) AS definition
        FROM pg_index WHERE NOT indisunique AND indrelid = ANY(
            '{nightchart.ledger, nightchart.flags, nightchart.search_index}'::regclass[]
        )
    """
    indexes = fetch_all(cursor, query)
    cursor.execute("SET LOCAL session_replication_role = replica")
    cursor.execute("SET LOCAL maintenance_work_mem = '512MB'")
    cursor.execute(f"DROP INDEX {', '.join(index.name for index in indexes)}")
    yield
    for index in indexes:
        cursor.execute(index.definition)


def _copy_results(cursor: Cursor, listing_sql: str, scored_count: int) -> None:
    template_count = len(_TEMPLATE_TEXTS)
    result_columns = """
        model_version, state, reason, label, probabilities, unquoted, evidence, fsiq,
        adaptive_score, impression, scores, diagnoses, symptoms, flags
    """
    flag_columns = "rule, rule_rank, message, details, start_char, end_char, quote, raised_in"
    cursor.execute(f"""
        CREATE TEMP TABLE templates ON COMMIT DROP AS
        SELECT {_NUMBER_SQL} % {template_count} AS remainder, id AS template_id,
               state AS template_state, reason AS template_reason, result_batch AS template_batch
        FROM nightchart.ledger WHERE {_NUMBER_SQL} > {scored_count - template_count};
        ANALYZE templates;

        CREATE TEMP TABLE copies ON COMMIT DROP AS WITH inserted AS (
            INSERT INTO nightchart.ledger (
                pool, instrument, key, patient_id, content_hash, bytes, state, reason,
                result_batch, arrived_in, {record_metadata.COLUMNS_SQL}
            )
            SELECT 'reports', '', key, patient_id, content_hash, bytes, template_state,
                   template_reason, 0, 1, {record_metadata.VALUES_SQL}
            FROM (
                SELECT *, false AS is_withdrawn, NULL::text[] AS extra_scopes
                FROM ({listing_sql}) AS source_records
            ) AS changes JOIN templates ON remainder = {_NUMBER_SQL} % {template_count}
            WHERE {_NUMBER_SQL} > {scored_count}
            RETURNING id, pool, key, patient_id, content_hash, authored_at, department, physician,
                      extra_scopes
        )
        SELECT inserted.*, templates.*
        FROM inserted JOIN templates ON remainder = {_NUMBER_SQL} % {template_count};
        ANALYZE copies (template_id, template_batch);
        SET LOCAL enable_nestloop = off;
        SET LOCAL enable_mergejoin = off;

        INSERT INTO nightchart.predictions (
            batch_id, record_id, patient_id, content_hash, {result_columns}
        )
        SELECT 0, id, l.patient_id, l.content_hash, {result_columns} FROM copies l
        JOIN nightchart.predictions ON (batch_id, record_id) = (template_batch, template_id);

        INSERT INTO nightchart.flags (id, patient_id, report_record_id, report_hash, {flag_columns})
        SELECT to_hex(l.id) || f.id, l.patient_id, l.id, content_hash, {flag_columns}
        FROM copies l JOIN nightchart.flags f ON report_record_id = template_id;

        {_INSERT_VERDICTS_SQL} agrees, label, seen_label
        FROM (SELECT *, template_state AS state FROM copies) l
        JOIN nightchart.verdicts ON record_id = template_id;
        RESET enable_nestloop; RESET enable_mergejoin
    """)


def _copy_keys(cursor: Cursor) -> None:
    """Give each copy its template's keys, but those of its own ids, date and scopes."""
    query = """
        SELECT l.*, keys FROM templates JOIN nightchart.ledger l ON id = template_id
        JOIN nightchart.search_index ON record_id = id
    """
    content_keys = {
        template.id: ",".join(map(str, {*template.keys} - update.compute_metadata_keys(template)))
        for template in fetch_all(cursor, query)
    }

    def format_line(record: Any) -> str:
        own_keys = str(list(update.compute_metadata_keys(record)))[1:-1]
        return (
            f"{record.id}\t{record.content_hash}\t{record.authored_at}\t"
            f"{keys.compute_period(record.authored_at)}\t"
            f"{{{content_keys[record.template_id]},{own_keys}}}\n"
        )

    cursor.execute("DECLARE copied NO SCROLL CURSOR FOR TABLE copies")
    while records := fetch_all(cursor, "FETCH 20000 FROM copied"):
        lines = StringIO("".join(map(format_line, records)))
        cursor.copy_expert("COPY nightchart.search_index FROM STDIN", lines, size=2**20)
    cursor.execute("CLOSE copied")


def _assert_keys_are_current(cursor: Cursor) -> None:
    """Index the last copies as the worklist does, which must not change their rows."""
    query = """
        SELECT record_id, content_hash, authored_at, period,
               ARRAY(SELECT DISTINCT unnest(keys) ORDER BY 1) AS keys
        FROM nightchart.search_index ORDER BY record_id DESC LIMIT 100
    """
    copied_rows = fetch_all(cursor, query)
    cursor.execute(f"INSERT INTO nightchart.search_queue SELECT record_id FROM ({query}) AS last")
    update.index_next_batch(cursor)
    assert fetch_all(cursor, query) == copied_rows
