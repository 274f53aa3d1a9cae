"""Result types of scoring. Their fields are the JSON Lines keys and `current_*` view columns."""

from typing import Literal

from msgspec import Struct

State = Literal["scored", "needs_review", "extracted", "skipped"]
Assertion = Literal["present", "negated", "possible", "other_person"]
Domain = Literal["inattention", "hyperactivity_impulsivity", "non_adhd"]
# Whether a passage holds a present symptom or a clinical score, or only a denial or a normal score.
Bearing = Literal["sign", "against_other"]
Direction = Literal["for", "against"]
DiagnosisStatus = Literal["affirmed", "suspected", "excluded", "deferred", "historical"]
Severity = Literal["mild", "moderate", "severe", "profound"]
Presentation = Literal["combined", "inattentive", "hyperactive_impulsive"]
# Who observed a symptom or answered a scale. "other" is any other relative, partner or carer.
Informant = Literal["parent", "teacher", "self", "clinician", "other"]
Setting = Literal["home", "school", "work", "testing", "community"]
Interpretation = Literal["normal", "borderline", "clinical"]

MAX_QUOTES_PER_REPORT = 10


class Quote(Struct, gc=False):
    """A passage's contribution to the margin, and the phrase in it that contributes most."""

    rank: int
    supports: str
    contribution: float
    ngram: str
    start_char: int
    end_char: int
    quote: str
    sentence: str
    assertion: Assertion
    # These fields are None in results stored by release 0.1.0.
    sentence_start: int | None = None
    sentence_end: int | None = None
    section: str | None = None
    bearing: Bearing | None = None
    # The id of the diagnosis that the passage's finding is for or against. None without a finding.
    diagnosis: str | None = None
    direction: Direction | None = None


class PsychometricScore(Struct, gc=False):
    """A patient's test score, with the span of the report that states it."""

    measure: str
    value: float
    is_current: bool
    start_char: int
    end_char: int
    quote: str
    instrument: str | None = None
    informant: Informant | None = None
    tested_on: str | None = None  # ISO 8601, as precise as the report: a day, a month or a year.
    is_valid: bool | None = None  # None in results stored before schema 0009.
    interpretation: Interpretation | None = None


class Diagnosis(Struct, gc=False):
    """A diagnosis that a report's conclusion names. `diagnosis` is its id in `diagnoses.toml`."""

    diagnosis: str
    icd10: str | None
    status: DiagnosisStatus
    severity: Severity | None
    presentation: Presentation | None
    start_char: int
    end_char: int
    quote: str


class Symptom(Struct, gc=False):
    """A DSM-5 ADHD symptom or an adaptive deficit. It is `present` if the patient has it."""

    symptom: str
    assertion: Assertion
    informant: Informant | None
    setting: Setting | None
    confidence: float
    start_char: int
    end_char: int
    quote: str


class Flag(Struct, gc=False):
    """A prompt to look at a report. `details` has the values that `message` states in English."""

    rule: str
    message: str
    details: dict[str, str | float]
    start_char: int
    end_char: int
    quote: str


class Prediction(Struct, gc=False):
    """A report's result. `reason` is a short fixed code, set for `needs_review` and `skipped`."""

    state: State
    reason: str | None = None
    label: str | None = None
    probabilities: dict[str, float] | None = None
    unquoted: float | None = None
    unfamiliar_share: float | None = None
    evidence: list[Quote] = []
    fsiq: float | None = None
    adaptive_score: float | None = None
    impression: str | None = None
    scores: list[PsychometricScore] = []
    diagnoses: list[Diagnosis] = []
    symptoms: list[Symptom] = []
    flags: list[Flag] = []


class ItemMapping(Struct, gc=False):
    """An item's result. `reason` is a short fixed code, set unless the state is `scored`."""

    state: State
    reason: str | None = None
    domain: Domain | None = None
    symptom: str | None = None
    confidence: float | None = None
    reverse_worded: bool | None = None
    lexical: float | None = None
    syntactic: float | None = None
    semantic: float | None = None
