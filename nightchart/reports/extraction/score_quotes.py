"""Quote scores from the original texts."""

import numpy as np

from nightchart.arrays import iter_rows
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import Spans

_MAX_QUOTE_LENGTH = 120


def quote_scores(
    annotated: AnnotatedText, names: Spans, numbers: Spans
) -> list[tuple[int, int, str]]:
    """Return the start, end and text of each score's quote.

    A quote covers the name and the number if they are near on one line, and else the number.
    """
    starts, ends = np.minimum(names.starts, numbers.starts), np.maximum(names.ends, numbers.ends)
    limits = np.minimum(annotated.find_scope_bounds("line", starts)[1], starts + _MAX_QUOTE_LENGTH)
    bounds = annotated.to_original_spans(*np.where(ends <= limits, (starts, ends), numbers.bounds))
    return [
        (start, end, annotated.original_texts[text_index][start:end])
        for text_index, start, end in iter_rows(annotated.find_text_indices(starts), *bounds)
    ]
