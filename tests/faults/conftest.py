"""Dedicated servers for the fault suite, which restarts and suspends them."""

import pytest

from tests.support.servers import start_stack


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    stack = start_stack(tmp_path_factory.mktemp("faults"))
    yield stack
    stack.erase_data()


@pytest.fixture(scope="session")
def models(report_model, other_report_model):
    return report_model, other_report_model
