"""Rules as data: each decides all the candidates of a batch at once, from the spans around them.

A rule file is `rules/NAME.toml` beside the module that applies it. It has a `default` outcome,
optional word lists under `[words]`, which get the labels `NAME.KEY`, and `[[rules]]` in order of
precedence. The first rule that applies to a candidate decides it. `Rule` and `Condition` give
their keys.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.results import Assertion
from nightchart.text.annotated_text import AnnotatedText, Scope, TraceEntry
from nightchart.text.spans import Spans

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_MAX_GAP = 500  # In characters, for a condition that has only `max_tokens`.
_RULE_DIRECTORIES = (
    "text/context",
    "reports/extraction",
    "reports/consistency",
    "reports/symptoms",
)


class Condition(msgspec.Struct, forbid_unknown_fields=True):
    """A test of one candidate: a `flag`, a `section`, or a span in a window near its `anchor`."""

    flag: str = ""  # The name of a boolean that the calling code computed.
    section: list[str] = []  # The kinds of section, of which the anchor must be in one.
    spans: list[str] = []  # The labels of word lists, or the names of the caller's own spans.
    words: list[str] = []  # Literal phrases, in addition to `spans`.
    assertions: list[Assertion] = []  # Only such spans count. With no spans, tests the anchor.
    anchor: str = "candidate"  # The candidate, or another of its parts that the caller names.
    side: Literal["before", "after", "inside", "around"] = "around"
    scope: Scope = "passage"  # The window ends with the anchor's scope,
    passages: int = 0  # extended by this many passages on that side,
    stop: list[str] = []  # and at the nearest of these spans.
    max_tokens: int | None = None  # The most tokens between the anchor and the nearest span.
    max_characters: int | None = None  # Likewise. With 0, no space may come between them.


class Rule(msgspec.Struct, forbid_unknown_fields=True):
    """Gives `outcome` if every condition in `when` holds, and none in `unless`."""

    id: str
    outcome: str
    example: str  # A text in which this rule decides a candidate. It runs as a test.
    when: list[Condition]
    unless: list[Condition] = []


class RuleSet(msgspec.Struct, forbid_unknown_fields=True):
    default: str
    rules: list[Rule]
    words: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Candidates:
    """The spans that a rule set decides. Unlike other spans, these may overlap and be unordered."""

    spans: Spans
    anchors: Mapping[str, Spans] = field(default_factory=dict)  # One span for each candidate.
    flags: Mapping[str, BoolArray] = field(default_factory=dict)  # One value for each candidate.
    named_spans: Mapping[str, Spans] = field(default_factory=dict)  # Any spans of the batch.


def apply_rules(name: str, annotated: AnnotatedText, candidates: Candidates) -> Spans:
    """Return the candidates' spans, each labeled with its outcome under the rule file `name`."""
    rule_set, spans = load_rule_sets()[name], candidates.spans
    rule_indices = np.full(len(spans), len(rule_set.rules))
    undecided_indices = np.arange(len(spans))
    for rule_index, rule in enumerate(rule_set.rules):
        indices = undecided_indices
        for conditions, expected in [(rule.when, True), (rule.unless, False)]:
            for condition in conditions:
                if len(indices):
                    is_met = _evaluate(condition, annotated, candidates, indices)
                    indices = indices.compress(is_met if expected else ~is_met)
        if len(indices):
            rule_indices[indices] = rule_index
            undecided_indices = (rule_indices == len(rule_set.rules)).nonzero()[0]

    outcomes = (*(rule.outcome for rule in rule_set.rules), rule_set.default)
    if annotated.trace is not None:
        rule_ids = [*(rule.id for rule in rule_set.rules), "default"]
        annotated.trace += [
            TraceEntry(name, start, end, rule_ids[rule_index], outcomes[rule_index])
            for start, end, rule_index in zip(
                spans.starts.tolist(), spans.ends.tolist(), rule_indices.tolist(), strict=True
            )
        ]
    return Spans(spans.starts, spans.ends, rule_indices, outcomes)


@cache
def load_rule_sets() -> dict[str, RuleSet]:
    """Read every rule file, and move each condition's literal `words` to the file's word lists."""
    rule_sets = {
        path.stem: msgspec.toml.decode(path.read_bytes(), type=RuleSet)
        for directory in _RULE_DIRECTORIES
        for path in sorted((_PACKAGE_DIRECTORY / directory).glob("rules/*.toml"))
    }
    for name, rule_set in rule_sets.items():
        for rule in rule_set.rules:
            for index, condition in enumerate(rule.when + rule.unless):
                if condition.words:
                    rule_set.words[f"{rule.id}.{index}"] = condition.words
                    condition.spans = [*condition.spans, f"{name}.{rule.id}.{index}"]
    return rule_sets


def iter_rule_word_lists() -> Iterator[tuple[str, list[str]]]:
    for name, rule_set in load_rule_sets().items():
        for key, words in rule_set.words.items():
            yield f"{name}.{key}", words


def _evaluate(
    condition: Condition, annotated: AnnotatedText, candidates: Candidates, indices: IntArray
) -> BoolArray:
    """Return whether `condition` holds for each of the candidates at `indices`."""
    if condition.flag:
        return candidates.flags[condition.flag].take(indices)
    is_candidate = condition.anchor == "candidate"
    anchors = candidates.spans if is_candidate else candidates.anchors[condition.anchor]
    if condition.section:
        passages = annotated.passages
        passage_indices = passages.ends.searchsorted(anchors.starts.take(indices), side="right")
        is_in_section: BoolArray = np.append(passages.has_label(*condition.section), False)
        return is_in_section[passage_indices]
    if not condition.spans:
        return annotated.has_assertion(anchors[indices], *condition.assertions)

    spans = _resolve_spans(condition.spans, annotated, candidates)
    if condition.assertions:
        spans = spans[annotated.has_assertion(spans, *condition.assertions)]
    is_match = np.zeros(len(indices), dtype=bool)
    if len(spans):
        # The distance is cheaper to test than the window, and excludes most candidates.
        near_indices = _find_near_anchors(condition, annotated, spans, anchors, indices)
        if len(indices := indices[near_indices]):
            starts, ends = _find_windows(condition, annotated, candidates, anchors[indices])
            is_match[near_indices] = spans.find_next_ends(starts) <= ends
    return is_match


def _find_near_anchors(
    condition: Condition, annotated: AnnotatedText, spans: Spans, anchors: Spans, indices: IntArray
) -> IntArray | slice:
    """Select the `indices` of `anchors` that have a span within the condition's distance."""
    if condition.max_tokens is None and condition.max_characters is None:
        return slice(None)
    if condition.side == "before":
        ends = anchors.starts.take(indices)
        starts = spans.find_previous_ends(ends)
    else:
        starts = anchors.ends.take(indices)
        ends = spans.find_next_starts(starts)
    max_gap = _MAX_GAP if condition.max_characters is None else condition.max_characters
    near_indices = (ends - starts <= max_gap).nonzero()[0]
    if condition.max_tokens is None or not len(near_indices):
        return near_indices
    gaps = starts.take(near_indices), ends.take(near_indices)
    return near_indices.compress(annotated.tokens.spans.count_inside(*gaps) <= condition.max_tokens)


def _find_windows(
    condition: Condition, annotated: AnnotatedText, candidates: Candidates, anchors: Spans
) -> tuple[IntArray, IntArray]:
    """Return the start and end of the window that `condition` searches for each of `anchors`."""
    starts, ends = anchors.starts, anchors.ends
    if condition.side == "inside":
        return starts, ends
    if condition.side != "after":
        starts = annotated.find_scope_bounds(condition.scope, anchors.starts)[0]
    if condition.side != "before":
        ends = annotated.find_scope_bounds(condition.scope, anchors.ends - 1)[1]
    if condition.passages and len(passages := annotated.passages):
        text_starts, text_ends = annotated.find_scope_bounds("text", anchors.starts)
        indices = passages.ends.searchsorted(anchors.starts, side="right")
        starts = passages.starts.take(indices - condition.passages, mode="clip")
        ends = passages.ends.take(indices + condition.passages, mode="clip")
        starts, ends = np.maximum(starts, text_starts), np.minimum(ends, text_ends)
    stop_groups = [[name] for name in condition.stop if name in candidates.named_spans]
    stop_groups.append([name for name in condition.stop if name not in candidates.named_spans])
    for names in filter(None, stop_groups):
        stops = _resolve_spans(names, annotated, candidates)
        if condition.side != "after":
            starts = np.maximum(starts, stops.find_previous_ends(anchors.starts))
        if condition.side != "before":
            ends = np.minimum(ends, stops.find_next_starts(anchors.ends))
    if condition.side == "before":
        return starts, anchors.starts
    return (anchors.ends if condition.side == "after" else starts), ends


def _resolve_spans(names: list[str], annotated: AnnotatedText, candidates: Candidates) -> Spans:
    if names[0] in candidates.named_spans:
        [name] = names
        return candidates.named_spans[name]
    return annotated.get_spans(*names)
