"""Match the groups of terms that the symptom model weighs, such as belongings."""

from collections.abc import Mapping, Sequence

import numpy as np

from nightchart.arrays import shift_right
from nightchart.text.phrase_matcher import PhraseMatcher
from nightchart.text.spans import Spans
from nightchart.text.tokenizer import OTHER_LETTER, Tokens


class TermMatcher:
    def __init__(self, terms_by_group: Mapping[str, Sequence[str]]) -> None:
        self._matcher = PhraseMatcher(
            {f"terms.{group}": terms for group, terms in terms_by_group.items()}
        )
        self._is_cue = np.array([group.startswith("cues.") for group in terms_by_group])

    def match_terms(self, tokens: Tokens) -> Spans:
        """Return the cues and the outermost terms, in order and once for each of their groups."""
        matches = self._matcher.match_phrases(tokens).get_all_matches("terms")
        is_inner = tokens.character_classes.take(matches.starts - 1) == OTHER_LETTER
        matches = matches[np.flatnonzero(~is_inner | (matches.lengths > 1))]
        span_keys = matches.starts.astype(np.int64) * len(tokens.codes) - matches.ends
        order = np.argsort(span_keys, kind="stable")
        matches, span_keys = matches[order], span_keys.take(order)
        is_cue = self._is_cue.take(matches.labels)
        preceding_ends = shift_right(np.maximum.accumulate(matches.ends * ~is_cue))
        is_first = np.diff(span_keys, prepend=0) != 0
        is_outermost = (matches.ends > preceding_ends)[is_first].take(is_first.cumsum() - 1)
        return matches[is_outermost | is_cue]
