"""Find the periods in which a form's responses were coded differently from its key.

Each day is assigned the most likely share of shifted responses, by the Viterbi algorithm. Each run
of days with one share is then judged on its own evidence, so recent responses never put older ones
in doubt, and older ones never hide a recent shift.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, groupby

import numpy as np

from nightchart.answers.coding import coding_doubts, iter_coding_shifts
from nightchart.answers.key import Key
from nightchart.answers.records import Response
from nightchart.answers.response_matrix import ResponseMatrix
from nightchart.arrays import FloatArray

UNDATED = "9999-12-31"  # Responses with no date sort last.

DatedEvidence = Counter[tuple[str, str, int]]
"""Response counts by the name of a shift, an ISO 8601 date and the coding that they support."""

_SHIFTED, _UNSHIFTED, _EITHER = range(3)
_SHIFTED_SHARES = np.array([0, 0.1, 0.4, 1])  # The hidden states.
_ENTRY_ERROR_PROBABILITY = 0.01
_SHIFTED_ONLY_PROBABILITY = 0.4  # That a shifted response has a code that the key lacks.
# In nats: two responses with such a code start a period, and one does not.
_TRANSITION_COST = 7.0


def tally_dated_codes(key: Key, responses: Sequence[Response]) -> DatedEvidence:
    """Count the evidence in `responses`, whose `answered_at` is a date. Counts add up with `+`."""
    dates = [response.answered_at or UNDATED for response in responses]
    return Counter(
        (shift.name, date, coding)
        for shift in iter_coding_shifts(key, ResponseMatrix(key, responses))
        for coding, mask in [
            (_SHIFTED, shift.supports_shift),
            (_UNSHIFTED, shift.supports_key),
            (_EITHER, shift.is_affected & ~shift.supports_shift),
        ]
        for date in compress(dates, mask.tolist())
    )


def find_coding_periods(evidence: DatedEvidence, first_date: str) -> dict[str, dict[str, str]]:
    """Return the `coding_doubts` of each period by its start date, the first being `first_date`."""
    counts_by_shift: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for (name, date, coding), count in evidence.items():
        counts_by_shift[name].setdefault(date, [0, 0, 0])[coding] += count
    reasons_by_date: dict[str, dict[str, str | None]] = defaultdict(dict, {first_date: {}})
    for name, counts_by_date in sorted(counts_by_shift.items()):
        dates = sorted(counts_by_date)
        counts = np.array([counts_by_date[date] for date in dates], float)
        for start, end in _iter_segments(counts):
            shifted_count, unshifted_count, _ = map(int, counts[start:end].sum(axis=0))
            doubts = coding_doubts({name: shifted_count, f"not {name}": unshifted_count})
            reasons_by_date[dates[start] if start else first_date][name] = doubts.get(name)

    periods: dict[str, dict[str, str]] = {}
    reasons: dict[str, str | None] = {}
    for date in sorted(reasons_by_date):
        reasons |= reasons_by_date[date]
        doubts = {name: reason for name, reason in reasons.items() if reason}
        if doubts != next(reversed(periods.values()), None):
            periods[date] = doubts
    return periods


def _iter_segments(counts: FloatArray) -> Iterator[tuple[int, int]]:
    """Yield the start and end index of each run of days that have the same hidden state."""
    states = _decode_states(counts)
    # A form may be recoded during a day, so the days on either side of a period may belong to it.
    is_shifted = [False, *map(bool, states), False]
    for index in np.flatnonzero(counts[:, _SHIFTED]).tolist():
        if not states[index] and (is_shifted[index] or is_shifted[index + 2]):
            states[index] = states[index - 1 if is_shifted[index] else index + 1]
    start = 0
    for _, run in groupby(states):
        end = start + len(list(run))
        yield start, end
        start = end


def _decode_states(counts: FloatArray) -> list[int]:
    """Return the index in `_SHIFTED_SHARES` of each row of `counts` on the most likely path."""
    totals = counts.sum(axis=0)
    if not totals[_SHIFTED]:
        return [0] * len(counts)
    key_only_probability = np.clip(
        totals[_UNSHIFTED] / max(1, totals[_UNSHIFTED] + totals[_EITHER]), 0.4, 0.85
    )
    probabilities = _ENTRY_ERROR_PROBABILITY + (
        np.outer(_SHIFTED_SHARES, [_SHIFTED_ONLY_PROBABILITY, 0, 1 - _SHIFTED_ONLY_PROBABILITY])
        + np.outer(1 - _SHIFTED_SHARES, [0, key_only_probability, 1 - key_only_probability])
    )
    transition_costs = _TRANSITION_COST * (1 - np.eye(len(_SHIFTED_SHARES)))
    path_costs, back_pointers = np.zeros(len(_SHIFTED_SHARES)), []
    for emission_costs in counts @ -np.log(probabilities.T):
        candidate_costs = path_costs + transition_costs
        back_pointers.append(candidate_costs.argmin(axis=1))
        path_costs = candidate_costs.min(axis=1) + emission_costs
    states = [int(path_costs.argmin())]
    for pointers in back_pointers[:0:-1]:
        states.append(int(pointers[states[-1]]))
    return states[::-1]
