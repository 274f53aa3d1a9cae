"""Build the model file of a fitted model, with its probes."""

from dataclasses import replace
from typing import Any

import numpy as np

from nightchart.modelfile import ModelFile
from nightchart.reports.abstention import AbstentionPolicy
from nightchart.reports.model import ReportModel
from nightchart.reports.training.classifiers import FittedModel
from nightchart.reports.training.features import CohortFeatures

# Synthetic, with the negators, prefixes, compounds and inflections on which analyzers differ.
_PROBE_SENTENCES = (
    "아동은 수업에 집중하지 못하였고 과잉행동과 부주의가 두드러졌으나 불안정한 정서는 없었다. "
    "지적 기능은 또래보다 낮지 않으며, 어려운 과제를 쉽게 포기했다.",
    "The child can't wait his turn, and loses pencils. Adaptive abilities were not impaired.",
)
# Only the plainest denial, relative and score, which no later rule and no site's words may change.
_CLINICAL_PROBE = (
    "No attention problems.\n\nHis brother is restless.\n\n과잉행동은 없었다.\n\nFSIQ = 55"
)
_PROBE_WORD_COUNT = 200


def build_model_file(
    model: FittedModel,
    policy: AbstentionPolicy,
    features: CohortFeatures,
    settings: dict[str, Any],
    metadata: dict[str, Any],
    is_demo: bool,
) -> ModelFile:
    """Serialize `model`. `settings` holds the values that are not fitted, such as the labels."""
    vocabulary = features.vocabulary
    patient_counts = features.all_reports.count_patients_per_feature()
    settings = settings | {
        "morphemes": vocabulary.morphemes,
        "weighting": model.tfidf.weighting.to_settings(),
        "judge": policy.to_settings(),
        "has_finding_features": settings["reading"] == "clinical",
    }
    arrays = model.classifier.to_arrays()
    arrays.update(keys=vocabulary.keys, scale=model.tfidf.scale, patients=patient_counts)
    model_file = ModelFile("reports", settings, arrays, about=metadata, demo=is_demo, format=3)

    # The most frequent words exercise the classifier on any corpus. Sorted alphabetically, one per
    # sentence, they cannot reproduce a patient's text.
    morphemes = vocabulary.morphemes
    common_indices = np.sort(
        np.argsort(-patient_counts[: len(morphemes)], kind="stable")[:_PROBE_WORD_COUNT]
    )
    common_word_text = ". ".join(filter(str.isalpha, (morphemes[word] for word in common_indices)))
    report_model = ReportModel(model_file)
    probes = [report_model.build_probe(text) for text in [*_PROBE_SENTENCES, common_word_text]]
    if report_model.feature_mode == "clinical":
        probes.append(report_model.build_probe(_CLINICAL_PROBE, "clinical"))
    return replace(model_file, probes=probes)
