"""Read the source's reports and labels for training, evaluation and model comparison."""

from collections.abc import Iterator, Sequence

from psycopg2.sql import SQL, Composable, Literal

from db.source.dates import build_local_date_expression
from db.source.reader import Source
from db.source.relation import RecordKey
from nightchart.errors import NightchartError

_TRAINING_ROLES = ("label", "suggested_label", "age_years", "sex", "department")

type ReportRow = dict[str, str | None]
"""A training row. If its `text` cannot be read, that is None and `skip_reason` says why."""


def has_label_column(source: Source) -> bool:
    return bool(source.required_relation.get_column_type("label"))


def load_labeled_reports(source: Source) -> list[ReportRow]:
    """Return the final reports that have a label, as training rows."""
    relation = source.required_relation
    if not has_label_column(source):
        raise NightchartError(
            f"{relation.name} has no column {relation.mapping.columns.label} with training labels. "
            "Pass a file or --from-verdicts, or set `label` under [reports.columns] in "
            "nightchart.toml."
        )
    return list(_iter_final_reports(source, SQL("true"), "label IS NOT NULL"))


def load_reports_by_key(source: Source, keys: Sequence[RecordKey]) -> dict[str | None, ReportRow]:
    """Return the final reports among `keys` as training rows, by report id."""
    rows = _iter_final_reports(source, source.required_relation.build_key_filter(keys), "true")
    return {row["id"]: row for row in rows}


def load_outcomes(source: Source, limit: int | None) -> list[tuple[str, str, str]]:
    """Return the key, patient id and label of the `limit` latest labeled reports (None for all).

    Report bodies are not read.
    """
    relation = source.required_relation
    query = SQL("""
        SELECT key, coalesce(patient_id, ''), label FROM ({}) AS labeled
        WHERE label <> '' AND key IS NOT NULL AND {}::text IS DISTINCT FROM 'withdrawn'
        GROUP BY key, patient_id, label
        ORDER BY max(authored) DESC NULLS LAST, length(key) DESC, key DESC LIMIT {}
    """).format(
        relation.build_rows_query(SQL("true"), ["label"]),
        relation.build_status_reason(),
        Literal(limit),
    )
    decode = source.decode
    return [
        (decode(key).strip(), decode(patient_id).strip(), decode(label).strip())
        for key, patient_id, label in source.fetch_rows(query)
    ]


def list_final_reports(source: Source) -> list[tuple[str, str | None, str, int]]:
    """Return the key, patient id, content hash and byte count of each scorable report."""
    columns = "key, min(patient_id), min(content_hash), max(bytes)"
    query = source.required_relation.build_records_query(columns) + SQL("""
        GROUP BY key HAVING count(reason) = 0 AND min(content_hash) = max(content_hash)
    """)
    return [
        (
            source.decode(key),
            None if patient_id is None else source.decode(patient_id),
            content_hash.decode(),
            byte_count,
        )
        for key, patient_id, content_hash, byte_count in source.fetch_rows(query)
    ]


def _iter_final_reports(
    source: Source, row_condition: Composable, record_condition: str
) -> Iterator[ReportRow]:
    relation = source.required_relation
    roles = [role for role in _TRAINING_ROLES if relation.get_column_type(role)]
    query = SQL(f"""
        SELECT CASE WHEN reason IS NULL THEN body END,
               {", ".join(["reason", "key", "patient_id", *roles])}, {{}}
        FROM ({{}}) AS records
        WHERE coalesce(reason, '') NOT IN ('not_final', 'withdrawn') AND {record_condition}
        ORDER BY key, content_hash
    """).format(
        build_local_date_expression(SQL("authored"), relation.time_zone),
        relation.build_records_query("*", row_condition, roles),
    )
    names = ["skip_reason", "id", "patient_id", *roles, "authored_at"]
    for body, *values in source.fetch_rows(query):
        row: ReportRow = {"text": None} | {
            name: (value and source.decode(value).strip()) or None
            for name, value in zip(names, values, strict=True)
        }
        if not row["skip_reason"]:
            text = source.try_extract_text(bytes(body or b""))
            row |= {"text": text} if isinstance(text, str) else {"skip_reason": text.reason}
        yield row
