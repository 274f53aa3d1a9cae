"""The codes of the symptoms, in the order of the model's outputs."""

from nightchart.items.training_data import SYMPTOMS

ADHD_CODES = tuple(SYMPTOMS)
ADAPTIVE_CODES = ("adaptive_conceptual", "adaptive_social", "adaptive_practical")
SYMPTOM_CODES = (*ADHD_CODES, *ADAPTIVE_CODES)
