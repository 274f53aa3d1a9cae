"""Raise the flags that rest on a report's wording: self-harm, and an invalid session."""

from nightchart.arrays import iter_rows
from nightchart.results import Flag
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans

_SELF_HARM_KINDS = ("phrases", "negative_phrases", "acts", "lookalikes")


def find_text_flags(annotated: AnnotatedText, invalid_sessions: Spans) -> list[list[Flag]]:
    """Return each text's flags, at most one for each rule, which quotes its first passage.

    A self-harm flag that rests on several passages has their number as `passage_count`.
    """
    flags: list[list[Flag]] = [[] for _ in annotated.original_texts]
    for rule, message, spans in [
        ("self_harm_mentioned", "Self-harm or suicidal thought", _find_self_harm(annotated)),
        ("invalid_session", "The session is invalid, and no valid one follows", invalid_sessions),
    ]:
        if not len(spans):
            continue
        bounds = annotated.to_original_spans(*annotated.find_scope_bounds("passage", spans.starts))
        passages_by_text: dict[int, list[tuple[int, int]]] = {}
        for text_index, start, end in iter_rows(annotated.find_text_indices(spans.starts), *bounds):
            passages_by_text.setdefault(text_index, []).append((start, end))
        for text_index, passages in passages_by_text.items():
            (start, end), passage_count = passages[0], len(set(passages))
            quote = annotated.original_texts[text_index][start:end]
            flag = Flag(rule, message, {}, start, end, quote)
            if rule == "self_harm_mentioned" and passage_count > 1:
                flag.message += f", in {passage_count} passages"
                flag.details["passage_count"] = passage_count
            flags[text_index].append(flag)
    return flags


def _find_self_harm(annotated: AnnotatedText) -> Spans:
    spans = annotated.get_spans(*(f"wording.self_harm.{kind}" for kind in _SELF_HARM_KINDS))
    spans = spans[annotated.passages.find_enclosing(spans.starts) != NOT_FOUND]
    if not len(spans):
        return spans
    flags = {kind: spans.has_label(kind) for kind in _SELF_HARM_KINDS}
    outcomes = apply_rules("self_harm", annotated, Candidates(spans, flags=flags))
    return outcomes[outcomes.has_label("asserted")]
