"""Verify the flags that rest on questionnaire responses alone, before a page shows them."""

from config.settings import Settings
from db.results.review import ResponseFlag
from db.source.reader import open_source
from db.source.verification import SourceStatus, StoredVersion, verify_records
from nightchart.errors import NightchartError
from tasks.pools import RECORD_TYPES


def verify_response_flags(
    settings: Settings, flags: list[ResponseFlag]
) -> tuple[list[ResponseFlag], str | None]:
    """Return the `flags` whose response is unchanged, or all and the error if the source fails."""
    if not flags:
        return flags, None
    versions = [
        StoredVersion(
            (entry.instrument, entry.flag.response_id or ""),
            entry.patient_id,
            entry.content_hash,
            None,
        )
        for entry in flags
    ]
    try:
        with open_source(settings, RECORD_TYPES["answers"]) as source:
            verifications = verify_records(source, versions)
    except NightchartError as error:
        return flags, str(error)
    return [
        entry
        for entry, verification in zip(flags, verifications, strict=True)
        if verification.status is SourceStatus.UNCHANGED
    ], None
