"""Derive the flags of the queued patients, in batches of one transaction each."""

import hashlib
import logging
import time
import traceback
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime, tzinfo
from itertools import groupby
from typing import Any

from msgspec.json import Decoder, encode

from config.settings import Settings
from db.connection import Cursor, Database, fetch_one
from db.queue import flag_queue
from db.results import flags
from db.results.flags import FlagRow, ReportFacts, ResponseFacts
from nightchart.answers.records import ScreenOutcome, SymptomSummary
from nightchart.exports.rows import decode_diagnoses, decode_scores, decode_symptoms
from nightchart.reports.consistency.flags import (
    FLAG_RULES,
    FLAGS_REVISION,
    describe_evidence,
    find_patient_flags,
)
from nightchart.reports.consistency.patient_records import (
    CodedDiagnosis,
    FlagThresholds,
    PatientReport,
    PatientResponse,
)
from nightchart.results import Flag

PATIENTS_PER_BATCH = 1000
RECORDS_PER_READ = 2000
# More records than this mean a placeholder id. They are flagged in separate groups of one record.
MAX_RECORDS_PER_PATIENT = 1000
TIME_SLICE_SECONDS = 10  # The caller's tick must also release leases and show progress.
BATCH_TIMEOUT_SECONDS = 120
LOCK_TIMEOUT_SECONDS = 5

log = logging.getLogger(__name__)

_decode_flags = Decoder(list[Flag]).decode
_decode_screens = Decoder(dict[str, ScreenOutcome]).decode
_decode_symptom_summary = Decoder(SymptomSummary | None).decode

type _RecordGroup = tuple[int, list[Any]]  # A patient index, and rows of `claim_patients`.


def update_flags(settings: Settings, database: Database, run_id: int) -> bool:
    """Process batches for one time slice, and return True if none is left for run `run_id`."""
    deadline = time.monotonic() + TIME_SLICE_SECONDS
    time_zone = settings.schedule.effective_timezone
    while time.monotonic() < deadline:
        with database.transaction(BATCH_TIMEOUT_SECONDS) as cursor:
            if not flag_queue.try_lock_flags(cursor):
                return False
            if not flag_queue.has_queued_patients(cursor, run_id):
                return True
            if not (parameters := flag_queue.load_parameters(cursor, FLAGS_REVISION)):
                return True  # Another release opened this run. The queue is kept for the next.
            records = flag_queue.claim_patients(cursor, run_id, PATIENTS_PER_BATCH)
            _update_batch(cursor, run_id, records, parameters.thresholds, time_zone)
    return False


def update_patient_flags(settings: Settings, cursor: Cursor, record_id: int) -> None:
    """Derive the flags of the patient of `record_id` now, as part of the latest run.

    Raises OutageError if another writer of flags takes more than `LOCK_TIMEOUT_SECONDS`.
    """
    cursor.execute("SET LOCAL lock_timeout = %s", [f"{LOCK_TIMEOUT_SECONDS}s"])
    flag_queue.lock_flags(cursor)
    if parameters := flag_queue.load_parameters(cursor, FLAGS_REVISION):
        run_id = fetch_one(cursor, "SELECT max(id) FROM nightchart.runs")[0]
        records = flag_queue.select_record_patient(cursor, record_id)
        time_zone = settings.schedule.effective_timezone
        _update_batch(cursor, run_id, records, parameters.thresholds, time_zone)


def _update_batch(
    cursor: Cursor,
    run_id: int,
    records: Sequence[Any],
    thresholds: FlagThresholds,
    time_zone: tzinfo,
) -> None:
    diagnoses_by_patient = flags.load_coded_diagnoses(cursor)
    rows: list[FlagRow] = []
    failed_patients = []
    for groups in _iter_reads(records):
        record_ids: dict[str, list[int]] = {"reports": [], "answers": []}
        for record in (record for _, group in groups for record in group):
            record_ids[record.pool].append(record.id)
        reports = flags.load_report_facts(cursor, record_ids["reports"])
        responses = flags.load_response_facts(cursor, record_ids["answers"])
        for patient_index, group in groups:
            try:
                rows += _build_flag_rows(
                    {record.id: reports[record.id] for record in group if record.id in reports},
                    {record.id: responses[record.id] for record in group if record.id in responses},
                    diagnoses_by_patient.get(patient_index, []),
                    thresholds,
                    time_zone,
                )
            except Exception as error:
                _log_failure(error, group[0].id)
                failed_patients.append(patient_index)
    if failed_patients:
        flag_queue.requeue_failed_patients(cursor, run_id, failed_patients)
    closed_evidence = flags.load_closed_evidence(cursor, [record.id for record in records])
    flags.replace_flags(cursor, run_id, _match_closures(rows, closed_evidence))


def _match_closures(rows: Sequence[FlagRow], closed_evidence: Mapping[str, str]) -> list[FlagRow]:
    """Give a flag a closed id if and only if it has the evidence that was closed.

    An id also changes with a merge or with another quote of the same facts, and a score can change
    under the same quote. `closed_evidence` has the evidence digest of each closed id.
    """
    closed_ids = {digest: flag_id for flag_id, digest in closed_evidence.items()}
    matched_rows = []
    for row in rows:
        flag_id = closed_ids.get(row.evidence_digest, row.id)
        while closed_evidence.get(flag_id, row.evidence_digest) != row.evidence_digest:
            flag_id = _compute_digest(flag_id, row.evidence_digest)
        matched_rows.append(row._replace(id=flag_id))
    return matched_rows


def _compute_digest(*values: object) -> str:
    return hashlib.sha256(encode(values, order="sorted")).hexdigest()[:32]


def _log_failure(error: Exception, record_id: int) -> None:
    """Log the class and location of `error`. Its message may contain patient data."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    log.error(
        "Cannot derive the flags of the patient of ledger id %s: %s at %s:%s",
        *(record_id, type(error).__name__, frame.filename, frame.lineno),
    )


def _iter_reads(records: Sequence[Any]) -> Iterator[list[_RecordGroup]]:
    """Group `records` by patient, and yield about `RECORDS_PER_READ` records at a time."""
    groups: list[_RecordGroup] = []
    record_count = 0
    for patient_index, patient_records in groupby(records, lambda record: record.patient_index):
        group = list(patient_records)
        is_placeholder = len(group) > MAX_RECORDS_PER_PATIENT
        for subgroup in ([record] for record in group) if is_placeholder else [group]:
            groups.append((patient_index, subgroup))
            record_count += len(subgroup)
            if record_count >= RECORDS_PER_READ:
                yield groups
                groups, record_count = [], 0
    if groups:
        yield groups


def _build_flag_rows(
    reports: Mapping[int, ReportFacts],
    responses: Mapping[int, ResponseFacts],
    coded_rows: Sequence[Any],
    thresholds: FlagThresholds,
    time_zone: tzinfo,
) -> list[FlagRow]:
    """Return the flags of one patient, whose `reports` and `responses` are by ledger id."""
    patient_flags = find_patient_flags(
        [_build_report(facts, time_zone) for facts in reports.values()],
        [_build_response(*entry, time_zone) for entry in responses.items()],
        [
            CodedDiagnosis(row.diagnosis, _to_date(row.diagnosed_at, time_zone))
            for row in coded_rows
        ],
        thresholds,
    )
    record_ids_by_report_id = {facts.id: record_id for record_id, facts in reports.items()}
    rows = []
    occurrence_counts = Counter[bytes]()
    for entry in patient_flags:
        flag = entry.flag
        report_record_id = (
            None if entry.report_id is None else record_ids_by_report_id[entry.report_id]
        )
        response_record_id = int(entry.response_id) if entry.response_id else None
        report, response = (
            reports.get(report_record_id or 0),
            responses.get(response_record_id or 0),
        )
        record = report or response
        assert record
        patient_id = record.patient_id if (record.patient_id or "").strip(" ") else None
        # Offsets are excluded, so that an edit elsewhere in the report keeps the flag's id.
        # `passage_count` is included, since `quote` is only the first of those passages.
        evidence = flag.quote, flag.details.get("passage_count")
        identity = encode([patient_id, flag.rule, report_record_id, response_record_id, evidence])
        occurrence_counts[identity] += 1
        summary = [flag.rule, report_record_id, response_record_id, describe_evidence(flag)]
        occurrence_counts[encode(summary)] += 1
        evidence_digest = _compute_digest(summary, occurrence_counts[encode(summary)])
        rows.append(
            FlagRow(
                hashlib.sha256(b"%s%d" % (identity, occurrence_counts[identity])).hexdigest()[:32],
                patient_id,
                report_record_id,
                report.content_hash if report else None,
                response_record_id,
                response.content_hash if response else None,
                flag.rule,
                FLAG_RULES.index(flag.rule),
                flag.message,
                flag.details,
                flag.start_char if report else None,
                flag.end_char if report else None,
                flag.quote if report else None,
                evidence_digest,
            )
        )
    return rows


def _build_report(facts: ReportFacts, time_zone: tzinfo) -> PatientReport:
    return PatientReport(
        report_id=facts.id,
        authored_on=_to_date(facts.authored_at, time_zone),
        age_years=facts.age_years,
        fsiq=facts.fsiq,
        adaptive_score=facts.adaptive_score,
        scores=decode_scores(facts.scores),
        diagnoses=decode_diagnoses(facts.diagnoses),
        symptoms=decode_symptoms(facts.symptoms),
        flags=_decode_flags(facts.text_flags),
    )


def _build_response(record_id: int, facts: ResponseFacts, time_zone: tzinfo) -> PatientResponse:
    return PatientResponse(
        response_id=str(record_id),  # Its own id is unique only within an instrument.
        answered_on=_to_date(facts.answered_at, time_zone),
        age_years=facts.age_years,
        informant=facts.informant,
        key=facts.key,
        screens=_decode_screens(facts.screens),
        symptoms=_decode_symptom_summary(facts.symptoms),
    )


def _to_date(timestamp: datetime | None, time_zone: tzinfo) -> date | None:
    return timestamp.astimezone(time_zone).date() if timestamp else None
