"""The input and output records of scoring. Result field names are the JSON Lines keys."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from nightchart.results import State

ScreenOutcome = Literal["positive", "negative", "indeterminate"]
SymptomState = Literal["present", "absent", "unanswered"]


class Response(Struct, gc=False):
    """One informant's answers to one form. `items` and `values` are parallel, in any order."""

    id: str | None
    items: Sequence[str]
    values: Sequence[str | None]
    age_years: float | str | None = None
    instrument: str | None = None
    patient_id: str | None = None
    informant: str | None = None
    answered_at: str | None = None
    skip_reason: str | None = None  # A reason code set before scoring, such as `withdrawn`.


class ScaleScore(Struct, frozen=True, gc=False):
    """One scale's score and bounds. `value` is None if blank answers could change it."""

    value: float | None
    low: float
    high: float
    answered: int
    items: int
    band: str | None = None


class SymptomCount(Struct, frozen=True, gc=False):
    """The number of distinct symptoms present in one domain, among those that the form covers."""

    value: int | None
    low: int
    high: int
    asked: int
    screen: ScreenOutcome | None  # None if the age is unknown.


class SymptomSummary(Struct, frozen=True, gc=False):
    threshold: int | None
    inattention: SymptomCount
    hyperactivity_impulsivity: SymptomCount


class ResponseResult(Struct, gc=False):
    """The result for one response. `reason` is a fixed code, set unless `state` is `scored`."""

    id: str | None
    patient_id: str | None
    informant: str | None
    answered_at: str | None
    key: str | None
    key_version: str | None
    state: State
    reason: str | None = None
    item: str | None = None  # The key's id of the first item with an invalid answer.
    short_form: bool = False
    scales: dict[str, ScaleScore] = {}
    screens: dict[str, ScreenOutcome] = {}
    rules: dict[str, str] = {}  # A description of each screen's rule.
    symptoms: SymptomSummary | None = None
    symptom_states: dict[str, SymptomState] = {}  # Only symptoms that the form covers.


class ResponseScore(Struct, gc=False):
    """The fields of a `ResponseResult` that a run stores. The ledger holds the others."""

    state: State
    reason: str | None = None
    informant: str | None = None
    key: str | None = None
    key_version: str | None = None
    item: str | None = None
    short_form: bool = False
    scales: dict[str, ScaleScore] = {}
    screens: dict[str, ScreenOutcome] = {}
    rules: dict[str, str] = {}
    symptoms: SymptomSummary | None = None
    symptom_states: dict[str, SymptomState] = {}
