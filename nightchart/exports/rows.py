"""The row types of the current results, and decoders for their JSON columns."""

from datetime import datetime
from typing import Any, Literal

from msgspec import Raw, Struct
from msgspec.json import Decoder

from nightchart.answers.records import ScaleScore, ScreenOutcome, SymptomState
from nightchart.reports.corrections.patterns import FactKind
from nightchart.results import Diagnosis, Flag, PsychometricScore, Quote, Symptom
from nightchart.text.normalization import collapse_whitespace

# The sets of rows that an export can read. The "ever_" sets include results that were removed,
# and pair each row with its generation (see `fhir.build_resource_id`).
type RowSet = Literal[
    "reports",
    "read_reports",
    "ever_read_reports",
    "ever_read_scores",
    "flags",
    "items",
    "responses",
    "ever_scored_responses",
]


class StoredFlag(Flag, gc=False):
    """An entry of a report's `flags`, from `current_flags`. `flag_id` is stable across runs."""

    status: str = "open"
    response_id: str | None = None
    flag_id: str = ""


class StoredScore(PsychometricScore, gc=False):
    """An entry of a report's `scores`. The added fields are None unless a physician made it."""

    corrected_by: str | None = None
    correction_id: int | None = None


class StoredDiagnosis(Diagnosis, gc=False):
    corrected_by: str | None = None
    correction_id: int | None = None


class StoredSymptom(Symptom, gc=False):
    corrected_by: str | None = None
    correction_id: int | None = None


class ReportCorrection(Struct, gc=False):
    """An entry of a report's `corrections`. `original` is what was extracted."""

    correction_id: int
    fact: FactKind
    action: str
    original: dict[str, Any] | None
    replacement: dict[str, Any] | None
    note: str
    username: str
    given_at: datetime


class CurrentFlag(Struct, gc=False):
    """A row of `current_flags`. `id` is the report's, and None if a response alone raised it."""

    id: str | None
    patient_id: str | None
    rule: str
    status: str
    message: str
    start_char: int | None
    end_char: int | None
    quote: str | None
    details: dict[str, str | float]
    response_id: str | None
    flag_id: str
    raised_at: datetime
    closed_by: str | None
    closed_at: datetime | None
    close_reason: str | None
    verdict: Raw


class ReportVerdict(Struct, gc=False):
    """The columns of `current_verdicts` that an exported report has."""

    agrees: bool
    label: str
    note: str
    username: str
    given_at: datetime
    seen_label: str | None


class ReportScores(Struct, gc=False):
    """A report's scores, and the highest count of each measure in its superseded results."""

    id: str
    patient_id: str | None
    state: str
    reason: str | None
    scored_at: datetime | None
    authored_at: datetime | None
    reading_revision: str | None
    scores: Raw
    earlier_score_counts: dict[str, int] | None
    corrected_measures: dict[int, str] | None = None  # By the id of each correction ever made.


class CurrentResponse(Struct, gc=False):
    """A row of `current_answer_scores`."""

    id: str
    patient_id: str | None
    instrument: str
    informant: str | None
    answered_at: datetime | None
    age_years: float | None
    department: str | None
    state: str
    reason: str | None
    item: str | None
    key: str | None
    key_version: str | None
    short_form: bool | None
    scales: dict[str, ScaleScore]
    screens: dict[str, ScreenOutcome]
    rules: dict[str, str]
    symptoms: Raw
    symptom_states: dict[str, SymptomState]
    scored_at: datetime | None
    reading_revision: str | None
    source_digest: str | None


class CurrentReport(Struct, gc=False):
    """A row of `current_predictions` with its lists. JSON stays unparsed until it is needed."""

    id: str
    patient_id: str | None
    state: str
    reason: str | None
    label: str | None
    probabilities: Raw
    unquoted: float | None
    content_hash: str | None
    model_version: str | None
    scored_at: datetime | None
    unfamiliar_share: float | None
    evidence: Raw
    reading_revision: str | None = None
    source_digest: str | None = None
    fsiq: float | None = None
    adaptive_score: float | None = None
    impression: str | None = None
    scores: Raw = Raw("[]")
    authored_at: datetime | None = None
    age_years: float | None = None
    sex: str | None = None
    department: str | None = None
    diagnoses: Raw = Raw("[]")
    symptoms: Raw = Raw("[]")
    flags: Raw = Raw("[]")
    verdict: Raw = Raw("null")
    corrections: Raw = Raw("[]")


class CurrentItem(Struct, gc=False):
    """A row of `current_item_mappings`."""

    id: str
    instrument: str
    state: str
    reason: str | None
    domain: str | None
    symptom: str | None
    confidence: float | None
    reverse_worded: bool | None
    lexical: float | None
    syntactic: float | None
    semantic: float | None
    model_version: str | None
    reading_revision: str | None
    source_digest: str | None


decode_quotes = Decoder(list[Quote]).decode
decode_scores = Decoder(list[StoredScore]).decode
decode_diagnoses = Decoder(list[StoredDiagnosis]).decode
decode_symptoms = Decoder(list[StoredSymptom]).decode
decode_flags = Decoder(list[StoredFlag]).decode
decode_corrections = Decoder(list[ReportCorrection]).decode
decode_verdict = Decoder(ReportVerdict | None).decode
decode_probabilities = Decoder(dict[str, float]).decode


def format_diagnosis_id(diagnosis: str) -> str:
    return diagnosis.replace("_", " ").replace("adhd", "ADHD")


def format_quote(quote: Quote) -> str:
    """Format the passage on one line, always qualified by its assertion and its bearing."""
    qualifiers = [] if quote.assertion == "present" else [quote.assertion.replace("_", " ")]
    if quote.diagnosis:
        qualifiers.append(f"{quote.direction} {format_diagnosis_id(quote.diagnosis)}")
    elif quote.bearing == "against_other":
        qualifiers.append("only against the other label")
    suffix = f" ({'; '.join(qualifiers)})" if qualifiers else ""
    return f"“{collapse_whitespace(quote.sentence)}”{suffix}"
