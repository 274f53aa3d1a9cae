"""Find the severity and presentation of each mention of a diagnosis, and its whole name."""

from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, IntArray
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.spans import NOT_FOUND, Spans
from nightchart.text.tokenizer import LATIN_LETTER

_MAX_TOKENS_BEFORE, _MAX_TOKENS_AFTER = 2, 24  # Between a mention and its specifier.
_MAX_NAME_WORDS = 6  # The most specifier words that a name takes in on either side.


class Specifiers(NamedTuple):
    """Each field has one value for each mention."""

    severities: list[str | None]
    presentations: list[str | None]
    names: Spans  # As in "Major Depressive Disorder, recurrent". These may overlap.


def find_specifiers(annotated: AnnotatedText, mentions: Spans) -> Specifiers:
    """A specifier belongs to the mention that it directly precedes, or else to the one before."""
    passage_starts, passage_ends = annotated.find_scope_bounds("passage", mentions.starts)
    starts = np.maximum(passage_starts, mentions.find_previous_ends(mentions.starts))
    severities = annotated.get_spans("diagnoses.severity")
    presentations = annotated.get_spans("diagnoses.presentation")
    severity_indices = _find_preceding(annotated, severities, starts, mentions)
    presentation_indices = _find_preceding(annotated, presentations, starts, mentions)
    own_starts = np.minimum(
        severities.take_or_empty(severity_indices, mentions.starts).starts,
        presentations.take_or_empty(presentation_indices, mentions.starts).starts,
    )
    limits = np.append(own_starts[1:], len(annotated.text))
    ends = np.minimum(passage_ends, limits)
    severity_ends = np.minimum(_extend_over_severity(annotated, passage_ends), limits)
    is_standalone = _is_standalone(annotated, severities) | mentions.contains(severities.starts)
    return Specifiers(
        _get_keys(annotated, severities, severity_indices, is_standalone, mentions, severity_ends),
        _get_keys(annotated, presentations, presentation_indices, None, mentions, ends),
        _extend_names(annotated, mentions, own_starts, starts, ends),
    )


def _find_preceding(
    annotated: AnnotatedText, words: Spans, starts: IntArray, mentions: Spans
) -> IntArray:
    """Return the index of the one of `words` that modifies each mention, or `NOT_FOUND`."""
    indices = words.find_last(starts, mentions.starts)
    gaps = words.take_or_empty(indices, mentions.starts).ends, mentions.starts
    is_apart = annotated.tokens.spans.count_inside(*gaps) > _MAX_TOKENS_BEFORE
    links = annotated.get_spans("diagnosis_status.phrase.links", "diagnosis_status.turns")
    return np.where(is_apart | links.any_inside(*gaps), NOT_FOUND, indices)


def _extend_over_severity(annotated: AnnotatedText, ends: IntArray) -> IntArray:
    """Move each of the passage `ends` past the next passage, if that states a severity."""
    passages = annotated.passages
    next_starts, next_ends = passages.find_next_starts(ends), passages.find_next_ends(ends)
    cues = annotated.get_spans("wording.specifiers.severity_cues")
    is_continued = cues.any_inside(next_starts, next_ends)
    is_continued &= next_ends <= annotated.find_scope_bounds("section", ends - 1)[1]
    return np.where(is_continued, next_ends, ends)


def _is_standalone(annotated: AnnotatedText, severities: Spans) -> BoolArray:
    """Return whether each severity modifies no noun of its own."""
    next_offsets = severities.ends + annotated.has_character(severities.ends, " ")
    is_attributive = annotated.tokens.character_classes[next_offsets] == LATIN_LETTER
    is_attributive &= annotated.is_latin(severities) & (next_offsets > severities.ends)
    allowed_words = annotated.get_spans("wording.specifiers.after_severity")
    is_attributive &= allowed_words.skip_forward(next_offsets) == next_offsets
    return ~(is_attributive | annotated.has_character(severities.ends, "의"))


def _get_keys(
    annotated: AnnotatedText,
    words: Spans,
    preceding_indices: IntArray,
    may_follow: BoolArray | None,
    mentions: Spans,
    ends: IntArray,
) -> list[str | None]:
    """Return the list key of each mention's preceding word, or else of its first following one."""
    word_indices = np.arange(len(words)) if may_follow is None else np.flatnonzero(may_follow)
    following = words[word_indices]
    indices = following.find_first(mentions.starts, ends)
    gap_ends = following.take_or_empty(indices, mentions.ends).starts
    is_near = annotated.tokens.spans.count_inside(mentions.ends, gap_ends) <= _MAX_TOKENS_AFTER
    indices = np.append(word_indices, NOT_FOUND)[np.where(is_near, indices, NOT_FOUND)]
    indices = np.where(preceding_indices == NOT_FOUND, indices, preceding_indices)
    keys = [name.rpartition(".")[2] for name in words.label_names]
    labels = np.append(words.labels, NOT_FOUND)[indices].tolist()
    return [None if label < 0 or keys[label] == "other" else keys[label] for label in labels]


def _extend_names(
    annotated: AnnotatedText,
    mentions: Spans,
    starts: IntArray,
    min_starts: IntArray,
    max_ends: IntArray,
) -> Spans:
    """Extend each mention from its one of `starts` over adjacent specifier words."""
    words = annotated.get_spans(
        "diagnosis_status.phrase.specifiers",
        "diagnosis_status.phrase.subtypes",
        "diagnoses.presentation",
    )
    ends = mentions.ends
    for _ in range(_MAX_NAME_WORDS):
        gap_starts = starts - annotated.has_character(starts - 1, " ")
        word_starts = words.skip_backward(gap_starts)
        starts = np.where(
            (word_starts < gap_starts) & (word_starts >= min_starts), word_starts, starts
        )
        gap_ends = ends + annotated.has_character(ends, ",/")
        gap_ends += annotated.has_character(gap_ends, " -")
        word_ends = words.skip_forward(gap_ends)
        ends = np.where((word_ends > gap_ends) & (word_ends <= max_ends), word_ends, ends)
    parentheses = annotated.parentheses
    indices = parentheses.find_enclosing(ends - 1)
    enclosing = parentheses.take_or_empty(indices, ends)
    return Spans.from_bounds(starts, np.where(enclosing.starts >= starts, enclosing.ends, ends))
