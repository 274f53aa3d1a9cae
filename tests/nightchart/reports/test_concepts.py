"""Test the concepts that facts become, their clinical directions, and each label's rivals."""

import numpy as np
import pytest

from nightchart.reports.concepts import iter_finding_features, list_findings, parse_concept
from nightchart.reports.contrast import LabelContrasts
from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts

ID = "intellectual_disability"


@pytest.mark.parametrize(
    ("name", "diagnosis", "direction", "is_sign"),
    [
        ("#symptom.HI1=present", "adhd", 1, True),
        ("#symptom.adaptive_social=negated", ID, -1, False),
        ("#symptom.adhd.present≥4", "adhd", 1, True),
        ("#score.inattention=clinical", "adhd", 1, True),
        ("#score.inattention=borderline", "adhd", 1, False),
        ("#score.depression=normal", "depression", -1, False),
        ("#score.memory=clinical", None, 0, True),
        ("#diagnosis.adhd=affirmed", "adhd", 1, False),
        ("#diagnosis.선택적-함구증 v1.2=excluded", "선택적-함구증 v1.2", -1, False),
        ("#fsiq<70", ID, 1, False),
        ("#fsiq≥85", ID, -1, False),
        ("#fsiq<110", None, 0, False),
        ("#fsiq≥60", None, 0, False),
        ("#wmi≥100", None, 0, False),
    ],
)
def test_concept_has_its_clinical_meaning(name, diagnosis, direction, is_sign):
    concept = parse_concept(name)
    assert (concept.diagnosis, concept.direction, concept.is_sign) == (
        diagnosis,
        direction,
        is_sign,
    )


def test_only_current_scores_with_an_interpretation_are_findings():
    expected = {
        "FSIQ = 70": ["#score.intelligence=clinical"],
        "FSIQ = 74": ["#score.intelligence=borderline"],
        "FSIQ = 78": [],
        "FSIQ = 80, Working Memory 112": ["#score.intelligence=normal"],
        "In 2019 his FSIQ was 60. Today his FSIQ is 90.": ["#score.intelligence=normal"],
        "부모용 K-ARS 총점 14점": ["#score.adhd=normal"],
    }
    all_facts = extract_facts(annotate_texts(list(expected)))
    names = [[finding[0] for finding in list_findings(facts)] for facts in all_facts]
    assert dict(zip(expected, names, strict=True)) == expected


def test_repeated_symptom_counts_once_and_a_diagnosis_is_no_feature():
    names = [*["#symptom.IA1=present"] * 3, "#symptom.HI1=present", "#diagnosis.adhd=affirmed"]
    features = list(iter_finding_features([(name, 0, 1, True) for name in names]))
    assert features[0] == (names[0], "#symptom.adhd.present≥1", "#symptom.adhd.present≥2")
    assert features[-1] == ()


@pytest.mark.parametrize(
    ("scores", "margin_weights"),
    [
        ({"ADHD": 4, "both": 3, "ID": 2, "other": 1}, [1, -0.5, 0, -0.5]),
        ({"both": 4, "other": 3, "ID": 2, "ADHD": 1}, [1, 0, -0.5, -0.5]),
        ({"ADHD": 2, "ID": 1}, [1, -1]),
        ({"mild ID": 4, "moderate ID": 3, "other": 2}, [1, 0, -1]),
        ({"mild ID": 4, "moderate ID": 3, "severe ID": 2}, [1, -1, 0]),
        ({"sports": 3, "music": 1, "politics": 2}, [1, 0, -1]),
    ],
)
def test_each_diagnosis_has_the_nearest_rival(scores, margin_weights):
    contrast = LabelContrasts(list(scores)).build_contrast(np.array([list(scores.values())], float))
    assert contrast.margin_weights.tolist() == [margin_weights]
