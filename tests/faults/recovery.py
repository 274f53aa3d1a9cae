"""Measure the time that a run with default settings takes to recover from a killed worker node.

pytest -s tests/faults/recovery.py
"""

import time

from tests.support.fault_harness import FaultHarness


def test_a_night_recovers_from_a_killed_node_within_two_minutes(servers, models, tmp_path):
    with FaultHarness(servers, tmp_path, models, report_count=3000, lease_seconds=None) as harness:
        harness.record_baseline()
        harness.delete_results()
        harness.start_run()
        with harness.pause_at_breakpoint() as process:
            harness.nodes.remove(node := harness.get_node(process))
            node.kill()
        killed_at = time.monotonic()
        harness.wait_for_runs()
        recovery_seconds = time.monotonic() - killed_at

        print(f"The run ended {recovery_seconds:.0f} s after the kill.")
        assert harness.count_rows("batches WHERE is_lost") == 1
        harness.assert_matches_baseline()
        assert recovery_seconds < 120
