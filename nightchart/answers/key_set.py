"""A site's approved scoring keys, packaged as the model that scores responses in a run."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import zip_longest
from operator import attrgetter

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from nightchart.answers.coding_periods import UNDATED
from nightchart.answers.keyfiles import find_key, load_key
from nightchart.answers.normalization import normalize_text
from nightchart.answers.records import Response, ResponseScore
from nightchart.answers.scoring import score_responses
from nightchart.modelfile import ModelFile

# Built-in keys as release 0.2.0 stored them, which also accept the items of other forms. The
# current key of the same name refuses those forms, and scores all other responses identically.
_SUPERSEDED_KEY_NAMES = {
    "ec1bfbd8097b9518": "vanderbilt-parent",
    "91c5f9f338c24179": "vanderbilt-teacher",
    "c43e20e136c35675": "snap-iv-26",
}


class _ResponseBody(Struct, array_like=True, gc=False):
    instrument: str
    informant: str | None
    age_years: str | None
    items: list[str | None]
    values: list[str | None]
    answered_on: str | None = None  # An ISO 8601 date.


_decode_body = msgspec.json.Decoder(_ResponseBody).decode


class ApprovedKey(Struct, frozen=True):
    """The inputs that determine one instrument's results. Model files store the field names.

    `key` and `doubts` apply from `starts_on` until the start of the first of `later_periods`.
    """

    key: str  # The JSON from `dump_key`.
    doubts: dict[str, str] = {}  # `coding_doubts` of the period's responses.
    is_reworded: bool = False  # Whether the item text has changed since the key was approved.
    starts_on: str = ""  # An ISO 8601 date, or empty for the beginning.
    later_periods: list[ApprovedKey] = []

    @property
    def periods(self) -> list[ApprovedKey]:
        return [self, *self.later_periods]

    def describe_held_periods(self) -> list[str]:
        """Return a phrase such as `from 2026-03-02` for each period whose coding is in doubt."""
        descriptions = []
        for period, following in zip_longest(self.periods, self.later_periods):
            bounds = [f"from {period.starts_on}"] if period.starts_on else []
            if following and following.starts_on != UNDATED:
                bounds.append(f"before {following.starts_on}")
            if period.doubts:
                description = " and ".join(bounds) or "of any date"
                descriptions.append("with no date" if period.starts_on == UNDATED else description)
        return descriptions


def build_key_set_file(approved_keys: Mapping[str, ApprovedKey]) -> ModelFile:
    """Return a model file of `approved_keys`, which is keyed by normalized instrument name."""
    summary = f"Approved keys: {len(approved_keys)}" + "".join(
        f"; {instrument} responses {description} are held"
        for instrument, approved_key in approved_keys.items()
        for description in approved_key.describe_held_periods()
    )
    return ModelFile("answers", msgspec.to_builtins(approved_keys), {}, about={"summary": summary})


def load_approved_keys(model_file: ModelFile) -> dict[str, ApprovedKey]:
    return msgspec.convert(model_file.settings, dict[str, ApprovedKey])


def parse_response(body: str) -> Response:
    """Decode a JSON `body` of the form [instrument, informant, age, item ids, values, date]."""
    instrument, informant, age, items, values, answered_on = astuple(_decode_body(body))
    item_ids = [item or "" for item in items]
    return Response("", item_ids, values, age, instrument, None, informant, answered_on)


class ScoringKeySet:
    """The model that scores each response with the approved key of its instrument and date."""

    def __init__(self, model_file: ModelFile) -> None:
        self._approved_keys = load_approved_keys(model_file)
        self._keys = {
            period.key: load_key(period.key)
            for approved_key in self._approved_keys.values()
            for period in approved_key.periods
        }
        self._successor_by_version = {
            key.version: find_key(_SUPERSEDED_KEY_NAMES[key.version])
            for key in self._keys.values()
            if key.version in _SUPERSEDED_KEY_NAMES
        }

    def score(self, texts: Sequence[str]) -> list[ResponseScore]:
        responses = list(map(parse_response, texts))
        find_period = cache(self._find_period)
        indices_by_period = defaultdict(list)
        for index, response in enumerate(responses):
            period = find_period(response.instrument or "", response.answered_at)
            indices_by_period[period].append(index)
        scores_by_index: dict[int, ResponseScore] = {}
        for period, indices in indices_by_period.items():
            results = self._score_period(period, [responses[index] for index in indices])
            scores_by_index.update(zip(indices, results, strict=True))
        return [scores_by_index[index] for index in range(len(responses))]

    def _find_period(self, instrument: str, answered_on: str | None) -> tuple[str, int] | str:
        """Return the normalized instrument and the index of its period, or a reason to skip."""
        name = normalize_text(instrument)
        if not (approved_key := self._approved_keys.get(name)):
            return "no_key"
        if approved_key.is_reworded:
            return "wording_changed"
        periods = approved_key.periods
        if not answered_on and (
            approved_key.starts_on or any(period.key != approved_key.key for period in periods)
        ):
            return "undated"
        index = bisect_right(periods, answered_on or UNDATED, key=attrgetter("starts_on")) - 1
        return (name, index) if index >= 0 else "no_key"

    def _score_period(
        self, period_id: tuple[str, int] | str, responses: list[Response]
    ) -> list[ResponseScore]:
        if isinstance(period_id, str):
            return [
                ResponseScore("skipped", period_id, response.informant) for response in responses
            ]
        period = self._approved_keys[period_id[0]].periods[period_id[1]]
        key = self._keys[period.key]
        scoring_key = self._successor_by_version.get(key.version, key)
        scores = [
            ResponseScore(*[getattr(result, name) for name in ResponseScore.__struct_fields__])
            for result in score_responses(scoring_key, responses, period.doubts)
        ]
        for score in scores:  # These two fields refer to the approval.
            score.key, score.key_version = key.name, key.version
        return scores
