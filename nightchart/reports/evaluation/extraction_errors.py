"""The extraction's error rate at a site, from its physicians' corrections."""

from typing import NamedTuple

from msgspec import Struct, field

from nightchart.statistics import Estimate, estimate_proportion

EXTRACTION_ERRORS_CAVEAT = (
    "Corrections are counted in the reports that a physician has opened since the day of the first "
    "correction. An error that nobody corrected is not counted, so the true rate is likely higher."
)


class FactCounts(NamedTuple):
    report_count: int
    extracted_count: int
    changed_count: int
    removed_count: int
    added_count: int


class ExtractionErrors(Struct):
    """The figures of one kind of fact. `error_rate` is corrections over extracted plus added."""

    report_count: int = field(name="reports")
    extracted_count: int = field(name="extracted")
    changed_count: int = field(name="changed")
    removed_count: int = field(name="removed")
    added_count: int = field(name="added")
    error_rate: Estimate | None


def estimate_extraction_errors(counts: FactCounts) -> ExtractionErrors:
    wrong_count = counts.changed_count + counts.removed_count
    # A rescore may no longer extract a fact that was corrected. It still counts as an error.
    fact_count = max(counts.extracted_count, wrong_count) + counts.added_count
    error_rate = estimate_proportion(wrong_count + counts.added_count, fact_count)
    return ExtractionErrors(*counts, error_rate)
