import pytest

from nightchart.synthetic.reports import INVALID_TEXTS

SURGICAL_NOTE = INVALID_TEXTS[-1]


@pytest.fixture
def export_deployment(deployment):
    """A deployment that has scored 12 reports, a surgical note, an empty report and a draft."""
    deployment.texts = deployment.add_reports(12)
    irregular_reports = [
        ("surgery", "p20", SURGICAL_NOTE, "final"),
        ("empty", "p21", None, "final"),
        ("draft", "p22", deployment.texts[0], "draft"),
    ]
    deployment.insert_rows("reports", "report_id patient_id text status", irregular_reports)
    deployment.run_night()
    return deployment
