"""Widen a clause from its words to the text that is worth quoting."""

import numpy as np

from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import Spans

_EDGE_CHARACTERS = " \t\n,;:.|-(["
_MAX_EDGE_LENGTH = 4


def find_quote_spans(annotated: AnnotatedText, clauses: Spans) -> Spans:
    """Add the numbers and marks at the ends of `clauses`, and drop a leading conjunction."""
    words = annotated.tokens.words
    scope_starts, scope_ends = annotated.find_scope_bounds("clause", clauses.starts)
    is_first = words.find_previous_ends(clauses.starts) <= scope_starts
    starts = np.where(is_first, scope_starts, clauses.starts)
    ends = np.maximum(clauses.ends, np.minimum(scope_ends, words.find_next_starts(clauses.ends)))
    skipped_starts = annotated.get_spans("symptom_status.conjunctions").skip_forward(starts)
    starts = np.where(skipped_starts < clauses.ends, skipped_starts, starts)
    for _ in range(_MAX_EDGE_LENGTH):
        starts += annotated.has_character(starts, _EDGE_CHARACTERS)
        ends -= annotated.has_character(ends - 1, _EDGE_CHARACTERS)
    return Spans(starts, ends, clauses.labels, clauses.label_names)
