"""Two simple ways to find symptoms: each classifies a report's clauses as questionnaire items.

Both learn from the items bank alone, so neither knows the adaptive domains.
"""

from collections.abc import Callable, Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from nightchart.assets.paths import DEFAULT_ENCODER
from nightchart.items.loading import load_item_model
from nightchart.items.training_data import SYMPTOMS, load_training_statements
from nightchart.progress import ignore_progress
from nightchart.reports.symptoms.training.data import load_bank
from nightchart.text.pipeline import annotate_texts
from nightchart.text.spans import Spans

type ClauseClassifier = Callable[[list[str]], list[str | None]]  # Gives present symptoms' codes.

MIN_ITEM_CONFIDENCE = 0.8


def build_encoder_classifier() -> ClauseClassifier:
    model = load_item_model(DEFAULT_ENCODER, 1, ignore_progress)

    def classify_clauses(clauses: list[str]) -> list[str | None]:
        return [
            mapping.symptom
            if (mapping.confidence or 0) >= MIN_ITEM_CONFIDENCE and not mapping.reverse_worded
            else None
            for mapping in model.score(clauses)
        ]

    return classify_clauses


def build_ngram_classifier() -> ClauseClassifier:
    """Train on the items bank, with the report bank's unlabeled clauses as further negatives."""
    examples = [
        (text, label if label in SYMPTOMS and not is_reversed else "")
        for text, label, is_reversed in load_training_statements()
    ]
    examples += [(clause.text, "") for clause in load_bank() if not clause.labels]
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    pipeline = make_pipeline(vectorizer, LinearSVC(random_state=0))
    pipeline.fit(*zip(*examples, strict=True))
    return lambda clauses: [str(label) or None for label in pipeline.predict(clauses)]


def find_present_codes(classify: ClauseClassifier, texts: Sequence[str]) -> list[set[str]]:
    """Return the codes that `classify` gives to the `present` clauses of each text."""
    annotated = annotate_texts(texts)
    word_starts = annotated.tokens.words.starts
    bounds = annotated.find_scope_bounds(
        "clause", word_starts[annotated.passages.contains(word_starts)]
    )
    clauses = Spans.from_bounds(*map(np.unique, bounds))
    clauses = clauses[annotated.has_assertion(clauses, "present")]
    codes: list[set[str]] = [set() for _ in texts]
    for text_index, code in zip(
        annotated.find_text_indices(clauses.starts),
        classify(annotated.get_quotes(*clauses.bounds)),
        strict=True,
    ):
        if code:
            codes[text_index].add(code)
    return codes
