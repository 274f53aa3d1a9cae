"""A baseline for the items benchmarks that needs no encoder."""

from collections.abc import Sequence

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from nightchart.items.training_data import Statement

BASELINE_NAME = "Character n-gram SVM"


def predict_labels(training_statements: Sequence[Statement], texts: Sequence[str]) -> list[str]:
    """Return a label per text, from a linear SVM on TF-IDF of character 2- to 5-grams."""
    pipeline = make_pipeline(
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
        LinearSVC(random_state=0),
    )
    pipeline.fit(
        [statement.text for statement in training_statements],
        [statement.label for statement in training_statements],
    )
    return list(map(str, pipeline.predict(texts)))
