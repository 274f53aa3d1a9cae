"""Tests of the questionnaire responses on a report's page. All responses are synthetic."""

import tomllib
from importlib.resources import files

from db.schema import open_transaction
from db.synthetic_emr import create_answers_table
from nightchart.answers.keyfiles import find_key, list_built_in_keys
from tasks.refresh_answer_keys import approve_key
from web.worklist.answers import MAX_RESPONSES

ANSWER_COLUMNS = (
    "response_id patient_id instrument informant department answered_at age_years item_id value"
)


def insert_response(
    worklist,
    response_id,
    values,
    informant,
    instrument="SNAP",
    patient_id="PAT0",
    department=None,
    age=9,
):
    metadata = (
        response_id,
        patient_id,
        instrument,
        informant,
        department,
        "2026-02-10 12:00Z",
        age,
    )
    rows = [(*metadata, str(item), value.strip() or None) for item, value in enumerate(values, 1)]
    worklist.insert_rows("questionnaire_answers", ANSWER_COLUMNS, rows)


def get_text(element):
    return " ".join(element.text_content().split())


def get_symptom_grid(page, start=-2):
    """Return the cell texts of the first symptom grid from column `start`, by row heading."""
    rows = page.tree.xpath("(//div[@class='symptoms'])[1]//tr")
    return {get_text(row[0]): list(map(get_text, row[1:][start:])) for row in rows}


def get_informants(page):
    return page.tree.xpath("//div[@class='response']/h3/b/bdi/text()")


def test_responses_are_limited_to_scope_and_verified_against_source(worklist):
    kim = worklist.sign_in()
    assert not kim.get_report("r0").tree.xpath("//section[@id='answers']")

    with open_transaction(worklist.settings) as cursor:
        create_answers_table(cursor)
    insert_response(worklist, "a", "333333000" + "0" * 9, "Parent")
    insert_response(worklist, "b", "22222 000" + "3" * 9, "teacher", department="Child")
    insert_response(worklist, "c", "3" * 18, "<i>aunt</i>", department="Adult", age=None)
    insert_response(worklist, "d", ["1", "-999"], "father")
    insert_response(worklist, "e", "12", "self", instrument="Mood")
    insert_response(worklist, "f", "232310", "self", instrument="ASRS", patient_id="PAT2")
    for index in range(MAX_RESPONSES + 1):
        insert_response(
            worklist, f"g{index}", "1" * 18, "parent", instrument="K-ARS", patient_id="PAT3"
        )
    for instrument, key_name in {
        "SNAP": "snap-iv-18",
        "ASRS": "asrs-v1.1",
        "K-ARS": "k-ars-parent",
    }.items():
        approve_key(worklist.settings, find_key(key_name), instrument, "A worklistian")
    worklist.run_night()

    page = kim.get_report("r0")
    assert get_symptom_grid(page, 0)["DSM-5 symptom"][0] == "Report 2026-03-01 r0"
    grid = get_symptom_grid(page)
    assert len(grid) == 1 + 2 + 18
    assert grid["DSM-5 symptom"] == ["Parent 2026-02-10 SNAP", "Teacher 2026-02-10 SNAP"]
    assert grid["Inattention"] == ["6 of 9 reaches 6", "5\N{EN DASH}6 of 9 may reach 6"]
    assert (grid["Avoids mental effort"], grid["Fidgets"]) == (["●", "?"], ["○", "●"])
    for expected_text in (
        "Screen: Inattention undecided Positive if: Inattention ≥ 13",
        f"Key snap-iv-18, version {find_key('snap-iv-18').version}, approved by A worklistian",
        "An answer is none of the form's options. See item 2.",
        "Mood: No one has approved a scoring key",
        "A screen is not a diagnosis.",
        "James M. Swanson",
    ):
        assert expected_text in page.text
    [(report_id, detail)] = worklist.execute_sql(
        "SELECT report_id, detail FROM nightchart.access_log WHERE action = 'answers'"
    )
    query = (
        f"SELECT id FROM nightchart.answer_results WHERE record_id IN ({','.join(detail.split())})"
    )
    assert (report_id, {response_id for (response_id,) in worklist.execute_sql(query)}) == (
        "r0",
        set("abde"),
    )

    adult_client = worklist.sign_in("lee", ["Adult"])
    assert get_informants(adult_client.get_report("r6")) == ["<i>aunt</i>", "Parent"]
    assert get_symptom_grid(adult_client.get_report("r6"))["Inattention"][0] == "9 of 9 age unknown"
    assert adult_client.get_report("r2").status == 404
    assert get_informants(worklist.sign_in("d1", [], physician="d1").get_report("r1")) == ["Parent"]
    assert "Only the short form" in kim.get_report("r2").text
    truncated_page = kim.get_report("r3")
    assert len(get_informants(truncated_page)) == MAX_RESPONSES
    assert "earlier responses too" in truncated_page.text
    assert "cannot say which they are" in truncated_page.text

    korean_page = kim.get("/reports/r0", headers={"Accept-Language": "ko"})
    assert get_symptom_grid(korean_page)["부주의"][1] == "6 / 9 6개 이상"
    assert "부주의 13점 이상" in korean_page.text

    worklist.execute_sql(
        "UPDATE emr.questionnaire_answers SET patient_id = 'PAT9' WHERE response_id = 'b'"
    )
    page = kim.get_report("r0")
    assert get_informants(page) == ["Parent"]
    assert "changed, withdrawn or reassigned after it was scored" in page.text
    worklist.execute_sql("DROP TABLE emr.questionnaire_answers")
    assert "did not answer for these" in kim.get_report("r0").text


def test_translations_cover_built_in_key_names():
    english, korean = (
        tomllib.loads((files("web.worklist.answers") / f"{name}.toml").read_text(encoding="utf-8"))
        for name in ("en", "ko")
    )
    assert english.keys() == korean.keys()
    assert all(
        english[name].keys() == korean[name].keys()
        for name in english
        if isinstance(english[name], dict)
    )
    for key in map(find_key, list_built_in_keys()):
        bands = [band for scale in key.scales.values() for band in scale.bands]
        assert {*key.scales, *key.screens, *bands} <= english["names"].keys()
