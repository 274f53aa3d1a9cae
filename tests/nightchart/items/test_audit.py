"""Test the coverage, near-verbatim and redundancy results of an audit."""

import pytest

from nightchart.items.audit import audit
from nightchart.items.compare import compare
from nightchart.items.forms import Item
from nightchart.items.forms.item import prepend_stem
from web.pages.item_audit import write_audit

pytestmark = pytest.mark.slow

FORM_TEXTS = [
    "Often has difficulty sustaining attention in tasks or play",
    "Has trouble staying focused during lessons",
    "Has trouble staying focused in lessons",
    "Loses pencils and gloves",
    "Talks nonstop",
    "Seems sad",
    "",
]


def test_audit_reports_coverage_near_verbatim_items_and_redundancy(item_model):
    items = [Item(str(index), text) for index, text in enumerate(FORM_TEXTS, 1)]
    result = audit(items, item_model, reference_encoder=item_model.layers.encoder)
    [inattention] = result.domains
    assert len(result.missing) == 15
    assert [coverage.symptom for coverage in result.coverage if coverage.over_represented] == [
        "IA2"
    ]
    assert [entry.id for entry in result.not_adhd] == ["6"]
    assert result.skipped == [("7", "empty")]
    assert [(match.entry.id, match.symptom) for match in result.copies] == [("1", "IA2")]
    for pairs in (inattention.find_redundant_pairs(), inattention.get_most_similar_pairs()):
        assert [(pair.first.id, pair.second.id) for pair in pairs] == [("2", "3")]
    assert inattention.agreement[0] == pytest.approx(1)


def test_a_symptom_whose_only_item_needs_review_is_doubtful(item_model, tmp_path):
    result = audit([Item("1", "Habla demasiado"), Item("2", "Loses his pencils")], item_model)
    assert (result.covered, result.doubtful, len(result.missing)) == (["IA7"], ["HI6"], 16)
    write_audit(tmp_path / "page", "Form", result, "encoder", None)
    assert "symptoms covered, and 1 doubtful" in (tmp_path / "page").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("first", "second", "is_redundant"),
    [
        ("Sleeps too much", "Sleeps too little", False),
        ("잠을 너무 많이 잔다", "잠을 너무 적게 잔다", False),
        ("Appetite has increased", "Appetite has decreased", False),
        ("Gets along with classmates", "Does not get along with classmates", False),
        ("Waits his turn", "Cannot wait his turn", False),
        ("Often loses his homework", "Often forgets his homework", False),
        ("Sleeps too much", "Sleeps far too much", True),
    ],
)
def test_similar_items_are_redundant_only_with_the_same_meaning(
    item_model, first, second, is_redundant
):
    [domain] = audit([Item("1", first), Item("2", second)], item_model).domains
    domain.scores[:] = 0.95  # Force near-verbatim similarity, whatever the encoder computes.
    assert bool(domain.find_redundant_pairs()) == is_redundant


def test_similarity_excludes_a_shared_stem_and_mapping_includes_it(item_model):
    stem = "In the past six months, how often has your child had difficulty with"
    fragments = [Item("1", "Waiting his turn"), Item("2", "Remaining seated")]
    items = [prepend_stem(stem, fragment) for fragment in fragments]
    [expected_pair] = compare(fragments, item_model.layers)
    assert list(compare(items, item_model.layers)) == [expected_pair]
    result = audit(items, item_model)
    assert result.domains[0].scores[0, -1] == pytest.approx(expected_pair.semantic, abs=1e-4)
    assert [(entry.mapping.symptom, entry.mapping.reverse_worded) for entry in result.entries] == [
        ("HI8", False),
        ("HI2", False),
    ]
