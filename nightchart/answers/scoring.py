"""Score responses with a key, and give a reason code for each that cannot be scored."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import batched, chain, compress, repeat
from math import inf, nan
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec.structs import replace

from nightchart.answers import coding
from nightchart.answers.bounds import ScoreBounds
from nightchart.answers.key import Key, Scale
from nightchart.answers.normalization import BLANK_VALUES, normalize_text, parse_number
from nightchart.answers.records import Response, ResponseResult
from nightchart.answers.response_matrix import ResponseMatrix
from nightchart.arrays import BoolArray, FloatArray
from nightchart.text.normalization import normalize_nfkc

MAX_AGE_YEARS = 120
_COPIED_FIELDS = ("id", "patient_id", "informant", "answered_at")
_BATCH_SIZE = 2000  # Small enough for a batch's arrays to fit in the CPU cache.


def score_responses(
    key: Key, responses: Sequence[Response], doubts: Mapping[str, str] | None = None
) -> Iterator[ResponseResult]:
    """Return one result per response, in order, including for invalid responses.

    `responses` must be of one instrument. If they are a subset of its responses, pass the
    `coding_doubts` of the full set as `doubts`, or results will depend on the batching.
    """
    batches = list(batched(responses, _BATCH_SIZE, strict=False))
    matrices = [ResponseMatrix(key, batch) for batch in batches]
    shifts_by_batch = [list(coding.iter_coding_shifts(key, matrix)) for matrix in matrices]
    if doubts is None:
        doubts = coding.coding_doubts(
            sum(map(coding.count_shift_evidence, shifts_by_batch), Counter())
        )
    return chain.from_iterable(
        _score_batch(
            key, batch, matrix, coding.flag_suspect_responses(batch_shifts, doubts, len(batch))
        )
        for batch, matrix, batch_shifts in zip(batches, matrices, shifts_by_batch, strict=True)
    )


def _score_batch(
    key: Key,
    responses: Sequence[Response],
    matrix: ResponseMatrix,
    suspect_masks: Mapping[str, BoolArray],
) -> Iterator[ResponseResult]:
    ages = np.fromiter(map(cache(_parse_age), map(attrgetter("age_years"), responses)), float)
    skip_masks = {  # In order of precedence.
        coding.SHIFTED_CODES: suspect_masks[coding.SHIFTED_CODES],
        "unknown_code": matrix.is_unknown.any(axis=1),
        "conflicting_answers": matrix.is_conflicting.any(axis=1),
        "no_answers": np.isnan(matrix.values).all(axis=1),  # Also true if `skip_reason` is set.
    }
    review_masks = {
        coding.MIXED_CODES: suspect_masks[coding.MIXED_CODES],
        "invalid_age": np.isinf(ages),
    }
    ages[review_masks["invalid_age"]] = nan

    is_scorable: BoolArray = ~np.logical_or.reduce(list(skip_masks.values()))
    in_short_form = np.array([item in key.short_form for item in key.items])
    is_short_by_row = matrix.is_asked[:, ~in_short_form].sum(axis=1) == 0
    results: dict[int, ResponseResult] = {}
    for is_short_form in set(is_short_by_row[is_scorable].tolist()):
        rows = np.flatnonzero(is_scorable & (is_short_by_row == is_short_form)).tolist()
        values = matrix.values[rows][:, in_short_form] if is_short_form else matrix.values[rows]
        scored_results = _score_valid_responses(
            key, is_short_form, [responses[row] for row in rows], values, ages[rows]
        )
        results.update(zip(rows, scored_results, strict=True))

    masks_by_reason: dict[str, Any] = skip_masks | review_masks
    for row in np.flatnonzero(np.any(list(masks_by_reason.values()), axis=0)).tolist():
        response = responses[row]
        reason = next(reason for reason, mask in masks_by_reason.items() if mask[row])
        if is_scorable[row]:
            results[row].state, results[row].reason = "needs_review", reason
            continue
        if (number := matrix.wrong_form_numbers[row]) is not None:
            results[row] = replace(
                build_skipped_result(response, "wrong_form", key), item=str(number)
            )
            continue
        if not matrix.is_asked[row].any() and any(response.values):
            reason = "unknown_items"
        results[row] = build_skipped_result(response, response.skip_reason or reason, key)
        invalid_item_mask = (
            matrix.is_unknown[row] if matrix.is_unknown[row].any() else matrix.is_conflicting[row]
        )
        results[row].item = next(compress(key.items, invalid_item_mask), None)
    return map(results.__getitem__, range(len(responses)))


def build_skipped_result(response: Response, reason: str, key: Key | None = None) -> ResponseResult:
    """Return a `skipped` result with `reason`. `key` is None if the instrument has no key."""
    return ResponseResult(
        response.id,
        response.patient_id,
        response.informant,
        response.answered_at,
        key.name if key else None,
        key.version if key else None,
        "skipped",
        reason,
    )


def _score_valid_responses(
    key: Key,
    is_short_form: bool,
    responses: Sequence[Response],
    values: FloatArray,
    ages: FloatArray,
) -> Iterator[ResponseResult]:
    form_key = _build_short_form_key(key) if is_short_form else key
    bounds = ScoreBounds(form_key, values)
    rules = {screen: form_key.format_screen_rule(screen) for screen in form_key.screens}
    return map(
        ResponseResult,
        *(map(attrgetter(name), responses) for name in _COPIED_FIELDS),
        *map(repeat, (key.name, key.version, "scored", None, None, is_short_form)),
        bounds.iter_scale_scores(),
        bounds.iter_screen_outcomes(),
        map(dict.copy, repeat(rules)),
        repeat(None) if is_short_form else bounds.iter_symptom_summaries(ages),
        bounds.iter_symptom_states(),
        strict=False,
    )


def _build_short_form_key(key: Key) -> Key:
    """Restrict `key` to its `short_form` items, their total, and scales and screens within them."""
    items = {name: item for name, item in key.items.items() if name in key.short_form}
    scales = {name: scale for name, scale in key.scales.items() if items.keys() >= set(scale.items)}
    screens = {
        name: screen
        for name, screen in key.screens.items()
        if scales.keys() >= screen.at_least.keys()
    }
    return replace(
        key, items=items, scales={"total": Scale(tuple(items))} | scales, screens=screens
    )


def _parse_age(age: float | str | None) -> float:
    """Return `age` in years: NaN if it is blank, and infinity if it is invalid."""
    if age is None or normalize_text(str(age)) in BLANK_VALUES:
        return nan
    years = parse_number(normalize_nfkc(str(age)).strip().replace(",", ".").removesuffix("세"))
    return years if years is not None and 0 < years <= MAX_AGE_YEARS else inf
