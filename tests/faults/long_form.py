"""Inject many random faults per night, each possibly during recovery from the previous one.

FAULTS=100 SEED=1 pytest -s tests/faults/long_form.py
"""

import os
from itertools import count, islice
from random import Random

from tests.support.fault_harness import FaultHarness
from tests.support.fault_injection import FAULTS

REPORT_COUNT = 1500
MIN_BACKLOG_RECORDS = 700


def iter_shuffled_cycles(names, rng):
    """Yield `names` endlessly in random order, each once before any repeats."""
    while True:
        yield from rng.sample(names, len(names))


def test_random_faults_change_no_result(servers, models, tmp_path):
    rng = Random(int(os.environ.get("SEED", 1)))
    fault_count = int(os.environ.get("FAULTS", 120))
    pending_faults = list(islice(iter_shuffled_cycles(list(FAULTS), rng), fault_count))
    with FaultHarness(servers, tmp_path, models, REPORT_COUNT) as harness:
        harness.add_node("--concurrency", 2)
        harness.record_baseline(node_count=1)
        for night_number in count(1):
            with harness.run_slow_night():
                while pending_faults and harness.count_backlog() > MIN_BACKLOG_RECORDS:
                    fault_name = pending_faults.pop(0)
                    fault_number = fault_count - len(pending_faults)
                    print(f"night {night_number}, fault {fault_number}: {fault_name}", flush=True)
                    FAULTS[fault_name](harness)
                    harness.wait_for_progress()
            if not pending_faults:
                break
        harness.assert_every_node_works()
        harness.assert_status_and_metrics_leak_nothing()
