"""`RecordType`: the behavior that differs between pools. `tasks.pools` defines the instances."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from msgspec import Struct

from config.settings import Settings
from db.connection import Cursor
from db.source.relation import Relation
from nightchart.progress import ProgressCallback

if TYPE_CHECKING:  # The module imports NumPy, which `run` and `status` do not need.
    from nightchart.modelfile import ModelFile


class ScoringModel(Protocol):
    def score(self, texts: Sequence[str]) -> Sequence[Struct]:
        """Return exactly one result per text, including for empty or invalid texts."""


@dataclass(frozen=True)
class RefreshResult:
    """The instruments whose results are affected by refreshing a derived model."""

    outdated_instruments: Sequence[str] = ()
    # The new model would skip these instruments, so their results must not be requeued.
    frozen_instruments: Sequence[str] = ()
    dated_instruments: Sequence[str] = ()  # Their results depend on each record's date.


@dataclass(frozen=True)
class ModelDerivation:
    """Callbacks for a model that each run derives from the database and users cannot promote."""

    refresh: Callable[[Settings, Cursor], RefreshResult]
    get_warnings: Callable[[Settings, Cursor], list[str]]  # Called by `check`.
    get_notices: Callable[[Cursor], list[str]]  # Printed after a run.
    change_instructions: str


@dataclass(frozen=True, kw_only=True)
class RecordType:
    """The definition of one type of record.

    Its callbacks import their dependencies lazily, because every command loads all record types.
    """

    name: str  # The value in the settings, `pool` columns, metric labels and `ModelFile.kind`.
    record_noun: str  # The singular noun for one record in messages.
    has_patients: bool  # If true, `purge --patient` applies to this pool.
    grows_daily: bool  # If true, workers preload the model and a stale source is a warning.

    relation_class: type[Relation[Any]]
    get_reading_revision: Callable[[], str]

    # Raises ModelError unless the model reproduces its probes on this machine.
    build_model: Callable[[ModelFile], ScoringModel]
    # Scores the records while no model is active. Its results have the state `extracted` and no
    # model version, and are redone once a model is active. `claimable_pools` must admit the pool.
    build_extractor: Callable[[], ScoringModel] | None = None
    load_built_in_model: Callable[[], ModelFile] | None = None  # Promoted if no model is active.
    # Built-in models of earlier releases, which the current built-in model replaces.
    superseded_model_versions: tuple[str, ...] = ()
    derivation: ModelDerivation | None = None
    fetch_assets: Callable[[ModelFile, ProgressCallback], None] | None = (
        None  # Used by `run --workers`.
    )

    result_class: type[Struct]  # Its first fields are `state` and `reason`; the rest have defaults.
    # Compares a stored result with that of the changed record, for the guard. If the third argument
    # is false, the model or reading revision differs too. If unset, a changed result never counts.
    has_same_outcome: Callable[[Any, Any, bool], bool] | None = None
    result_table: str  # Has the columns common to all result tables, then those of `result_class`.
    views: tuple[str, ...]  # The views that the nightchart_reader role may read.
    # Maps each skip reason that requires manual action to its message template. These reasons are
    # excluded from the skip rate.
    manual_action_messages: Mapping[str, str] = field(default_factory=dict)
    # The columns of `result_table` that the drift metrics read, if it has them.
    label_column: str | None = None
    unfamiliar_column: str | None = None
    reuses_results: bool = False  # If true, stored results are reused for an equal content hash.
