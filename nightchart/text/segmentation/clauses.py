"""The only clause rule. Its word lists are in `lexicon/phrases.toml`."""

import numpy as np

from nightchart.arrays import IntArray
from nightchart.text.phrase_matcher import PhraseMatches
from nightchart.text.tokenizer import DIGIT, OTHER_LETTER, SPACE, Tokens


def find_clause_starts(tokens: Tokens, matches: PhraseMatches) -> IntArray:
    """Return the offsets, in no order, at which a clause starts within a passage.

    A clause starts after a comma or a semicolon that no number follows, at an English linking word,
    and after a Korean linking ending that no auxiliary follows.
    """
    codes, classes = tokens.codes, tokens.character_classes
    ends = matches.get_spans("phrases.separators").ends
    ends = ends[(classes[ends] == SPACE) & (classes[ends + 1] != DIGIT)]

    endings = matches.get_spans("phrases.lookalikes", "phrases.linking_endings")
    endings = endings[
        endings.has_label("linking_endings")
        & (classes[endings.starts - 1] == OTHER_LETTER)
        & (codes[endings.ends] == ord(" "))
    ]
    has_auxiliary = np.isin(endings.ends + 1, matches.get_spans("phrases.auxiliaries").starts)
    starts = [
        ends + 1,
        endings.ends[~has_auxiliary] + 1,
        matches.get_spans("phrases.linking_words").starts,
    ]
    return np.concatenate(starts)
