"""Train the default item classifier on the statement bank.

`python -m nightchart.items.training` rebuilds the model that ships in the package.
"""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

import msgspec
import numpy as np

from nightchart.assets.paths import (
    DEFAULT_ENCODER,
    get_encoder_asset_name,
    is_quantized,
    locate_asset,
)
from nightchart.items.encoder import SentenceEncoder
from nightchart.items.fitting import IndexArray, fit_classifier
from nightchart.items.model import SHIPPED_MODEL_PATH, ItemModel
from nightchart.items.training_data import (
    Statement,
    compute_bank_digest,
    load_calibration_statements,
    load_criteria,
    load_training_statements,
)
from nightchart.modelfile import ModelFile
from nightchart.progress import ProgressCallback, ignore_progress

REVIEW_THRESHOLD = 0.85
SYMPTOM_REVIEW_THRESHOLD = 0.7
PROBE_TEXTS = [
    "Abandons a jigsaw puzzle halfway and never comes back to finish it",
    "Stands patiently in the lunch line",
    "Has a sore throat most mornings",
    "준비물을 어디에 두었는지 늘 모른다",
]
# Phrases that questionnaires add around a statement, and that must not change its label.
_ENGLISH_TEMPLATES = [
    "Often {}",
    "Frequently {}",
    "Sometimes {}",
    "How often is this true: {}?",
    "In the past six months, {}",
    "Over the last two weeks: {}",
    "Compared with others of the same age, {}",
    "{} (e.g., at home, at school or at work)",
    "{} more than most people",
]
_KOREAN_TEMPLATES = [
    "자주 {}",
    "종종 {}",
    "흔히 {}",
    "지난 6개월 동안 {}",
    "또래에 비해 {}",
    "{} (예: 집, 학교)",
]


def train_item_model(
    encoder: str, progress: ProgressCallback = ignore_progress, thread_count: int = 1
) -> ModelFile:
    """Train a model on `encoder`, whose asset must already be installed."""
    sentence_encoder = SentenceEncoder(
        locate_asset(get_encoder_asset_name(encoder)), thread_count, is_quantized(encoder)
    )
    examples, origin_indices = augment_statements(load_training_statements())
    embeddings = sentence_encoder.encode(
        [example.text for example in examples + load_calibration_statements()], progress
    )
    labels = sorted({example.label for example in examples})
    criterion_texts = [criterion.text for criterion in load_criteria()]
    file = ModelFile(
        "items",
        {
            "encoder": sentence_encoder.digest,
            "labels": labels,
            "review_below": REVIEW_THRESHOLD,
            "symptom_review_below": SYMPTOM_REVIEW_THRESHOLD,
            "uses_jamo": True,
            "quantised": is_quantized(encoder),
            "criteria": criterion_texts,
        },
        {
            **fit_classifier(
                examples, origin_indices, load_calibration_statements(), embeddings, progress
            ),
            "criteria": np.array(sentence_encoder.encode(criterion_texts)),
        },
        about={
            "summary": f"DSM-5 mapping for English and Korean items, on {encoder}",
            "encoder": encoder,
            "bank": compute_bank_digest(),
        },
    )
    del sentence_encoder
    results = msgspec.to_builtins(ItemModel(file).score(PROBE_TEXTS))
    return replace(
        file,
        probes=[
            {"text": text, **result} for text, result in zip(PROBE_TEXTS, results, strict=True)
        ],
    )


def augment_statements(statements: Sequence[Statement]) -> tuple[list[Statement], IndexArray]:
    """Append a templated copy of every third statement, and return each example's source index."""
    examples, origin_indices, choose = (
        list(statements),
        list(range(len(statements))),
        Random(0).choice,
    )
    for origin_index in range(0, len(statements), 3):
        text = statements[origin_index].text
        template = choose(_ENGLISH_TEMPLATES if text.isascii() else _KOREAN_TEMPLATES)
        if not template.startswith("{") and not text.startswith("I "):
            text = text[0].lower() + text[1:]
        examples.append(statements[origin_index]._replace(text=template.format(text)))
        origin_indices.append(origin_index)
    return examples, np.array(origin_indices)


if __name__ == "__main__":
    SHIPPED_MODEL_PATH.write_bytes(train_item_model(DEFAULT_ENCODER).to_bytes())
