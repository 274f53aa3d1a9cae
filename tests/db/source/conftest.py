import pytest

from tests.support.seeded_deployment import SeededDeployment


@pytest.fixture(scope="module")
def shared_deployment(stack, tmp_path_factory):
    """A migrated deployment with no model, shared by the tests of one module."""
    with SeededDeployment(stack, tmp_path_factory.mktemp("source")) as deployment:
        yield deployment.initialize()
