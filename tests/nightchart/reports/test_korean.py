"""Test that stripping particles and endings preserves a word's content morphemes."""

from functools import partial

import pytest

from nightchart.reports.korean import _parse_mecab_line, create_mecab_analyzer
from nightchart.reports.morphemes import split_into_morphemes


@pytest.mark.parametrize(
    ("forms", "morphemes"),
    [
        ("부적절한 부적절하게 부적절하다 부적절하였으며", "부적절"),
        ("어눌한 어눌하고", "어눌"),
        ("산만한 산만하였다 산만했고 산만해서", "산만"),
        ("보고된 보고되었다 보고하였다", "보고"),
        ("두드리는 두드리고", "두드리"),
        ("돌아다니는 돌아다니며", "돌아다니"),
        ("만지작거리는 만지작거리고", "만지작거리"),
        ("충동이 충동을 충동과 충동으로", "충동"),
        ("검사가 검사와 검사로 검사는", "검사"),
        ("역할놀이 역할놀이를", "역할 놀이"),
        ("심리평가 심리평가가", "심리 평가"),
        ("검사결과 검사결과는", "검사 결과"),
        ("집중하지못한 집중하지못하였다", "집중 못하"),
        ("관찰되지않았다", "관찰 않"),
    ],
)
def test_inflected_forms_have_the_same_morphemes(forms, morphemes):
    split_morphemes = partial(split_into_morphemes, korean_analyzer=create_mecab_analyzer())
    assert {form: split_morphemes(form) for form in forms.split()} == dict.fromkeys(
        forms.split(), morphemes.split()
    )


@pytest.mark.parametrize("word", ["건대", "경대", "개태"])
def test_compound_without_dictionary_components_is_not_split(word):
    assert _parse_mecab_line(f"{word}\tNNP,*,F,{word},Compound,*,*,*").split() == [word]
