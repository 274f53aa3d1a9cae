"""Load the reports that have a physician's current verdict, as training rows."""

from itertools import batched

from config.settings import Settings
from db.connection import LONG_STATEMENT_TIMEOUT_SECONDS
from db.schema import open_transaction
from db.source.labels import ReportRow, load_reports_by_key
from db.source.reader import open_source
from db.source.verification import SourceStatus, verify_records
from db.worklist.verdicts import read_current_labels
from tasks.pools import RECORD_TYPES

REPORTS_PER_READ = 500


def load_verdict_rows(settings: Settings) -> list[ReportRow]:
    """Return a row for each current verdict, with the verdict's label.

    A report that has changed in the source since the last run has no text, and the `skip_reason`
    "changed_since_verdict".
    """
    with open_transaction(settings, timeout_seconds=LONG_STATEMENT_TIMEOUT_SECONDS) as cursor:
        verdicts = read_current_labels(cursor)
    rows = []
    with open_source(settings, RECORD_TYPES["reports"]) as source:
        for batch in batched(verdicts, REPORTS_PER_READ, strict=False):
            versions = [version for version, _ in batch]
            reports = load_reports_by_key(source, [version.key for version in versions])
            # Verify after reading, so that a report amended in between is not used.
            verifications = verify_records(source, versions)
            for (version, label), verification in zip(batch, verifications, strict=True):
                report_id = version.key[1].strip()
                row = reports.get(report_id)
                if not row or verification.status is not SourceStatus.UNCHANGED:
                    row = {"id": report_id, "patient_id": version.patient_id, "text": None}
                    row["skip_reason"] = "changed_since_verdict"
                rows.append(row | {"label": label})
    return rows
