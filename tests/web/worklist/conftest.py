import pytest

from tests.support.worklist_client import WorklistHarness


@pytest.fixture
def worklist(stack, report_model, tmp_path):
    with WorklistHarness(stack, tmp_path) as harness:
        yield harness.seed_reports(report_model)
