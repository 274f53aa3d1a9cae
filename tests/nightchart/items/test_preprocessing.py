import unicodedata

import pytest

from nightchart.items.preprocessing import clean_item_text, detect_language

NUMBERING_PREFIXES = [
    "7 ",
    "7. ",
    "7.",
    "7) ",
    "Q7) ",
    "q7: ",
    "(7) ",
    "[12] ",
    "⑦",
    "b. ",
    "iv) ",
    "7a. ",
]
NUMBERING_PREFIXES += [
    "Item 7: ",
    "7 - ",
    "3.1 ",
    "• ",
    "문항 7. ",
    "7번. ",
    "７．",
    "\ufeff",
    "A1. ",
    "#7 ",
]


@pytest.mark.parametrize(
    "item_text", ["Is easily distracted", "일을 끝내지 못한다", "주의가 산만하다"]
)
def test_numbering_and_markup_are_removed(item_text):
    texts = [prefix + item_text for prefix in NUMBERING_PREFIXES]
    texts += [
        f"<p class='q'>7. <b>{item_text}</b>.</p><script>go()</script>",
        f"&lt;b&gt;{item_text}&lt;/b&gt;&nbsp;",
        item_text.replace(" ", "\u00a0\u200b\r\n"),
        item_text.replace(" ", "<br>"),
        item_text.upper(),
        item_text.lower(),
        unicodedata.normalize("NFD", item_text),
    ]
    assert {text: clean_item_text(text) for text in texts} == dict.fromkeys(texts, item_text)


@pytest.mark.parametrize(
    "item_text",
    [
        "Cannot sit for 10 minutes",
        "10 minutes of homework is too long",
        "3 or more reminders are needed",
        "2-3 tantrums a day",
        "1.5 hours pass before he starts",
        "5분 이상 집중하지 못한다",
        "10 분도 앉아 있지 못한다",
        "3번 이상 불러야 대답한다",
        "Sleeps <5 or >10 hours",
        "I lose things",
        "A noise distracts her",
        "No 2 days are alike",
    ],
)
def test_numbers_and_symbols_within_an_item_are_preserved(item_text):
    assert clean_item_text(item_text) == item_text


@pytest.mark.parametrize(
    ("item_text", "expected"),
    [
        ("Fidgets", "en"),
        ("My son can't do anything without help", "en"),
        ("Highly distractible", "en"),
        ("TV를 볼 때도 움직인다", "ko"),
        ("Se distrae con facilidad", "other"),
        ("A du mal à attendre son tour", "other"),
        ("Ist leicht ablenkbar", "other"),
        ("気が散りやすい", "other"),
        ("Легко отвлекается", "other"),
    ],
)
@pytest.mark.slow
def test_language_is_detected(item_model, item_text, expected):
    assert detect_language(item_text, item_model.layers.wordnet.lexicon) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[child_name] loses things", "The person loses things"),
        ("3. Does [intake_arm_1][first_name:value] listen?", "Does the person listen?"),
        ("{{ student }} hums {hum_notes}", "The person hums"),
        ("[child_name]는 말이 많다", "대상자는 말이 많다"),
        ("Looses [sic] things [at school]", "Looses [sic] things [at school]"),
    ],
)
def test_piped_fields_are_replaced_with_placeholders(text, expected):
    assert clean_item_text(text) == expected
