"""Generate parents' and teachers' answers that are consistent with a patient's conditions."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random
from typing import Any

from nightchart.answers.key import Key, KeyItem
from nightchart.synthetic.patients import ADHD, BOTH, OTHER
from nightchart.synthetic.reports import SyntheticReport

# Report language -> informant -> (instrument, name of its built-in key).
FORMS_BY_LANGUAGE = {
    "ko": {"parent": ("SNAP-IV", "snap-iv-18"), "teacher": ("SNAP-IV", "snap-iv-18")},
    "en": {
        "parent": ("Vanderbilt parent", "vanderbilt-parent"),
        "teacher": ("Vanderbilt teacher", "vanderbilt-teacher"),
    },
}
# Sampling weights of an item's answer values, in ascending order of value.
_ELEVATED_WEIGHTS = (1, 2, 9, 8)
_TYPICAL_WEIGHTS = (9, 8, 2, 0)
_RARE_SYMPTOM_WEIGHTS = (16, 4, 1, 0)
_IMPAIRED_WEIGHTS, _UNIMPAIRED_WEIGHTS = (0, 1, 4, 4, 2), (3, 6, 8, 1, 0)


def generate_answer_rows(
    visits: list[tuple[SyntheticReport, datetime]], keys: dict[str, Key]
) -> Iterator[tuple[Any, ...]]:
    """Yield one row per item and informant, dated 1 to 14 days before each of `visits`."""
    random = Random(3)
    for report, visit_time in visits:
        for informant, (instrument, _) in FORMS_BY_LANGUAGE[report.language].items():
            response_columns = (f"{report.report_id}-{informant}", report.patient_id, instrument)
            context_columns = (
                informant,
                visit_time - timedelta(days=random.randint(1, 14)),
                report.age_years,
            )
            blank_probability = 0.1 if random.random() < 0.25 else 0
            for item_id, item in keys[instrument].items.items():
                weights = _get_answer_weights(report, item)
                min_value = int(keys[instrument].get_value_range(item_id)[0])
                [value] = random.choices(range(min_value, min_value + len(weights)), weights)
                yield (
                    *response_columns,
                    item_id,
                    None if random.random() < blank_probability else str(value),
                    *context_columns,
                )


def _get_answer_weights(report: SyntheticReport, item: KeyItem) -> tuple[int, ...]:
    if item.options == "performance":
        return _UNIMPAIRED_WEIGHTS if report.label == OTHER else _IMPAIRED_WEIGHTS
    if not item.symptom:
        return _RARE_SYMPTOM_WEIGHTS
    if item.symptom.startswith("HI"):
        return _ELEVATED_WEIGHTS if report.is_hyperactive else _TYPICAL_WEIGHTS
    return _ELEVATED_WEIGHTS if report.label in (ADHD, BOTH) else _TYPICAL_WEIGHTS
