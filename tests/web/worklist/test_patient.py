"""Tests of the patient's page. All reports and responses are fictional."""

from db.schema import open_transaction
from db.synthetic_emr import create_answers_table
from nightchart.answers.keyfiles import find_key
from tasks.refresh_answer_keys import approve_key
from tests.support.worklist_client import REPORT_COLUMNS
from web.review.translations import load_translations
from web.worklist.answers import MAX_RESPONSES

REPORTS = {
    "2023-02-01": "WISC-V FSIQ 104. K-ARS parent total 31.\n\nDiagnosis\nR/O ADHD",
    "2024-03-01": "WISC-V FSIQ 61. The results of this session are not valid.",
    "2025-04-01": (
        "Teachers say that he leaves his seat in every lesson. He says that he wants to die.\n\n"
        "WISC-V FSIQ 86. K-ARS parent total 22.\n\nDiagnosis\nADHD, combined presentation"
    ),
}
OPEN_FLAG_FORM = "(//section[@id='flags']//form)[1]"


def get_rows(page, section):
    rows = page.tree.xpath(f"//section[@id='{section}']//tr")
    return [" ".join(" ".join(row.itertext()).split()) for row in rows]


def get_flag_statuses(worklist):
    query = "SELECT rule, status FROM nightchart.current_flags WHERE patient_id = 'KID'"
    return dict(worklist.execute_sql(query))


def test_page_follows_a_patient_over_time_and_closes_flags(worklist):
    rows = [
        (f"k{day[:4]}", "KID", text, "final", day, "Child", None) for day, text in REPORTS.items()
    ]
    worklist.insert_rows("reports", REPORT_COLUMNS, rows)
    worklist.run_night()
    kim, lee = worklist.sign_in(), worklist.sign_in("lee")

    page = kim.search_patient("KID")
    assert get_rows(page, "diagnoses") == [
        "ADHD suspected 2023-02-01 → affirmed, combined 2025-04-01"
    ]
    assert get_rows(page, "scores") == [
        *(
            "Full-scale IQ",
            "2023-02-01 104",
            "2024-03-01 61 invalid",
            "2025-04-01 86",
            "Change −18",
        ),
        *("Parent", "2023-02-01 31", "2025-04-01 22", "Change −9"),
    ]
    assert "Full-scale IQ 86 (2025-04-01, −18 since 2023-02-01)" in page.text
    [link] = page.tree.xpath("//tr[th='Leaves seat']//a/@href")
    path, _, anchor = link.partition("#")
    assert kim.get(path).tree.get_element_by_id(anchor) is not None
    assert get_flag_statuses(worklist) == {"self_harm_mentioned": "open", "score_decline": "open"}

    stale_page = lee.search_patient("KID")
    assert page.submit_form(OPEN_FLAG_FORM, reason=" ").status == 400
    page = page.submit_form(OPEN_FLAG_FORM, reason="<b>Safety plan made")
    assert "<b>Safety plan made" in page.text
    conflict_page = stale_page.submit_form(OPEN_FLAG_FORM, reason="Phoned the parents")
    assert (conflict_page.status, "Phoned the parents" in conflict_page.text) == (409, True)
    page.submit_form(OPEN_FLAG_FORM, reason="Known")
    assert "k2025" not in kim.get("/?state=flagged").get_report_ids()

    # An addendum on self-harm reopens the flag, although its first passage is unchanged.
    worklist.update_report("k2025", "text = text || E'\\n\\nAddendum: he took an overdose today.'")
    worklist.run_night()
    assert get_flag_statuses(worklist) == {"self_harm_mentioned": "open", "score_decline": "closed"}
    page = kim.search_patient("KID")
    assert "in 2 passages" in page.text
    assert "wants to die" in kim.get_report("k2025").tree.xpath("string(//li[@class]/q)")
    page.submit_form(OPEN_FLAG_FORM, reason="Admitted")

    # An edit elsewhere keeps a flag closed, and new evidence opens it.
    worklist.update_report(
        "k2025", "text = 'Note. ' || replace(text, 'wants to die', 'cuts himself')"
    )
    worklist.run_night()
    assert get_flag_statuses(worklist) == {"self_harm_mentioned": "open", "score_decline": "closed"}

    # A purge deletes the reasons even if their report has since moved to another patient.
    worklist.update_report("k2025", "patient_id = 'SIBLING'")
    worklist.run_night()
    worklist.execute_sql("DELETE FROM emr.reports WHERE patient_id = 'KID'")
    worklist.run_command("purge", "--patient", "KID")
    assert worklist.execute_sql("TABLE nightchart.flag_closures") == []


def test_page_needs_no_report_but_a_response_in_the_users_own_scope(worklist):
    with open_transaction(worklist.settings) as cursor:
        create_answers_table(cursor)
    rows = [
        (patient_id, patient_id, "SNAP", "parent", department, "2026-02-10", 9, str(item), "3")
        for patient_id, department in [("OURS", "Child"), ("NOBODYS", None), ("THEIRS", "Adult")]
        for item in range(1, 19)
    ]
    rows += [  # The flagged response is older than all that a page otherwise shows.
        (f"later{index}", "OURS", "SNAP", "parent", "Child", "2026-03-10", 9, str(item), "0")
        for index in range(MAX_RESPONSES)
        for item in range(1, 19)
    ]
    columns = "response_id patient_id instrument informant department answered_at age_years"
    worklist.insert_rows("questionnaire_answers", f"{columns} item_id value", rows)
    approve_key(worklist.settings, find_key("snap-iv-18"), "SNAP", "Dr Kim")
    worklist.run_night()
    kim = worklist.sign_in()

    page = kim.search_patient("OURS")
    assert "ADHD is neither diagnosed nor excluded. 2026-02-10 · Parent · SNAP" in page.text
    assert "There is no open flag" in page.submit_form(OPEN_FLAG_FORM, reason="Seen").text
    query = "SELECT id, key FROM nightchart.ledger WHERE key IN ('NOBODYS', 'THEIRS')"
    for record_id, patient_id in worklist.execute_sql(query):
        assert "no patient with that id" in kim.search_patient(patient_id).text
        assert kim.get(f"/patients/of/{record_id}").status == 404


def test_page_of_200_reports_shows_the_latest_and_folds_the_rest(worklist):
    text = "WISC-V FSIQ {}. He says that he wants to die.\n\nDiagnosis\nADHD, combined type"
    rows = [
        (
            f"m{index}",
            "MANY",
            text.format(90 + index % 10),
            f"{1990 + index // 10}-{index % 10 + 1}-01",
            "Child",
        )
        for index in range(200)
    ]
    worklist.insert_rows("reports", "report_id patient_id text authored_at department", rows)
    worklist.run_night()

    page = worklist.sign_in().search_patient("MANY")
    assert len(page.get_report_ids()) == len(page.tree.xpath("//section[@id='flags']//form")) == 200
    assert get_rows(page, "diagnoses") == ["ADHD affirmed, combined 1990-01-01 – 2009-10-01"]
    unfolded_rows = page.tree.xpath(
        "(//main//article | //main//form | //tr)[not(ancestor::details)]"
    )
    assert len(unfolded_rows) < 30
    assert "Full-scale IQ 99 (2009-10-01, +9 since 1990-01-01)" in page.text


def test_both_languages_have_the_same_keys():
    english, korean = (load_translations(name, "web.worklist.patient") for name in ("en", "ko"))
    for section in (None, "summary", "problems"):
        assert english.get(section, english).keys() == korean.get(section, korean).keys()
