"""Find the passages in which each report concludes."""

from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray
from nightchart.reports.extraction.diagnoses import CONCLUDED_STATUSES, DENIED_STATUSES, Mentions
from nightchart.reports.extraction.passages import PassageTable
from nightchart.text.annotated_text import AnnotatedText, TraceEntry
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import Spans
from nightchart.text.tokenizer import DIGIT

_BODY_SECTIONS = ("history", "observation", "results")
_CLOSING_SECTIONS = ("other", "results", "summary", "impression")
_MAX_AXIS_PREFIX_LENGTH = 12
_MIN_LATE_FRACTION = 0.55  # Of a text. An earlier passage needs a heading or a cue to conclude.


class Conclusion(NamedTuple):
    """Masks over the passages of a batch."""

    is_statement: BoolArray
    is_advice: BoolArray  # Advice within the conclusion, which is not a statement.
    is_verdict: BoolArray  # It decides a diagnosis, or has a concluding cue.
    is_impression: BoolArray  # It is under an impression's heading.
    is_final: BoolArray  # It overrides the other statements, as an impression does a summary.
    is_fallback: BoolArray  # Its diagnoses are quoted for lack of a verdict, and support no label.
    is_adjacent: BoolArray  # It shares a paragraph with a verdict, or is a psychologist's only one.


def find_conclusion(
    annotated: AnnotatedText,
    table: PassageTable,
    mentions: Mentions,
    has_score: BoolArray,
    is_clinical: BoolArray,
) -> Conclusion:
    """Take the last statement of the highest priority, and the others since the report's body.

    Both masks are by passage. Where `is_clinical` is false, a cue alone concludes nothing.
    """
    passages, section_indices = table.spans, table.section_indices
    last_score_indices = table.find_last(has_score)
    follows_scores = (last_score_indices >= 0) & (table.indices > last_score_indices)
    is_concluded = table.contains_label(mentions.statuses, *CONCLUDED_STATUSES)
    is_decided = is_concluded | table.contains_label(mentions.statuses, *DENIED_STATUSES)
    is_decided |= table.contains(mentions.verdicts.starts)
    is_headed = passages.has_label("impression", "summary") & ~table.is_resumed
    flags = {"is_decided": is_decided, "is_headed": is_headed, "is_clinical": is_clinical}
    roles = _classify_passages(annotated, table, flags, follows_scores)

    is_axis = roles.has_label("axis")
    is_headed = (is_headed & ~roles.has_label("appearance")) | is_axis
    is_verdict = roles.has_label("verdict", "cued_verdict", "concluding") | is_axis
    is_prose = roles.has_label("statement")
    is_stated = is_verdict | (is_headed & is_prose)
    is_impression = is_stated & is_headed & (passages.has_label("impression") | is_axis)

    # A diagnosis above the body is the referrer's, if the report goes on to conclude.
    is_body = passages.has_label(*_BODY_SECTIONS) & ~is_headed
    is_above_body = is_headed & table.has_any(is_body) & ~table.is_at_or_after(is_body)
    is_strong = is_impression | is_concluded | (is_headed & is_decided)
    is_strong |= roles.has_label("cued_verdict")
    # A remark among the results yields to a later summary, even to one that no rule understands.
    is_strong &= is_headed | (table.indices > table.find_last(is_stated & is_headed))
    priorities = np.where(is_strong, 4 - 2 * is_above_body, 1 + 2 * (is_headed & ~is_above_body))
    anchor_indices = table.find_last(
        is_stated & (priorities == table.find_max(priorities, is_stated))
    )
    precedes_anchor = (anchor_indices >= 0) & (section_indices < section_indices[anchor_indices])
    is_in_scope = table.indices > table.find_last(is_body & precedes_anchor)
    if annotated.trace is not None:
        dropped = passages[is_stated & ~is_in_scope]
        annotated.trace += [
            TraceEntry("conclusion", start, end, "above_later_conclusion", "dropped")
            for start, end in zip(dropped.starts.tolist(), dropped.ends.tolist(), strict=True)
        ]
    is_fallback = roles.has_label("early_verdict") | (is_verdict & ~is_in_scope & ~is_headed)
    is_fallback |= is_prose & is_clinical & ~table.has_any(is_headed)
    is_stated &= is_in_scope
    # An impression that follows the plan, such as an addendum's, supersedes the one before it.
    secondary_cues = annotated.get_spans("wording.impression.secondary")
    is_primary = secondary_cues.count_inside(table.headings.starts, table.headings.ends) == 0
    is_plan = passages.has_label("plan") & (
        table.indices < table.find_last(is_impression & is_primary)
    )
    is_impression &= is_in_scope & (table.indices > table.find_last(is_plan))

    # Without a heading, the prose after the last score concludes too, unless it is more results.
    is_closing = follows_scores & passages.has_label(*_CLOSING_SECTIONS)
    is_advice = roles.has_label("advice")
    is_closing &= ~table.has_any(is_headed & is_in_scope & (is_stated | is_advice))
    is_prose |= roles.has_label("history")
    is_judging = table.contains(annotated.get_spans("wording.impression.judging").starts)
    is_apart = table.is_sentence & (table.line_starts > passages.starts[last_score_indices])
    is_closing &= table.has_any(
        is_closing
        & (is_apart | is_judging)
        & (is_advice | (is_prose & ~_has_number(annotated, table)))
    )
    is_statement = is_stated | (is_closing & is_prose & (table.is_sentence | is_judging))

    paragraph_starts = annotated.find_scope_bounds("paragraph", passages.starts[anchor_indices])[0]
    is_near_anchor = np.where(
        is_headed[anchor_indices], ~precedes_anchor, passages.starts >= paragraph_starts
    )
    is_final = np.where(
        table.has_any(is_impression),
        table.is_at_or_after(is_impression),
        is_near_anchor | (anchor_indices < 0),
    )
    is_verdict &= is_in_scope
    is_fallback &= ~table.has_any(is_impression | (is_stated & is_decided))
    paragraphs = annotated.find_scope_bounds("paragraph", passages.starts)
    is_adjacent = passages[is_verdict & is_decided].any_inside(*paragraphs)
    is_adjacent &= ~passages.has_label("referral", "history", "family") | is_statement
    is_adjacent |= is_fallback & is_clinical & roles.has_label("early_verdict")
    return Conclusion(
        is_statement,
        is_advice & (is_closing | (is_headed & is_in_scope)),
        is_verdict,
        is_impression,
        is_final & is_statement,
        is_fallback,
        is_adjacent,
    )


def _classify_passages(
    annotated: AnnotatedText,
    table: PassageTable,
    flags: dict[str, BoolArray],
    follows_scores: BoolArray,
) -> Spans:
    """Label the passages by `rules/passage_role.toml`, or as "skipped" if they cannot conclude."""
    passages, texts = table.spans, annotated.text_spans[table.text_indices]
    is_late = passages.starts - texts.starts > (texts.ends - texts.starts) * _MIN_LATE_FRACTION
    axes = annotated.get_spans("passage_role.axes")
    prefix_ends = np.minimum(table.line_starts + _MAX_AXIS_PREFIX_LENGTH, table.line_ends)
    flags = flags | {
        "has_heading": table.has_any(flags["is_headed"]),
        "is_axis_line": axes.count_inside(table.line_starts, prefix_ends) > 0,
        "is_late": is_late | follows_scores,
        "is_short_line": table.is_short_line,
        "may_close": passages.has_label(*_CLOSING_SECTIONS),
    }
    indices = np.flatnonzero(
        flags["is_headed"]
        | flags["is_decided"]
        | flags["is_axis_line"]
        | (flags["is_late"] & flags["may_close"])
    )
    candidates = Candidates(
        passages[indices],
        {"heading": table.headings[indices]},
        {name: mask[indices] for name, mask in flags.items()},
        {"words": annotated.tokens.words},
    )
    outcomes = apply_rules("passage_role", annotated, candidates)
    label_names = (*outcomes.label_names, "skipped")
    labels = np.full(len(passages), len(label_names) - 1)
    labels[indices] = outcomes.labels
    roles = Spans(passages.starts, passages.ends, labels, label_names)
    # The rest of a section after a signature is a footer.
    signed_sections = np.where(roles.has_label("signature"), table.section_indices, -1)
    is_footer = np.maximum.accumulate(signed_sections) == table.section_indices
    labels[is_footer & ~flags["is_decided"]] = len(label_names) - 1
    return roles


def _has_number(annotated: AnnotatedText, table: PassageTable) -> BoolArray:
    is_digit = annotated.tokens.character_classes == DIGIT
    return table.contains(np.flatnonzero(is_digit[:-1] & is_digit[1:]))
