"""From a stored body to an annotated text: documents, segmentation, phrases and context."""

from collections.abc import Sequence

from nightchart.results import Assertion


def assertion_at(text: str, start: int, end: int) -> Assertion:
    """Return the assertion of the zero-based, end-exclusive span `start` to `end` of `text`."""
    return find_assertions([(text, start, end)])[0]


def find_assertions(spans: Sequence[tuple[str, int, int]]) -> list[Assertion]:
    """Return `assertion_at` of each text, start and end, at a fraction of the cost for each."""
    # These load NumPy, which the process that reads documents does not need.
    from nightchart.text.annotated_text import ASSERTIONS
    from nightchart.text.pipeline import annotate_texts

    if not spans:
        return []
    text_indices = {text: index for index, text in enumerate({text: 0 for text, _, _ in spans})}
    annotated = annotate_texts(list(text_indices))
    folded, assertions = annotated.folded, []
    for text, start, end in spans:
        text_start = folded.original_text_starts[text_indices[text]]
        folded_start = folded.original_ends.searchsorted(text_start + start, side="right")
        folded_end = folded.original_starts.searchsorted(text_start + end)
        index = annotated.assertion_indices.take((folded_start + folded_end) // 2, mode="clip")
        assertions.append(ASSERTIONS[int(index)])
    return assertions
