"""The `nightchart` command with a smaller demo, for tests that do not depend on its results."""

import sys
from unittest.mock import patch

SMALL_DEMO_COMMAND = [sys.executable, "-P", __file__, "demo"]

if __name__ == "__main__":
    from cli.demo import run_demo, seed
    from cli.main import main

    with (
        patch.object(run_demo, "TRAINING_PATIENT_COUNT", 60),
        patch.object(seed, "EMR_PATIENT_COUNT", 30),
        patch.object(seed, "RECENT_PATIENT_COUNT", 20),
    ):
        main()
