"""Count a cohort's n-grams once, and build cross-validation folds from the counts."""

import ctypes
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from sklearn.utils.extmath import randomized_svd

from nightchart.arrays import BoolArray, FloatArray, IntArray, find_run_starts, sort_pairs
from nightchart.errors import NightchartError
from nightchart.reports.ngrams import Vocabulary
from nightchart.reports.out_of_distribution import Familiarity, compute_familiarity
from nightchart.reports.tfidf import Tfidf, TfidfWeighting, compute_first_token_offsets
from nightchart.reports.tokenization import Corpus
from nightchart.reports.training.fit_concepts import build_direction_matrix

FOLD_COUNT = 5
TOPIC_COUNT = 30
DEFAULT_WEIGHTING = TfidfWeighting(
    sublinear=True, idf_power=0.5, length_decay=0.7, concept_value=0.1
)  # Before tuning.
# These limits keep a worker's model near 100 MB. Above them, the rarest n-grams are dropped.
MAX_FEATURES = 500_000
MAX_WEIGHTS = 8_000_000


@dataclass(frozen=True)
class NgramSample:
    """The n-gram counts of a set of reports.

    `first_token_offsets` has one element per entry of `counts`; the other arrays, one per report.
    """

    counts: coo_array
    first_token_offsets: IntArray
    token_counts: IntArray
    targets: IntArray
    patient_indices: IntArray

    def select_subset(self, row_mask: BoolArray, column_mask: BoolArray) -> NgramSample:
        entry_indices = np.flatnonzero(row_mask[self.counts.row] & column_mask[self.counts.col])
        row = (np.cumsum(row_mask, dtype=np.int32) - 1)[self.counts.row[entry_indices]]
        column = (np.cumsum(column_mask, dtype=np.int32) - 1)[self.counts.col[entry_indices]]
        shape = (int(row_mask.sum()), int(column_mask.sum()))
        counts = coo_array((self.counts.data[entry_indices], (row, column)), shape=shape)
        report_arrays = (
            array[row_mask] for array in (self.token_counts, self.targets, self.patient_indices)
        )
        return NgramSample(counts, self.first_token_offsets[entry_indices], *report_arrays)

    def count_patients_per_feature(self, row_mask: BoolArray | None = None) -> IntArray:
        entry_mask = slice(None) if row_mask is None else row_mask[self.counts.row]
        features, patient_indices = sort_pairs(
            self.counts.col[entry_mask], self.patient_indices[self.counts.row[entry_mask]]
        )
        return np.bincount(
            features[find_run_starts(features, patient_indices)], minlength=self.counts.shape[1]
        )

    def compute_tfidf_values(self, tfidf: Tfidf) -> csr_array:
        return tfidf.transform(self.counts, self.first_token_offsets).tocsr()


@dataclass(frozen=True)
class Fold:
    """A train/test split, restricted to the n-grams of two or more training patients.

    This equals the vocabulary that the training reports alone would produce.
    """

    train: NgramSample
    test: NgramSample
    feature_indices: IntArray  # The index of each column in the cohort's vocabulary.
    ngram_lengths: IntArray
    patient_counts: IntArray  # The number of training patients with each n-gram.
    label_count: int
    finding_masks: BoolArray
    concept_directions: FloatArray  # The fold's rows of `build_direction_matrix`.

    def fit_tfidf(self, weighting: TfidfWeighting) -> Tfidf:
        return Tfidf.fit(self.train.counts, self.ngram_lengths, weighting)

    def compute_test_familiarity(self) -> Familiarity:
        test = self.test
        return compute_familiarity(
            test.counts,
            test.first_token_offsets,
            test.token_counts,
            self.ngram_lengths,
            self.patient_counts,
            self.finding_masks,
        )

    def compute_train_familiarity(self) -> Familiarity:
        """Return each training report's familiarity to a vocabulary that excludes its patient."""
        column_mask = self.patient_counts > 2
        subset = self.train.select_subset(
            np.ones(len(self.train.token_counts), dtype=bool), column_mask
        )
        other_patient_counts = self.patient_counts[column_mask] - 1
        return compute_familiarity(
            subset.counts,
            subset.first_token_offsets,
            subset.token_counts,
            self.ngram_lengths[column_mask],
            other_patient_counts,
            self.finding_masks[:, column_mask],
        )

    @cached_property
    def topics(self) -> NDArray[np.float32]:
        """The latent semantic analysis projection: one row per feature, one column per topic."""
        values = self.train.compute_tfidf_values(self.fit_tfidf(DEFAULT_WEIGHTING)).astype(
            np.float32
        )
        return np.ascontiguousarray(
            randomized_svd(values, TOPIC_COUNT, n_iter=2, random_state=0)[2].T
        )


@dataclass(frozen=True)
class CohortFeatures:
    vocabulary: Vocabulary
    all_reports: NgramSample
    concept_directions: FloatArray

    def build_fold(self, train_mask: BoolArray, test_mask: BoolArray) -> Fold:
        patient_counts = self.all_reports.count_patients_per_feature(train_mask)
        is_shared = patient_counts > 1
        if not is_shared.any():
            raise NightchartError(
                "The reports of different patients have no words in common, so no features can "
                "be learned. Check that the `text` column holds the reports."
            )
        return Fold(
            self.all_reports.select_subset(train_mask, is_shared),
            self.all_reports.select_subset(test_mask, is_shared),
            np.flatnonzero(is_shared),
            self.vocabulary.ngram_lengths[is_shared],
            patient_counts[is_shared],
            int(self.all_reports.targets.max()) + 1,
            self.vocabulary.finding_masks[:, is_shared],
            self.concept_directions[is_shared[: len(self.concept_directions)]],
        )


def count_features(
    corpus: Corpus, targets: IntArray, patient_indices: IntArray, labels: Sequence[str]
) -> CohortFeatures:
    """Learn the vocabulary of `corpus` and count its n-grams.

    Clears `corpus.facts` first, because this step is the peak of training's memory use.
    """
    corpus.facts.clear()
    _release_freed_memory()
    vocabulary, matches = Vocabulary.fit(corpus, patient_indices)
    token_counts, first_token_offsets = compute_first_token_offsets(corpus.tokens, matches)
    all_reports = NgramSample(
        matches.counts, first_token_offsets.astype(np.int32), token_counts, targets, patient_indices
    )
    del matches, first_token_offsets
    directions = build_direction_matrix(vocabulary.morphemes[: vocabulary.concept_count], labels)
    max_features = min(MAX_FEATURES, MAX_WEIGHTS // (int(targets.max()) + 1))
    if len(vocabulary) <= max_features:
        return CohortFeatures(vocabulary, all_reports, directions)

    # An n-gram is never more frequent than its prefix, so the retained n-grams still form a trie.
    patient_counts = all_reports.count_patients_per_feature()
    is_retained = (patient_counts > np.sort(patient_counts)[-max_features]) | (
        vocabulary.ngram_lengths <= 1
    )
    prefix, last_morpheme = np.divmod(vocabulary.keys[is_retained], len(vocabulary.morphemes))
    keys = np.append(0, np.cumsum(is_retained))[prefix] * len(vocabulary.morphemes) + last_morpheme
    all_rows = np.ones(len(targets), dtype=bool)
    return CohortFeatures(
        Vocabulary(vocabulary.morphemes, keys),
        all_reports.select_subset(all_rows, is_retained),
        directions,
    )


def _release_freed_memory() -> None:
    """Return freed heap memory to the OS. glibc retains it, and large arrays cannot reuse it."""
    with suppress(AttributeError):  # The C library is not glibc.
        ctypes.CDLL(None).malloc_trim(0)


def assign_folds(targets: IntArray, patient_indices: IntArray, seed: int) -> IntArray:
    """Return each report's fold index, stratified by label and grouped by patient."""
    patient_ids, dense_indices = np.unique(patient_indices, return_inverse=True)
    frequency_ranks = np.argsort(np.argsort(np.bincount(targets), kind="stable"))
    strata = np.full(len(patient_ids), len(frequency_ranks))
    # A patient with several labels is stratified by the rarest one.
    np.minimum.at(strata, dense_indices, frequency_ranks[targets])
    order = np.lexsort((np.random.default_rng(seed).random(len(patient_ids)), strata))
    fold_indices: IntArray = np.argsort(order)[dense_indices] % FOLD_COUNT
    return fold_indices
