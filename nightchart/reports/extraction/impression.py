"""Quote each conclusion so that the quote holds every diagnosis that it concludes."""

import re

import numpy as np

from nightchart.arrays import BoolArray
from nightchart.reports.extraction.conclusion import Conclusion
from nightchart.reports.extraction.diagnoses import (
    CONCLUDED_STATUSES,
    DENIED_STATUSES,
    UNLISTED_DIAGNOSIS,
    Mentions,
)
from nightchart.reports.extraction.passages import PassageTable
from nightchart.text.annotated_text import AnnotatedText

_MAX_CONTEXT_LENGTH = 500  # A quote takes in adjacent statements up to this many characters,
_MAX_QUOTE_LENGTH = 1500  # and further diagnoses up to this many.
_MAX_SIGNATURE_LENGTH = 60
# A signer's name on the last line, which no word list can match.
_SIGNER_PATTERN = re.compile(
    r"\n\s*(?:Dr\.? )?[A-Z][a-z]+(?: [A-Z]\.)? (?!Disorder|Disability|Syndrome|Type|Presentation)"
    r"[A-Z][a-z]+\s*$"
)


def quote_impressions(
    annotated: AnnotatedText, table: PassageTable, mentions: Mentions, conclusion: Conclusion
) -> list[str | None]:
    """Return one contiguous quote for each text, or None if it has no conclusion."""
    passages, is_impression = table.spans, conclusion.is_impression
    has_impression = table.has_any(is_impression)
    is_list_item = table.starts_line & (passages.ends + 1 >= table.line_ends)
    is_list_item &= ~table.is_sentence | (passages.starts > table.line_starts)
    is_context = conclusion.is_statement & np.where(
        has_impression,
        is_impression,
        conclusion.is_verdict | is_list_item | ~table.has_any(conclusion.is_verdict),
    )
    # Without a diagnosis, a quote grows from an impression's start, or else from the last verdict.
    order_keys = np.where(has_impression, len(passages) - table.indices, table.indices)
    is_seed = is_context & (has_impression | conclusion.is_verdict | ~is_list_item)
    is_seed &= order_keys == table.find_max(order_keys, is_seed)

    starts, ends = passages.starts.tolist(), passages.ends.tolist()
    text_indices = table.text_indices.tolist()
    windows: dict[int, tuple[int, int]] = {}
    required_indices = _list_diagnosis_passages(table, mentions, conclusion, has_impression)
    # A verdict that names no diagnosis, such as "no disorder", is quoted too.
    is_unnamed_verdict = table.contains_label(mentions.verdicts, "denied") & is_context
    required_indices += np.flatnonzero(is_unnamed_verdict).tolist()
    for index in required_indices + np.flatnonzero(is_impression & is_list_item).tolist():
        first, last = windows.get(text_indices[index], (index, index))
        first, last = min(first, index), max(last, index)
        if ends[last] - starts[first] <= _MAX_QUOTE_LENGTH:
            windows[text_indices[index]] = first, last
    for index in np.flatnonzero(is_seed).tolist():
        windows.setdefault(text_indices[index], (index, index))

    is_linked = (is_context[1:] & is_context[:-1] & (np.diff(table.text_indices) == 0)).tolist()
    bounds = np.zeros((2, len(annotated.text_spans)), dtype=np.intp) + annotated.text_spans.starts
    for text_index, (first, last) in windows.items():
        while last < len(is_linked) and is_linked[last]:
            if ends[last + 1] - starts[first] > _MAX_CONTEXT_LENGTH:
                break
            last += 1
        # A run of statements is quoted from its start, or from the diagnosis.
        run_start = first
        while run_start and is_linked[run_start - 1]:
            run_start -= 1
        is_short = ends[last] - starts[run_start] <= _MAX_CONTEXT_LENGTH
        bounds[:, text_index] = starts[run_start if is_short else first], ends[last]
    # Line joining may have appended a signature to the last passage.
    signatures = annotated.get_spans("wording.impression.signatures")
    tail_starts = np.maximum(bounds[0], bounds[1] - _MAX_SIGNATURE_LENGTH)
    signature_starts = signatures.find_next_starts(tail_starts)
    for text_index in np.flatnonzero(signature_starts < bounds[1]).tolist():
        line_start = annotated.folded.text.rfind(
            "\n", tail_starts[text_index], signature_starts[text_index]
        )
        diagnosis_counts = mentions.diagnoses.count_inside(
            np.array([line_start]), bounds[1, [text_index]]
        )
        if line_start >= 0 and not diagnosis_counts.any():
            bounds[1, text_index] = line_start
    quotes = annotated.get_quotes(bounds[0], bounds[1])
    return [_SIGNER_PATTERN.sub("", quote).strip(" \t\r\n|") or None for quote in quotes]


def _list_diagnosis_passages(
    table: PassageTable, mentions: Mentions, conclusion: Conclusion, has_impression: BoolArray
) -> list[int]:
    """Return the index of the best passage for each diagnosis, the most important first."""
    statuses, diagnoses = mentions.statuses, mentions.diagnoses
    indices = table.spans.find_enclosing(statuses.starts)
    is_concluded, is_final = statuses.has_label(*CONCLUDED_STATUSES), conclusion.is_final[indices]
    is_affirmed = table.contains_label(statuses, "affirmed")
    is_overridden = table.has_any(conclusion.is_impression & is_affirmed)[indices] & ~is_final
    is_undecided = statuses.has_label("mention", "implied")
    is_discussed = (statuses.has_label(*DENIED_STATUSES) | is_undecided) & is_final
    is_required = conclusion.is_statement[indices] & np.where(
        is_concluded,
        ~is_overridden,
        is_discussed & (conclusion.is_impression | ~has_impression)[indices],
    )
    is_required |= conclusion.is_fallback[indices] & (is_concluded | is_undecided)
    order = np.lexsort((~statuses.has_label("affirmed"), ~is_final, ~is_concluded))
    order = order[is_required[order]]
    keys = np.where(diagnoses.has_label(UNLISTED_DIAGNOSIS), -diagnoses.starts, diagnoses.labels)
    first_indices: dict[tuple[int, int], int] = {}
    for text_index, key, index in zip(
        table.text_indices[indices[order]].tolist(),
        keys[order].tolist(),
        indices[order].tolist(),
        strict=True,
    ):
        first_indices.setdefault((text_index, key), index)
    return list(first_indices.values())
