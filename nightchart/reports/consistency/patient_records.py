"""The stored facts of one patient from which flags are derived, and the flags themselves."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from nightchart.answers.records import ScreenOutcome, SymptomSummary
from nightchart.dsm5 import (
    ADULT_SYMPTOM_THRESHOLD,
    CHILD_SYMPTOM_THRESHOLD,
    DOMAINS_BY_PREFIX,
    MIN_ADULT_AGE_YEARS,
)
from nightchart.results import Diagnosis, Flag, PsychometricScore, Symptom


class FlagThresholds(Struct, frozen=True, forbid_unknown_fields=True):
    """A site's settings under `[flags]`."""

    low_score: float = 70  # The highest IQ or adaptive score that counts as low.
    score_decline: float = 15  # The smallest fall in IQ that is flagged.
    child_symptom_count: int = CHILD_SYMPTOM_THRESHOLD  # Also used if the age is unknown.
    adult_symptom_count: int = ADULT_SYMPTOM_THRESHOLD
    comparison_days: int = 180  # Records further apart than this are not compared by informant.

    def get_symptom_count(self, age_years: float | None) -> int:
        is_adult = age_years is not None and age_years >= MIN_ADULT_AGE_YEARS
        return self.adult_symptom_count if is_adult else self.child_symptom_count


class PatientReport(Struct, kw_only=True):
    """A report's facts. Of `flags`, only those that the text alone raises are read."""

    report_id: str = ""
    authored_on: date | None = None
    age_years: float | None = None
    fsiq: float | None = None
    adaptive_score: float | None = None
    scores: Sequence[PsychometricScore] = ()
    diagnoses: Sequence[Diagnosis] = ()
    symptoms: Sequence[Symptom] = ()
    flags: list[Flag] = []

    def group_present_symptoms(self) -> dict[str, list[Symptom]]:
        """Return the first finding of each present ADHD symptom, by DSM-5 domain."""
        findings: dict[str, Symptom] = {}
        for symptom in self.symptoms:
            if symptom.assertion == "present":
                findings.setdefault(symptom.symptom, symptom)
        return {
            domain: [finding for code, finding in findings.items() if code.startswith(prefix)]
            for prefix, domain in DOMAINS_BY_PREFIX.items()
        }


class PatientResponse(Struct, kw_only=True):
    """A scored response. `key` names its form."""

    response_id: str
    answered_on: date | None = None
    age_years: float | None = None
    informant: str | None = None
    key: str | None = None
    screens: dict[str, ScreenOutcome] = {}
    symptoms: SymptomSummary | None = None


class CodedDiagnosis(Struct):
    """A row of the source's diagnoses. `diagnosis` is an id in `diagnoses.toml`."""

    diagnosis: str
    diagnosed_on: date | None = None


class PatientFlag(Struct):
    """A flag and the record that raised it. A response's flag has an empty quote at offset 0."""

    flag: Flag
    report_id: str | None = None
    response_id: str | None = None


def build_flag(
    rule: str,
    message: str,
    details: dict[str, str | float],
    finding: Diagnosis | PsychometricScore | Symptom | None,
) -> Flag:
    """Build a flag that quotes `finding`."""
    if finding is None:
        return Flag(rule, message, details, 0, 0, "")
    return Flag(rule, message, details, finding.start_char, finding.end_char, finding.quote)
