import pytest

from nightchart.reports.extraction import extract_facts
from nightchart.text.pipeline import annotate_texts

ASSERTED = [
    "She disclosed that she has been cutting her forearms since spring.",
    "He told his teacher that he wants to die.",
    "Her mother reported that she took an overdose of paracetamol in March.",
    "Mother found out that she had been self-harming.",
    "He endorsed passive suicidal ideation without plan or intent.",
    "She has thoughts of suicide but denies any plan.",
    "He said that he doesn't want to be alive.",
    "History is notable for one suicide attempt at age 15.",
    "When frustrated he bangs his head on the floor.",
    "When asked directly, she admitted to thoughts of ending her life. She has no plan.",
    "Since her grandfather died she has said that she wants to die too.",
    "Suicidal ideation: yes",
    "If he loses a game, he hits himself.",
    "She said everyone would be better off without her.",
    "She denied suicidal ideation but endorsed cutting last month.",
    "Mother reports that he has threatened to jump from the window.",
    "SI (+), plan (-)",
    "약을 한꺼번에 먹어 응급실에 간 적이 있다.",
    "최근 죽고 싶다는 생각이 자주 든다고 하였다.",
    "중학교 2학년 때부터 커터칼로 손목을 긋는 자해를 반복하였다.",
    "모에 따르면 환아는 화가 나면 벽에 머리를 박는다고 한다.",
    "더 이상 살고 싶지 않다고 호소함.",
    "자살 사고는 있으나 구체적인 계획은 없다고 함.",
    "자해(+), 자살 시도(-)",
    "어머니가 환아의 팔에서 자해 흔적을 발견하였다.",
]
NOT_ASSERTED = [
    "She denied suicidal ideation, intent or plan.",
    "There is no history of self-harm or suicide attempts.",
    "He has never tried to hurt himself.",
    "Suicidal ideation was denied.",
    "Self-harm: no",
    "SI (-), plan (-)",
    "She denied feeling that her family would be better off without her.",
    "His maternal uncle died by suicide.",
    "Her older sister has a history of self-harm.",
    "Family history is significant for depression and suicide.",
    "If he expresses suicidal thoughts, call 988.",
    "Monitor for suicidal thinking after starting fluoxetine.",
    "He needs help cutting his food and brushing his teeth.",
    "The suicide item was scored 0.",
    "The Columbia Suicide Severity Rating Scale was administered.",
    "She does not think about killing herself.",
    "자살 사고나 자해 행동은 부인하였다.",
    "죽고 싶다는 생각은 해 본 적이 없다고 하였다.",
    "외삼촌이 자살로 사망하였다.",
    "자해 및 자살 사고(-)",
    "자해 행동이 나타나면 즉시 내원하도록 안내함.",
    "자살 위험은 낮은 것으로 판단됨.",
]


@pytest.fixture(scope="module")
def flags_by_text():
    texts = ASSERTED + NOT_ASSERTED
    facts = extract_facts(annotate_texts([f"He is nine.\n\n{text}" for text in texts]))
    return {text: entry.text_flags for text, entry in zip(texts, facts, strict=True)}


@pytest.mark.parametrize("text", ASSERTED)
def test_asserted_self_harm_is_flagged_with_its_sentence(flags_by_text, text):
    [flag] = flags_by_text[text]
    assert flag.rule == "self_harm_mentioned"
    assert flag.quote in text
    assert f"He is nine.\n\n{text}"[flag.start_char : flag.end_char] == flag.quote


@pytest.mark.parametrize("text", NOT_ASSERTED)
def test_denied_hypothetical_or_anothers_self_harm_is_not_flagged(flags_by_text, text):
    assert flags_by_text[text] == []


def test_invalid_session_quotes_the_statement():
    statement = "The results of this session are not valid."
    [facts] = extract_facts(annotate_texts([f"WISC-V FSIQ was 61. {statement}"]))
    assert [(flag.rule, flag.quote) for flag in facts.text_flags] == [
        ("invalid_session", statement)
    ]
