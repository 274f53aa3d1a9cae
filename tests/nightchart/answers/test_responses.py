"""Every response file format gives the same scores. All responses are synthetic."""

import json

import openpyxl
import pytest

from nightchart.errors import NightchartError

LABELS = ["Never", "Rarely", "Sometimes", "Often", "Very Often"]
VALUES_BY_RESPONSE = {"a": [0, 1, 2, 3, 4, 4], "b": [2, 0, 0, 1, 0, 0]}
EXPECTED_TOTALS = [("a", 14), ("b", 3)]


def format_csv(*rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def build_wide_rows(heading, format_cell=str, id_heading="id"):
    rows = (
        [name, 99, *map(format_cell, reversed(values))]
        for name, values in VALUES_BY_RESPONSE.items()
    )
    return [[id_heading, "total", *map(heading.format, range(6, 0, -1))], *rows]


def build_fhir_response(name, values, build_answer=lambda value: {"valueInteger": value}, **fields):
    items = [
        {"linkId": str(number), "answer": [build_answer(value)]}
        for number, value in enumerate(values, 1)
    ]
    group = {"linkId": "part-a", "item": items}
    return {"resourceType": "QuestionnaireResponse", "id": name, "item": [group]} | fields


@pytest.mark.parametrize("heading", ["{}", "Q{}", "asrs_0{}", "문항 {}", "{}번", "{}. How often?"])
def test_wide_file_is_scored_with_each_heading_style(answers_cli, heading):
    assert answers_cli.get_totals(format_csv(*build_wide_rows(heading))) == EXPECTED_TOTALS
    labeled_rows = build_wide_rows(heading, LABELS.__getitem__, "Record ID")
    assert (
        answers_cli.get_totals(format_csv(["A title"], *labeled_rows, delimiter=";"))
        == EXPECTED_TOTALS
    )


def test_workbook_is_scored(answers_cli):
    workbook = openpyxl.Workbook()
    for row in [
        ["id", *range(1, 7)],
        *([name, *values] for name, values in VALUES_BY_RESPONSE.items()),
    ]:
        workbook.active.append(row)
    workbook.save("answers.xlsx")
    results = answers_cli.run_command("score", "answers.xlsx", "--key", "asrs-v1.1")
    assert [
        (result["id"], result["scales"]["total"]["value"]) for result in results
    ] == EXPECTED_TOTALS


def test_long_file_with_several_instruments_requires_the_instrument_option(answers_cli):
    rows = [
        [index, name, "p", "ASRS", index + 1, values[index]]
        for index in range(6)
        for name, values in VALUES_BY_RESPONSE.items()
    ]
    header = ["id", "response_id", "patient_id", "instrument", "item_id", "value"]
    content = format_csv(
        header, *rows, [7, "a", "p", "asrs.", "total", 14], [8, "c", "p", "PHQ", 1, 5]
    )
    with pytest.raises(NightchartError, match=r"'ASRS', 'PHQ'.*--instrument"):
        answers_cli.score_file(content)
    assert answers_cli.get_totals(content, "--instrument", "asrs") == [
        *EXPECTED_TOTALS,
        ("c", "no_key"),
    ]


def test_rows_are_merged_only_if_their_grouping_fields_match(answers_cli):
    rows = [
        ["p", informant, *VALUES_BY_RESPONSE[response_id]]
        for informant, response_id in ["xa", "yb", "yb", "za", "zb"]
    ]
    rows.append(["", "x", *VALUES_BY_RESPONSE["a"]])
    content = format_csv(["id", "informant", *range(1, 7)], *rows)
    no_id = (None, "no_id")
    assert answers_cli.get_totals(content) == [
        ("p", 14),
        ("p", 3),
        ("p", "conflicting_answers"),
        no_id,
    ]
    assert answers_cli.get_totals("response_" + content) == [("p", "merged_responses"), no_id]


def test_redcap_events_and_repeats_are_separate_responses(answers_cli):
    header = ["record_id", "redcap_event_name", "redcap_repeat_instance", "phq_1"]
    content = format_csv(
        [*header, *(f"asrs_{number}" for number in range(1, 7)), "asrs_complete"],
        [7, "base", "", 3, *[""] * 7],
        *(
            [7, "visit", number, "", *values, 2]
            for number, values in enumerate(VALUES_BY_RESPONSE.values(), 1)
        ),
    )
    assert answers_cli.get_totals(content) == [
        ("7/base", "no_answers"),
        ("7/visit/1", 14),
        ("7/visit/2", 3),
    ]


def test_missing_and_ambiguous_columns_are_reported(answers_cli):
    [result] = answers_cli.score_file("id,1,2,3,4,5\na,0,1,2,3,4\n")
    assert (result["scales"]["total"]["low"], result["scales"]["total"]["high"]) == (10, 14)
    assert "count as blank: 6." in answers_cli.stderr
    with pytest.raises(NightchartError, match=r"no column for an item.*\[columns\]"):
        answers_cli.score_file("id,phq_1\na,1\n")
    with pytest.raises(NightchartError, match="could both be"):
        answers_cli.score_file("id,1,Q1\na,1,2\n")
    assert answers_cli.get_totals("id,item,value\na,fidget,1\n") == [("a", "unknown_items")]


def make_weighted_answer_builder(extension):
    url = f"http://hl7.org/fhir/StructureDefinition/{extension}"
    return lambda value: {
        "valueCoding": {"code": str(value + 1), "extension": [{"url": url, "valueDecimal": value}]}
    }


@pytest.mark.parametrize(
    "build_answer",
    [
        lambda value: {"valueDecimal": value},
        lambda value: {"valueInteger": float(value)},
        lambda value: {"valueString": LABELS[value]},
        lambda value: {"valueCoding": {"code": str(value + 1), "display": LABELS[value]}},
        *map(
            make_weighted_answer_builder,
            ["itemWeight", "ordinalValue", "questionnaire-ordinalValue"],
        ),
    ],
)
def test_fhir_ndjson_and_bundle_give_the_same_totals(answers_cli, build_answer):
    resources = [
        build_fhir_response(name, values, build_answer)
        for name, values in VALUES_BY_RESPONSE.items()
    ]
    entries = [{"resource": resource} for resource in [{"resourceType": "Patient"}, *resources]]
    bundle = json.dumps({"resourceType": "Bundle", "entry": entries}, indent=2)
    for content in ("\r\n".join(map(json.dumps, resources)), "\ufeff" + bundle):
        assert answers_cli.get_totals(content, name="answers.json") == EXPECTED_TOTALS


def test_invalid_fhir_resource_does_not_affect_the_others(answers_cli):
    resources = [
        build_fhir_response("a", VALUES_BY_RESPONSE["a"]),
        build_fhir_response("b", VALUES_BY_RESPONSE["b"], status="entered-in-error"),
        build_fhir_response("c", VALUES_BY_RESPONSE["b"], item=3),
        build_fhir_response("d", VALUES_BY_RESPONSE["b"], lambda _: {"valueDate": "2020"}),
    ]
    content = "\n".join(["# A note", *map(json.dumps, resources), '{"resourceType": "Quest'])
    totals = [total for _, total in answers_cli.get_totals(content, name="answers.ndjson")]
    assert totals == [14, "withdrawn", "unreadable", "unknown_code", "unreadable"]


@pytest.mark.parametrize(
    ("status_headings", "statuses"),
    [
        (["intake_complete", "asrs_complete", "phq_complete"], ["0", "1", "2"]),
        (["intake_complete", "Adult Form Complete", "phq_complete"], ["0", "1", "2"]),
        (["Complete?"] * 3, ["Incomplete", "Unverified", "Complete"]),
    ],
)
def test_redcap_repeat_uses_its_base_row_and_form_status(answers_cli, status_headings, statuses):
    header = ["record_id", "redcap_event_name", "redcap_repeat_instance", "mrn", "age"]
    values, incomplete, complete = VALUES_BY_RESPONSE["a"], statuses[0], statuses[2]
    content = format_csv(
        [*header, status_headings[0], *range(1, 7), *status_headings[1:]],
        *(
            [7, "base", number, "", "", incomplete, *values, status, incomplete]
            for number, status in enumerate(statuses, 1)
        ),
        [7, "base", "", "P1", "200", complete, *[""] * 8],
        [7, "later", 1, "", "", "", *values[:5], "UNK", complete, ""],
        [8, "base", 1, "", "", "", *values, complete, ""],
    )
    assert [(row["patient_id"], row["reason"]) for row in answers_cli.score_file(content)] == [
        ("P1", "not_final"),
        ("P1", "not_final"),
        ("P1", "invalid_age"),  # The base row's age, which the later event does not take.
        ("P1", "no_answers"),
        ("P1", None),
        (None, None),
    ]


def score_resources(answers_cli, resources, *options):
    content = "\n".join(map(json.dumps, resources))
    return answers_cli.score_file(content, *options, name="answers.ndjson")


def test_fhir_references_give_the_patient_id(answers_cli):
    subjects = [
        ({"reference": "Patient/P1"}, "P1"),
        ({"reference": "https://fhir.example/R4/Patient/P1"}, "P1"),
        ({"reference": "https://fhir.example/Patient/P1/_history/2"}, "P1"),
        ({"reference": "Patient?identifier=https://example.org/Mrn%7CP1"}, "P1"),
        ({"reference": "urn:uuid:1"}, "P1"),
        ({"identifier": {"value": "P1"}}, "P1"),
        ({"reference": "#contained"}, None),
        ({"reference": "Group/G1"}, None),
        ({"display": "A name"}, None),
    ]
    entries = [{"fullUrl": "urn:uuid:1", "resource": {"resourceType": "Patient", "id": "P1"}}] + [
        {"resource": build_fhir_response(None, [1] * 6, subject=subject, source=subject)}
        for subject, _ in subjects
    ]
    entries[1]["resource"]["identifier"] = {"value": "form-1"}
    results = score_resources(answers_cli, [{"resourceType": "Bundle", "entry": entries}])
    assert [result["patient_id"] for result in results] == [expected for _, expected in subjects]
    assert [result["id"] for result in results[:3]] == ["form-1", "#2", "#3"]
    assert [results[index]["informant"] for index in (2, -1)] == ["Patient/P1", "A name"]


def test_only_the_newest_fhir_version_is_read(answers_cli):
    history = [
        {"resource": build_fhir_response("a", [1] * 6, status="entered-in-error")},
        {"request": {"method": "DELETE", "url": "QuestionnaireResponse/b"}},
        *({"resource": build_fhir_response(name, [1] * 6)} for name in "ab"),
    ]
    resources = [
        {"resourceType": "Bundle", "type": "history", "entry": history},
        build_fhir_response("c", [1] * 6, meta={"versionId": "9"}),
        build_fhir_response("c", [2] * 6, meta={"versionId": "10"}),
        build_fhir_response("d", [3] * 6, meta={"lastUpdated": "2026-03-02T01:00:00Z"}),
        build_fhir_response("d", [1] * 6, meta={"lastUpdated": "2026-03-02T09:00:00+09:00"}),
    ]
    totals = answers_cli.get_totals("\n".join(map(json.dumps, resources)), name="answers.ndjson")
    assert totals == [("a", "withdrawn"), ("b", "withdrawn"), ("c", 12), ("d", 18)]


def test_versions_of_a_questionnaire_are_one_instrument_unless_one_is_selected(answers_cli):
    urls = ["https://example.org/asrs|1.0", "https://example.org/asrs"]
    resources = [build_fhir_response(None, [1] * 6, questionnaire=url) for url in urls]
    assert [result["reason"] for result in score_resources(answers_cli, resources)] == [None, None]
    results = score_resources(answers_cli, resources, "--instrument", urls[0])
    assert [result["reason"] for result in results] == [None, "no_key"]


def test_fhir_quantity_is_an_answer_unless_it_is_a_bound(answers_cli):
    resources = [
        build_fhir_response("a", [0, 3], lambda value: {"valueQuantity": {"value": value}}),
        build_fhir_response("b", [3], lambda _: {"valueQuantity": {"value": 3, "comparator": "<"}}),
    ]
    exact, bound = score_resources(answers_cli, resources)
    assert (exact["scales"]["total"]["low"], bound["reason"]) == (3, "unknown_code")
