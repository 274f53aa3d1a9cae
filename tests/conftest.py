"""Fixtures for real servers that last the whole session, and a new database for each test."""

import gc
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from config.settings import clear_settings_environment
from nightchart import assets
from nightchart.items.model import ItemModel, default_model_file
from nightchart.items.parser import import_spacy_without_torch
from tests.support.seeded_deployment import SeededDeployment, train_model
from tests.support.servers import start_stack
from tests.support.shared_results import compute_once

pytest_plugins = [
    f"tests.support.fixtures.{path.stem}"
    for path in sorted(Path(__file__).parent.glob("support/fixtures/*.py"))
]

# These start first, so that no process still has a long file when the others have finished.
SLOWEST_PATHS = (
    "tests/faults/",
    "tests/cli/demo/",
    "tests/web/review/test_review_browser.py",
    "tests/compatibility/",
    "tests/web/",
    "tests/docs/",
    "tests/cli/",
    "tests/tasks/",
    "tests/nightchart/assets/",
    "tests/nightchart/reports/test_",
    "tests/nightchart/reports/training/",
    "tests/workers/",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

clear_settings_environment()
gc.set_threshold(100_000)  # As in `cli.main`: imports allocate many objects and no garbage.

# A shell's background job ignores SIGINT, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def get_start_rank(item):
    """Return the index in `SLOWEST_PATHS` of the path that contains `item`, or else its length."""
    matches = (index for index, path in enumerate(SLOWEST_PATHS) if item.nodeid.startswith(path))
    return next(matches, len(SLOWEST_PATHS))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Order the tests, and mark those that `make test-unit` leaves out for their fixtures."""
    items.sort(key=get_start_rank)
    for item in items:
        if "stack" in item.fixturenames:
            item.add_marker(pytest.mark.server)
        if "item_model" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """Exclude the imported libraries and the collected tests from later garbage collections."""
    gc.freeze()


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    local_stack = start_stack(tmp_path_factory.mktemp("stack"))
    yield local_stack
    local_stack.erase_data()


@pytest.fixture(scope="session")
def report_model(tmp_path_factory):
    return compute_once(tmp_path_factory, "report_model", lambda: train_model(seed=1))


@pytest.fixture(scope="session")
def other_report_model(tmp_path_factory):
    return compute_once(tmp_path_factory, "other_report_model", lambda: train_model(seed=2))


@pytest.fixture(scope="session")
def item_model():
    assets.fetch()
    import_spacy_without_torch()
    return ItemModel(default_model_file())


@pytest.fixture
def empty_deployment(stack, tmp_path):
    """A deployment whose database has no schema."""
    with SeededDeployment(stack, tmp_path) as deployment:
        yield deployment


@pytest.fixture
def deployment(empty_deployment, report_model):
    """A migrated deployment with an empty EMR in the default layout and an active report model."""
    return empty_deployment.initialize(report_model)
