"""Draft keys from synthetic forms with the real item model, and score responses with them."""

import csv
import json
from pathlib import Path

import pytest

from nightchart.answers.choices import FormField, parse_choices
from nightchart.answers.draft import DraftQuestion, draft_key
from nightchart.answers.keyfiles import find_key, load_key
from nightchart.errors import NightchartError
from nightchart.items.forms import Item
from nightchart.results import ItemMapping

ITEM_TEXTS = ["Is easily distracted", "Waits his turn patiently", "Has a poor appetite"]
CHOICES = "1, Never | 2, Sometimes | 3, Often | 4, Very often | 9, Don't know"


def write_dictionary(texts):
    with Path("form.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["field_name", "form_name", "field_type", "field_label", "choices"],
                ["sex", "home", "radio", "Sex", "1, Male | 2, Female"],
                *(
                    [f"h{number}", "home", "radio", text, CHOICES]
                    for number, text in enumerate(texts, 1)
                ),
                ["pain", "other", "yesno", "Has pain", ""],
            ]
        )


@pytest.mark.slow
@pytest.mark.usefixtures("item_model")
def test_a_redcap_form_is_drafted_and_scores_exports_with_codes_or_labels(answers_cli):
    write_dictionary(ITEM_TEXTS)
    command = ["draft", "form.csv", "--instrument", "home", "--out"]
    answers_cli.run_command(*command, "key.toml")
    key = find_key("key.toml")
    assert [(item.symptom, item.reversed, item.counts_from) for item in key.items.values()] == [
        ("IA8", False, 2),
        ("HI8", True, 2),
        (None, False, None),
    ]
    [coded_result] = answers_cli.score_file("record_id,sex,h1,h2,h3\n1,2,3,1,9\n", key="key.toml")
    assert "drafted" in answers_cli.stderr
    labeled_csv = f"Record ID,{','.join(ITEM_TEXTS)}\n1,Often,Never,Don't know\n"
    assert answers_cli.score_file(labeled_csv, key="key.toml") == [coded_result]
    assert (coded_result["scales"]["total"]["low"], coded_result["scales"]["total"]["high"]) == (
        5,
        8,
    )
    assert coded_result["symptom_states"] == {"IA8": "present", "HI8": "present"}

    with pytest.raises(NightchartError, match="exists"):
        answers_cli.run_command(*command, "key.toml")
    assert key.wording == key.compute_wording_digest(dict(zip(key.items, ITEM_TEXTS, strict=True)))
    assert key.wording != key.compute_wording_digest(
        dict(zip(key.items, ITEM_TEXTS[::-1], strict=True))
    )


@pytest.mark.slow
@pytest.mark.usefixtures("item_model")
def test_a_fhir_form_keeps_its_weights(answers_cli):
    weight_url = "http://hl7.org/fhir/StructureDefinition/itemWeight"
    concepts = [
        {"code": code, "extension": [{"url": weight_url, "valueDecimal": value}]}
        for code, value in {"much": 5, "little": 1}.items()
    ]
    option_sources = [
        {"answerOption": [{"valueCoding": concept} for concept in concepts]},
        {"answerValueSet": "#v"},
    ]
    form = {
        "resourceType": "Questionnaire",
        "contained": [{"resourceType": "ValueSet", "id": "v", "expansion": {"contains": concepts}}],
        "item": [
            {"linkId": f"1.{number}", "type": "choice", "text": ITEM_TEXTS[number]} | option_source
            for number, option_source in enumerate(option_sources)
        ],
    }
    Path("form.json").write_text(json.dumps(form))
    answers_cli.run_command("draft", "form.json", "--out", "key.toml")
    assert answers_cli.get_totals("id,1.0,1.1\na,much,little\n", key="key.toml") == [("a", 10)]


def build_draft(choices, mapping, text="Fidgets"):
    question = DraftQuestion(Item("1", text), FormField(parse_choices(choices), text), mapping)
    return draft_key("form", [question])


def test_uncertain_item_gets_no_symptom_and_item_text_is_escaped():
    uncertain_mapping = ItemMapping("needs_review", "low_confidence", "inattention", "IA1")
    draft = build_draft(
        "1, Often | 2, Seldom | 3, Never", uncertain_mapping, 'A "b"\n[scales]\x7f\\'
    )
    key = load_key(draft.text)
    assert (draft.uncertain_items, key.items["1"].symptom, list(key.scales)) == (
        ["1"],
        None,
        ["total"],
    )
    assert [key.get_option_value("default", code) for code in "123"] == [2, 1, 0]


def test_form_without_options_raises_error_naming_the_options_flag():
    with pytest.raises(NightchartError, match="--options"):
        build_draft("", ItemMapping("scored", None, "inattention", "IA1"))
