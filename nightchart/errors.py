"""Exception classes for expected failures."""


class NightchartError(Exception):
    """An error whose message gives a cause and a remedy, and has no report text or patient id."""


class ModelError(NightchartError):
    """A model is corrupt, is of the wrong kind, or does not reproduce its stored probe scores."""
