"""List each candidate that the rules considered in a report, with the rule that decided it."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from nightchart.reports.chunking import get_skip_reason, iter_chunks
from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts


class Decision(Struct):
    """`rule`, of the rule set `kind`, gave `outcome` to the candidate at these offsets."""

    kind: str
    rule: str
    outcome: str
    start_char: int
    end_char: int
    quote: str


def trace_reports(texts: Sequence[str | None]) -> list[list[Decision]]:
    """Return the decisions for each text, in the order of the text. A skipped text has none."""
    readable_texts = ["" if get_skip_reason(text) else text or "" for text in texts]
    return [decisions for chunk in iter_chunks(readable_texts) for decisions in _trace_chunk(chunk)]


def _trace_chunk(texts: Sequence[str]) -> list[list[Decision]]:
    annotated = annotate_texts(texts, trace=True)
    extract_facts(annotated)
    entries = sorted(annotated.trace or [], key=lambda entry: entry.start)
    starts = np.array([entry.start for entry in entries], dtype=np.intp)
    ends = np.array([entry.end for entry in entries], dtype=np.intp)
    original_starts, original_ends = annotated.to_original_spans(starts, ends)
    decisions: list[list[Decision]] = [[] for _ in texts]
    for entry, text_index, start, end in zip(
        entries,
        annotated.find_text_indices(starts).tolist(),
        original_starts.tolist(),
        original_ends.tolist(),
        strict=True,
    ):
        quote = texts[text_index][start:end]
        decisions[text_index].append(
            Decision(entry.kind, entry.rule, entry.outcome, start, end, quote)
        )
    return decisions
