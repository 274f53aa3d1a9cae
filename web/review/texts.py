"""Read the review page's report texts from the source, and discard results that are stale."""

from collections.abc import Iterator, Sequence
from enum import Enum

from msgspec.structs import replace

from config.settings import Settings
from db.queue.leases import MAX_BATCH_BYTES
from db.results.review import StoredReport
from db.source.reader import Source, open_source
from db.source.verification import SourceStatus, StoredVersion, Verification, verify_records
from nightchart.errors import NightchartError
from tasks.pools import RECORD_TYPES

MAX_PAGE_CHARACTERS = 20_000_000  # Total length of the report texts on one page.
MAX_KEYS_PER_READ = 1000
SOURCE_CHANGE_STATES = ("amended", "withdrawn")  # Source changes that no run has recorded yet.


class NoTextReason(Enum):
    """The reason why a report is displayed without its text. Values are translation keys."""

    NOT_EXTRACTED = "unread"  # The report was not scored, or its text cannot be displayed.
    AMENDED = "amended"
    WITHDRAWN = "withdrawn"
    EXTRACTION_CHANGED = "read_otherwise"
    SOURCE_UNREACHABLE = "unreachable"
    PAGE_LIMIT = "no_room"


VerifiedReport = tuple[StoredReport, str | NoTextReason]
"""A report without any stale result fields, and its text or the reason why it has none."""


def read_texts(
    settings: Settings, reports: Sequence[StoredReport]
) -> tuple[list[VerifiedReport], str | None]:
    """Return the verified `reports` in order, and the source's error message if a read failed."""
    verified_reports: list[VerifiedReport] = []
    remaining_characters = MAX_PAGE_CHARACTERS
    try:
        with open_source(settings, RECORD_TYPES["reports"]) as source:
            for batch in _iter_batches(reports):
                include_text = remaining_characters > 0
                versions = [get_stored_version(report) for report in batch]
                verifications = verify_records(source, versions, include_bodies=include_text)
                for stored_report, verification in zip(batch, verifications, strict=True):
                    report, text = _apply_verification(
                        source, stored_report, verification, remaining_characters > 0
                    )
                    verified_reports.append((report, text))
                    remaining_characters -= len(text) if isinstance(text, str) else 0
    except NightchartError as error:
        for report in reports[len(verified_reports) :]:
            verified_reports.append(
                (
                    report,
                    NoTextReason.SOURCE_UNREACHABLE
                    if report.scored_at
                    else NoTextReason.NOT_EXTRACTED,
                )
            )
        return verified_reports, str(error)
    return verified_reports, None


def get_stored_version(report: StoredReport) -> StoredVersion:
    is_unprocessed = report.state == "pending" and not report.scored_at
    content_hash = None if is_unprocessed else report.content_hash
    return StoredVersion(("", report.id), report.patient_id, content_hash, report.reason)


def _apply_verification(
    source: Source, report: StoredReport, verification: Verification, include_text: bool
) -> VerifiedReport:
    match verification.status:
        case SourceStatus.WITHDRAWN | SourceStatus.REASSIGNED:
            withdrawn_report = StoredReport(report.id, report.patient_id, "withdrawn", "withdrawn")
            return withdrawn_report, NoTextReason.WITHDRAWN
        case SourceStatus.SIGNED:
            return replace(
                report, state="pending", reason="signed_since"
            ), NoTextReason.NOT_EXTRACTED
        case SourceStatus.AMENDED:
            reason = NoTextReason.AMENDED if report.scored_at else NoTextReason.NOT_EXTRACTED
            return _mark_amended(report), reason
        case SourceStatus.UNCHANGED if report.scored_at and report.reason != "too_long":
            if not include_text:
                return report, NoTextReason.PAGE_LIMIT
            return report, extract_scored_text(source, report, verification.body)
        case _:
            return report, NoTextReason.NOT_EXTRACTED


def _mark_amended(report: StoredReport) -> StoredReport:
    """Clear the label and facts of the outdated text. The stored passages remain, with a notice."""
    cleared_fields: dict[str, object] = dict.fromkeys(
        ["label", "probabilities", "fsiq", "adaptive_score", "impression"]
    )
    cleared_fields |= {field: [] for field in ("scores", "diagnoses", "symptoms", "flags")}
    return replace(report, state="amended", reason="amended", **cleared_fields)


def extract_scored_text(source: Source, report: StoredReport, body: bytes) -> str | NoTextReason:
    """Return the text of `body` if it matches the stored quotes, else the reason to omit it."""
    if not report.scored_at:
        return NoTextReason.NOT_EXTRACTED
    text = source.try_extract_text(body)
    if not isinstance(text, str) or not text.strip():
        return NoTextReason.NOT_EXTRACTED
    # The hash covers the raw body. A newer HTML or RTF library may extract different text.
    for spans in (report.evidence, report.scores, report.diagnoses, report.symptoms):
        if any(text[span.start_char : span.end_char] != span.quote for span in spans):
            return NoTextReason.EXTRACTION_CHANGED
    return text


def _iter_batches(reports: Sequence[StoredReport]) -> Iterator[list[StoredReport]]:
    """Yield batches limited by bytes as well as count, since an RTF body may be mostly images."""
    batch: list[StoredReport] = []
    batch_bytes = 0
    for report in reports:
        batch.append(report)
        batch_bytes += report.bytes
        if batch_bytes >= MAX_BATCH_BYTES or len(batch) == MAX_KEYS_PER_READ:
            yield batch
            batch, batch_bytes = [], 0
    if batch:
        yield batch
