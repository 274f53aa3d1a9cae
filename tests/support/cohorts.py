"""Select a training cohort with the default analyzer and feature mode."""

from nightchart.reports.korean import create_mecab_analyzer
from nightchart.reports.tokenization import CorpusTokenizer
from nightchart.reports.training.cohort import select_cohort


def select_clinical_cohort(rows):
    return select_cohort(rows, CorpusTokenizer(create_mecab_analyzer()), "clinical")
