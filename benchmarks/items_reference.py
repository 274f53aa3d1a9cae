"""Unoptimized lexical and syntactic layers of the items paper: speed baseline and test oracle."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from statistics import fmean

import nltk
import spacy
from nltk.corpus import stopwords, wordnet
from nltk.stem import WordNetLemmatizer
from rapidfuzz.distance import Indel

from nightchart.assets.paths import PARSER_ASSET, WORDNET_ASSET, locate_asset
from nightchart.items.parser import RELATIONS, WORDNET_POS_BY_TAG, remove_punctuation

ParsedSentence = tuple[list[str], list[tuple[str, str]]]
"""A sentence's content words, and the (head, dependent) lemmas of each dependency triple."""


class ReferenceSimilarityLayers:
    def __init__(self) -> None:
        nltk.data.path.insert(0, str(locate_asset(WORDNET_ASSET).resolve()))
        wordnet.ensure_loaded()
        self.nlp = spacy.load(locate_asset(PARSER_ASSET), exclude=["ner"])
        self.stop_words = set(stopwords.words("english"))
        self.lemmatize = WordNetLemmatizer().lemmatize
        self.get_word_similarity = cache(compute_word_similarity)

    def parse(self, text: str) -> ParsedSentence:
        doc = self.nlp(remove_punctuation(text))
        content_tokens = [
            token for token in doc if token.is_alpha and token.lower_ not in self.stop_words
        ]
        return (
            [
                self.lemmatize(token.lower_, WORDNET_POS_BY_TAG.get(token.tag_[:1], "n"))
                for token in content_tokens
            ],
            [
                (token.head.lemma_.lower(), token.lemma_.lower())
                for token in doc
                if token.dep_ in RELATIONS
            ],
        )

    def score_lexical(self, first: ParsedSentence, second: ParsedSentence) -> float:
        first_length, second_length = len(first[0]), len(second[0])
        alignment_score = compute_greedy_mean(
            [[self.get_word_similarity(left, right) for right in second[0]] for left in first[0]]
        )
        return alignment_score * (
            1 - abs(first_length - second_length) / max(first_length, second_length, 1)
        )

    def score_syntactic(self, first: ParsedSentence, second: ParsedSentence) -> float:
        def score_triples(left: tuple[str, str], right: tuple[str, str]) -> float:
            return fmean(self.get_word_similarity(*word_pair) for word_pair in product(left, right))

        return compute_greedy_mean(
            [[score_triples(left, right) for right in second[1]] for left in first[1]]
        )


def compute_word_similarity(first: str, second: str) -> float:
    sense_pairs = product(wordnet.synsets(first), wordnet.synsets(second))
    max_similarity: float = max(
        (left.path_similarity(right) or 0 for left, right in sense_pairs), default=0
    )
    return max_similarity if max_similarity >= 0.1 else Indel.normalized_similarity(first, second)


def compute_greedy_mean(matrix: Sequence[Sequence[float]]) -> float:
    # Round the values so that 1/3 and 1 - 2/3 compare as a tie.
    cells = {
        (i, j): round(value, 10) for i, row in enumerate(matrix) for j, value in enumerate(row)
    }
    selected_values = []
    while cells:
        row, column = max(cells, key=cells.__getitem__)
        selected_values.append(cells[row, column])
        cells = {(i, j): value for (i, j), value in cells.items() if i != row and j != column}
    return fmean(selected_values) if selected_values else 0.0
