"""Load the translated interface text of the review page and the worklist."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

Translations = dict[str, Any]


@cache
def load_translations(language: str, package: str = "web.review") -> Translations:
    """Return the contents of the file `<language>.toml` in `package`."""
    return tomllib.loads((files(package) / f"{language}.toml").read_text(encoding="utf-8"))


def format_percent(probability: float) -> str:
    """Format `probability` as a percentage that is never rounded to 0% or 100%."""
    return ">99%" if probability > 0.99 else "<1%" if probability < 0.01 else f"{probability:.0%}"
