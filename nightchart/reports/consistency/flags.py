"""Derive flags from a patient's facts. A flag is a prompt to look, and no label suppresses one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from nightchart.dsm5 import DOMAINS_BY_PREFIX
from nightchart.reports.consistency.disagreement import iter_disagreement_flags
from nightchart.reports.consistency.patient_records import (
    CodedDiagnosis,
    FlagThresholds,
    PatientFlag,
    PatientReport,
    PatientResponse,
    build_flag,
)
from nightchart.results import DiagnosisStatus, Flag, PsychometricScore, Symptom

FLAGS_REVISION = "1"  # Increment it when the same facts could give different flags.
FLAG_RULES = (  # The most urgent first.
    "self_harm_mentioned",
    "low_scores_without_diagnosis",
    "score_decline",
    "symptoms_without_diagnosis",
    "unresolved_differential",
    "invalid_session",
    "informant_disagreement",
)
DEFAULT_THRESHOLDS = FlagThresholds()

_ADAPTIVE_MEASURE_NAMES = {"adaptive_composite": "adaptive score", "sq": "SQ"}
_OPEN_STATUSES = ("suspected", "deferred")
# A conclusion that does not affirm a diagnosis also answers the findings of this long afterwards.
_CONCLUSION_LIFETIME = timedelta(days=365)


def find_report_flags(
    report: PatientReport, thresholds: FlagThresholds = DEFAULT_THRESHOLDS
) -> list[Flag]:
    """Return the flags of `report` if it were the patient's only record."""
    return [entry.flag for entry in find_patient_flags([report], [], [], thresholds)]


def find_patient_flags(
    reports: Sequence[PatientReport],
    responses: Sequence[PatientResponse],
    coded_diagnoses: Sequence[CodedDiagnosis],
    thresholds: FlagThresholds = DEFAULT_THRESHOLDS,
) -> list[PatientFlag]:
    """Return one patient's flags, in the order of `FLAG_RULES`.

    A record is earlier or later than another only if both have dates, and those differ.
    """
    history = _PatientHistory(reports, coded_diagnoses, thresholds)
    flags = [
        PatientFlag(flag, report.report_id)
        for report in reports
        for flag in history.iter_report_flags(report)
    ]
    flags += [
        PatientFlag(flag, response_id=response.response_id)
        for response in responses
        if (flag := history.check_response_symptoms(response))
    ]
    flags += iter_disagreement_flags(reports, responses, thresholds)
    return sorted(flags, key=lambda entry: FLAG_RULES.index(entry.flag.rule))


def describe_evidence(flag: Flag) -> list[object]:
    """Return the values of `flag` whose change is new evidence, and so reopens it."""
    details, quote = flag.details, " ".join(flag.quote.split())
    match flag.rule:
        case "self_harm_mentioned" | "unresolved_differential":
            return [quote, details]
        case "symptoms_without_diagnosis":
            return [domain for domain in DOMAINS_BY_PREFIX.values() if domain in details]
        case "score_decline":
            return [details["fsiq"], details["previous_fsiq"]]
        case _:
            return [details]


@dataclass
class _PatientHistory:
    reports: Sequence[PatientReport]
    coded_diagnoses: Sequence[CodedDiagnosis]
    thresholds: FlagThresholds

    def iter_report_flags(self, report: PatientReport) -> Iterator[Flag]:
        for flag in report.flags:
            if flag.rule == "self_harm_mentioned" or (
                flag.rule == "invalid_session" and not self._has_later_valid_session(report)
            ):
                yield flag
        symptom_groups = report.group_present_symptoms()
        optional_flags = (
            self._check_low_scores(report),
            self._check_decline(report),
            self._check_symptom_counts(
                {domain: len(findings) for domain, findings in symptom_groups.items()},
                report.age_years,
                report.authored_on,
                symptom_groups,
            ),
        )
        yield from filter(None, optional_flags)
        yield from self._iter_differential_flags(report)

    def check_response_symptoms(self, response: PatientResponse) -> Flag | None:
        if not (summary := response.symptoms):
            return None
        counts = {domain: getattr(summary, domain).low for domain in DOMAINS_BY_PREFIX.values()}
        return self._check_symptom_counts(counts, response.age_years, response.answered_on, {})

    @cached_property
    def _statements(self) -> dict[str, list[tuple[DiagnosisStatus, date | None]]]:
        """By diagnosis id: the status and date of each conclusion that names it."""
        statements: dict[str, list[tuple[DiagnosisStatus, date | None]]] = {}
        for report in self.reports:
            for entry in report.diagnoses:
                statements.setdefault(entry.diagnosis, []).append(
                    (entry.status, report.authored_on)
                )
        return statements

    def _is_addressed(self, diagnosis: str, finding_date: date | None) -> bool:
        """Return whether the source or a conclusion answers a finding dated `finding_date`."""
        return any(coded.diagnosis == diagnosis for coded in self.coded_diagnoses) or any(
            status in ("affirmed", "historical")
            or not (finding_date and stated_on and finding_date - stated_on > _CONCLUSION_LIFETIME)
            for status, stated_on in self._statements.get(diagnosis, ())
        )

    def _has_later_valid_session(self, report: PatientReport) -> bool:
        return any(
            other.fsiq is not None and _is_before(report.authored_on, other.authored_on)
            for other in self.reports
        )

    def _check_low_scores(self, report: PatientReport) -> Flag | None:
        fsiq, adaptive_score = report.fsiq, report.adaptive_score
        if adaptive_score is None:  # As when two informants give different scores.
            scores = [score for score in report.scores if score.measure in _ADAPTIVE_MEASURE_NAMES]
            adaptive_score = min(
                (score.value for score in scores if score.is_current), default=None
            )
        if fsiq is None or max(fsiq, adaptive_score or 0) > self.thresholds.low_score:
            return None
        if self._is_addressed("intellectual_disability", report.authored_on):
            return None
        details: dict[str, str | float] = {"fsiq": fsiq}
        summary = f"IQ {fsiq:g} with no adaptive score"
        if adaptive_score is not None:
            score = _find_score(report, adaptive_score, *_ADAPTIVE_MEASURE_NAMES)
            measure = score.measure if score else "adaptive_composite"
            details[measure] = adaptive_score
            summary = f"IQ {fsiq:g} and {_ADAPTIVE_MEASURE_NAMES[measure]} {adaptive_score:g}"
        return build_flag(
            "low_scores_without_diagnosis",
            f"{summary}, and no diagnosis of intellectual disability",
            details,
            _find_score(report, fsiq, "fsiq", "nviq"),
        )

    def _check_decline(self, report: PatientReport) -> Flag | None:
        if (fsiq := report.fsiq) is None or not (previous := self._find_previous_iq(report)):
            return None
        previous_date, previous_fsiq, previous_report_id = previous
        if previous_fsiq - fsiq < self.thresholds.score_decline:
            return None
        details: dict[str, str | float] = {"fsiq": fsiq, "previous_fsiq": previous_fsiq}
        details["previous_date"] = previous_date
        if previous_report_id:
            details["previous_report_id"] = previous_report_id
        suffix = f" ({previous_date})" if previous_date else ""
        return build_flag(
            "score_decline",
            f"IQ {fsiq:g} is {previous_fsiq - fsiq:g} points under the last, "
            f"{previous_fsiq:g}{suffix}",
            details,
            _find_score(report, fsiq, "fsiq", "nviq"),
        )

    def _find_previous_iq(self, report: PatientReport) -> tuple[str, float, str] | None:
        """Return the date, value and report id of the last valid IQ before `report`'s.

        The id is empty if `report` cites it, and the date if it is unknown. Among IQs of one date,
        the lowest is returned.
        """
        candidates = [
            (str(other.authored_on), other.fsiq, other.report_id)
            for other in self.reports
            if other.fsiq is not None and _is_before(other.authored_on, report.authored_on)
        ]
        candidates += [
            (score.tested_on or "", score.value, "")
            for score in report.scores
            if score.measure == "fsiq" and score.is_valid and not score.is_current
        ]
        return max(candidates, key=lambda entry: (entry[0], -entry[1]), default=None)

    def _check_symptom_counts(
        self,
        counts: dict[str, int],
        age_years: float | None,
        finding_date: date | None,
        findings: dict[str, list[Symptom]],
    ) -> Flag | None:
        """`counts` and `findings` are by domain. A response has no findings to quote."""
        threshold = self.thresholds.get_symptom_count(age_years)
        reached = {domain: count for domain, count in counts.items() if count >= threshold}
        if not reached or self._is_addressed("adhd", finding_date):
            return None
        summary = " and ".join(
            f"{count} of 9 {domain.replace('_', '/')}" for domain, count in reached.items()
        )
        return build_flag(
            "symptoms_without_diagnosis",
            f"{summary} symptoms, and ADHD is neither diagnosed nor excluded",
            {**reached, "threshold": threshold},
            findings[next(iter(reached))][0] if findings else None,
        )

    def _iter_differential_flags(self, report: PatientReport) -> Iterator[Flag]:
        """A later conclusion that leaves the diagnosis open too takes the flag over."""
        for entry in report.diagnoses:
            if entry.status not in _OPEN_STATUSES:
                continue
            is_superseded = any(
                _is_before(report.authored_on, stated_on)
                for _, stated_on in self._statements[entry.diagnosis]
            ) or any(
                coded.diagnosis == entry.diagnosis
                and not _is_before(coded.diagnosed_on, report.authored_on)
                for coded in self.coded_diagnoses
            )
            if not is_superseded:
                name = " ".join(entry.quote.split()) or entry.diagnosis.replace("_", " ")
                yield build_flag(
                    "unresolved_differential",
                    f"{name} is {entry.status}, and nothing later settles it",
                    {"diagnosis": entry.diagnosis, "status": entry.status},
                    entry,
                )


def _is_before(first: date | None, second: date | None) -> bool:
    return first is not None and second is not None and first < second


def _find_score(report: PatientReport, value: float, *measures: str) -> PsychometricScore | None:
    """Return the score of one of `measures` that states `value`, preferring a current one."""
    scores = [
        score for score in report.scores if score.measure in measures and score.value == value
    ]
    return max(scores, key=lambda score: score.is_current, default=None)
