"""A short run of the model-based test of record identity. `make faults` has a long one."""

from tests.support.in_process_deployment import InProcessDeployment
from tests.support.record_history import EVENT_NAMES, STORAGE_EVENT_NAMES, RecordHistory


def test_random_history_leaves_no_stale_result_lost_verdict_or_purged_data(
    stack, tmp_path, report_model
):
    with InProcessDeployment(stack, tmp_path) as deployment:
        deployment.initialize(report_model).restart_app()
        history = RecordHistory(deployment, seed=2)
        history.run_rounds(6, restore_interval=4)
    assert set(+history.event_counts) == {*EVENT_NAMES, *STORAGE_EVENT_NAMES, "restore"}
