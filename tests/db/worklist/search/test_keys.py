"""Property tests of the search index's keys, and examples of how words are matched."""

from random import Random

import pytest

from db.worklist.search import keys
from db.worklist.search.words import compile_match_pattern, split_stems


@pytest.mark.parametrize(
    ("search_term", "quote", "is_expected"),
    [
        ("SUICIDE", "Denies suicidal ideation.", True),
        ("tics", "A vocal tic.", True),
        ("tic", "Diagnostic impression", False),
        ("difficulties", "Difficulty waiting", True),
        ("self-harm", "Self harm was denied.", True),
        ("hyperactivity", "ＨＹＰＥＲＡＣＴＩＶＩＴＹ", True),
        ("psychosis", "psychologist", False),
        ("IQ 70", "IQ 70.", True),
        ("IQ 70", "IQ 701", False),
        ("자살 사고", "자살사고를 보고함", True),
        ("학교에서는", "학교가 싫다고 함", True),
        ("결핍", "주의력결핍", True),
        ("ADHD를", "adhd가 의심됨", True),
        ("운동 틱", "운동 틱이 관찰됨", True),
        ("사과", "사고력", False),
    ],
)
def test_search_term_matches_the_inflections_of_its_words(search_term, quote, is_expected):
    is_match = keys.compute_quote_search_keys(search_term) <= keys.compute_quote_keys([quote])
    assert is_match == is_expected
    if is_expected and quote.isascii():
        assert compile_match_pattern(split_stems(search_term)).search(quote)


def test_every_part_of_an_id_and_every_word_finds_its_record():
    random = Random(1)
    for _ in range(500):
        text = "".join(random.choices("aeisSY019 -가이를에서Ａé", k=random.randint(2, 20)))
        start = random.randrange(len(text) - 1)
        part = text[start : random.randint(start + 2, len(text))].swapcase()
        assert keys.compute_id_search_keys("reports", part) <= keys.compute_id_keys("reports", text)
        for word in text.split():
            assert keys.compute_quote_search_keys(word) <= keys.compute_quote_keys([text])


def test_iq_range_has_the_keys_of_exactly_its_values():
    random = Random(2)
    for _ in range(100):
        minimum, maximum = sorted(random.choices(range(keys.MAX_IQ + 1), k=2))
        range_keys = set(keys.compute_iq_range_keys(minimum, maximum))
        matches = [iq for iq in range(keys.MAX_IQ + 1) if range_keys & {*keys.compute_iq_keys(iq)}]
        assert matches == list(range(minimum, maximum + 1))
