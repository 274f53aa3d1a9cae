"""Tests that a verdict follows a report's normalized text, including one of release 0.2.0."""

import pytest

from db.schema import migrate
from db.source.text_identity import compute_text_digest
from tests.support.in_process_deployment import InProcessDeployment
from tests.support.releases import restore_database

CRLF_SQL = "UPDATE emr.reports SET text = replace(text, E'\\n', E'\\r\\n')"
RENAME_SQL = "UPDATE emr.reports SET status = 'F' WHERE status = 'final'"
HTML_SQL = """UPDATE emr.reports SET text = '<p>' || replace(
    replace(replace(text, '&', '&amp;'), '<', '&lt;'), E'\\n', '<br>') || '</p>'"""
OTHER_POOLS_OFF = "[items]\nenabled = false\n[answers]\nenabled = false\n"


@pytest.mark.parametrize(
    ("text", "is_same"),
    [
        ("FSIQ 68\r\n주의력 저하\r\n", True),
        ("\ufeff ＦＳＩＱ\u00a0 68\n\n\u110c\u116e의력 저하", True),
        ("FSIQ 6 8\n주의력 저하", False),
        ("FSIQ 86\n주의력 저하", False),
    ],
)
def test_digest_ignores_only_formatting(text, is_same):
    assert (compute_text_digest(text) == compute_text_digest("FSIQ 68\n주의력 저하")) == is_same


def test_verdicts_of_release_0_2_0_survive_reformatting_but_not_an_edit(stack, tmp_path):
    with InProcessDeployment(stack, tmp_path) as deployment:
        restore_database(deployment, "0.2.0")
        migrate(deployment.settings)
        deployment.execute_sql("UPDATE nightchart.batches SET expires_at = now()")
        verdicts = deployment.get_verdicts()
        assert len(verdicts) > 1

        # These verdicts have no digest, and every input of their content hashes changes.
        deployment.execute_sql(f"{CRLF_SQL}; {RENAME_SQL}")
        deployment.write_config(
            f'{OTHER_POOLS_OFF}[reports]\nformat = "html"\nfinal_statuses = ["F", "signed"]'
        )
        assert not deployment.run_night(accept_source=True).problem
        assert deployment.get_verdicts() == verdicts

        edited_id, *_ = verdicts
        deployment.update_report(edited_id, "text = text || ' Addendum.'")
        deployment.execute_sql(HTML_SQL)
        assert not deployment.run_night().problem
        del verdicts[edited_id]
        assert deployment.get_verdicts() == verdicts
