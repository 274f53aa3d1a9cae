"""Parse English items for the lexical and syntactic layers (items paper, 2.3.1 and 2.4.1)."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nightchart.assets.paths import build_damaged_asset_error
from nightchart.items.wordnet import WordNetLexicon
from nightchart.text.normalization import collapse_whitespace

if TYPE_CHECKING:
    from spacy.language import Language

RELATIONS = frozenset(
    {"nsubj", "dobj", "iobj", "advmod", "amod", "aux", "neg", "prep", "pobj", "xcomp", "conj"}
    | {"compound"}
)
WORDNET_POS_BY_TAG = {"J": "a", "V": "v", "R": "r"}
"""WordNet parts of speech by the first letter of a Penn Treebank tag. The default is noun."""


class DependencyArc(NamedTuple):
    head: int
    relation: str
    dependent: int


class DependencyParse(NamedTuple):
    content_words: list[str]
    lemmas: list[str]
    arcs: list[DependencyArc]  # `head` and `dependent` are indices into `lemmas`.

    @property
    def triples(self) -> list[tuple[str, str, str]]:
        return [
            (self.lemmas[arc.head], arc.relation, self.lemmas[arc.dependent]) for arc in self.arcs
        ]


def import_spacy_without_torch() -> None:
    """Import spaCy without PyTorch, whose import takes a third of an `items` command's time.

    Call this only in a process that nightchart owns, since spaCy then cannot run PyTorch models.
    """
    if "torch" not in sys.modules:
        sys.modules["torch"] = None  # type: ignore[assignment]
        try:
            import_module("spacy")
        finally:
            del sys.modules["torch"]


@lru_cache(maxsize=1)
def _load_pipeline(directory: Path) -> Language:
    """Load the spaCy pipeline in `directory`, which all item models of a process share."""
    import spacy  # Deferred to keep spaCy out of Korean-only runs and a worker's parent.

    try:
        return spacy.load(directory, exclude=["ner", "senter"])
    except OSError, ValueError:
        raise build_damaged_asset_error(directory) from None


class DependencyParser:
    def __init__(self, directory: Path, lexicon: WordNetLexicon) -> None:
        self._nlp = _load_pipeline(directory)
        self._lexicon = lexicon

    def parse(self, texts: Sequence[str]) -> list[DependencyParse]:
        """Return the content words and dependency arcs of each text, from one spaCy pass."""
        lexicon, parses = self._lexicon, []
        for doc in self._nlp.pipe(map(remove_punctuation, texts), batch_size=64):
            content_words = [
                lexicon.lemmatize(token.lower_, WORDNET_POS_BY_TAG.get(token.tag_[:1], "n"))
                for token in doc
                if token.is_alpha and token.lower_ not in lexicon.stop_words
            ]
            arcs = [
                DependencyArc(token.head.i, token.dep_, token.i)
                for token in doc
                if token.dep_ in RELATIONS
            ]
            parses.append(
                DependencyParse(content_words, [token.lemma_.lower() for token in doc], arcs)
            )
        return parses


def remove_punctuation(text: str) -> str:
    # Keep inner apostrophes, so that "can't" is not "cant". A slash or dash separates two words.
    return collapse_whitespace(re.sub(r"[^\w']|(?<!\w)'|'(?!\w)", " ", text))
