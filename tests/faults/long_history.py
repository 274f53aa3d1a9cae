"""Many random histories of edits, merges, misfilings, reused keys, purges and restores.

HISTORIES=10 SEED=1 pytest -s tests/faults/long_history.py
"""

import os

import pytest

from tests.support.in_process_deployment import InProcessDeployment
from tests.support.record_history import RecordHistory

FIRST_SEED = int(os.environ.get("SEED", 1))
HISTORY_COUNT = int(os.environ.get("HISTORIES", 10))


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + HISTORY_COUNT))
def test_random_history_leaves_no_stale_result_lost_verdict_or_purged_data(
    stack, tmp_path, report_model, seed
):
    with InProcessDeployment(stack, tmp_path) as deployment:
        deployment.initialize(report_model).restart_app()
        history = RecordHistory(deployment, seed)
        history.run_rounds(40, restore_interval=7)
    print(f"seed {seed}: {dict(history.event_counts)}")
