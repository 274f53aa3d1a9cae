"""Annotate a batch of texts once: normalize, segment, tokenize, match and qualify."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from nightchart.text import lexicon
from nightchart.text.annotated_text import AnnotatedText
from nightchart.text.context.assertion import compute_assertions
from nightchart.text.context.cues import iter_cue_word_lists
from nightchart.text.folding import fold_texts
from nightchart.text.lexicon.instruments import iter_instrument_word_lists
from nightchart.text.phrase_matcher import PhraseMatcher
from nightchart.text.rules import iter_rule_word_lists
from nightchart.text.segmentation.segmenter import segment_texts
from nightchart.text.tokenizer import tokenize_text

_DIAGNOSIS_LISTS = ("names", "abbreviations", "signs", "abilities")


def annotate_texts(texts: Sequence[str], *, trace: bool = False) -> AnnotatedText:
    """Annotate `texts` together, which is much faster than one at a time and gives the same result.

    With `trace`, the rules record each decision in `AnnotatedText.trace`.
    """
    folded = fold_texts(texts)
    text, segmentation = segment_texts(folded)
    tokens = tokenize_text(text)
    matches = load_phrase_matcher().match_phrases(tokens)
    annotated = AnnotatedText(
        texts, folded, text, segmentation, tokens, matches, [] if trace else None
    )
    annotated.assertion_indices = compute_assertions(annotated)
    return annotated


@cache
def load_phrase_matcher() -> PhraseMatcher:
    """Build the matcher of every word list, each labeled with its file name and keys."""
    word_lists = dict(iter_rule_word_lists())
    word_lists.update(iter_cue_word_lists())
    word_lists.update(iter_instrument_word_lists())
    for name in ("measures", "wording", "phrases"):
        word_lists.update(_iter_word_lists(name, lexicon.load(name)))
    diagnoses = lexicon.load("diagnoses")
    for key in ("severity", "presentation"):
        word_lists.update(_iter_word_lists(f"diagnoses.{key}", diagnoses[key]))
    for entry in diagnoses["diagnoses"]:
        for key in _DIAGNOSIS_LISTS:
            word_lists.setdefault(f"diagnoses.{key}.{entry['id']}", []).extend(entry.get(key, []))
    return PhraseMatcher(word_lists)


def _iter_word_lists(path: str, table: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _iter_word_lists(f"{path}.{key}", value)
        else:
            yield f"{path}.{key}", value
