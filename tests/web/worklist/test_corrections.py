"""Tests of corrections, from the form to flags, exports and `evaluate`. All are fictional."""

import random

import pytest
from fhir.resources.R4B.riskassessment import RiskAssessment
from psycopg2.errors import InsufficientPrivilege

from db.queue.flag_queue import lock_flags
from db.schema import open_transaction
from nightchart.reports.evaluation.outcomes import ConfirmedDiagnoses
from tasks import update_flags
from tasks.evaluate import evaluate_first_results
from tests.support.exports import export_observations, export_rows
from tests.support.flagged_reports import build_report
from tests.support.in_process_deployment import InProcessDeployment
from tests.support.operations import DEPLOY_DIRECTORY
from tests.support.worklist_client import WorklistClient
from web.review.translations import load_translations

REPORT = build_report(86, "R/O ADHD", "Teachers say that he leaves his seat in every lesson.")


@pytest.fixture(scope="module")
def worklist(stack, tmp_path_factory):
    """A deployment without a model, whose worklist has only the privileges of its own role."""
    with InProcessDeployment(stack, tmp_path_factory.mktemp("corrections")) as deployment:
        deployment.initialize()
        rows = [(str(index), f"KID{index}", REPORT, "Child") for index in range(1, 6)]
        deployment.insert_rows("reports", "report_id patient_id text department", rows)
        deployment.run_night()
        roles = [f"nightchart_{role}" for role in ("runtime", "monitor", "reader", "worklist")]
        grants = (DEPLOY_DIRECTORY / "grants.sql").read_text()
        for role in roles:  # Roles belong to the server, so other tests' names must not be used.
            deployment.execute_sql(f"CREATE ROLE {role}_of_corrections LOGIN")
            grants = grants.replace(role, f"{role}_of_corrections")
        deployment.execute_sql(grants)
        deployment.env["NIGHTCHART_SOURCE_URL"] = deployment.url
        deployment.env["NIGHTCHART_DATABASE_URL"] = deployment.url.replace(
            "//nightchart@", "//nightchart_worklist_of_corrections@"
        )
        deployment.restart_app()
        deployment.env["NIGHTCHART_DATABASE_URL"] = deployment.url
        yield deployment
        role_names = ", ".join(f"{role}_of_corrections" for role in roles)
        deployment.execute_sql(f"DROP OWNED BY {role_names}; DROP ROLE {role_names}")


def submit_fact(page, summary_text, action, **fields):
    form = f"//details[contains(summary, '{summary_text}')]/form"
    return page.submit_form(form, action=action, **fields)


def withdraw_correction(page, text):
    form = f"//section[@id='corrections']/form[contains(., '{text}')]"
    return page.submit_form(form, action="withdraw")


def read_view(worklist, name, report_id):
    query = f"SELECT * FROM nightchart.current_{name} WHERE report_id = %s"
    return worklist.execute_sql(query, [report_id])


def read_facts(worklist, report_id):
    """Return the IQ, the diagnoses and the rules of the open flags."""
    query = "SELECT fsiq, diagnoses, flags FROM nightchart.report_results WHERE id = %s"
    [(fsiq, diagnoses, flags)] = worklist.execute_sql(query, [report_id])
    return (
        fsiq,
        {entry["diagnosis"]: entry["status"] for entry in diagnoses},
        [flag["rule"] for flag in flags if flag["status"] == "open"],
    )


def test_corrections_reach_flags_pages_exports_and_evaluation(worklist):
    kim = worklist.sign_in()
    extracted_observations = export_observations(worklist)
    [path] = kim.get_report("1").tree.xpath("//a[@class='correct']/@href")
    assert read_facts(worklist, "1") == (86, {"adhd": "suspected"}, ["unresolved_differential"])

    page = submit_fact(kim.get(path), "Full-scale IQ 86", "change", value="68", note="<b>Typo")
    page = submit_fact(page, "ADHD (suspected)", "remove")
    assert read_facts(worklist, "1") == (68, {}, ["low_scores_without_diagnosis"])
    page = submit_fact(
        page, "Add a diagnosis", "add", diagnosis="intellectual_disability", severity="mild"
    )
    page = submit_fact(page, "Leaves seat", "change", assertion="negated")
    page = submit_fact(page, "Add a score", "add", measure="total K-ARS", value="31")
    assert read_facts(worklist, "1") == (68, {"intellectual_disability": "affirmed"}, [])
    for shown_page in (page, kim.get_report("1"), kim.search_patient("KID1")):
        assert "corrected by kim" in shown_page.text
        assert "<b>Typo" in shown_page.text
    assert "kim 정정" in kim.get(path, headers={"Accept-Language": "ko"}).text
    for query in ("max_iq=70", "diagnosis=intellectual_disability"):
        assert kim.get(f"/?{query}").get_report_ids() == ["1"]
    assert [(row.icd10, row.corrected_by) for row in read_view(worklist, "diagnoses", "1")] == [
        ("F70", "kim")
    ]

    report = export_rows(worklist, "jsonl", "predictions")[0]
    assert [entry["action"] for entry in report["corrections"]] == [
        *("change", "remove", "add", "change", "add")
    ]
    assert (
        "kim struck out the diagnosis adhd (suspected)"
        in (export_rows(worklist, "csv", "predictions")[0]["corrections"])
    )
    assert export_rows(worklist, "csv", "corrections")[0]["note"] == "<b>Typo"
    assert export_rows(worklist, "csv", "scores")[0]["corrected_by"] == "kim"
    modifiers = [
        row["term_modifiers"]
        for row in export_rows(worklist, "omop", "predictions")
        if row["note_id"] == "1"
    ]
    assert len(modifiers) == 5
    assert all("corrected_by=kim" in modifier for modifier in modifiers)
    resource = RiskAssessment.model_validate(export_rows(worklist, "fhir", "predictions")[0])
    assert sum(note.authorString == "kim" for note in resource.note) == 5
    observations = export_observations(worklist)
    assert observations[next(iter(extracted_observations))] == ("entered-in-error", None)
    corrected_ids = [key for key in observations if key not in extracted_observations]
    assert [observations[key][1] for key in corrected_ids] == [68, 31]

    kim.get_report("2")
    with open_transaction(worklist.settings, read_only=True) as cursor:
        evaluation = evaluate_first_results(worklist.settings, cursor, ConfirmedDiagnoses("source"))
    assert {
        fact: (errors.report_count, errors.error_rate.value)
        for fact, errors in evaluation.corrections.items()
    } == {"diagnosis": (2, 2 / 3), "score": (2, 2 / 3), "symptom": (2, 1 / 2)}

    withdraw_correction(page, "Full-scale IQ 68")
    assert read_facts(worklist, "1")[0] == 86
    assert kim.get("/?max_iq=70").get_report_ids() == []
    observations = export_observations(worklist)
    assert extracted_observations.items() <= observations.items()
    assert observations[corrected_ids[0]] == ("entered-in-error", None)
    with pytest.raises(InsufficientPrivilege):
        worklist.execute_sql("UPDATE nightchart.corrections SET note = ''")


def test_refused_correction_keeps_what_was_typed(worklist, monkeypatch):
    kim, lee = worklist.sign_in(), worklist.sign_in("lee")
    first_page, stale_page = kim.get("/corrections/2"), lee.get("/corrections/2")
    for fields in [
        *({"value": value} for value in ("680", "-68", "68.5", "nan", "1e2", "", "6\08", "86")),
        {"value": "68", "tested_on": "2025-02-30"},
        {"value": "68", "session": "other"},
    ]:
        page = submit_fact(first_page, "Full-scale IQ", "change", note="Typo", **fields)
        assert page.status == 400
        assert page.tree.xpath("//details[@open]/form")[0].fields["note"] == "Typo"
    page = submit_fact(first_page, "Add a symptom", "add", symptom="HI2")
    assert "listed already" in page.text

    for _ in ("click", "double click"):
        assert submit_fact(first_page, "Full-scale IQ", "change", value="68").status == 200
    page = submit_fact(stale_page, "Full-scale IQ", "change", value="66", note="Page 2")
    assert (page.status, read_facts(worklist, "2")[0]) == (409, 68)
    page = page.submit_form("//details[@open]/form", action="change")
    assert read_facts(worklist, "2")[0] == 66
    assert "Page 2" in page.text

    submit_fact(page, "ADHD (suspected)", "remove")
    page = submit_fact(first_page, "ADHD (suspected)", "change", note="Confirmed")
    assert (page.status, "Note (optional): Confirmed" in page.text) == (409, True)

    page = kim.get("/corrections/2")
    page.client = WorklistClient(worklist.app)
    page = submit_fact(page, "Full-scale IQ", "change", value="90", note="After lunch")
    assert (page.status, "After lunch" in page.text) == (401, True)
    page.client = lee
    assert page.submit_form("//main//form").status == 403
    page.client = kim
    monkeypatch.setattr(update_flags, "LOCK_TIMEOUT_SECONDS", 0.01)
    with open_transaction(worklist.settings) as cursor:
        lock_flags(cursor)
        assert "the next run will update them" in page.submit_form("//main//form").text
    assert read_facts(worklist, "2") == (90, {}, ["low_scores_without_diagnosis"])
    worklist.run_night()
    assert read_facts(worklist, "2") == (90, {}, [])


def test_correction_and_closure_follow_their_text_and_patient(worklist):
    kim = worklist.sign_in()
    submit_fact(kim.get("/corrections/3"), "Full-scale IQ", "change", value="68", note="Typo3")
    for _ in range(2):
        kim.search_patient("KID3").submit_form("(//section[@id='flags']//form)[1]", reason="Known")
    closed_facts = 68, {"adhd": "suspected"}, []
    for assignment in ("text = replace(text, E'\\n', E'\\r\\n')", "patient_id = 'MERGED'"):
        worklist.update_report("3", assignment)
        worklist.run_night()
        assert read_facts(worklist, "3") == closed_facts

    submit_fact(kim.get("/corrections/3"), "Full-scale IQ", "change", value="52")
    assert read_facts(worklist, "3")[2] == ["low_scores_without_diagnosis"]
    worklist.update_report("3", "text = replace(text, '86', '88')")
    assert not kim.get("/corrections/3").tree.xpath("//details")
    worklist.run_night()
    assert read_facts(worklist, "3")[0] == 88
    assert "made on an earlier text" in kim.get("/corrections/3").text

    worklist.execute_sql("DELETE FROM emr.reports WHERE report_id = '3'")
    worklist.purge_patient("MERGED")
    assert worklist.find_rows_containing(["KID3", "MERGED", "Typo3"]) == []


def test_correction_holds_when_a_later_release_extracts_differently(worklist):
    submit_fact(worklist.sign_in().get("/corrections/5"), "Full-scale IQ", "change", value="68")
    for old_json, new_json in [('"WISC"', "null"), ('"value":86', '"value":68')]:
        assert worklist.execute_sql(
            """
            UPDATE nightchart.predictions SET scores = replace(scores::text, %(old)s, %(new)s)::json
            WHERE record_id = (SELECT id FROM nightchart.ledger WHERE key = '5')
              AND strpos(scores::text, %(old)s) > 0 RETURNING 1
            """,
            {"old": old_json, "new": new_json},
        )
        scores = read_view(worklist, "scores", "5")
        assert [(score.value, score.corrected_by) for score in scores] == [(68, "kim")]


def test_facts_follow_a_random_sequence_of_corrections(worklist):
    """The model is the IQ alone: changed, struck out, added again, or restored by a withdrawal."""
    generator, page, expected_iq = random.Random(1), worklist.sign_in().get("/corrections/4"), 86
    for _ in range(12):
        value = generator.choice(sorted({55, 68, 86, 102} - {expected_iq}))
        if generator.random() < 0.25:
            while page.tree.xpath("//section[@id='corrections']/form"):
                page = page.submit_form("(//section[@id='corrections']/form)[1]", action="withdraw")
            expected_iq = 86
        elif expected_iq is None:
            page = submit_fact(page, "Add a score", "add", measure="fsiq", value=str(value))
            expected_iq = value
        else:
            action = generator.choice(["change", "remove"])
            page = submit_fact(page, "Full-scale IQ", action, value=str(value))
            expected_iq = value if action == "change" else None
        fsiq, _, rules = read_facts(worklist, "4")
        assert (page.status, fsiq) == (200, expected_iq)
        assert ("low_scores_without_diagnosis" in rules) == (expected_iq in (55, 68))


def test_both_languages_have_the_same_keys():
    english, korean = (load_translations(name, "web.worklist.corrections") for name in ("en", "ko"))
    for section in (None, "headings", "add", "fields", "problems"):
        assert english.get(section, english).keys() == korean.get(section, korean).keys()
