"""Find the text that is about a relative or a peer, up to where it returns to the patient."""

import re
from collections.abc import Iterator, Mapping, Sequence

import msgspec
import numpy as np

from nightchart.arrays import iter_rows
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.cues import Reading, compile_pattern
from nightchart.text.context.scopes import AssertionScope, CueScope

# A match's `lastgroup` is its gender.
_RELATIVE = r"""(?P<male>{male_relatives})|(?P<female>{female_relatives})|
    (?P<plural>(?:other |family )?[a-z]{1,16}s\b)"""
_OPENING_PRONOUN = r"{opening}?(?:(?P<male>he|his)|(?P<female>she|her)|(?P<plural>they|both))\b"
_PRONOUN = re.compile(r"\b(?:(?P<male>he|him|his)|(?P<female>she|her))\b")
_POSSESSOR = re.compile(r"h(?<!\wh)(?:(?P<male>is)|(?P<female>er)) (?:[\w-]+ ){0,2}$")
_OFFSPRING = re.compile(r"(?<!'s )(?:son|daughter)")
_FAMILY_HISTORY = Reading("other_person", "family_history_section")
_MAX_POSSESSOR_DISTANCE, _MAX_PARENT_DISTANCE = 30, 400


class _Person(msgspec.Struct, gc=False):
    reading: Reading
    gender: str | None = None  # "male", "female" or "plural".
    patient_gender: str | None = None

    def is_antecedent(self, pronoun: re.Match[str], is_family_history: bool) -> bool:
        """Return whether `pronoun` refers to this person. An ambiguous one is the patient's."""
        gender = pronoun.lastgroup
        if gender == self.gender:
            return is_family_history or gender != self.patient_gender
        return not self.gender and gender != "plural" and self.patient_gender not in (None, gender)


def iter_other_person_scopes(
    annotated: AnnotatedText, subjects: Mapping[int, Sequence[CueScope]]
) -> Iterator[AssertionScope]:
    """Yield the scopes of family histories and of `subjects`, the person cues by passage index."""
    text, passages = annotated.text, annotated.passages
    family_indices = set(_iter_family_history(annotated))
    persons = _resolve_persons(annotated, [cue for cues in subjects.values() for cue in cues])
    stack = sorted(family_indices | subjects.keys(), reverse=True)
    subject: _Person | None = None
    has_returned = False  # To the patient, in this paragraph.
    while stack:
        index = stack.pop()
        is_family_history = index in family_indices
        passage_start, passage_end = passages.starts.item(index), passages.ends.item(index)
        sentence = text[passage_start:passage_end]
        mentions = []
        if subject and _has_same_subject(subject, sentence, is_family_history):
            mentions.append((passage_start, passage_start, subject))
        elif is_family_history and not (
            has_returned or compile_pattern("{of_the_patient}").search(sentence)
        ):
            mentions.append((passage_start, passage_start, _Person(_FAMILY_HISTORY)))
        for cue in subjects.get(index, ()):
            if cue.start in persons:
                mentions.append((cue.start, cue.end, persons[cue.start]))

        subject, has_returned = None, True
        for start, end, person in mentions:
            scope_end = _find_scope_end(text, end, passage_end, person, is_family_history)
            yield AssertionScope(index, start, scope_end, "other_person", person.reading.id)
            has_returned = scope_end < passage_end
            subject = person if person.reading.carries_on and not has_returned else None

        next_start = passages.starts.item(min(index + 1, len(passages) - 1))
        if next_start != passage_end + 1 or text[passage_end] != " ":
            subject, has_returned = None, False
        if subject and not is_family_history and compile_pattern("{introduction}").search(sentence):
            subject = None
        if subject and stack[-1:] != [index + 1]:
            stack.append(index + 1)


def _resolve_persons(annotated: AnnotatedText, cues: Sequence[CueScope]) -> dict[int, _Person]:
    """Return the person that each cue names, by its start, unless that person is the patient."""
    text = annotated.text
    persons = {cue.start: _Person(cue.reading) for cue in cues}
    # Korean has no gendered pronouns to resolve.
    starts = np.array([start for start in persons if text[start].isascii()], dtype=np.intp)
    if not len(starts):
        return persons
    text_starts = annotated.find_scope_bounds("text", starts)[0]
    # The first gendered word of a text is taken to refer to the patient.
    gendered_words = annotated.get_spans("cues.male", "cues.female")
    labels = np.append(gendered_words.labels, 2)[gendered_words.find_first(text_starts, starts)]
    window_starts = np.maximum(text_starts, starts - _MAX_PARENT_DISTANCE)
    for start, window_start, label in iter_rows(starts, window_starts, labels):
        relative = compile_pattern(_RELATIVE).match(text, start)
        possessor = _POSSESSOR.search(text, start - _MAX_POSSESSOR_DISTANCE, start)
        patient_gender = possessor.lastgroup if possessor else ("male", "female", None)[label]
        persons[start].gender = relative.lastgroup if relative else None
        persons[start].patient_gender = patient_gender
        is_offspring = _OFFSPRING.match(text, start)
        if is_offspring and compile_pattern(r"\b{parent_titles}").search(text, window_start, start):
            del persons[start]  # After "his mother came", "her son" is the patient.
    return persons


def _iter_family_history(annotated: AnnotatedText) -> Iterator[int]:
    """Yield the indices of the passages under a family heading, up to the next field of a form."""
    text, (passages, headings, heading_indices) = annotated.text, annotated.segmentation
    indices = np.flatnonzero(passages.has_label("family"))
    heading_ends = headings.ends[heading_indices[indices]]
    previous_heading_end = previous_end = -1
    is_field = is_listed = has_ended = False
    columns = (indices, passages.starts[indices], passages.ends[indices])
    for index, start, end, heading_end in iter_rows(*columns, heading_ends):
        gap = text[max(heading_end, previous_end) : start]
        if heading_end != previous_heading_end:
            is_field, is_listed, has_ended = "\n" not in gap, False, False
        elif "\n" in gap and gap.isspace():
            has_ended |= is_field or (is_listed and ":" in text[start:end])
        if "\n" in gap:
            is_listed = bool(gap.strip(" :\n"))
        previous_heading_end, previous_end = heading_end, end
        if not has_ended:
            yield index


def _has_same_subject(person: _Person, sentence: str, is_family_history: bool) -> bool:
    """Return whether `sentence` continues with `person`, by a pronoun or an omitted subject."""
    if pronoun := compile_pattern(_OPENING_PRONOUN).match(sentence):
        is_reporting = compile_pattern("{tells}").match(sentence, pronoun.end())
        return person.is_antecedent(pronoun, is_family_history) and not is_reporting
    is_korean = compile_pattern(r"[가-힣]\W*$").search(sentence[-8:])
    return bool(is_korean) and not compile_pattern("{of_the_patient}|{informant}").search(sentence)


def _find_scope_end(
    text: str, start: int, end: int, person: _Person, is_family_history: bool
) -> int:
    """Return the offset between `start` and `end` at which the text returns to the patient."""
    stop_pattern = "{patient}" if is_family_history else person.reading.ahead
    if stop := compile_pattern(stop_pattern).search(text, start, end):
        end = stop.start()
    for pronoun in _PRONOUN.finditer(text, start, end):
        # In "his brother loses his things", the second "his" is the brother's.
        is_reflexive = pronoun[0] in ("his", "her") and (
            is_family_history or person.gender in (None, pronoun.lastgroup)
        )
        if not (
            is_reflexive
            or person.is_antecedent(pronoun, is_family_history)
            or compile_pattern("{not_the_patient}").match(text, pronoun.end(), end)
        ):
            return pronoun.start()
    return end
