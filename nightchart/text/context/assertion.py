"""Decide whether each character is asserted of the patient, doubted, denied or another person's.

This follows ConText (Harkema and others, 2009): a cue has a scope that extends backward or forward
to a stop. A checklist item takes its own answer instead.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from nightchart.text.annotated_text import ASSERTIONS, AnnotatedText, TraceEntry
from nightchart.text.context.checklists import find_checklist_items
from nightchart.text.context.experiencer import iter_other_person_scopes
from nightchart.text.context.scopes import (
    AssertionScope,
    CueScope,
    find_lead_in_offsets,
    iter_cue_scopes,
    iter_list_items,
)

_MAX_LEAD_IN_SUFFIX_LENGTH = 12  # After the scope of a lead-in's cue, as in "부인한 증상들:".


def compute_assertions(annotated: AnnotatedText) -> NDArray[np.int8]:
    """Return the assertion of each character, as an index into `ASSERTIONS`."""
    assertion_indices = np.zeros(len(annotated.text), dtype=np.int8)
    scopes = _find_scopes(annotated) if len(annotated.passages) else []
    for assertion_index, assertion in enumerate(ASSERTIONS[1:], 1):
        for scope in scopes:
            if scope.assertion == assertion:
                assertion_indices[scope.start : scope.end] = assertion_index
    if annotated.trace is not None:
        annotated.trace += [
            TraceEntry("assertion", scope.start, scope.end, scope.rule, scope.assertion)
            for scope in scopes
            if scope.start < scope.end
        ]
    return assertion_indices


def _find_scopes(annotated: AnnotatedText) -> list[AssertionScope]:
    passages, items = annotated.passages, find_checklist_items(annotated)
    lead_in_offsets = find_lead_in_offsets(annotated)
    scopes: list[AssertionScope] = []
    subjects: dict[int, list[CueScope]] = {}
    for scope in iter_cue_scopes(annotated):
        index = scope.passage_index
        if scope.assertion == "other_person" and not scope.reading.back:
            subjects.setdefault(index, []).append(scope)
            if scope.end >= lead_in_offsets.get(index, np.inf):
                del lead_in_offsets[index]  # A bare "Mother:" introduces what she reports.
            continue
        if index in items and scope.assertion in ("possible", "negated"):
            _clip_to_item(scope, items[index])
        scopes.append(scope)
    scopes += iter_other_person_scopes(annotated, subjects)

    lead_ins = {
        index: scope.assertion
        for scope in scopes
        if scope.start <= lead_in_offsets.get(index := scope.passage_index, -1)
        and scope.assertion != "present"
        and passages.ends[index] - scope.end <= _MAX_LEAD_IN_SUFFIX_LENGTH
    }
    for lead_in_index, end_index in pairwise([*sorted(lead_ins), len(passages)]):
        for index in iter_list_items(annotated, lead_in_index, end_index):
            if index not in items or lead_ins[lead_in_index] == "other_person":
                start, end = passages.starts.item(index), passages.ends.item(index)
                scopes.append(AssertionScope(index, start, end, lead_ins[lead_in_index], "listed"))
    return [*scopes, *chain.from_iterable(items.values())]


def _clip_to_item(scope: CueScope, items: Sequence[AssertionScope]) -> None:
    """Clip `scope` so that it crosses no item's bounds. An item's answer cancels a denial in it."""
    index = bisect_right(items, scope.cue_start, key=lambda item: item.end)
    scope.start = max(scope.start, items[index - 1].end if index else 0)
    if index < len(items) and items[index].start > scope.cue_start:
        scope.end = min(scope.end, items[index].start)
    elif index < len(items):
        scope.start = max(scope.start, items[index].start)
        scope.end = (
            scope.start if scope.assertion == "negated" else min(scope.end, items[index].end)
        )
