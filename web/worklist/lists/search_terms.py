"""Encrypt a search term for use in a URL, and find its matches in a report's quotes."""

import hmac
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken

from db.results.review import StoredReport
from db.worklist.search.words import compile_match_pattern, iter_quotes, split_stems
from nightchart.text.normalization import collapse_whitespace, normalize_nfkc
from web.worklist import cookies
from web.worklist.pages import RequestRejectedError

MIN_TERM_LENGTH = 2
MAX_TERM_LENGTH = 200
CONTEXT_LENGTH = 90  # The characters of a quote that are shown on each side of its first match.


def encrypt_term(search_term: str) -> str:
    """Return a token that only this session can decrypt. The server stores nothing."""
    return _create_cipher().encrypt(search_term.encode()).decode()


def decrypt_term(token: str) -> str:
    try:
        return _create_cipher().decrypt(token.encode()).decode()
    except InvalidToken:
        raise RequestRejectedError("old_search", 410) from None


def normalize_term(search_term: str) -> str:
    return collapse_whitespace(normalize_nfkc(search_term).replace("\0", " "))


def build_excerpt(report: StoredReport, search_term: str) -> list[tuple[str, bool]]:
    """Return the quote with the most words of `search_term`, as pieces (text, is_match)."""
    pattern = compile_match_pattern(split_stems(search_term))

    def rank_quote(quote: str) -> tuple[int, int]:
        stem_count = len({match.lastindex for match in pattern.finditer(quote)})
        return stem_count, min(len(quote), CONTEXT_LENGTH)

    quote = max(map(normalize_term, iter_quotes(report)), key=rank_quote, default="")
    if not (first_match := pattern.search(quote)):
        return []
    start, end = max(first_match.start() - CONTEXT_LENGTH, 0), first_match.end() + CONTEXT_LENGTH
    pieces = [("…" if start else "", False)]
    for match in pattern.finditer(quote, start, end):
        pieces += [(quote[start : match.start()], False), (match[0], True)]
        start = match.end()
    return [*pieces, (quote[start:end] + ("…" if end < len(quote) else ""), False)]


def _create_cipher() -> Fernet:
    key = hmac.digest(cookies.get_session_secret().encode(), b"search", "sha256")
    return Fernet(urlsafe_b64encode(key))
