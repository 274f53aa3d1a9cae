import pytest

from nightchart.synthetic.phrase_renderer import attach_particles, conjugate_sentence


def test_korean_particles_agree_with_the_preceding_sound():
    text = "57<으로> 60<으로> 62<으로> ADHD<이> 불안<은> 장애(ASD)<을> 우울감<이나>"
    assert attach_particles(text) == "57로 60으로 62로 ADHD가 불안은 장애(ASD)를 우울감이나"


@pytest.mark.parametrize(
    ("plain", "polite", "terse"),
    [
        ("보였다.", "보였습니다.", "보였음"),
        ("않는다.", "않습니다.", "않음"),
        ("잃어버린다.", "잃어버립니다.", "잃어버림"),
        ("수준이다.", "수준입니다.", "수준임"),
    ],
)
def test_korean_sentences_are_conjugated(plain, polite, terse):
    assert [conjugate_sentence(plain, register) for register in ("plain", "polite", "terse")] == [
        plain,
        polite,
        terse,
    ]
