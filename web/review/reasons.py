"""Say what was seen in a report whose conclusion does not support its likeliest label."""

from db.results.review import StoredReport
from web.review.criteria import ModelCriteria
from web.review.facts import FactFormatter
from web.review.translations import Translations

_CONCLUDED_STATUSES = ("affirmed", "suspected")


def describe_conclusion_conflict(
    report: StoredReport,
    label: str,
    criteria: ModelCriteria | None,
    translations: Translations,
) -> str:
    """Return the clause that follows "Resembles `label`, but". It claims only stored facts."""
    # Deferred, as in `build_criteria`.
    from nightchart.reports.consistency.label_support import find_severity_conflicts

    templates, facts = translations["conclusion_conflicts"], FactFormatter(translations["language"])
    if not (criteria and report.has_facts):
        return str(templates["unsupported"])
    expected = criteria.label_diagnoses.get(label, [])
    model_diagnoses = {name for names in criteria.label_diagnoses.values() for name in names}
    concluded = {
        entry.diagnosis for entry in report.diagnoses if entry.status in _CONCLUDED_STATUSES
    }
    missing = [name for name in expected if name not in concluded]
    conflicts = [
        templates["entry"].format(
            facts.format_diagnosis_name(entry.diagnosis, entry.quote),
            facts.translations["statuses"][entry.status],
        )
        for entry in report.diagnoses
        if entry.diagnosis in missing
        or (
            entry.status in _CONCLUDED_STATUSES
            and entry.diagnosis not in expected
            and (missing or entry.diagnosis in model_diagnoses)
        )
    ]
    conflicts += [
        templates["entry"].format(
            facts.format_diagnosis_name(entry.diagnosis, entry.quote),
            facts.translations["specifiers"][entry.severity],
        )
        for entry in find_severity_conflicts(
            criteria.label_severities.get(label, {}), report.diagnoses
        )
    ]
    if conflicts:
        return str(templates["differs"].format(", ".join(dict.fromkeys(conflicts))))
    if missing and report.impression:
        names = ", ".join(facts.format_diagnosis_name(name, "") for name in missing)
        return str(templates["unnamed"].format(names))
    return str(templates["unsupported"])
