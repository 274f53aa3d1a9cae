"""Decide whether a linked number is a score that the patient obtained.

The assertions give words to a relative only in the forms that they know. A score needs the opposite
caution: it is the patient's only if every relative before it has a known part in the sentence.
"""

import numpy as np

from nightchart.arrays import BoolArray
from nightchart.reports.extraction.gaps import follows_unknown_word
from nightchart.reports.extraction.measure_names import MeasureNames, is_adaptive
from nightchart.reports.extraction.score_linking import LinkedScores
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.rules import Candidates, apply_rules
from nightchart.text.spans import Spans
from nightchart.text.tokenizer import DIGIT, OTHER_LETTER

# The first syllables of the particles and copulas that a Korean score takes: not "쯤" or "만".
_PLAIN_ENDINGS = "이으로였여예임입에을를은는의과와인가라며고다수정밖"


def classify_scores(
    annotated: AnnotatedText, names: MeasureNames, scores: LinkedScores, flags: dict[str, BoolArray]
) -> Spans:
    """Return the numbers, labeled with the outcomes of `rules/score.toml`."""
    numbers, passages, words = scores.numbers, annotated.passages, annotated.tokens.words
    starts, ends = annotated.find_scope_bounds("passage", numbers.starts)
    # A name above the number's passage, or after the number, has no context of its own.
    is_before = (scores.names.starts >= starts) & (scores.names.starts < numbers.starts)
    name_spans = Spans.from_bounds(*np.where(is_before, scores.names.bounds, numbers.bounds))
    relatives = _classify_relatives(annotated, names, scores)
    # "His" and "her" may be a relative's, as may "her own" in the same clause.
    patients = annotated.get_spans("score.pronouns", "wording.people.own", "measures.words.patient")
    patients = patients[~patients.has_label("pronouns")]
    clause_starts = annotated.find_scope_bounds("clause", patients.starts)[0]
    is_reflexive = annotated.get_spans("score.reflexives").contains(patients.starts)
    patients = patients[~(is_reflexive & relatives.any_inside(clause_starts, patients.starts))]
    # The possessive of a common noun, such as "the winner's", that is not the patient.
    possessives = words[np.flatnonzero(annotated.has_character(words.ends - 2, "'"))]
    known = annotated.get_spans("measures.words.subjects", "measures.words.patient")
    is_common = annotated.get_spans("score.determiners").contains(possessives.starts - 2)

    suffixes = numbers.ends + annotated.has_character(numbers.ends, "점")
    has_suffix = annotated.tokens.character_classes[suffixes] == OTHER_LETTER
    is_possessed = annotated.get_spans("score.pronouns").contains(name_spans.starts - 2)
    is_past = annotated.get_spans("score.past_copulas").contains(numbers.starts - 2)
    flags |= {
        "is_fsiq": scores.names.has_label("fsiq"),
        "is_index": scores.names.has_label("vci", "vsi", "wmi", "psi"),
        "is_adaptive": is_adaptive(scores.names.labels),
        "is_abbreviation": is_before & (name_spans.lengths == 2) & annotated.is_latin(name_spans),
        "is_usual_cutoff": (scores.values == 70) | (scores.values == 75),
        "is_past_fact": is_possessed & is_past,
        "follows_unknown_word": follows_unknown_word(annotated, name_spans.starts),
        "has_unknown_ending": has_suffix & ~annotated.has_character(suffixes, _PLAIN_ENDINGS),
    }
    anchors = {
        "name": name_spans,
        "padded": scores.padded,
        "opening": Spans.from_bounds(starts, words.skip_forward(starts)),
        "next_passage": passages.take_or_empty(passages.find_enclosing(ends + 1), ends),
    }
    groups = annotated.get_spans("measures.words.peers", "measures.words.groups")
    named_spans = {
        "scores": numbers,
        "names": names.spans,
        "batteries": names.spans.select_label("fsiq"),
        "parentheses": annotated.parentheses,
        "relatives": relatives,
        "owners": relatives.select_label("owner"),
        "informants": relatives.select_label("informant", "examinee"),
        "patients": patients,
        "groups": groups.select_label("groups"),
        "unknown_possessors": possessives[is_common & ~known.contains(possessives.starts)],
    }
    return apply_rules("score", annotated, Candidates(numbers, anchors, flags, named_spans))


def _classify_relatives(
    annotated: AnnotatedText, names: MeasureNames, scores: LinkedScores
) -> Spans:
    """Return the relatives in the passages of `scores`, labeled by `rules/score_relative.toml`."""
    relatives, numbers = annotated.get_spans("wording.people.relatives"), scores.numbers
    starts, ends = annotated.find_scope_bounds("passage", relatives.starts)
    if not (has_score := numbers.any_inside(starts, ends)).any():
        return relatives[:0]
    relatives, ends = relatives[has_score], ends[has_score]
    classes, is_korean = annotated.tokens.character_classes, ~annotated.is_latin(relatives)
    parent_ends = annotated.get_spans("wording.people.parents").skip_forward(relatives.starts)
    flags = {
        "is_korean": is_korean,
        "is_suffix": (relatives.lengths == 1) & (classes[relatives.starts - 1] >= DIGIT),
        "is_prefix": is_korean & (classes[relatives.ends] >= DIGIT),
        "has_particle": annotated.has_character(relatives.ends, "들은는이가의도과와만임입였에께"),
        "is_possessive": annotated.has_character(relatives.ends, "'의"),
        "follows_punctuation": annotated.has_character(relatives.starts - 1, "(")
        | annotated.has_character(relatives.starts - 2, ",:-"),
        "is_parent": parent_ends == relatives.ends,
        "is_adaptive": is_adaptive(scores.names.labels[numbers.starts.searchsorted(ends) - 1]),
    }
    following = numbers.take_or_empty(numbers.find_first(relatives.ends, ends), ends - 1)
    anchors = {"score": following, "until_score": Spans.from_bounds(relatives.ends, following.ends)}
    candidates = Candidates(relatives, anchors, flags, {"tests": names.tests})
    relatives = apply_rules("score_relative", annotated, candidates)
    return relatives[~relatives.has_label("nobody")]
