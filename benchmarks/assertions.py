"""Measure the assertion rules' accuracy on held-out sentences and on a public data set.

The held-out sentences were written after the rules. They are model-written and model-labelled; no
clinician has reviewed them. A sentence that is used to develop a rule moves to the tests.
"""

from collections import Counter, defaultdict
from pathlib import Path
from typing import get_args

from benchmarks.data import format_table, read_dataset
from nightchart.results import Assertion
from nightchart.text import assertion_at

SENTENCES_PATH = Path(__file__).with_name("assertion_sentences.tsv")
LANGUAGES = {"ko": "Korean", "en": "English"}


def measure(data_directory: Path) -> str:
    return f"{_build_accuracy_table()}\n\n{_build_negation_table(data_directory)}"


def _build_negation_table(data_directory: Path) -> str:
    """Evaluate negation on the NegEx reference set, which has no `possible` class.

    The set is held out: never use it to develop a rule.
    """
    counts: Counter[tuple[bool, bool]] = Counter()
    for row in read_dataset(data_directory, "en_assertions"):
        predicted = assertion_at(row["sentence"], int(row["start"]), int(row["end"]))
        counts[row["assertion"] == "negated", predicted == "negated"] += 1
    true_positives, false_negatives, false_positives = (
        counts[True, True],
        counts[True, False],
        counts[False, True],
    )
    scores = (
        true_positives / (true_positives + false_positives),
        true_positives / (true_positives + false_negatives),
        2 * true_positives / (2 * true_positives + false_negatives + false_positives),
    )
    cells = [
        f"`en_assertions`, {counts.total():,} sentences",
        *(f"{score:.3f}" for score in scores),
    ]
    return format_table(["Negation", "Precision", "Recall", "F1"], [cells])


def _build_accuracy_table() -> str:
    outcomes: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for row in SENTENCES_PATH.read_text(encoding="utf-8").splitlines()[1:]:
        language, expected, marked_sentence = row.split("\t")
        prefix, quote, suffix = (
            marked_sentence.replace(r"\n", "\n").replace(r"\t", "\t").split("**")
        )
        predicted = assertion_at(prefix + quote + suffix, len(prefix), len(prefix + quote))
        outcomes[language, expected].append(predicted == expected)
        outcomes[language, "all"].append(predicted == expected)

    lines = [f"| Assertion | {' | '.join(LANGUAGES.values())} |", "| --- | --- | --- |"]
    for assertion in (*get_args(Assertion), "all"):
        cells = (_format_accuracy(outcomes[language, assertion]) for language in LANGUAGES)
        lines.append(f"| {assertion} | {' | '.join(cells)} |")
    return "\n".join(lines)


def _format_accuracy(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.2f} ({sum(outcomes)} of {len(outcomes)})"
