"""Test that a site with no model and no labels can start from its physicians' verdicts."""

import os
from unittest.mock import patch

from cli.commands.train import ClassifierName, train_model
from db.schema import open_transaction
from nightchart.modelfile import ModelFile
from nightchart.reports.evaluation.outcomes import collect_outcomes
from nightchart.synthetic.reports import generate_reports
from tasks.evaluate import evaluate_first_results
from tasks.promote import check_and_promote_model
from tests.support.in_process_deployment import InProcessDeployment


def test_first_model_is_trained_from_verdicts(stack, tmp_path, capsys):
    reports = generate_reports(26, 3, labels=("ADHD", "other"))
    rows = [(f"r{index}", f"p{index}", report.text) for index, report in enumerate(reports)]
    rows += [("new", "p31", reports[0].text + " Seen again.")]
    labels = {f"r{index}": report.label for index, report in enumerate(reports)}
    with InProcessDeployment(stack, tmp_path) as site:
        site.initialize().insert_rows("reports", "report_id patient_id text", rows)
        site.run_night()
        site.restart_app()
        kim = site.sign_in(departments=(), sees_all=True)

        page = kim.get_report("r0")
        options = [option.text_content() for option in page.tree.xpath("//label[@class='option']")]
        assert options[2:] == [
            "Verdict: ADHD + intellectual disability",
            "Verdict: Neither ADHD nor intellectual disability",
            "Another label",
        ]
        assert "type it here" in page.tree.xpath("//label[input/@name='other']")[0].text
        assert "✓ Verdict: ADHD + intellectual disability" in page.submit_verdict(label="both").text
        assert kim.get("/?label=both").get_report_ids() == ["r0"]
        page = kim.get_report("r1").submit_verdict(other="my own label")
        assert "Verdict: my own label" in kim.get(page.tree.xpath("//h1/a/@href")[0]).text
        site.execute_sql(
            """
            INSERT INTO nightchart.verdicts (
                record_id, follows, patient_id, content_hashes, agrees, label, note, seen_state,
                username
            )
            SELECT id, 0, patient_id, jsonb_build_array(content_hash), false, label, '', state,
                   'kim'
            FROM nightchart.ledger JOIN unnest(%s, %s) AS given (key, label) USING (key)
            WHERE key NOT IN ('r0', 'r1')
            """,
            [list(labels), list(labels.values())],
        )
        site.update_report("r2", "text = text || ' Addendum.'")
        site.update_report("r3", "label = 'tics'")
        site.insert_rows(
            "reports", "report_id patient_id text label", [("bad", "p", r"{\rtf1 cut", "ADHD")]
        )

        with patch.dict(os.environ, site.env):
            train_model(
                tmp_path / "model", from_verdicts=True, classifier=ClassifierName.nb, trials=1
            )
        output = " ".join("".join(capsys.readouterr()).split())
        for expected in (
            "Labels from verdicts: 23, of which 1 overrode",
            "2 with a verdict's label of fewer than 5 patients",
            "'my own label'",
            "1 changed in the source since their verdict",
            "1 unreadable (damaged)",
        ):
            assert expected in output
        assert "Labelled by a physician's verdict<td>23" in (tmp_path / "model.html").read_text()

        with open_transaction(site.settings) as cursor:
            warnings = check_and_promote_model(
                cursor, ModelFile.load(tmp_path / "model"), None, True
            )
        assert any(warning.startswith("Its card says: Only") for warning in warnings)
        site.run_night()
        labelled_id = next(
            key
            for key, row in site.get_predictions().items()
            if row.label == "other" and key not in ("r0", "r1", "r2")
        )
        kim.get_report(labelled_id).submit_verdict(label="ADHD")
        assert labelled_id in kim.get("/?label=ADHD").get_report_ids()
        assert labelled_id not in kim.get("/?label=other").get_report_ids()

        outcomes = collect_outcomes("file", [("r4", None, "ADHD"), ("new", None, "ADHD")])
        with open_transaction(site.settings) as cursor:
            evaluation = evaluate_first_results(site.settings, cursor, outcomes)
        assert [metrics.with_outcome for metrics in evaluation.by_training.values()] == [1, 1]
        [agreement] = evaluation.verdicts.values()
        assert (agreement.trained_on, agreement.agreement_for_new) == (1, None)
