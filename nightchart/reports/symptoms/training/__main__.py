"""Train the symptom model that ships in the package, on the banks and on labeled reports.

python -m nightchart.reports.symptoms.training benchmarks/fictional_reports/development.jsonl
"""

import sys
from pathlib import Path

from nightchart.reports.symptoms.model import SHIPPED_MODEL_PATH
from nightchart.reports.symptoms.training.data import load_report_folds
from nightchart.reports.symptoms.training.fitting import train_symptom_model
from nightchart.reports.symptoms.training.term_lists import load_terms


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or not Path(arguments[0]).is_file():
        sys.exit(__doc__)
    folds = list(load_report_folds(Path(arguments[0])).values())
    SHIPPED_MODEL_PATH.write_bytes(train_symptom_model(folds, load_terms()).to_bytes())


main(sys.argv[1:])
