"""Test the reading of input reports from a directory."""

from nightchart.files.reports import read_reports
from nightchart.text.documents import Unreadable


def test_symlink_to_directory_is_reported_as_unreadable(tmp_path):
    for name in ("reports", "2025"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.txt").write_text("A report.")
    (tmp_path / "reports/2025").symlink_to(tmp_path / "2025")

    text_by_id = {report.id: report.text for report in read_reports(tmp_path / "reports")}
    assert text_by_id == {"a.txt": "A report.", "2025": Unreadable("cannot_open")}
