"""Choose the labels that each text's top label is explained against: its rivals.

If the labels are diagnoses, each diagnosis has its own rival. Against the runner-up alone, a
symptom of ADHD would be no evidence for the label "ADHD" whenever "both" came second.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nightchart.arrays import BoolArray, FloatArray
from nightchart.reports.consistency.label_mapping import map_labels

EXPLAINED_LABEL_COUNT = 3  # The diagnoses that this many top labels disagree about are explained.


@dataclass(frozen=True)
class Contrast:
    """Each array has a row for each text and, if it has two axes, a column for each diagnosis."""

    diagnoses: list[str]
    top_names: NDArray[np.object_]
    runner_up_names: NDArray[np.object_]
    rival_names: NDArray[np.object_]
    is_explained: BoolArray
    is_in_top_label: BoolArray
    margin_weights: FloatArray  # One column for each label: the top label less its rivals' mean.


class LabelContrasts:
    def __init__(self, labels: Sequence[str]) -> None:
        meanings = map_labels(labels).values()
        self._labels = np.array(labels, dtype=object)
        self._diagnoses = sorted({name for meaning in meanings for name in meaning.diagnoses})
        self._membership = np.array(
            [[name in meaning.diagnoses for name in self._diagnoses] for meaning in meanings],
            dtype=bool,
        )
        self._distances = (self._membership[:, None] != self._membership).sum(axis=2)

    def build_contrast(self, scores: FloatArray) -> Contrast:
        """A diagnosis's rival disagrees with the top label about it, and about the fewest others.

        Of several such labels it is the likeliest. If no diagnosis is explained, the only rival is
        the runner-up.
        """
        order = np.argsort(-scores, axis=1, kind="stable")
        rows, top_labels = np.arange(len(scores)), order[:, 0]
        is_in_top_label = self._membership[top_labels]
        # The axes are text, label in descending order of score, and diagnosis.
        disagrees = self._membership[order] != is_in_top_label[:, None]
        distances = self._distances[top_labels[:, None], order]
        ranks = np.where(disagrees, distances[:, :, None], np.inf).argmin(axis=1)
        rivals = np.take_along_axis(order, ranks, axis=1)
        is_explained = disagrees[:, :EXPLAINED_LABEL_COUNT].any(axis=1)

        is_rival = np.zeros(scores.shape, dtype=bool)
        is_rival[is_explained.nonzero()[0], rivals[is_explained]] = True
        is_rival[rows, order[:, 1]] |= ~is_explained.any(axis=1)
        margin_weights = is_rival / -is_rival.sum(axis=1, keepdims=True)
        margin_weights[rows, top_labels] = 1
        return Contrast(
            self._diagnoses,
            self._labels[top_labels],
            self._labels[order[:, 1]],
            self._labels[rivals],
            is_explained,
            is_in_top_label,
            margin_weights,
        )
