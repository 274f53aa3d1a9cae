"""Decide whether a record's body has the same text as an earlier version of that record."""

import hashlib
from collections.abc import Collection, Sequence
from itertools import product
from typing import NamedTuple

from config.mapping import FINAL_STATUSES
from db.source.reader import Source
from db.source.relation import RecordKey
from nightchart.text.normalization import INVISIBLE_PATTERN, collapse_whitespace, normalize_nfkc

KEYS_PER_READ = 50


class SourceVersion(NamedTuple):
    """A record's present content, whatever its status."""

    content_hash: str
    status: str | None
    skip_reason: str | None
    body: bytes


def read_versions(source: Source, keys: Sequence[RecordKey]) -> dict[RecordKey, SourceVersion]:
    """Return the present version of each of `keys` that the source lists with a readable size."""
    relation = source.required_relation
    columns = "instrument, key, content_hash, status, reason, "
    columns += "CASE WHEN reason IS DISTINCT FROM 'too_long' THEN body END"
    versions = {}
    query = relation.build_records_query(columns, relation.build_key_filter(keys))
    for *fields, body in source.fetch_rows(query):
        instrument, key, content_hash, status, reason = (
            None if field is None else source.decode(field) for field in fields
        )
        version = SourceVersion(content_hash or "", status, reason, bytes(body or b""))
        versions[instrument or "", key or ""] = version
    return versions


def matches_content_hash(
    source: Source, version: SourceVersion, patient_id: str | None, hashes: Collection[str]
) -> bool:
    """Return whether one of `hashes`, stored for `patient_id`, was computed from this body.

    A content hash also covers the patient, status, `format` and `encoding`. This function repeats
    the hash of `Relation` for each plausible earlier value of those, and for both line endings. It
    does not use SQL, because a patient id must not appear in a statement.
    """
    mapping = source.required_relation.mapping
    unix_body = version.body.replace(b"\r\n", b"\n")
    bodies = dict.fromkeys([version.body, unix_body, unix_body.replace(b"\n", b"\r\n")])
    formats = dict.fromkeys([mapping.format, "text", "html"])
    encodings = dict.fromkeys([mapping.encoding, None])
    final_statuses = (status.strip().lower() for status in mapping.final_statuses + FINAL_STATUSES)
    status_fields = dict.fromkeys(
        [
            _quote_nullable(version.status) + (version.skip_reason or ""),
            *map(_quote_nullable, [*final_statuses, None]),
        ]
    )
    prefixes = [
        source.encode(f"{body_format} {encoding}{_quote_nullable(patient_id)}{status_field}/")
        for body_format, encoding, status_field in product(formats, encodings, status_fields)
    ]
    return any(
        _compute_digest(prefix + body) in hashes for body, prefix in product(bodies, prefixes)
    )


def compute_text_digest(text: str) -> str:
    """Return the digest that a verdict is bound to. A verdict is lost when this digest changes.

    It ignores line endings, the amount of whitespace, invisible characters and Unicode forms.
    """
    normalized_text = collapse_whitespace(INVISIBLE_PATTERN.sub("", normalize_nfkc(text)))
    return _compute_digest(normalized_text.encode(errors="replace"))


def compute_body_digest(source: Source, body: bytes) -> str:
    """Return the digest of the text of `body`, or of its bytes if it has no readable text."""
    text = source.try_extract_text(body)
    is_readable = isinstance(text, str) and text.strip()
    return compute_text_digest(str(text)) if is_readable else _compute_digest(body)


def _compute_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _quote_nullable(value: str | None) -> str:
    """Return the result of the Postgres function `quote_nullable`."""
    if value is None:
        return "NULL"
    escaped_value = value.replace("\\", "\\\\").replace("'", "''")
    return f"E'{escaped_value}'" if "\\" in value else f"'{escaped_value}'"
