"""Load the tests and rating scales of `instruments.toml`, with a site's additions.

A site's entry that is malformed is logged by name and skipped, and the others are used.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from nightchart.results import Informant, Interpretation
from nightchart.text import lexicon
from nightchart.text.normalization import normalize_key

log = logging.getLogger(__name__)

ScoreType = Literal["raw", "t", "standard", "count", "mean", "z"]
Identifier = Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_]*\Z")]

_DEFAULT_RANGES = {"t": (20.0, 120.0), "standard": (40.0, 160.0)}
_MEASURE_SUFFIXES = {"t": "_t", "count": "_count", "mean": "_mean"}


class Term(Struct, forbid_unknown_fields=True):
    """A scale, or a condition of a test, and the names that reports give it."""

    id: Identifier
    names: list[str]
    construct: Identifier | None = None

    def __post_init__(self) -> None:
        _validate_names(self.names)


class Cutoff(Struct, forbid_unknown_fields=True):
    """The first values that are clinical and borderline, for one informant or for any."""

    clinical: float
    borderline: float | None = None
    informant: Informant | None = None

    def interpret_value(self, value: float, is_low_abnormal: bool) -> Interpretation:
        sign = -1 if is_low_abnormal else 1
        if sign * value >= sign * self.clinical:
            return "clinical"
        if self.borderline is not None and sign * value >= sign * self.borderline:
            return "borderline"
        return "normal"


class ScoreDefinition(Struct, forbid_unknown_fields=True):
    """One type of score that an instrument reports for each of `scales`."""

    type: ScoreType
    scales: list[Identifier]
    range: tuple[float, float] = (0, 0)
    has_decimals: bool = False
    is_low_abnormal: bool = False
    cutoffs: list[Cutoff] = []
    source: str = ""

    def __post_init__(self) -> None:
        if self.range == (0, 0):
            self.range = _DEFAULT_RANGES.get(self.type, self.range)
        self.has_decimals |= self.type in ("mean", "z")
        self.is_low_abnormal |= self.type == "standard"
        minimum, maximum = self.range
        if not minimum < maximum:
            raise ValueError("`range` must be [minimum, maximum]")
        if self.cutoffs and not self.source.strip():
            raise ValueError("`cutoffs` need a `source`")
        for cutoff in self.cutoffs:
            if not minimum <= cutoff.clinical <= maximum:
                raise ValueError(f"The cut-off {cutoff.clinical:g} is outside `range`")
            if cutoff.borderline is not None and (
                cutoff.interpret_value(cutoff.borderline, self.is_low_abnormal) == "clinical"
            ):
                raise ValueError("`borderline` must be less abnormal than `clinical`")

    def format_measure(self, scale: str, condition: str | None) -> str:
        prefix = f"{condition}_" if condition else ""
        return f"{prefix}{scale}{_MEASURE_SUFFIXES.get(self.type, '')}"

    def get_cutoff(self, informant: Informant | None) -> Cutoff | None:
        matches = (cutoff for cutoff in self.cutoffs if cutoff.informant in (informant, None))
        return next(matches, None)


class Instrument(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=80)]
    names: list[str] = []
    editions: list[str] = []
    # Anyone may answer a rating, only the patient a self-report, and a test has no respondent.
    kind: Literal["rating", "self_report", "test"] = "rating"
    informant: Informant | None = None  # Where the report names none.
    construct: Identifier | None = None  # Of the scale `total`.
    battery: Literal["intelligence", "adaptive_composite", "sq"] | None = None
    conditions: list[Identifier] = []
    aliases: dict[Identifier, Identifier] = {}
    scores: list[ScoreDefinition] = []

    def __post_init__(self) -> None:
        _validate_names(self.names + self.editions)
        if self.kind == "self_report":
            self.informant = "self"


@dataclass
class InstrumentCatalog:
    """Each dictionary is keyed by id, or for instruments by display name."""

    scales: dict[str, Term] = field(default_factory=dict)
    conditions: dict[str, Term] = field(default_factory=dict)
    instruments: dict[str, Instrument] = field(default_factory=dict)

    def add_entry(self, key: str, table: object) -> None:
        """Add an entry of the list `key`, or extend the entry that has its id or name."""
        if key == "instruments":
            self._add_instrument(msgspec.convert(table, Instrument))
            return
        term = msgspec.convert(table, Term)
        terms = self.scales if key == "scales" else self.conditions
        if (known := terms.setdefault(term.id, term)) is not term:
            known.names += term.names
            known.construct = term.construct or known.construct

    def _add_instrument(self, instrument: Instrument) -> None:
        scales = [scale for score in instrument.scores for scale in score.scales]
        unknown_ids = {*scales, *instrument.aliases, *instrument.aliases.values()} - {*self.scales}
        if unknown_ids := unknown_ids | {*instrument.conditions} - {*self.conditions}:
            raise ValueError(f"No scale or condition has the id {min(unknown_ids)!r}")
        if known := self.instruments.get(instrument.name):
            known.names += instrument.names
            known.editions += instrument.editions
            known.conditions += instrument.conditions
            known.aliases |= instrument.aliases
            known.informant = instrument.informant or known.informant
            known.scores = instrument.scores + known.scores
        elif not instrument.names or not (instrument.scores or instrument.battery):
            raise ValueError("A new instrument needs `names` and `scores`")
        else:
            self.instruments[instrument.name] = instrument


@cache
def load_instruments() -> InstrumentCatalog:
    catalog, keys = InstrumentCatalog(), ("scales", "conditions", "instruments")
    built_in, additions = lexicon.load_separately("instruments")
    for key in keys:
        for table in built_in[key]:
            catalog.add_entry(key, table)
    for key, entries in additions.items():
        if key not in keys or not isinstance(entries, list):
            _log_skipped_entry(
                repr(key), "The lists are [[instruments]], [[scales]], [[conditions]]"
            )
    for key in keys:
        entries = additions.get(key)
        for number, table in enumerate(entries if isinstance(entries, list) else [], 1):
            try:
                catalog.add_entry(key, table)
            except (msgspec.ValidationError, ValueError) as error:
                _log_skipped_entry(f"entry {number} of [[{key}]]{_describe_entry(table)}", error)
    return catalog


def get_construct(instrument: str | None, measure: str) -> str | None:
    """Return what a score measures, such as "inattention", or None if that is not defined."""
    return _index_constructs().get((instrument, measure))


def iter_instrument_word_lists() -> Iterator[tuple[str, list[str]]]:
    """Yield the names of each instrument, scale and condition, labeled with its index."""
    catalog = load_instruments()
    for index, entry in enumerate(catalog.instruments.values()):
        stems = [name for name in entry.names if name[-1].isalnum()]
        editions = [f"{stem} {edition}" for stem in stems for edition in entry.editions]
        yield f"instruments.names.{index}", entry.names + editions
    for key, terms in [("scales", catalog.scales), ("conditions", catalog.conditions)]:
        for index, term in enumerate(terms.values()):
            yield f"instruments.{key}.{index}", term.names


@cache
def _index_constructs() -> dict[tuple[str | None, str], str | None]:
    catalog = load_instruments()
    return {
        (instrument.name, score.format_measure(scale, condition)): (
            instrument.construct if scale == "total" else catalog.scales[scale].construct
        )
        for instrument in catalog.instruments.values()
        for score in instrument.scores
        for scale in score.scales
        for condition in (None, *instrument.conditions)
    }


def _validate_names(names: list[str]) -> None:
    for name in names:
        if not normalize_key(name):
            raise ValueError(f"The name {name!r} has no letter or digit")


def _describe_entry(table: Any) -> str:
    name = table.get("name", table.get("id")) if isinstance(table, dict) else None
    return f" ({name!r})" if name else ""


def _log_skipped_entry(entry: str, problem: object) -> None:
    log.warning(
        "In NIGHTCHART_LEXICON, instruments.toml: %s is skipped. %s. Correct or remove it.",
        entry,
        problem,
    )
