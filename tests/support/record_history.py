"""A model-based test of record identity: random source histories against a real Postgres.

The model knows which event really happened. nightchart sees only the source's rows, so the model
generates only events that those rows can distinguish: for example, a misfiled report leaves another
active one behind.
"""

from collections import Counter
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import count
from random import Random

import psycopg2

from db.results.purge import purge_history
from db.schema import open_transaction
from nightchart.synthetic.reports import generate_reports
from tasks.pools import RECORD_TYPES
from tests.support.seeded_deployment import LABELS

EVENT_NAMES = (
    *("add", "edit", "reformat", "merge", "misfile", "retract", "delete", "reinstate"),
    *("reuse_key", "purge", "merge_and_purge"),
)
# These change where and when rows are stored, not what they mean. The rounds take them in turn.
STORAGE_EVENT_NAMES = ("commit_late", "vacuum_full", "reload_source")
MIN_PATIENT_COUNT = 10
PARTITION_ROW_COUNT = 12


@dataclass(eq=False)
class Patient:
    ids: list[str]  # The present id, followed by those that were merged into it.
    content_hashes: set[str] = field(default_factory=set)

    @property
    def id(self):
        return self.ids[0]


@dataclass(eq=False)
class Report:
    key: str
    patient: Patient
    text: str
    status: str = "final"  # Or "signed", "retracted" or "deleted".
    version: int = 0  # Incremented by an edit, but not by reformatting.
    has_key: bool = True
    record_id: int | None = None
    content_hashes: set[str] = field(default_factory=set)
    results: list[tuple] = field(default_factory=list)  # (patient id, scored_at), oldest first.
    verdicts: list[tuple] = field(default_factory=list)  # (patient id, version, note)

    @property
    def is_active(self):
        return self.status in ("final", "signed")


class RecordHistory:
    def __init__(self, deployment, seed):
        self.deployment, self.rng = deployment, Random(seed)
        self.event_counts = Counter()
        self.patients, self.reports = [], []
        self._serial_numbers = count()
        self._texts = (report.text for report in generate_reports(10_000, seed, labels=LABELS))
        self._retained_rows = []  # Retracted rows of purged patients, which the source still lists.
        self._purged_values, self._pending_purges, self._used_record_ids = [], [], set()
        self._written_rows = set()
        deployment.env["NIGHTCHART_DISCOVERY__PARTITION_ROWS"] = str(PARTITION_ROW_COUNT)
        self._run_round([])

    def run_rounds(self, round_count, restore_interval):
        for round_number in range(1, round_count + 1):
            event_names = self.rng.sample(EVENT_NAMES, 5)
            storage_event_name = STORAGE_EVENT_NAMES[round_number % len(STORAGE_EVENT_NAMES)]
            self.event_counts[storage_event_name] += 1
            with getattr(self, f"_apply_{storage_event_name}")():
                self._run_round(event_names, is_restored=round_number % restore_interval == 0)

    def _run_round(self, event_names, is_restored=False):
        """Apply each event to other patients, run a night and verify it, then give verdicts."""
        dump = self.deployment.dump_schema() if is_restored else None
        self._idle_patients = self.rng.sample(self.patients, len(self.patients))
        for name in event_names:
            self.event_counts[name] += getattr(self, f"_apply_{name}")() is not False
        while len({report.patient for report in self._list_reports()}) < MIN_PATIENT_COUNT:
            patient = self._add_patient()
            for _ in range(self.rng.randint(1, 3)):
                self._add_report(patient)
        self._write_source()
        self._purge_and_run_night()
        if dump:
            self._restore_and_repeat(dump)
        self._pending_purges.clear()
        self._verify_results()
        self._verify_verdicts()
        self._verify_first_results()
        rows = self.deployment.find_rows_containing(self._purged_values)
        assert not rows, f"data of a purged patient remains: {rows}"

        client = self.deployment.sign_in(departments=[], sees_all=True)
        for report in self.rng.sample(self._list_reports(), 3 if event_names else 10):
            note = f"NOTE{next(self._serial_numbers)}X"
            self.deployment.give_verdict(client, report.key, note)
            report.verdicts.append((report.patient.id, report.version, note))
        if self.rng.random() < 0.2:
            with open_transaction(self.deployment.settings) as cursor:
                purge_history(cursor, RECORD_TYPES.values(), days=0)

    def _restore_and_repeat(self, dump):
        """Restore the database as it was before this round, and do what the manual says."""
        ledger_rows = self.deployment.execute_sql("SELECT id FROM nightchart.ledger")
        self._used_record_ids |= {row.id for row in ledger_rows}
        self.deployment.restore_schema(dump)
        self._purge_and_run_night()
        assert not self.deployment.execute_sql("SELECT FROM nightchart.sessions")
        self.event_counts["restore"] += 1

    def _purge_and_run_night(self):
        for patient_id in self._pending_purges:
            self.deployment.purge_patient(patient_id)
        # The mass change guard counts recent runs, and these histories have far too many changes.
        self.deployment.execute_sql("UPDATE nightchart.runs SET started_at = '2020-01-01'")
        assert not self.deployment.run_night().problem

    def _verify_results(self):
        rows = self.deployment.execute_sql(
            "SELECT * FROM nightchart.report_results WHERE is_current"
        )
        reports = {report.key: report for report in self._list_reports()}
        assert sorted(row.id for row in rows) == sorted(reports)
        with self.deployment.open_source() as source:
            source_records = source.read_records([("", key) for key in reports])
        for row in rows:
            report = reports[row.id]
            assert (row.patient_id, row.content_hash) == source_records["", row.id][:2]
            assert row.scored_at
            for quote in row.evidence:
                assert report.text[quote["start_char"] : quote["end_char"]] == quote["quote"]
            if report.record_id is None:
                assert row.record_id not in self._used_record_ids
                report.record_id = row.record_id
                self._used_record_ids.add(row.record_id)
            assert row.record_id == report.record_id
            report.results.append((row.patient_id, row.scored_at))
            report.content_hashes.add(row.content_hash)
            report.patient.content_hashes.add(row.content_hash)

    def _verify_verdicts(self):
        expected_verdicts = {
            report.key: (report.patient.id, note)
            for report in self._list_reports()
            for patient_id, version, note in report.verdicts
            if patient_id in report.patient.ids and version == report.version
        }
        verdicts = self.deployment.get_verdicts().items()
        assert {key: (row.patient_id, row.note) for key, row in verdicts} == expected_verdicts

    def _verify_first_results(self):
        expected_times = {
            report.record_id: min(
                scored_at
                for patient_id, scored_at in report.results
                if patient_id in report.patient.ids
            )
            for report in self._list_reports()
        }
        query = "SELECT record_id, scored_at FROM nightchart.served_results WHERE NOT is_withdrawn"
        assert dict(self.deployment.execute_sql(query)) == expected_times

    def _write_source(self):
        """Write only the rows that differ, so that the others keep their versions."""
        rows = {_build_row(report) for report in self.reports if report.status != "deleted"}
        rows.update(self._retained_rows)
        outdated_keys = [key for key, *_ in self._written_rows - rows]
        self.deployment.execute_sql(
            "DELETE FROM emr.reports WHERE report_id = ANY(%s)", [outdated_keys]
        )
        columns = "report_id patient_id text status"
        self.deployment.insert_rows("reports", columns, sorted(rows - self._written_rows))
        self._written_rows = rows

    def _list_reports(self, patient=None, predicate=lambda report: report.is_active):
        return [
            report
            for report in self.reports
            if patient in (None, report.patient) and predicate(report)
        ]

    def _take_report(self, predicate=lambda report: report.is_active):
        """Return a matching report of a patient that no other event of this round has used."""
        for patient in self._idle_patients:
            if reports := self._list_reports(patient, predicate):
                self._idle_patients.remove(patient)
                return self.rng.choice(reports)
        return None

    def _add_patient(self):
        # The quote and the backslash are escaped in the content hash.
        suffix = self.rng.choice(["", "'", "\\가"])
        self.patients.append(Patient([f"PAT{next(self._serial_numbers)}X{suffix}"]))
        return self.patients[-1]

    def _add_report(self, patient, key=None):
        key = key or f"r{next(self._serial_numbers)}"
        self.reports.append(Report(key, patient, next(self._texts)))

    @contextmanager
    def _apply_commit_late(self):
        """Insert a report before this round's changes, and commit it after this round's night."""
        patient = Patient([f"PAT{next(self._serial_numbers)}X"])
        report = Report(f"r{next(self._serial_numbers)}", patient, next(self._texts))
        with closing(psycopg2.connect(self.deployment.url)) as connection:
            statement = "INSERT INTO emr.reports (report_id, patient_id, text, status) VALUES %s"
            connection.cursor().execute(statement, [_build_row(report)])
            yield
            connection.commit()
        self.reports.append(report)  # Its patient takes part in no event.
        self._written_rows.add(_build_row(report))

    def _apply_vacuum_full(self):
        self.deployment.execute_sql("VACUUM (FULL, FREEZE) emr.reports")
        return nullcontext()

    def _apply_reload_source(self):
        """Write every row again, as restoring a dump does."""
        self.deployment.execute_sql("TRUNCATE emr.reports")
        self._written_rows = set()
        return nullcontext()

    def _apply_add(self):
        self._add_report(self._idle_patients.pop())

    def _apply_edit(self):
        report = self._take_report()
        report.version += 1
        report.text += f" Addendum {report.version}."

    def _apply_reformat(self):
        report = self._take_report()
        unix_text = report.text.replace("\r\n", "\n")
        report.text = self.rng.choice([unix_text.replace("\n", "\r\n"), f" {unix_text}\n"])
        report.status = self.rng.choice(["final", "signed"])

    def _apply_merge(self):
        patient = self._take_report(lambda report: report.status != "deleted").patient
        target = self._idle_patients.pop() if self.rng.random() < 0.7 else self._add_patient()
        for report in self._list_reports(patient, lambda _: True):
            report.patient = target
        target.ids += patient.ids
        target.content_hashes |= patient.content_hashes
        self.patients.remove(patient)
        return target

    def _apply_misfile(self):
        report = self._take_report(
            lambda report: report.is_active and len(self._list_reports(report.patient)) > 1
        )
        if not report:
            return False
        report.patient = self._idle_patients.pop()
        return True

    def _apply_retract(self):
        self._take_report().status = "retracted"

    def _apply_delete(self):
        self._take_report(lambda report: report.status != "deleted").status = "deleted"

    def _apply_reinstate(self):
        if not (
            report := self._take_report(lambda report: report.has_key and not report.is_active)
        ):
            return False
        report.status = "final"
        return True

    def _apply_reuse_key(self):
        """Give a key to a new patient's report: one deleted earlier, or else in this round."""
        report = self._take_report(lambda report: report.has_key and report.status == "deleted")
        report = report or self._take_report()
        report.status, report.has_key = "deleted", False
        self._add_report(self._add_patient(), report.key)

    def _apply_purge(self):
        self._purge_patient(self._take_report().patient, can_delete=True)

    def _apply_merge_and_purge(self):
        """Purge before any run has seen the merge, which only the retracted rows still show."""
        self._purge_patient(self._apply_merge(), can_delete=False)

    def _purge_patient(self, patient, can_delete):
        self.patients.remove(patient)
        self._pending_purges.append(patient.id)
        self._purged_values += [patient_id.partition("X")[0] + "X" for patient_id in patient.ids]
        self._purged_values += patient.content_hashes
        for report in list(self.reports):
            is_own = report.patient is patient
            self._purged_values += [
                note
                for patient_id, _, note in report.verdicts
                if is_own or patient_id in patient.ids
            ]
            if is_own:
                self.reports.remove(report)
                self._purged_values += report.content_hashes
                if report.status != "deleted" and not (can_delete and self.rng.random() < 0.5):
                    report.status = "retracted"
                    self._retained_rows.append(_build_row(report))


def _build_row(report):
    return report.key, report.patient.id, report.text, report.status
