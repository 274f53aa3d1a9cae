import json
import zipfile
from pathlib import Path

import pytest

from nightchart.errors import NightchartError
from nightchart.items.forms import Item, read_items
from nightchart.items.preprocessing import clean_item_text

QUESTIONNAIRE = {
    "resourceType": "Questionnaire",
    "title": "Intake",
    "item": [
        {"linkId": "intro", "type": "display", "text": "Please answer all"},
        {
            "linkId": "g",
            "type": "group",
            "item": [
                {"linkId": "01", "type": "choice", "text": "Loses things"},
                {"linkId": "02", "type": "choice", "code": [{"display": "Hums"}]},
            ],
        },
    ],
}
EXPECTED_ITEMS = [Item("01", "Loses things", "Intake"), Item("02", "Hums", "Intake")]


@pytest.fixture
def read_form(tmp_path):
    def read_form(content, encoding="utf-8"):
        path = tmp_path / "form"
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding)
        return read_items(path)

    return read_form


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_fhir_questions_are_read_at_any_depth(read_form, encoding):
    bundle = {"resourceType": "Bundle", "entry": [{"resource": QUESTIONNAIRE}]}
    assert read_form(QUESTIONNAIRE, encoding) == read_form(bundle, encoding) == EXPECTED_ITEMS


@pytest.mark.parametrize(
    "header",
    [
        "Variable / Field Name,Form Name,Field Type,Field Label",
        "field_name,form_name,field_type,field_label",
    ],
)
def test_redcap_dictionary_is_read_with_either_header(read_form, header):
    rows = "intro,Intake,descriptive,Hello\n01,Intake,radio,Loses things\n02,Intake,radio,Hums\n"
    assert read_form(f"{header}\n{rows}") == EXPECTED_ITEMS


def test_items_without_ids_are_numbered(read_form):
    assert read_form("text\nLoses things\nHums\n") == [Item("1", "Loses things"), Item("2", "Hums")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"resourceType": "QuestionnaireResponse"}, "contains no Questionnaire"),
        ({"resourceType": "Questionnaire", "item": ["a"]}, "not a valid FHIR"),
        ({"resourceType": "Questionnaire"}, "contains no items"),
        ("id,wording\n1,Hums\n", "no column named 'text'"),
    ],
)
def test_file_without_items_raises_with_the_cause(read_form, content, message):
    with pytest.raises(NightchartError, match=message):
        read_form(content)


HEADER = (
    "Variable / Field Name,Form Name,Section Header,Field Type,Field Label,"
    '"Choices, Calculations, OR Slider Labels",Text Validation Type OR Show Slider Number,'
    "Matrix Group Name,Field Annotation\n"
)
STEM = "How often does your child have difficulty"


def get_texts_by_id(items):
    return {item.id: item.text for item in items}


def build_questionnaire(*items, **fields):
    return {"resourceType": "Questionnaire", "item": list(items), **fields}


def build_question(link_id, text, question_type="choice", **fields):
    return {"linkId": link_id, "type": question_type, "text": text, **fields}


@pytest.mark.parametrize(
    ("heading", "stem"),
    [
        (f"{STEM}…", STEM),
        (f"<b>{STEM}...</b>", STEM),
        (f"{STEM}:", STEM),
        (STEM, STEM),
        (f"Think of this term. {STEM} ... (tick one)", STEM),
        (f"<h3>Part B</h3><p>{STEM}…?</p>", STEM),
        (f"{STEM} with the following activities? Tick one box.", f"{STEM} with"),
        ("Difficulty with:", "Difficulty with"),
        ("My child", "My child"),
        ("How well does [child_name] manage", "How well does the person manage"),
        ("자녀가 다음 행동을 얼마나 어려워합니까?", "자녀가 다음 행동을 얼마나 어려워합니까"),
        ("다음 중 학생이 어려워하는 것을 모두 고르세요.", "학생이 어려워하는 것"),
        ("Inattention", None),
        ("Strengths and Difficulties", None),
        ("Problem behaviours", None),
        ("Your child's heart rate", None),
        ("증상의 정도", None),
        ("About your child", None),
        ("Section 2: your child at school", None),
        ("Please rate your child", None),
        ("There are no right answers, so do not think too hard.", None),
        ("How often have you noticed the following?", None),
        ("다음 문항을 읽고 답해 주십시오", None),
    ],
)
def test_a_stem_is_part_of_each_item_and_a_title_is_not(read_form, heading, stem):
    expected = {"a": f"{stem} waiting in line" if stem else "Waiting in line"}
    redcap_items = read_form(f'{HEADER}a,f,"{heading}",radio,Waiting in line,,,m,\n')
    group_items = read_form(
        build_questionnaire(
            build_question("g", heading, "group", item=[build_question("a", "Waiting in line")])
        )
    )
    display_items = read_form(
        build_questionnaire(
            build_question("d", heading, "display"), build_question("a", "Waiting in line")
        )
    )
    assert (
        get_texts_by_id(redcap_items)
        == get_texts_by_id(group_items)
        == get_texts_by_id(display_items)
        == expected
    )


def test_a_stem_applies_only_to_the_fields_that_continue_it(read_form):
    rows = [
        f"a,f,{STEM}…,radio,1. Listening,,,m,",
        "b,f,,radio,...sitting still,,,m,",
        "c,f,,radio,Hums,,,n,",
        "d,f,,descriptive,My child…,,,,",
        "e,f,,yesno,Hums,,,,",
        "f,g,,yesno,Hums,,,,",
    ]
    assert list(get_texts_by_id(read_form(HEADER + "\n".join(rows))).values()) == [
        f"{STEM} listening",
        f"{STEM} sitting still",
        "Hums",
        "My child hums",
        "Hums",
    ]


@pytest.mark.parametrize(
    ("text", "needs_stem"),
    [
        *[(text, True) for text in ["Sitting still", "Quietly playing", "Stay in line", "Chores"]],
        *[(text, True) for text in ["Transitions", "Sustained attention", "차례 기다리기", "발음"]],
        *[(text, False) for text in ["Loses things", "Often fidgets", "Is forgetful", "I hum"]],
        *[(text, False) for text in ["Easily distracted", "Doesn't listen", "Does he hum?"]],
        *[(text, False) for text in ["Trouble waiting", "말이 많다 (예: 수업)", "물건을 잃어버림"]],
    ],
)
def test_a_direction_stem_is_joined_only_to_incomplete_items(read_form, text, needs_stem):
    heading = "Please rate how much difficulty your child has had."
    question = build_question("a", text)
    [redcap_item] = read_form(f"{HEADER}a,f,{heading},radio,{text},,,m,")
    [fhir_item] = read_form(
        build_questionnaire(build_question("g", heading, "group", item=[question]))
    )
    assert redcap_item.text == fhir_item.text
    assert (redcap_item.text != text) == needs_stem


def test_a_stem_spans_follow_ups_and_subheadings_but_not_forms():
    items = read_items(Path(__file__).with_name("redcap-stems.csv"))
    expected_ids = """pm1 pm2 pm3 pm4 pm5 td1 td2 td3 td4 td5 k1 k2 k3 k4 k5 k6 k7 kt0___1 kt0___2
        kt0___3 kt1 kt2 tl1 tl2 tl3 tl4 tm1 tm2 tm3 tm4 c1___1 c1___2 c1___3 c1___4"""
    assert [item.id for item in items if item.stem] == expected_ids.split()


@pytest.mark.parametrize(
    ("first_heading", "second_heading", "keeps_stem"),
    [
        ("Schoolwork", "Leisure", True),
        ("", "At home", True),
        ("", "가정에서", True),
        ("", "Other concerns", False),
        ("Tick one box.", "Other concerns", False),
    ],
)
def test_a_subheading_keeps_the_stem_and_a_title_ends_it(
    read_form, first_heading, second_heading, keeps_stem
):
    rows = [
        f"s,f,,descriptive,{STEM}…,,,,",
        f"a,f,{first_heading},radio,Listening,,,m,",
        f"b,f,{second_heading},radio,Resting,,,n,",
    ]
    questionnaire = build_questionnaire(
        build_question("s", f"{STEM}…", "display"),
        build_question("h1", first_heading, "display"),
        build_question("a", "Listening"),
        build_question("h2", second_heading, "display"),
        build_question("b", "Resting"),
    )
    for form in (HEADER + "\n".join(rows), questionnaire):
        assert [item.stem for item in read_form(form)] == [STEM, STEM if keeps_stem else None]


def test_a_conditional_field_with_other_choices_neither_takes_nor_ends_the_stem(read_form):
    rows = [
        "field_name,section_header,field_type,field_label,branching_logic",
        f"a,{STEM}…,radio,Listening,",
        "b,,yesno,Since infancy,[a]>1",
        "c,,radio,Resting,",
        "d,,yesno,Smoking,",
    ]
    assert [item.stem for item in read_form("\n".join(rows))] == [STEM, None, STEM, None]


@pytest.mark.parametrize(
    ("rendering", "value"),
    [("xhtml", {"valueString": "<b>Hums</b>"}), ("markdown", {"valueMarkdown": "**Hums**"})],
)
def test_fhir_text_is_read_from_its_rendering(read_form, rendering, value):
    url = f"http://hl7.org/fhir/StructureDefinition/rendering-{rendering}"
    question = build_question("a", None, _text={"extension": [{"url": url, **value}]})
    [item] = read_form(build_questionnaire(question))
    assert clean_item_text(item.text) == "Hums"


@pytest.mark.parametrize(
    "table",
    [
        "번호,문항\n7,산만하다",
        "문항 번호,문항 내용\n7,산만하다",
        "문항,내용\n7,산만하다",
        "item_id,번호,question,문항\n7,1,산만하다,주의",
    ],
)
def test_korean_headings_are_read_unless_an_english_one_exists(read_form, table):
    assert read_form(table) == [Item("7", "산만하다")]


def test_calculated_hidden_and_read_only_fields_are_excluded(read_form):
    rows = [
        "a,f,,calc,Inattention total,,,,",
        "b,f,,file,Upload a report,,,,",
        "c,f,,text,Started,,datetime_seconds_ymd,,",
        *(
            f"d,f,,text,Kept,,,, {tag}"
            for tag in ["@HIDDEN", "@READONLY", "@TODAY", "@CALCTEXT(1)"]
        ),
        "e,f,,radio,Hums,,,,@HIDDEN-PDF @HIDECHOICE='1'",
        "f,f,,radio,Hums,,,,\"@IF([age] < 5, @HIDDEN, '')\"",
    ]
    hidden_extension = {"url": "http://hl7.org/fhir/StructureDefinition/questionnaire-hidden"}
    questionnaire = build_questionnaire(
        build_question(
            "a", "Total", "decimal", extension=[{"url": "sdc-questionnaire-calculatedExpression"}]
        ),
        build_question("b", "Upload a report", "attachment"),
        build_question("c", "Started", "dateTime"),
        build_question("d", "Kept", "group", readOnly=True, item=[build_question("d1", "Hums")]),
        build_question("d", "Kept", extension=[hidden_extension | {"valueBoolean": True}]),
        build_question("e", "Hums", extension=[hidden_extension | {"valueBoolean": False}]),
        build_question("f", "Hums"),
    )
    assert (
        get_texts_by_id(read_form(HEADER + "\n".join(rows)))
        == get_texts_by_id(read_form(questionnaire))
        == {"e": "Hums", "f": "Hums"}
    )


def test_each_choice_of_a_checkbox_is_an_item(read_form):
    rows = [
        'a,f,,checkbox,Which does he do?,"1, Loses things | -2, Runs, climbs | 9, None",,,',
        'b,f,,checkbox,Has trouble:,"1, Listening",,,',
        'c,f,,checkbox,Hums,"1, Yes",,,',
        'd,f,,checkbox,Talks nonstop,"1, At home | 2, At school",,m,',
        'e,f,,checkbox,Talks nonstop,"1, At home | 2, At school | 3, In the car",,,',
    ]
    assert get_texts_by_id(read_form(HEADER + "\n".join(rows))) == {
        "a___1": "Loses things",
        "a____2": "Runs, climbs",
        "b___1": "Has trouble listening",
        "c": "Hums",
        "d": "Talks nonstop",
        "e": "Talks nonstop",
    }
    options = [{"valueCoding": {"code": "x", "display": "Loses things"}}, {"valueString": "Hums"}]
    multiple_choice = build_question("a", "Symptoms", repeats=True, answerOption=options)
    single_choice = build_question("b", "Worst symptom", answerOption=options)
    assert get_texts_by_id(read_form(build_questionnaire(multiple_choice, single_choice))) == {
        "a/x": "Loses things",
        "a/Hums": "Hums",
        "b": "Worst symptom",
    }


def test_piped_field_is_replaced_with_a_placeholder(read_form):
    rows = "pet,f,,text,Pet,,,,\na,f,,radio,Does [child_name] forget [pet] [sic]?,,,,"
    assert read_form(HEADER + rows)[1].text == "Does the person forget this [sic]?"


def test_redcap_instrument_zip_is_read(tmp_path):
    def read_zipped_form(content):
        with zipfile.ZipFile(tmp_path / "form.zip", "w") as archive:
            archive.writestr("OriginID.txt", "example")
            archive.writestr("instrument.csv", content)
        return read_items(tmp_path / "form.zip")

    assert read_zipped_form(f"{HEADER}a,f,,radio,Hums,,,,") == [Item("a", "Hums", "f")]
    with pytest.raises(NightchartError, match=r"form\.zip/instrument\.csv: it is empty"):
        read_zipped_form("")


def test_forms_in_a_bundle_get_distinct_names(read_form):
    name_fields = [{}, {}, {"id": "x"}, {"title": "Intake"}, {"title": "Intake"}]
    entries = [
        {"resource": build_questionnaire(build_question("1", "Hums"), **fields)}
        for fields in name_fields
    ]
    bundle = {"resourceType": "Bundle", "entry": entries, "link": [{"relation": "self"}]}
    assert [item.instrument for item in read_form(bundle)] == [
        "Questionnaire (1)",
        "Questionnaire (2)",
        "x",
        "Intake (4)",
        "Intake (5)",
    ]
    with pytest.raises(NightchartError, match="one page of a longer Bundle"):
        read_form(bundle | {"link": [{"relation": "next", "url": "page-2"}]})


@pytest.mark.parametrize(("instrument_names", "expected"), [("A--B-", "AAABB"), ("AA-B-", "AA-B-")])
def test_instrument_named_only_in_its_first_row_is_forward_filled(
    read_form, instrument_names, expected
):
    items = read_form(
        "text,instrument\n" + "".join(f"Hums,{name.strip('-')}\n" for name in instrument_names)
    )
    assert "".join(item.instrument or "-" for item in items) == expected
