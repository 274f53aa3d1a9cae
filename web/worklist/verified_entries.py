"""Remove stale results from worklist entries, and entries that have left the user's scope."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from db.results.review import StoredReport
from db.source.reader import Source
from db.source.text_identity import compute_text_digest
from db.source.verification import (
    UNVERIFIABLE_REASONS,
    SourceStatus,
    read_final_hashes,
    read_scopes,
    verify_records,
)
from db.worklist.entries import WorklistEntry
from db.worklist.users import User
from nightchart.errors import NightchartError
from web.review.texts import NoTextReason, extract_scored_text, get_stored_version
from web.worklist.service import STATEMENT_TIMEOUT_SECONDS, get_service

LIST_TIMEOUT_SECONDS = 3
# The state and reason that are displayed instead of a stale result.
_STALE_STATES = {
    SourceStatus.SIGNED: ("pending", "signed_since"),
    SourceStatus.AMENDED: ("amended", None),
    SourceStatus.REASSIGNED: ("reassigned", None),
    SourceStatus.WITHDRAWN: ("withdrawn", None),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VerifiedEntry:
    """An entry without any stale result, and its report's text."""

    entry: WorklistEntry
    text: str | NoTextReason = NoTextReason.NOT_EXTRACTED
    # The report's hash under each final status, so that a verdict survives a new signature.
    content_hashes: list[str] = field(default_factory=list)

    @property
    def text_digest(self) -> str | None:
        return compute_text_digest(self.text) if isinstance(self.text, str) else None


def verify_entries(
    user: User, entries: Sequence[WorklistEntry]
) -> tuple[dict[int, WorklistEntry], bool]:
    """Return `entries` without stale results, by record id, and whether the source was readable.

    An entry is omitted if the source now has it outside the scope of `user`.
    """
    entries_by_id = {entry.record_id: entry for entry in entries}
    if verifiable_entries := [entry for entry in entries if _is_verifiable(entry.report)]:
        versions = [get_stored_version(entry.report) for entry in verifiable_entries]
        try:
            with get_service().open_source(LIST_TIMEOUT_SECONDS) as source:
                verifications = verify_records(
                    source, versions, timeout_seconds=LIST_TIMEOUT_SECONDS
                )
                hidden_ids = _find_out_of_scope_ids(
                    source, user, verifiable_entries, LIST_TIMEOUT_SECONDS
                )
        except NightchartError:
            log.exception("Cannot read the source to verify a list of reports")
            return entries_by_id, False
        for entry, (status, _) in zip(verifiable_entries, verifications, strict=True):
            entries_by_id[entry.record_id] = _apply_status(entry, status)
        for record_id in hidden_ids:
            del entries_by_id[record_id]
    return entries_by_id, True


def select_unchanged_entries(
    user: User, entries: Sequence[WorklistEntry]
) -> tuple[list[WorklistEntry], bool]:
    """Like `verify_entries`, but also omit the entries whose result is stale."""
    entries_by_id, is_verified = verify_entries(user, entries)
    return [entry for entry in entries if entries_by_id.get(entry.record_id) is entry], is_verified


def verify_entry_with_text(user: User, entry: WorklistEntry) -> VerifiedEntry | None:
    """Verify `entry`, and read its text and the content hashes that a verdict is stored with.

    Returns None if the source now has it outside the scope of `user`.
    """
    report, version = entry.report, get_stored_version(entry.report)
    if not _is_verifiable(report):
        return VerifiedEntry(entry)
    try:
        with get_service().open_source(STATEMENT_TIMEOUT_SECONDS) as source:
            if _find_out_of_scope_ids(source, user, [entry], STATEMENT_TIMEOUT_SECONDS):
                return None
            [(status, body)] = verify_records(
                source,
                [version],
                include_bodies=bool(report.scored_at),
                timeout_seconds=STATEMENT_TIMEOUT_SECONDS,
            )
            entry = _apply_status(entry, status)
            if not (entry.accepts_verdict or entry.report.scored_at):
                return VerifiedEntry(entry)
            content_hashes = read_final_hashes(source, version.key, STATEMENT_TIMEOUT_SECONDS)
            if report.content_hash not in content_hashes:  # It changed between the two reads.
                return VerifiedEntry(_apply_status(entry, SourceStatus.AMENDED))
            return VerifiedEntry(entry, extract_scored_text(source, report, body), content_hashes)
    except NightchartError:
        log.exception("Cannot read the source to verify a report")
        return VerifiedEntry(entry, NoTextReason.SOURCE_UNREACHABLE)


def _find_out_of_scope_ids(
    source: Source, user: User, entries: Sequence[WorklistEntry], timeout_seconds: float
) -> set[int]:
    if user.sees_all:
        return set()
    record_ids = {("", entry.report.id): entry.record_id for entry in entries}
    scopes_by_key = read_scopes(source, list(record_ids), timeout_seconds)
    return {
        record_id
        for key, record_id in record_ids.items()
        if key in scopes_by_key and not user.can_see(scopes_by_key[key])
    }


def _is_verifiable(report: StoredReport) -> bool:
    return report.state != "withdrawn" and report.reason not in UNVERIFIABLE_REASONS


def _apply_status(entry: WorklistEntry, status: SourceStatus) -> WorklistEntry:
    """Return `entry`, without its result and current verdict if `status` makes them stale."""
    if status not in _STALE_STATES:
        return entry
    stored_report = entry.report
    metadata = {
        name: getattr(stored_report, name)
        for name in ("authored_at", "age_years", "sex", "department")
    }
    state, reason = _STALE_STATES[status]
    report = StoredReport(stored_report.id, stored_report.patient_id, state, reason, **metadata)
    verdicts = [replace(verdict, is_current=False) for verdict in entry.verdicts]
    return WorklistEntry(entry.record_id, report, None, verdicts)
