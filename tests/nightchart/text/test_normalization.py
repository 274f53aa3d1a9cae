"""Test the shared string normalizations."""

from nightchart.text.normalization import normalize_nfkc


def test_long_combining_sequence_is_reordered_in_bounded_runs():
    text = normalize_nfkc("Ａ" + "\u0315\u0316" * 300)
    assert text[:31] == "A" + "\u0316" * 15 + "\u0315" * 15
    assert len(text) == 601
