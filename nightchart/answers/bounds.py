"""Vectorized lower and upper bounds of scales, screens and symptom counts, given blank answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache, partial
from itertools import repeat
from operator import or_

import numpy as np

from nightchart.answers.key import Key, Scale
from nightchart.answers.records import (
    ScaleScore,
    ScreenOutcome,
    SymptomCount,
    SymptomState,
    SymptomSummary,
)
from nightchart.arrays import FloatArray
from nightchart.dsm5 import (
    ADULT_SYMPTOM_THRESHOLD,
    CHILD_SYMPTOM_THRESHOLD,
    DOMAINS_BY_PREFIX,
    MIN_ADULT_AGE_YEARS,
)
from nightchart.items.training_data import SYMPTOMS

DECIMAL_DIGITS = 4
# Indexed by the number of bounds (0, 1 or 2) that meet the threshold.
_OUTCOMES: tuple[ScreenOutcome, ...] = ("negative", "indeterminate", "positive")
_STATES: tuple[SymptomState, ...] = ("absent", "unanswered", "present")


class ScoreBounds:
    """Score bounds for `values`, a matrix of responses by items with NaN for a blank.

    Axis 0 of each bounds array has length 2: index 0 imputes every blank with its minimum value,
    and index 1 with its maximum.
    """

    def __init__(self, key: Key, values: FloatArray) -> None:
        self._key, self._response_count = key, len(values)
        items = list(key.items.values())
        min_values, max_values = np.array([key.get_value_range(name) for name in key.items]).T
        is_blank = np.isnan(values)
        values = np.where(
            [item.reversed for item in items], min_values + max_values - values, values
        )
        imputed_values = np.stack(
            [np.where(is_blank, bound, values) for bound in (min_values, max_values)]
        )
        meets_threshold = imputed_values >= np.array([item.counts_from for item in items], float)

        self._scale_bounds, self._answered_counts = {}, {}
        for name, scale in key.scales.items():
            item_mask = np.isin(list(key.items), scale.items)
            terms = meets_threshold if scale.method == "count" else imputed_values
            total = terms[:, :, item_mask].sum(axis=2)
            divisor = len(scale.items) if scale.method == "mean" else 1
            self._scale_bounds[name] = (total / divisor).round(DECIMAL_DIGITS)
            self._answered_counts[name] = (~is_blank[:, item_mask]).sum(axis=1)
        # A symptom with several items is present if any of them meets `counts_from`.
        self._symptom_presence = {
            symptom: meets_threshold[:, :, symptom_mask].any(axis=2)
            for symptom in SYMPTOMS
            if any(symptom_mask := [item.symptom == symptom for item in items])
        }

    def iter_scale_scores(self) -> Iterator[dict[str, ScaleScore]]:
        return self._transpose_columns(
            {
                name: map(
                    cache(partial(_build_scale_score, scale)),
                    *self._scale_bounds[name].tolist(),
                    self._answered_counts[name].tolist(),
                    strict=True,
                )
                for name, scale in self._key.scales.items()
            }
        )

    def iter_screen_outcomes(self) -> Iterator[dict[str, ScreenOutcome]]:
        outcomes = {}
        for name, screen in self._key.screens.items():
            conditions = np.array(
                [
                    self._scale_bounds[scale] >= threshold
                    for scale, threshold in screen.at_least.items()
                ]
            )
            is_positive = (
                conditions.all(axis=0) if screen.needs == "all" else conditions.any(axis=0)
            )
            outcomes[name] = map(_OUTCOMES.__getitem__, is_positive.sum(axis=0).tolist())
        return self._transpose_columns(outcomes)

    def iter_symptom_states(self) -> Iterator[dict[str, SymptomState]]:
        symptom_presence = self._symptom_presence if self._key.symptom_order_known else {}
        # A domain has few distinct patterns, and merging two cached dicts is faster than a loop.
        domains = []
        for prefix in DOMAINS_BY_PREFIX:
            names = tuple(symptom for symptom in symptom_presence if symptom.startswith(prefix))
            digits = (
                symptom_presence[name].sum(axis=0) * 3**index for index, name in enumerate(names)
            )
            patterns = sum(digits, np.zeros(self._response_count, int)).tolist()
            domains.append(map(_build_state_decoder(names), patterns))
        return map(or_, *domains, strict=True)

    def iter_symptom_summaries(self, ages: FloatArray) -> Iterator[SymptomSummary | None]:
        if not self._symptom_presence:
            return repeat(None)
        thresholds = np.select(
            [ages >= MIN_ADULT_AGE_YEARS, ages < MIN_ADULT_AGE_YEARS],
            [ADULT_SYMPTOM_THRESHOLD, CHILD_SYMPTOM_THRESHOLD],
        ).tolist()
        domains = []
        for prefix in DOMAINS_BY_PREFIX:
            domain_presence = [
                presence
                for symptom, presence in self._symptom_presence.items()
                if symptom.startswith(prefix)
            ]
            counts = np.sum(
                [np.zeros((2, self._response_count), int), *domain_presence], axis=0
            ).tolist()
            domains.append(
                map(
                    cache(partial(_build_symptom_count, len(domain_presence))),
                    *counts,
                    thresholds,
                    strict=True,
                )
            )
        return map(
            SymptomSummary, (threshold or None for threshold in thresholds), *domains, strict=True
        )

    def _transpose_columns[Cell](
        self, columns: Mapping[str, Iterable[Cell]]
    ) -> Iterator[dict[str, Cell]]:
        rows: list[dict[str, Cell]] = [{} for _ in range(self._response_count)]
        for name, cells in columns.items():
            for row, cell in zip(rows, cells, strict=True):
                row[name] = cell
        return iter(rows)


@lru_cache(16)
def _build_state_decoder(names: tuple[str, ...]) -> Callable[[int], dict[str, SymptomState]]:
    """Return a cached decoder of patterns that have one base-3 digit per symptom in `names`."""
    return lru_cache(1024)(
        lambda pattern: {name: _STATES[pattern // 3**index % 3] for index, name in enumerate(names)}
    )


def _build_scale_score(scale: Scale, low: float, high: float, answered_count: int) -> ScaleScore:
    low, high = (int(bound) if bound.is_integer() else bound for bound in (low, high))
    band = (
        _find_band(scale, low)
        if _find_band(scale, low) == _find_band(scale, high)
        else "indeterminate"
    )
    return ScaleScore(
        low if low == high else None, low, high, answered_count, len(scale.items), band
    )


def _find_band(scale: Scale, value: float) -> str | None:
    reached_bands = [
        (threshold, name) for name, threshold in scale.bands.items() if value >= threshold
    ]
    return max(reached_bands)[1] if reached_bands else None


def _build_symptom_count(asked_count: int, low: int, high: int, threshold: int) -> SymptomCount:
    # A symptom with no item may be present, so it counts toward the upper bound of the screen.
    max_possible_count = high + len(SYMPTOMS) // 2 - asked_count
    screen = (
        _OUTCOMES[(low >= threshold) + (max_possible_count >= threshold)] if threshold else None
    )
    return SymptomCount(low if low == high else None, low, high, asked_count, screen)
