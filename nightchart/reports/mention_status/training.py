"""Rebuild the model from the banks: `python -m nightchart.reports.mention_status.training`."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from nightchart.hash_index import HashIndex
from nightchart.modelfile import ModelFile
from nightchart.reports.extraction.diagnoses import apply_status_rules
from nightchart.reports.mention_status import MODEL_PATH, STATUSES
from nightchart.reports.mention_status.features import MentionFeatures, compute_features
from nightchart.text.pipeline import annotate_texts

# To add a diagnosis, remove one, or refine a status.
MIN_PROBABILITIES = {"add": 0.65, "remove": 0.85, "refine": 0.6}

_INVERSE_REGULARIZATION = 1.0
_MENTION_WEIGHT = 2.0  # Real conclusions have more incidental mentions than the banks.
_VARIANT_COUNT = 4  # Of each sentence, with other names and openings.
_HEADING = "Summary\n"
_NAMES = {
    "en": (
        *("ADHD", "intellectual disability", "autism spectrum disorder", "dyslexia"),
        *("major depressive disorder", "social anxiety disorder", "ADHD, combined presentation"),
        *("a mild intellectual disability", "a language disorder", "Tourette syndrome", "PTSD"),
    ),
    "ko": (
        *("ADHD", "지적장애", "자폐스펙트럼장애", "난독증", "주요우울장애", "경계선 지능"),
        *("경도 지적장애", "부주의 우세형 ADHD", "틱장애", "조현병", "적대적 반항장애"),
    ),
}
# Words that say nothing of a status, since a report's sentences are longer than the bank's.
_OPENINGS = {
    "en": (
        *("Overall, ", "In summary, ", "On the basis of the history and the ratings, "),
        *("Given the results above, ", "Taken together, ", "However, ", "In my opinion "),
        *("His effort was good and ", "Sleep and appetite are normal, and ", "At age 9, "),
    ),
    "ko": (
        *("종합하면 ", "이상의 결과로 보아 ", "면담과 검사 결과를 종합할 때 ", "한편 ", "아울러 "),
        *("학교와 가정에서 어려움이 이어지고 있어 ", "검사에는 협조적이었으며 ", "따라서 환아는 "),
    ),
}
# The bank has the particles that follow a vowel.
_PARTICLES_AFTER_CONSONANT = {
    "가": "이",
    "를": "을",
    "는": "은",
    "와": "과",
    "로": "으로",
    "라": "이라",
    "나": "이나",
    "란": "이란",
    "였": "이었",
}


def train_model() -> ModelFile:
    texts, offsets, statuses = zip(*_iter_examples(random.Random(0)), strict=True)
    annotated = annotate_texts(texts)
    mentions, rule_statuses, _, phrases, *_ = apply_status_rules(annotated)
    text_indices = annotated.find_text_indices(mentions.starts)
    starts, ends = annotated.to_original_spans(*mentions.bounds)
    name_starts, name_ends = np.array(offsets)[text_indices].T
    is_target = (starts < name_ends) & (ends > name_starts)
    features = compute_features(annotated, rule_statuses[is_target], phrases[is_target])
    # Every third example lacks the rule's decision, so that the words alone can overrule it.
    is_kept = ~features.is_decision | (features.mention_indices % 3 > 0)
    features = MentionFeatures._make(column[is_kept] for column in features)
    keys = np.unique(features.keys)
    matrix = features.build_matrix(HashIndex(keys), int(is_target.sum())).astype(np.float64)
    labels = [STATUSES.index(statuses[index]) for index in text_indices[is_target]]
    classifier = LogisticRegression(C=_INVERSE_REGULARIZATION, fit_intercept=False, max_iter=500)
    weights = np.where(np.array(labels) == STATUSES.index("mention"), _MENTION_WEIGHT, 1.0)
    classifier.fit(matrix, labels, sample_weight=weights)
    arrays = {"keys": keys, "weights": classifier.coef_.T.astype(np.float16)}
    return ModelFile("mention_status", {"min_probabilities": MIN_PROBABILITIES}, arrays)


def _iter_examples(generator: random.Random) -> Iterator[tuple[str, tuple[int, int], str]]:
    """Yield each text, the bounds of the name of its target diagnosis, and that one's status."""
    for language, names in _NAMES.items():
        status = ""
        path = Path(__file__).with_name(f"bank-{language}.txt")
        for line in path.read_text(encoding="utf-8").splitlines():
            if section := re.fullmatch(r"\[(\w+)\]", line):
                status = section[1]
            elif "{}" in line and not line.startswith("#"):
                for variant in range(_VARIANT_COUNT):
                    name, other_name = generator.sample(names, 2)
                    opening = generator.choice(_OPENINGS[language]) if variant % 2 else ""
                    prefix, suffix = (_HEADING + opening + line).split("{}")
                    prefix = _join_name(other_name, prefix.split("{other}"))
                    suffix = _join_name(other_name, suffix.split("{other}"))
                    bounds = len(prefix), len(prefix) + len(name)
                    yield _join_name(name, [prefix, suffix]), bounds, status


def _join_name(name: str, parts: list[str]) -> str:
    """Join `parts` with `name`, and make each Korean particle agree with it."""
    has_final_consonant = name[-1] >= "가" and (ord(name[-1]) - ord("가")) % 28
    particles = _PARTICLES_AFTER_CONSONANT if has_final_consonant else {}
    return name.join(
        [parts[0], *(particles.get(part[:1], part[:1]) + part[1:] for part in parts[1:])]
    )


if __name__ == "__main__":
    MODEL_PATH.write_bytes(train_model().to_bytes())
