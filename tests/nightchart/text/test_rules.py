"""Every rule has a unique id and decides a candidate in its own example."""

import numpy as np
import pytest

from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts
from nightchart.text.rules import load_rule_sets

RULES = [(name, rule) for name, rule_set in load_rule_sets().items() for rule in rule_set.rules]


@pytest.fixture(scope="module")
def decisions():
    """Each example, with the kind and the rule of each decision in it."""
    examples = [rule.example for _, rule in RULES]
    annotated = annotate_texts(examples, trace=True)
    extract_facts(annotated)
    text_indices = annotated.find_text_indices(np.array([entry.start for entry in annotated.trace]))
    return {
        (examples[index], entry.kind, entry.rule)
        for index, entry in zip(text_indices, annotated.trace, strict=True)
    }


@pytest.mark.parametrize(("name", "rule"), RULES, ids=[f"{name}.{rule.id}" for name, rule in RULES])
def test_rule_decides_its_example(name, rule, decisions):
    assert (rule.example, name, rule.id) in decisions


def test_rule_ids_are_unique():
    assert len({(name, rule.id) for name, rule in RULES}) == len(RULES)
