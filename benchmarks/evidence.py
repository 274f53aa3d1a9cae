"""Benchmark evidence ranking: overlap with human rationales, and effect on the model's margin."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import Any

import numpy as np

from benchmarks.data import format_table, read_dataset
from cli.demo.run_demo import train_demo_model
from nightchart.reports.model import ReportModel
from nightchart.reports.training import train
from nightchart.synthetic.visits import generate_histories
from nightchart.text.pipeline import annotate_texts

LIME_TEXT_COUNT, LIME_SAMPLE_COUNT = 40, 1000

Span = tuple[int, int]
Ranker = Callable[[ReportModel, list[str]], list[list[Span]]]
"""Returns, for each text, the spans of passages that support its top label, strongest first."""


@dataclass(frozen=True)
class EvidenceCase:
    name: str
    model: ReportModel
    rows: Sequence[dict[str, Any]]


def measure(data_directory: Path) -> str:
    reviews = read_dataset(data_directory, "en_movie_rationales")
    petitions = read_dataset(data_directory, "ko_petitions")
    movie_case = _build_case("en_movie_rationales", reviews, round(0.7 * len(reviews)))
    movie_scores = movie_case.model.compute_uncalibrated_scores(
        [row["text"] for row in movie_case.rows]
    )
    correct_rows = [
        row
        for row, scores in zip(movie_case.rows, movie_scores, strict=True)
        if max(scores, key=scores.__getitem__) == row["label"]
    ]
    rows = []
    for case in (
        EvidenceCase(movie_case.name, movie_case.model, correct_rows),
        _build_case("ko_petitions", petitions, 1100),
    ):
        sample = EvidenceCase(case.name, case.model, case.rows[:LIME_TEXT_COUNT])
        rows += [
            evaluate_ranker("**nightchart**", rank_by_contribution, case),
            evaluate_ranker("The longest passage", _rank_by_length, case),
            evaluate_ranker("A random passage", _rank_randomly, case),
            evaluate_ranker("LIME, on a sample", _rank_with_lime, sample),
            evaluate_ranker("nightchart, on that sample", rank_by_contribution, sample),
        ]
    headings = ["Set", "Ranking", "Texts", "Top one is marked", "Margin lost", "Time for a text"]
    return f"{format_table(headings, rows)}\n\n{_measure_unquoted_fraction()}"


def evaluate_ranker(name: str, ranker: Ranker, case: EvidenceCase) -> list[object]:
    texts = [row["text"] for row in case.rows]
    start_time = time.perf_counter()
    rankings = ranker(case.model, texts)
    milliseconds = 1000 * (time.perf_counter() - start_time) / len(texts)
    precision_cell = ""
    if "rationales" in case.rows[0]:
        pairs = zip(rankings, case.rows, strict=True)
        precision_cell = (
            f"{mean(_overlaps_rationale(spans[:1], row['rationales']) for spans, row in pairs):.2f}"
        )
    reduced_texts = [
        _remove_spans(text, spans[:3]) for text, spans in zip(texts, rankings, strict=True)
    ]
    score_pairs = zip(
        *map(case.model.compute_uncalibrated_scores, (texts, reduced_texts)), strict=True
    )
    margin_loss = median(
        _compute_margin_loss(original_scores, reduced_scores)
        for original_scores, reduced_scores in score_pairs
    )
    return [
        f"`{case.name}`",
        name,
        len(texts),
        precision_cell,
        f"{margin_loss:.2f}",
        f"{milliseconds:,.1f} ms",
    ]


def rank_by_contribution(model: ReportModel, texts: list[str]) -> list[list[Span]]:
    return [
        [
            (quote.sentence_start or 0, quote.sentence_end or 0)
            for quote in prediction.evidence
            if quote.contribution > 0
        ]
        for prediction in model.score(texts)
    ]


def _build_case(name: str, rows: Sequence[dict[str, Any]], training_count: int) -> EvidenceCase:
    return EvidenceCase(
        name, ReportModel(train(rows[:training_count], "lr").file), rows[training_count:]
    )


def _get_passage_spans(texts: list[str]) -> list[list[Span]]:
    annotated = annotate_texts(texts)
    passages = annotated.passages
    starts, ends = annotated.to_original_spans(passages.starts, passages.ends)
    spans: list[list[Span]] = [[] for _ in texts]
    for text_index, start, end in zip(
        annotated.find_text_indices(passages.starts), starts.tolist(), ends.tolist(), strict=True
    ):
        spans[text_index].append((start, end))
    return spans


def _rank_by_length(_: ReportModel, texts: list[str]) -> list[list[Span]]:
    return [
        sorted(spans, key=lambda span: span[0] - span[1]) for spans in _get_passage_spans(texts)
    ]


def _rank_randomly(_: ReportModel, texts: list[str]) -> list[list[Span]]:
    random = Random(0)
    return [random.sample(spans, len(spans)) for spans in _get_passage_spans(texts)]


def _rank_with_lime(model: ReportModel, texts: list[str]) -> list[list[Span]]:
    """Rank passages by LIME, dividing each word's weight equally among its occurrences."""
    # LIME is an optional dependency that only this ranker needs.
    from lime.lime_text import LimeTextExplainer

    def score_texts(variants: list[str]) -> Any:
        return np.array(
            [list(scores.values()) for scores in model.compute_uncalibrated_scores(variants)]
        )

    rankings = []
    explainer = LimeTextExplainer(feature_selection="none", random_state=0)
    for text, spans in zip(texts, _get_passage_spans(texts), strict=True):
        top_label = int(score_texts([text]).argmax())
        explanation = explainer.explain_instance(
            text, score_texts, [top_label], num_samples=LIME_SAMPLE_COUNT
        )
        indexed_text = explanation.domain_mapper.indexed_string
        character_weights = np.zeros(len(text))
        for word, weight in explanation.as_map()[top_label]:
            offsets = indexed_text.string_position(word)
            character_weights[offsets] += weight / len(offsets)
        rankings.append(sorted(spans, key=lambda span: -character_weights[slice(*span)].sum()))
    return rankings


def _overlaps_rationale(spans: list[Span], rationales: list[Span]) -> bool:
    return any(
        start < rationale_end and rationale_start < end
        for start, end in spans
        for rationale_start, rationale_end in rationales
    )


def _remove_spans(text: str, spans: list[Span]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


def _compute_margin_loss(
    original_scores: dict[str, float], reduced_scores: dict[str, float]
) -> float:
    top_label, runner_up, *_ = sorted(
        original_scores, key=original_scores.__getitem__, reverse=True
    )
    original_margin = original_scores[top_label] - original_scores[runner_up]
    return 1 - (reduced_scores[top_label] - reduced_scores[runner_up]) / original_margin


def _measure_unquoted_fraction() -> str:
    predictions = ReportModel(train_demo_model().file).score(
        [visits[0][0].text for visits in generate_histories(500, 2, datetime.now(UTC))]
    )
    fractions = [
        abs(prediction.unquoted)
        / (prediction.unquoted + sum(quote.contribution for quote in prediction.evidence))
        for prediction in predictions
        if prediction.unquoted is not None
    ]
    median_fraction = median(fractions)
    return (
        "On the demo's synthetic reports the median `unquoted` is "
        f"{median_fraction:.2f} of the margin."
    )
