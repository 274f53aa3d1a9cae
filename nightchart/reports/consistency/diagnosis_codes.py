"""Parse the diagnosis codes of a hospital's source: ICD-10 (also CM and KCD), ICD-9 and ICD-11."""

import re
import unicodedata

_CODE_PATTERN = re.compile(
    r"""
    [a-z]\d[\da-z](?:\.?[\da-z]{1,4})?        # ICD-10, and the E and V codes of ICD-9.
    | e\d{3}\.\d
    | \d{3}(?:\.?\d{1,2})?                    # ICD-9.
    | [\da-z][a-z]\d[\da-z](?:\.[\da-z]{1,2})?  # ICD-11.
    """,
    re.VERBOSE | re.ASCII,
)


def normalize_code(value: str) -> str | None:
    """Return `value` as a lowercase code, or None if it does not have the form of one."""
    code = unicodedata.normalize("NFKC", value).strip().lower().rstrip("†*+.-")
    return code if _CODE_PATTERN.fullmatch(code) else None
