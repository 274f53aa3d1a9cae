"""Decide the status of each mention of a diagnosis, by `rules/diagnosis_status.toml`."""

from typing import NamedTuple

import numpy as np

from nightchart.arrays import BoolArray, IntArray, find_run_starts
from nightchart.reports.extraction.diagnosis_names import find_diagnosis_names
from nightchart.reports.mention_status import revise_statuses
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import NOT_FOUND, Spans, concatenate_spans, select_longest
from nightchart.text.tokenizer import DIGIT, LATIN_LETTER, SPACE

UNLISTED_DIAGNOSIS = "unlisted"  # A "disorder" or "syndrome" that the lexicon does not have.
CONCLUDED_STATUSES = ("affirmed", "suspected")
DENIED_STATUSES = ("excluded", "partly_excluded", "deferred")

_PARTICLES = "은는이가의도과와만임입였에한께처보들쪽"
_DETERMINERS = {"a", "the", "this", "that", "his", "her", "any", "no", "or", "and", "of"}
_FIELD_SEPARATORS = ":;\t|"


class Mentions(NamedTuple):
    diagnoses: Spans  # Labeled with diagnosis ids.
    statuses: Spans  # The same spans, labeled with outcomes of `diagnosis_status.toml`.
    extents: Spans  # Each from its start to the end of its other names and codes in the phrase.
    phrases: Spans  # Each with its adjacent specifiers, lead-ins and other mentions.
    verdicts: Spans  # Statements that deny or defer a diagnosis without naming it.
    relatives: Spans  # The relatives who may have a finding, unlike informants.


def classify_mentions(annotated: AnnotatedText) -> Mentions:
    """Decide each mention by the rules, and then by the classifier where that is confident."""
    mentions = apply_status_rules(annotated)
    if not len(mentions.diagnoses):
        return mentions
    statuses = revise_statuses(annotated, mentions.diagnoses, mentions.statuses, mentions.phrases)
    return mentions._replace(statuses=statuses)


def apply_status_rules(annotated: AnnotatedText) -> Mentions:
    """Return one mention for each diagnosis in a phrase, so a name and its code count once."""
    mentions, is_anaphor = _add_generic_mentions(annotated, find_diagnosis_names(annotated))
    verdicts, relatives = _find_verdicts(annotated, mentions), _find_relatives(annotated)
    if not len(mentions):
        return Mentions(mentions, mentions, mentions, mentions, verdicts, relatives)

    phrases = _find_phrases(annotated, mentions)
    codes, classes = annotated.tokens.codes, annotated.tokens.character_classes
    previous_offsets = phrases.starts - 1 - (classes[phrases.starts - 1] == SPACE)
    next_offsets = phrases.ends + (classes[phrases.ends] == SPACE)
    starts_entry = annotated.has_character(previous_offsets, _FIELD_SEPARATORS)
    starts_entry |= annotated.find_scope_bounds("passage", mentions.starts)[0] >= phrases.starts
    passage_ends = annotated.find_scope_bounds("passage", mentions.starts)[1]
    flags = {
        "is_question": codes[passage_ends - 1] == ord("?"),
        "is_korean": codes[next_offsets] >= ord("가"),
        "starts_entry": starts_entry & ~is_anaphor,
        "ends_entry": (classes[next_offsets] < LATIN_LETTER)
        | annotated.has_character(phrases.ends - 1, ",(및")
        | (codes[phrases.ends] == ord("-")),
        "has_comment": annotated.has_character(next_offsets, ":-?\t|")
        & (classes[next_offsets] != SPACE),
        "has_specifier": annotated.has_character(mentions.ends, ",("),
        "has_copula": annotated.has_character(phrases.ends, "로으다임입예"),
        "is_code": (classes[mentions.starts + 1] == DIGIT) | (classes[mentions.starts] == DIGIT),
        **_find_list_headers(annotated, mentions),
    }
    named_spans = {
        "relatives": relatives,
        "mentions": mentions,
        "denials": verdicts[verdicts.has_label("denied")],
    }
    anchors = {"phrase": phrases, "question": Spans.from_bounds(passage_ends - 1, passage_ends)}
    anchors["label"] = _find_field_labels(annotated, mentions)
    candidates = Candidates(mentions, anchors, flags, named_spans)
    statuses = apply_rules("diagnosis_status", annotated, candidates)
    # A cue may reach only one of a name and its code, so the earlier rule decides both.
    run_starts = find_run_starts(phrases.starts, mentions.labels)
    rule_indices = np.minimum.reduceat(statuses.labels, run_starts)
    extents = Spans.from_bounds(
        mentions.starts[run_starts], np.maximum.reduceat(mentions.ends, run_starts)
    )
    mentions = mentions[run_starts]
    statuses = Spans(mentions.starts, mentions.ends, rule_indices, statuses.label_names)
    return Mentions(mentions, statuses, extents, phrases[run_starts], verdicts, relatives)


def _add_generic_mentions(annotated: AnnotatedText, names: Spans) -> tuple[Spans, BoolArray]:
    """Add "X disorder" and "this diagnosis" to `names`, and return which are the latter."""
    words, label_count = annotated.tokens.words, len(names.label_names)
    heads = annotated.get_spans("wording.verdicts.generic_names")
    modifier_indices = words.find_enclosing(heads.starts - 1 - annotated.is_latin(heads))
    is_new = modifier_indices != NOT_FOUND
    starts = words.starts[modifier_indices]
    modifiers = zip(starts.tolist(), words.ends[modifier_indices].tolist(), strict=True)
    is_new &= np.array(
        [annotated.text[start:end] not in _DETERMINERS for start, end in modifiers], dtype=bool
    )
    is_new &= ~names.contains(heads.starts)
    is_new &= names.find_previous_ends(heads.ends) < starts - 1
    unlisted = Spans(starts, heads.ends, np.full(len(heads), label_count))[is_new]

    anaphors = annotated.get_spans("wording.verdicts.anaphors")
    clause_ends = annotated.find_scope_bounds("clause", anaphors.starts)[1]
    antecedent_indices = names.find_last(
        annotated.find_scope_bounds("paragraph", anaphors.starts)[0], anaphors.starts
    )
    is_resolved = (antecedent_indices != NOT_FOUND) & (
        names.find_next_starts(anaphors.starts) >= clause_ends
    )
    anaphors = anaphors[is_resolved]
    anaphors = Spans(anaphors.starts, anaphors.ends, names.labels[antecedent_indices[is_resolved]])
    label_names = (*names.label_names, UNLISTED_DIAGNOSIS)
    mentions = select_longest(concatenate_spans([names, unlisted, anaphors], label_names))
    mentions = mentions[annotated.passages.find_enclosing(mentions.starts) != NOT_FOUND]
    return mentions, anaphors.find_enclosing(mentions.starts) != NOT_FOUND


def _find_phrases(annotated: AnnotatedText, mentions: Spans) -> Spans:
    """Extend each mention over adjacent specifiers, lead-ins, conjunctions and other mentions."""
    parts = annotated.matches.get_all_matches("diagnosis_status.phrase")
    starts, ends = annotated.find_scope_bounds("passage", mentions.starts)
    parts = parts[Spans.from_bounds(starts, ends).find_enclosing(parts.starts) != NOT_FOUND]
    lead_ins = annotated.get_spans("diagnosis_status.phrase.lead_ins")
    parts = select_longest(concatenate_spans([mentions, parts]))
    gap_lengths = parts.starts[1:] - parts.ends[:-1]
    has_space = annotated.tokens.character_classes[parts.ends[:-1]] == SPACE
    follows_comma = annotated.tokens.codes[parts.ends[:-1] - 1] == ord(",")
    is_lead_in = lead_ins.find_enclosing(parts.starts[1:]) != NOT_FOUND
    is_boundary = (gap_lengths > has_space) | (follows_comma & is_lead_in)
    starts, ends = (
        parts.starts[np.append(True, is_boundary)],
        parts.ends[np.append(is_boundary, True)],
    )
    indices = starts.searchsorted(mentions.starts, side="right") - 1
    return Spans.from_bounds(starts[indices], np.maximum(ends[indices], mentions.ends))


def _find_field_labels(annotated: AnnotatedText, mentions: Spans) -> Spans:
    """Return the words before the last colon that precedes each mention in its passage, if any."""
    colons = np.flatnonzero(annotated.tokens.codes == ord(":"))
    ends = Spans.from_bounds(colons, colons + 1).find_previous_ends(mentions.starts)
    starts = annotated.find_scope_bounds("passage", mentions.starts)[0]
    return Spans.from_bounds(starts, np.maximum(starts, ends))


def _find_list_headers(annotated: AnnotatedText, mentions: Spans) -> dict[str, BoolArray]:
    """Return whether each mention is in a list under "Ruled out:", and under "Rule out:"."""
    passages = annotated.passages
    cues = annotated.get_spans("wording.verdicts.ruled_out", "wording.verdicts.differential")
    cues = cues[passages.find_enclosing(cues.starts) != NOT_FOUND]
    cue_passages = passages[passages.find_enclosing(cues.starts)]
    starts_passage = cue_passages.starts == cues.starts
    colons = np.flatnonzero(annotated.tokens.codes == ord(":"))
    # The folded text still has the line feed that the segmenter joins after a colon.
    ends_line = np.array(
        [annotated.folded.text[offset + 1] == "\n" for offset in colons.tolist()], dtype=bool
    )
    block_starts = np.union1d(
        colons[ends_line] + 1,
        cue_passages.ends[starts_passage & (cue_passages.ends <= cues.ends + 1)],
    )
    inline_starts = cues.ends[starts_passage & annotated.has_character(cues.ends, ":")] + 1
    list_starts = np.union1d(block_starts, inline_starts)
    # A list is the paragraph of its first item, or only the passage if it is on the header's line.
    header_starts, header_ends = annotated.find_scope_bounds("passage", list_starts - 1)
    item_starts = np.where(
        header_ends > list_starts, list_starts, passages.find_next_starts(list_starts)
    )
    list_ends = np.minimum(
        annotated.find_scope_bounds("paragraph", np.minimum(item_starts, passages.ends[-1] - 1))[1],
        annotated.find_scope_bounds("section", list_starts - 1)[1],
    )
    list_ends = np.where(np.isin(list_starts, block_starts), list_ends, header_ends)
    list_ends[passages.find_enclosing(list_starts - 1) == NOT_FOUND] = 0  # The header is a heading.
    list_indices: IntArray = list_starts.searchsorted(mentions.starts, side="right") - 1
    is_listed = mentions.starts < np.append(list_ends, 0)[list_indices]
    flags = {}
    for key in ("ruled_out", "differential"):
        has_cue = cues[cues.has_label(key)].count_inside(header_starts, list_starts) > 0
        flags[f"is_listed_as_{key}"] = is_listed & np.append(has_cue, False)[list_indices]
    return flags


def _find_verdicts(annotated: AnnotatedText, mentions: Spans) -> Spans:
    spans = annotated.get_spans(
        "wording.verdicts.deferred",
        "wording.verdicts.none",
        "wording.verdicts.nothing",
        "verdict.criteria",
    )
    starts, ends = annotated.find_scope_bounds("passage", spans.starts)
    flags = {key: spans.has_label(key) for key in ("deferred", "none", "nothing", "criteria")}
    flags["is_whole_passage"] = (starts == spans.starts) & (ends <= spans.ends + 1)
    names = mentions[~mentions.has_label(UNLISTED_DIAGNOSIS)]
    verdicts = apply_rules("verdict", annotated, Candidates(spans, {}, flags, {"names": names}))
    return verdicts[~verdicts.has_label("irrelevant")]


def _find_relatives(annotated: AnnotatedText) -> Spans:
    spans = annotated.get_spans("wording.people.relatives")
    classes = annotated.tokens.character_classes
    # A Korean relative is a whole word: not the 형 of 복합형, nor the 부 of 부주의.
    starts_word = (classes[spans.starts - 1] < DIGIT) | (spans.ends - spans.starts > 1)
    ends_word = (classes[spans.ends] < DIGIT) | annotated.has_character(spans.ends, _PARTICLES)
    spans = spans[starts_word & ends_word]
    candidates = Candidates(spans, flags={"is_latin": annotated.is_latin(spans)})
    roles = apply_rules("relative_role", annotated, candidates)
    return roles[roles.has_label("subject")]
