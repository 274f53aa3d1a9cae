"""The options of the filter form's select elements, in the user's language."""

from functools import cache

from db.worklist.filters import VERDICT_FILTERS
from nightchart.reports.consistency.flags import FLAG_RULES
from nightchart.text import lexicon
from web.review.facts import FactFormatter
from web.review.translations import load_translations
from web.worklist.lists.query import ListQuery
from web.worklist.verdict_labels import format_label


def list_filter_options(
    query: ListQuery, departments: list[str], labels: list[str], language: str
) -> dict[str, dict[str, str]]:
    """Return the caption of each value, by field. A value in `query` is always included."""
    facts, text = FactFormatter(language), load_translations(language, "web.worklist.lists")
    list_names = load_translations(language, "web.worklist")["lists"]
    statuses = facts.translations["statuses"]
    options = {
        "state": {name: caption for name, caption in list_names.items() if name != "all"},
        "department": {department: department for department in departments},
        "diagnosis": {name: facts.format_diagnosis_name(name) for name in _load_diagnosis_ids()},
        "diagnosis_status": {name: statuses[name] for name in statuses if name != "affirmed"}
        | {"any": text["any_status"]},
        "flag": {"any": text["any_flag"]}
        | {rule: facts.translations["flag_names"][rule] for rule in FLAG_RULES},
        "verdict": {name: text["verdicts"][name] for name in VERDICT_FILTERS},
        "label": {label: format_label(label, labels, language) for label in labels},
    }
    for name in ("department", "diagnosis", "label"):
        if value := query.fields.get(name):
            options[name].setdefault(value, value)
    return options


@cache
def _load_diagnosis_ids() -> list[str]:
    """Return the ids of the built-in diagnoses, and then those that the site has added."""
    tables = lexicon.load_separately("diagnoses")
    entries = (entry for table in tables for entry in table.get("diagnoses", ()))
    return list(dict.fromkeys(entry["id"] for entry in entries))
