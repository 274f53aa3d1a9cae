"""Check the spans that are marked <+present>, <-negated>, <?possible> or <@other_person>."""

import re

from nightchart.text import find_assertions

ASSERTION_BY_MARKER = {"+": "present", "-": "negated", "?": "possible", "@": "other_person"}
MARKED_SPAN_PATTERN = re.compile(r"<([-+?@])([^>]*)>")


def find_mismatches(marked_texts):
    """Map each text to the content and actual assertion of each span that differs from its mark."""
    marks = [
        (marked_text, match, match.start() - 3 * index)
        for marked_text in dict.fromkeys(marked_texts)
        for index, match in enumerate(MARKED_SPAN_PATTERN.finditer(marked_text))
    ]
    spans = [
        (MARKED_SPAN_PATTERN.sub(r"\2", marked_text), start, start + len(match[2]))
        for marked_text, match, start in marks
    ]
    mismatches = {marked_text: [] for marked_text in marked_texts}
    for (marked_text, match, _), actual in zip(marks, find_assertions(spans), strict=True):
        if actual != ASSERTION_BY_MARKER[match[1]]:
            mismatches[marked_text].append((match[2], actual))
    return mismatches
