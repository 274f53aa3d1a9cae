"""Score reports with a trained model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array

from nightchart.arrays import FloatArray, IntArray
from nightchart.errors import ModelError
from nightchart.modelfile import ModelFile, upgrade_settings
from nightchart.reports.abstention import (
    AbstentionPolicy,
    select_first_reason,
)
from nightchart.reports.attribution import (
    compute_passage_attributions,
    compute_position_attributions,
)
from nightchart.reports.chunking import MAX_CHUNK_CHARACTERS, iter_chunks, predict_in_chunks
from nightchart.reports.consistency.checks import Checks
from nightchart.reports.consistency.flags import DEFAULT_THRESHOLDS
from nightchart.reports.consistency.patient_records import FlagThresholds
from nightchart.reports.contrast import LabelContrasts
from nightchart.reports.evidence import find_evidence
from nightchart.reports.facts import WARM_UP_TEXTS, build_extracted_prediction
from nightchart.reports.korean import create_korean_analyzer
from nightchart.reports.linear import LinearClassifier
from nightchart.reports.morphemes import split_into_morphemes
from nightchart.reports.ngrams import NgramMatches, Vocabulary
from nightchart.reports.out_of_distribution import (
    Familiarity,
    compute_body_offsets,
    compute_familiarity,
    find_body_tokens,
    has_boilerplate,
)
from nightchart.reports.tfidf import Tfidf, TfidfWeighting, compute_first_token_offsets
from nightchart.reports.token_cache import TokenCache
from nightchart.reports.tokenization import (
    FeatureMode,
    TextAnalysis,
    TokenBatch,
    analyze_texts,
)
from nightchart.reports.trees import TreeEnsemble
from nightchart.results import Prediction
from nightchart.text.context.cues import compile_all_patterns
from nightchart.text.tokenizer import tokenize_text

Classifier = LinearClassifier | TreeEnsemble


@dataclass(frozen=True)
class Explanation:
    """The top label's margin over its rivals, decomposed into parts that sum to it."""

    margin: float
    passages: list[tuple[int, int, float]]  # Each passage's start, end and attribution.
    remainder: float  # The bias, plus absent features (trees) and headings (paper mode).


@dataclass(frozen=True)
class _ScoredBatch:
    analysis: TextAnalysis
    matches: NgramMatches
    familiarity: Familiarity
    values: coo_array
    scores: FloatArray

    def compute_attributions(
        self, classifier: Classifier, margin_weights: FloatArray
    ) -> FloatArray:
        contributions = classifier.compute_contributions(self.values, margin_weights)
        return compute_position_attributions(self.analysis, self.matches, contributions)


class ReportModel:
    """A report classifier. Loading raises `ModelError` unless it reproduces its probe scores.

    If `flag_thresholds` is None, a result has only the flags that its text alone raises.
    """

    def __init__(
        self, file: ModelFile, flag_thresholds: FlagThresholds | None = DEFAULT_THRESHOLDS
    ) -> None:
        self._flag_thresholds = flag_thresholds
        if file.kind != "reports":
            raise ModelError(
                f"This model is for {file.kind}, not reports. Use one from `nightchart train`."
            )
        try:
            self._load_components(upgrade_settings(file.kind, file.settings), dict(file.arrays))
            is_reproducible = all(map(self._reproduces_probe, file.probes))
        except IndexError, KeyError, TypeError, ValueError:
            is_reproducible = False
        if not is_reproducible:
            raise ModelError(
                f"Model {file.version} does not give the scores here that it gave when it was "
                "trained. Install the versions of nightchart and its Korean analyzer that trained "
                "it, or train it again."
            )

    def score(self, texts: Sequence[str | None]) -> list[Prediction]:
        """Return one prediction per text. Results are independent of batch size and order."""
        return predict_in_chunks(texts, self._iter_predictions)

    def warm_up(self) -> None:
        """Compile patterns and fill the token cache with common words. No result changes.

        Workers call this so that their first batches are not slower than later ones.
        """
        vocabulary_words = [
            morpheme
            for morpheme in self._vocabulary.unprefixed_morphemes.tolist()
            if morpheme.isalpha()
        ]
        words = " ".join(dict.fromkeys(vocabulary_words))[:MAX_CHUNK_CHARACTERS]
        self._token_cache.encode_words(tokenize_text(f" {words} "))
        compile_all_patterns()
        self.score(WARM_UP_TEXTS)

    def compute_uncalibrated_scores(self, texts: Sequence[str]) -> list[dict[str, float]]:
        """Return each label's score per text. `explain` gives the margin."""
        rows = (
            row for chunk in iter_chunks(texts) for row in self._score_batch(chunk).scores.tolist()
        )
        return [dict(zip(self.labels, row, strict=True)) for row in rows]

    def explain(self, text: str) -> Explanation:
        """Return the attribution of every passage; a prediction quotes only the strongest."""
        batch = self._score_batch([text])
        margin_weights = self._contrasts.build_contrast(batch.scores).margin_weights
        attributions = compute_passage_attributions(
            batch.analysis, batch.compute_attributions(self._classifier, margin_weights)
        )
        margin = float((batch.scores * margin_weights).sum())
        annotated = batch.analysis.annotated
        starts, ends = annotated.to_original_spans(
            annotated.passages.starts, annotated.passages.ends
        )
        passages = list(zip(starts.tolist(), ends.tolist(), attributions.tolist(), strict=True))
        return Explanation(margin, passages, margin - float(attributions.sum()))

    def build_probe(self, text: str, feature_mode: FeatureMode = "paper") -> dict[str, Any]:
        """Return the morphemes and scores of `text`, which a model file stores as a self-test.

        In paper mode a probe covers the analyzer and the arithmetic. Clinical mode also covers
        assertions and score bins, so `text` must be one whose annotation never changes.
        No probe covers findings, whose extraction improves between releases.
        """
        tokens = analyze_texts(
            [text.replace(". ", ".\n\n")],
            self._token_cache,
            feature_mode,
            has_finding_features=False,
        ).tokens
        matches = self._vocabulary.find_matches(tokens)
        values = self._tfidf.transform(
            matches.counts, compute_first_token_offsets(tokens, matches)[1]
        )
        scores = dict(
            zip(self.labels, self._classifier.compute_scores(values)[0].tolist(), strict=True)
        )
        return {
            "text": text,
            "reading": feature_mode,
            "morphemes": split_into_morphemes(text, self._korean_analyzer),
            "scores": scores,
        }

    def _load_components(self, settings: dict[str, Any], arrays: dict[str, Any]) -> None:
        self.labels: list[str] = settings["labels"]
        self.feature_mode: FeatureMode = settings["reading"]
        self._has_finding_features: bool = settings["has_finding_features"]
        self._korean_analyzer = create_korean_analyzer(settings["analyser"])
        self._vocabulary = Vocabulary(settings["morphemes"], arrays.pop("keys"))
        self._patient_counts = arrays.pop("patients")
        self._token_cache = TokenCache(self._korean_analyzer, self._vocabulary.encode_morphemes)
        weighting = TfidfWeighting.from_settings(settings["weighting"])
        self._tfidf = Tfidf(arrays.pop("scale"), weighting, self._vocabulary.concept_count)
        self._classifier: Classifier = (
            LinearClassifier(**arrays) if "weights" in arrays else TreeEnsemble.from_arrays(arrays)
        )
        self._abstention_policy = AbstentionPolicy.from_settings(settings["judge"])
        self._checks = Checks(self.labels, settings["ranges"])
        self._contrasts = LabelContrasts(self.labels)

    def _reproduces_probe(self, stored_probe: dict[str, Any]) -> bool:
        actual_probe = self.build_probe(stored_probe["text"], stored_probe.get("reading", "paper"))
        scores = [
            [probe["scores"][label] for label in self.labels]
            for probe in (actual_probe, stored_probe)
        ]
        return actual_probe["morphemes"] == stored_probe["morphemes"] and np.allclose(
            scores[0], scores[1]
        )

    def _score_batch(self, texts: Sequence[str]) -> _ScoredBatch:
        analysis = analyze_texts(
            texts, self._token_cache, self.feature_mode, self._has_finding_features
        )
        matches, first_token_offsets, familiarity = self._match_ngrams(analysis.tokens)
        is_outlier = self._abstention_policy.has_unfamiliar_wording(familiarity)
        if len(outlier_indices := np.flatnonzero(is_outlier)):
            self._discount_boilerplate(
                analysis.tokens, matches, first_token_offsets, familiarity, outlier_indices
            )
        values = self._tfidf.transform(matches.counts, first_token_offsets)
        return _ScoredBatch(
            analysis, matches, familiarity, values, self._classifier.compute_scores(values)
        )

    def _match_ngrams(self, tokens: TokenBatch) -> tuple[NgramMatches, IntArray, Familiarity]:
        matches = self._vocabulary.find_matches(tokens)
        morpheme_counts, first_token_offsets = compute_first_token_offsets(tokens, matches)
        ngram_lengths = self._vocabulary.ngram_lengths
        return (
            matches,
            first_token_offsets,
            compute_familiarity(
                matches.counts,
                first_token_offsets,
                morpheme_counts,
                ngram_lengths,
                self._patient_counts,
                self._vocabulary.finding_masks,
            ),
        )

    def _discount_boilerplate(
        self,
        tokens: TokenBatch,
        matches: NgramMatches,
        first_token_offsets: IntArray,
        familiarity: Familiarity,
        outlier_indices: IntArray,
    ) -> None:
        """Recompute familiarity and token offsets, in place, without new headers and footers."""
        features = matches.counts.col
        bigram_log_frequencies = np.log(self._patient_counts[features]) * (
            self._vocabulary.ngram_lengths[features] == 2
        )
        in_body = find_body_tokens(
            tokens,
            matches,
            bigram_log_frequencies,
            outlier_indices,
            self._abstention_policy.min_bigram_score,
        )
        body_familiarity = self._match_ngrams(tokens.select_tokens(in_body))[2]
        is_outlier = self._abstention_policy.has_unfamiliar_wording(body_familiarity)
        is_report = has_boilerplate(familiarity, body_familiarity) & ~is_outlier
        familiarity.known_word_ratios[is_report] = body_familiarity.known_word_ratios[is_report]
        familiarity.bigram_scores[is_report] = body_familiarity.bigram_scores[is_report]
        body_offsets = compute_body_offsets(tokens, in_body)[matches.first_tokens]
        np.copyto(first_token_offsets, body_offsets, where=is_report[matches.counts.row])

    def _iter_predictions(self, texts: Sequence[str]) -> Iterator[Prediction]:
        batch, labels = self._score_batch(texts), self.labels
        contrast = self._contrasts.build_contrast(batch.scores)
        margin_weights = contrast.margin_weights
        probabilities = self._abstention_policy.compute_probabilities(batch.scores)
        attributions = batch.compute_attributions(self._classifier, margin_weights)
        for abstention_reason, label, facts, label_probabilities, margin, oov_ratio, quotes in zip(
            self._abstention_policy.get_reasons(probabilities, batch.familiarity).tolist(),
            contrast.top_names.tolist(),
            batch.analysis.facts,
            probabilities.tolist(),
            (batch.scores * margin_weights).sum(axis=1).tolist(),
            (1 - batch.familiarity.known_word_ratios).tolist(),
            find_evidence(batch.analysis, self._vocabulary, contrast, attributions),
            strict=True,
        ):
            # A text on another subject can call something invalid, but it has no test session.
            is_foreign = abstention_reason == "unfamiliar" and not facts.is_psychological
            reason = select_first_reason(
                abstention_reason, None if is_foreign else self._checks.find_conflict(label, facts)
            )
            prediction = build_extracted_prediction(facts, self._flag_thresholds)
            reason = select_first_reason(reason, prediction.reason)
            prediction.state = (
                "skipped" if reason == "too_short" else "needs_review" if reason else "scored"
            )
            prediction.reason, prediction.label = (reason, None) if reason else (None, label)
            if reason != "too_short":
                prediction.unfamiliar_share = oov_ratio
            if reason not in ("too_short", "unrecognised"):
                prediction.probabilities = dict(zip(labels, label_probabilities, strict=True))
                prediction.unquoted = margin - sum([quote.contribution for quote in quotes])
                prediction.evidence = quotes
            yield prediction
