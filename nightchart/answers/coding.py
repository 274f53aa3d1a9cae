"""Detect shifted option codes, such as a form coded 1-5 under a key coded 0-4.

A response with neither a 0 nor a 5 fits both codings, so the instrument's other responses decide.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nightchart.answers.key import Key
from nightchart.answers.normalization import parse_number
from nightchart.answers.records import Response
from nightchart.answers.response_matrix import ResponseMatrix
from nightchart.arrays import BoolArray

SHIFTED_CODES, MIXED_CODES = "shifted_codes", "mixed_codes"
MAX_ENTRY_ERROR_RATIO = 0.02
"""Shifted responses up to this ratio of the evidence, or a single one, are data entry errors."""


class CodingShift(NamedTuple):
    """The evidence that one option set is numbered higher or lower than in the key."""

    name: str
    supports_shift: BoolArray  # Responses with a code that only the shifted coding has.
    supports_key: BoolArray  # Responses with a code that only the key's coding has.
    is_affected: BoolArray  # Responses that would be misread if the coding is shifted.


def tally_codes(key: Key, responses: Sequence[Response]) -> Counter[str]:
    """Count the responses that support each coding. Counts of several batches add up with `+`."""
    return count_shift_evidence(list(iter_coding_shifts(key, ResponseMatrix(key, responses))))


def coding_doubts(coding_counts: Mapping[str, int]) -> dict[str, str]:
    """Map each shift that `coding_counts` makes likely to the reason code for its responses."""
    doubts = {}
    for name, shifted_count in coding_counts.items():
        if name.startswith("not "):
            continue
        unshifted_count = coding_counts.get(f"not {name}", 0)
        if shifted_count > unshifted_count:
            doubts[name] = SHIFTED_CODES
        elif shifted_count > max(1, MAX_ENTRY_ERROR_RATIO * (shifted_count + unshifted_count)):
            doubts[name] = MIXED_CODES
    return doubts


def count_shift_evidence(coding_shifts: Sequence[CodingShift]) -> Counter[str]:
    return Counter(
        {shift.name: int(shift.supports_shift.sum()) for shift in coding_shifts}
        | {f"not {shift.name}": int(shift.supports_key.sum()) for shift in coding_shifts}
    )


def iter_coding_shifts(key: Key, matrix: ResponseMatrix) -> Iterator[CodingShift]:
    for name, options in key.options.items():
        numeric_codes = [code for code in map(parse_number, options) if code is not None]
        if not numeric_codes:
            continue
        min_code, max_code, codes = min(numeric_codes), max(numeric_codes), matrix.get_codes(name)
        # Each direction has a code unique to the key and a code unique to the shifted coding.
        directions = {"higher": (min_code, max_code + 1)} | (
            {"lower": (max_code, 0.0)} if min_code == 1 else {}
        )
        for direction, (key_only_code, shifted_only_code) in directions.items():
            supports_key = (codes == key_only_code).any(axis=1)
            yield CodingShift(
                f"{direction} {name}",
                (codes == shifted_only_code).any(axis=1) & ~supports_key,
                supports_key,
                ~np.isnan(codes).all(axis=1) & ~supports_key,
            )


def flag_suspect_responses(
    coding_shifts: Sequence[CodingShift], doubts: Mapping[str, str], response_count: int
) -> dict[str, BoolArray]:
    """Return, per reason code, a mask of the responses that a shift in `doubts` affects."""
    flags = {reason: np.zeros(response_count, bool) for reason in (SHIFTED_CODES, MIXED_CODES)}
    for shift in coding_shifts:
        if shift.name in doubts:
            flags[doubts[shift.name]] |= shift.is_affected
    return flags
