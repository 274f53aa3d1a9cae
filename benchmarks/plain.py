"""Baselines without evidence: a direct implementation of the reports paper, and a linear SVM."""

import re
from collections.abc import Sequence

import mecab_ko
import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from nightchart.arrays import FloatArray

NON_LETTER_PATTERN = re.compile(r"[\W\d_]+")
CONTENT_POS_TAGS = (
    "NNG",
    "NNP",
    "VV",
    "VA",
    "MAG",
    "SL",
)  # Nouns, verbs, adjectives, adverbs, foreign.


class PlainPipeline:
    """A baseline of MeCab on the full text, TF-IDF over 1- to 7-grams, and tuned Naive Bayes."""

    def __init__(self, texts: Sequence[str], labels: Sequence[str], is_korean: bool = True) -> None:
        self._tagger = mecab_ko.Tagger() if is_korean else None
        self._vectorizer = TfidfVectorizer(
            tokenizer=self.tokenize, token_pattern=None, ngram_range=(1, 7), min_df=2
        )
        search = GridSearchCV(MultinomialNB(), {"alpha": np.logspace(-4, 0, 13)}, cv=5)
        self._classifier = search.fit(self._vectorizer.fit_transform(texts), labels).best_estimator_
        self.labels: list[str] = self._classifier.classes_.tolist()

    def tokenize(self, text: str) -> list[str]:
        letters_only = NON_LETTER_PATTERN.sub(" ", text)
        if self._tagger is None:
            return letters_only.split()
        lines = (line.partition("\t") for line in self._tagger.parse(letters_only).splitlines())
        return [surface for surface, _, features in lines if features.startswith(CONTENT_POS_TAGS)]

    def run_mecab(self, texts: Sequence[str]) -> None:
        """Run only MeCab on `texts`, to measure its fraction of the total time."""
        if self._tagger:
            for text in texts:
                self._tagger.parse(text)

    def predict_proba(self, texts: Sequence[str]) -> FloatArray:
        """Return probabilities with one row per text and one column per entry of `labels`."""
        probabilities: FloatArray = self._classifier.predict_proba(
            self._vectorizer.transform(texts)
        )
        return probabilities


class PlainSvm:
    """A conventional baseline: TF-IDF over 1- and 2-grams, and a tuned linear SVM."""

    def __init__(self, texts: Sequence[str], labels: Sequence[str], is_korean: bool = True) -> None:
        self._vectorizer = TfidfVectorizer(sublinear_tf=True, ngram_range=(1, 2), min_df=2)
        if is_korean:
            segment_words = mecab_ko.Tagger("-Owakati").parse
            self._vectorizer.set_params(preprocessor=segment_words, token_pattern=r"\S+")
        search = GridSearchCV(LinearSVC(random_state=0), {"C": [0.3, 1, 3]}, cv=5)
        self._svm = search.fit(self._vectorizer.fit_transform(texts), labels)

    def predict(self, texts: Sequence[str]) -> list[str]:
        return list(self._svm.predict(self._vectorizer.transform(texts)))
