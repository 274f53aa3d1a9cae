"""Quote the evidence of a prediction: each selected passage, its phrase and what it shows."""

from itertools import islice, pairwise, repeat

import numpy as np

from nightchart.arrays import FloatArray, IntArray, expand_ranges, iter_rows
from nightchart.reports.attribution import compute_passage_attributions, find_peak_positions
from nightchart.reports.concepts import Concept
from nightchart.reports.contrast import Contrast
from nightchart.reports.ngrams import Vocabulary
from nightchart.reports.passage_selection import Selection, select_passages
from nightchart.reports.quote_spans import find_phrase_spans, include_column_headings
from nightchart.reports.tokenization import TextAnalysis
from nightchart.results import Assertion, Quote
from nightchart.text.annotated_text import ASSERTIONS
from nightchart.text.spans import NOT_FOUND, Spans

# A denial below this fraction of the strongest contribution may be noise, and gets no bearing.
MIN_BEARING_RATIO = 0.3
MAX_SENTENCE_LENGTH = 500

_ASSERTIONS_BY_VALUE: dict[str | None, Assertion] = {
    "negated": "negated",
    "excluded": "negated",
    "suspected": "possible",
}


def find_evidence(
    analysis: TextAnalysis,
    vocabulary: Vocabulary,
    contrast: Contrast,
    position_attributions: FloatArray,
) -> list[list[Quote]]:
    """Return the quotes of each text. `position_attributions` are shares of its margin."""
    attributions = compute_passage_attributions(analysis, position_attributions)
    selection = select_passages(analysis, contrast, attributions, position_attributions)
    text_indices, contributions = selection.text_indices, attributions[selection.passages]
    quotes = _build_quotes(analysis, vocabulary, selection, contributions, position_attributions)
    strengths = np.abs(contributions)
    is_significant = (
        strengths >= MIN_BEARING_RATIO * strengths[text_indices.searchsorted(text_indices)]
    )
    # The index `NOT_FOUND` selects the runner-up.
    rival_names = np.column_stack([contrast.rival_names, contrast.runner_up_names])
    supported_labels = np.where(
        contributions > 0,
        contrast.top_names[text_indices],
        rival_names[text_indices, selection.diagnosis_indices],
    )
    for quote, (label, finding_index, significant) in zip(
        quotes, iter_rows(supported_labels, selection.finding_indices, is_significant), strict=True
    ):
        quote.supports = label
        if finding_index != NOT_FOUND:
            _describe_finding(quote, analysis.findings.concepts[finding_index])
        elif significant and quote.assertion == "negated":
            quote.bearing = "against_other"
    remaining_quotes = iter(quotes)
    quote_counts = np.bincount(text_indices, minlength=len(analysis.facts)).tolist()
    return [list(islice(remaining_quotes, count)) for count in quote_counts]


def quote_strongest_passages(
    analysis: TextAnalysis, vocabulary: Vocabulary, position_attributions: FloatArray
) -> dict[int, Quote]:
    """Quote each text's passage with the largest attribution, for no label, by text index."""
    attributions = compute_passage_attributions(analysis, position_attributions)
    passages_by_text = {
        text_index: start + attributions[start:end].argmax()
        for text_index, (start, end) in enumerate(pairwise(analysis.first_passage_indices))
        if attributions[start:end].any()
    }
    if not passages_by_text:
        return {}
    text_indices, passages = np.array(list(passages_by_text.items())).T
    not_found = np.full(len(passages), NOT_FOUND)
    selection = Selection(passages, text_indices, np.ones_like(passages), not_found, not_found)
    quotes = _build_quotes(
        analysis, vocabulary, selection, attributions[passages], position_attributions
    )
    return dict(zip(passages_by_text, quotes, strict=True))


def _describe_finding(quote: Quote, concept: Concept) -> None:
    quote.diagnosis = concept.diagnosis
    quote.assertion = _ASSERTIONS_BY_VALUE.get(concept.value, "present")
    if concept.direction < 0:
        quote.direction, quote.bearing = "against", "against_other"
    else:
        quote.direction, quote.bearing = "for", "sign" if concept.is_sign else None


def _build_quotes(
    analysis: TextAnalysis,
    vocabulary: Vocabulary,
    selection: Selection,
    contributions: FloatArray,
    position_attributions: FloatArray,
) -> list[Quote]:
    """Return a quote of each passage of `selection`, with an empty `supports`."""
    annotated, (passages, text_indices, ranks, finding_indices, _) = analysis.annotated, selection
    sentences = annotated.passages[passages]
    is_finding = finding_indices != NOT_FOUND
    positions, phrase_starts, phrase_ends = np.zeros((3, len(passages)), dtype=np.intp)
    if len(rows := np.flatnonzero(~is_finding)):
        positions[rows] = find_peak_positions(
            analysis, position_attributions, passages[rows], np.sign(contributions[rows])
        )
        phrase_starts[rows], phrase_ends[rows] = find_phrase_spans(
            annotated, sentences[rows], analysis.position_offsets[positions[rows]]
        ).bounds
    phrase_starts[is_finding] = analysis.findings.starts[finding_indices[is_finding]]
    phrase_ends[is_finding] = analysis.findings.ends[finding_indices[is_finding]]
    phrases = Spans.from_bounds(phrase_starts, phrase_ends)
    positions[is_finding] = _find_score_positions(analysis, phrases[is_finding])

    headings = annotated.segmentation.headings[annotated.segmentation.heading_indices[passages]]
    starts, ends = annotated.to_original_spans(*phrases.bounds)
    context_starts = include_column_headings(annotated, sentences, phrases)
    sentence_starts, sentence_ends = _truncate_sentences(
        *annotated.to_original_spans(np.minimum(context_starts, phrase_starts), sentences.ends),
        starts,
        ends,
    )
    quotes = map(
        Quote,  # The arguments below follow the field order of `Quote`.
        ranks.tolist(),
        [""] * len(passages),
        contributions.tolist(),
        _format_ngrams(analysis, vocabulary, positions, phrases),
        starts.tolist(),
        ends.tolist(),
        _slice_original_texts(analysis, text_indices, starts, ends),
        _slice_original_texts(analysis, text_indices, sentence_starts, sentence_ends),
        map(
            ASSERTIONS.__getitem__,
            annotated.assertion_indices[analysis.position_offsets[positions]].tolist(),
        ),
        sentence_starts.tolist(),
        sentence_ends.tolist(),
        [name or None for name in annotated.get_quotes(headings.starts, headings.ends)],
        strict=True,
    )
    return list(quotes)


def _find_score_positions(analysis: TextAnalysis, phrases: Spans) -> IntArray:
    """Return the position of a usable score in each phrase, or else position 0, which is a word."""
    offsets = analysis.position_offsets[analysis.word_count : analysis.first_finding_position]
    order = np.argsort(offsets, kind="stable")
    indices = Spans.from_bounds(offsets[order], offsets[order] + 1).find_last(*phrases.bounds)
    positions: IntArray = np.append(analysis.word_count + order, 0)[indices]
    return positions


def _truncate_sentences(
    sentence_starts: IntArray, sentence_ends: IntArray, starts: IntArray, ends: IntArray
) -> tuple[IntArray, IntArray]:
    """Truncate sentences to `MAX_SENTENCE_LENGTH` around their phrase.

    Padding or invisible characters can make a passage longer than that in the original text.
    """
    is_too_long = sentence_ends - sentence_starts > MAX_SENTENCE_LENGTH
    context_lengths = (MAX_SENTENCE_LENGTH - (ends - starts)).clip(0)
    window_starts: IntArray = starts - context_lengths // 2
    window_starts = np.maximum(sentence_starts, window_starts)
    sentence_starts = np.where(is_too_long, window_starts, sentence_starts)
    window_ends: IntArray = sentence_starts + MAX_SENTENCE_LENGTH
    window_ends = np.maximum(ends, window_ends)
    sentence_ends = np.minimum(sentence_ends, window_ends)
    return sentence_starts, sentence_ends


def _slice_original_texts(
    analysis: TextAnalysis, text_indices: IntArray, starts: IntArray, ends: IntArray
) -> list[str]:
    original_texts = analysis.annotated.original_texts
    spans = zip(text_indices.tolist(), starts.tolist(), ends.tolist(), strict=True)
    return [original_texts[text_index][start:end] for text_index, start, end in spans]


def _format_ngrams(
    analysis: TextAnalysis, vocabulary: Vocabulary, positions: IntArray, phrases: Spans
) -> list[str]:
    """Return each phrase's in-vocabulary morphemes, or for a concept its features."""
    morpheme_indices = vocabulary.get_morpheme_indices(analysis.tokens)
    vocabulary_tokens = np.flatnonzero(morpheme_indices < len(vocabulary.morphemes))
    if len(analysis.position_offsets) > analysis.word_count:
        vocabulary_tokens = vocabulary_tokens[
            np.argsort(analysis.token_positions[vocabulary_tokens], kind="stable")
        ]
    position_bounds = analysis.annotated.tokens.words.starts.searchsorted(
        np.column_stack([phrases.starts, phrases.ends])
    )
    is_score = positions >= analysis.word_count
    position_bounds[is_score] = positions[is_score, None] + [0, 1]
    first_tokens, end_tokens = np.searchsorted(
        analysis.token_positions[vocabulary_tokens], position_bounds
    ).T
    phrase_tokens = vocabulary_tokens[expand_ranges(first_tokens, end_tokens - first_tokens)[0]]
    names = iter(vocabulary.unprefixed_morphemes.take(morpheme_indices[phrase_tokens]).tolist())
    return list(map(" ".join, map(islice, repeat(names), (end_tokens - first_tokens).tolist())))
