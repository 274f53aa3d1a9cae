"""Classify a heading's name into a kind of section, by the lists in `lexicon/headings.toml`."""

import re
from functools import cache, lru_cache

from nightchart.text import lexicon
from nightchart.text.normalization import normalize_key
from nightchart.text.segmentation.affixes import AffixMatcher

MAX_HEADING_LENGTH = 60
SECTION_KINDS = ("other", *lexicon.load("headings")["sections"])  # In order of precedence.
NOT_A_HEADING, OTHER = -1, 0  # Any other kind is a positive index into `SECTION_KINDS`.

# A word's role is one bit: that of its index in `SECTION_KINDS`, or one of these two.
_TOPIC, _QUALIFIER = 1 << len(SECTION_KINDS), 2 << len(SECTION_KINDS)
_TITLE = 1 << SECTION_KINDS.index("title")
_PARENTHETICAL_PATTERN = re.compile(
    r"\((?:(?<=\w\()|(?<=\w \())[^()\d+-]*\)"
)  # "의뢰 사유 (Reason)"
_PREFILTER_LENGTH = 6
# The sections of a SOAP note. These initials are headings only with their punctuation.
_SOAP_KINDS = {
    "s>": "history",
    "o>": "observation",
    "a>": "summary",
    "p>": "plan",
    "a/p>": "summary",
}


@lru_cache(maxsize=2**12)
def classify_heading(name: str, allow_topic: bool) -> int:
    """Return the kind of section that `name` opens, or `NOT_A_HEADING`.

    A topic, such as "attention", opens an `OTHER` section only with `allow_topic`.
    """
    if name in _SOAP_KINDS:
        return SECTION_KINDS.index(_SOAP_KINDS[name])
    roles = _parse_roles(name) if len(name) <= MAX_HEADING_LENGTH else 0
    if roles & _TITLE:
        return OTHER
    if kinds := roles & (_TOPIC - 1):
        return (kinds & -kinds).bit_length() - 1
    return OTHER if allow_topic and roles & _TOPIC else NOT_A_HEADING


@cache
def load_heading_prefilter() -> AffixMatcher:
    """Build a matcher that accepts the start of every name that `classify_heading` accepts."""
    prefixes = [" ", *_SOAP_KINDS]
    for prefix, role in _load_roles().items():
        if len(prefix) <= _PREFILTER_LENGTH:
            prefixes.append(prefix if role or len(prefix) == _PREFILTER_LENGTH else f"{prefix} ")
    return AffixMatcher(prefixes, letters_only=True)


def _parse_roles(name: str) -> int:
    """Split `name` into the fewest known words, and return the union of their roles, or 0."""
    roles = _load_roles()
    key = normalize_key(_PARENTHETICAL_PATTERN.sub("", name) if "(" in name else name)
    parses = {0: (0, 0)}  # The word count and the roles, by end offset.
    for start in range(len(key)):
        if start in parses:
            word_count, previous_roles = parses[start]
            for end in range(start + 1, len(key) + 1):
                if (role := roles.get(key[start:end])) is None:
                    break
                if role and (end not in parses or word_count + 1 < parses[end][0]):
                    parses[end] = word_count + 1, previous_roles | role
    return parses.get(len(key), (0, 0))[1]


@cache
def _load_roles() -> dict[str, int]:
    """Return the role of each word's key, and 0 for each proper prefix of a key."""
    lists = lexicon.load("headings")
    words_by_role = {_QUALIFIER: lists["qualifiers"], _TOPIC: lists["topics"]}
    words_by_role |= {1 << SECTION_KINDS.index(k): words for k, words in lists["sections"].items()}
    roles = {normalize_key(word): role for role, words in words_by_role.items() for word in words}
    return {key[:length]: 0 for key in roles for length in range(1, len(key))} | roles
