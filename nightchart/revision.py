"""Revision numbers of the code that processes records, stored with each result and its model.

Increment a revision whenever the same body and model could give different extracted text, quotes
or assertions. The next run then rescores the older results. Revisions are compared only for
equality. Keep this module cheap to import.
"""

from nightchart.text.lexicon import additions_digest


def get_reports_revision() -> str:
    """Return the reports revision, with a digest of any custom cues, headings and names."""
    return "+".join(filter(None, ["7", additions_digest()]))


def get_items_revision() -> str:
    return "2"
