"""The `answers` record type: questionnaire responses, scored with approved keys."""

from typing import TYPE_CHECKING

from config.settings import Settings
from db.connection import Cursor
from db.record_type import ModelDerivation, RecordType, RefreshResult, ScoringModel
from db.source.answers import AnswersRelation
from nightchart.answers.records import ResponseScore

if TYPE_CHECKING:
    from nightchart.modelfile import ModelFile


def _build_model(model_file: ModelFile) -> ScoringModel:
    from nightchart.answers.key_set import ScoringKeySet

    return ScoringKeySet(model_file)


def _build_empty_key_set() -> ModelFile:
    from nightchart.answers.key_set import build_key_set_file

    return build_key_set_file({})


def _refresh_key_set(settings: Settings, cursor: Cursor) -> RefreshResult:
    from tasks.refresh_answer_keys import refresh_key_set

    return refresh_key_set(settings, cursor)


def _get_warnings(settings: Settings, cursor: Cursor) -> list[str]:
    from tasks.refresh_answer_keys import get_key_warnings

    return get_key_warnings(settings, cursor)


def _get_notices(cursor: Cursor) -> list[str]:
    from tasks.refresh_answer_keys import describe_held_responses

    return describe_held_responses(cursor)


def _has_same_outcome(stored: ResponseScore, new: ResponseScore, _: bool) -> bool:
    fields = ("state", "informant", "scales", "screens", "symptoms", "symptom_states")
    return all(getattr(stored, name) == getattr(new, name) for name in fields)


RECORD_TYPE = RecordType(
    name="answers",
    record_noun="response",
    has_patients=True,
    grows_daily=False,
    relation_class=AnswersRelation,
    # Increment the revision if the same answers and key could produce a different score.
    get_reading_revision=lambda: "3",
    build_model=_build_model,
    load_built_in_model=_build_empty_key_set,
    derivation=ModelDerivation(
        _refresh_key_set,
        _get_warnings,
        _get_notices,
        "Approve a key with `nightchart answers approve`.",
    ),
    result_class=ResponseScore,
    has_same_outcome=_has_same_outcome,
    result_table="nightchart.answer_scores",
    views=("nightchart.current_answer_scores",),
    manual_action_messages={
        "no_key": "Responses with no approved key: {:,}. `nightchart answers keys` has the forms.",
        "wording_changed": "Responses to a reworded form: {:,}. Its key needs approval again; "
        "see `nightchart answers keys`.",
    },
)
