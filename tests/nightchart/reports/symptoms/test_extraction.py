"""The symptoms that the shipped model and the rules find in a batch of reports."""

import subprocess
import sys
from random import Random

import pytest

from benchmarks.clinical_data import read_fictional_reports
from nightchart.reports.extraction import extract_facts
from nightchart.reports.symptoms import model
from nightchart.reports.symptoms.extraction import extract_symptoms
from nightchart.text.pipeline import annotate_texts

# Each text, with the code and assertion of every symptom in it.
ASSERTION_CASES = {
    "He cannot stay in his seat at dinner.": {"HI2 present"},
    "She never sits still and squirms all day.": {"HI1 present"},
    "He rarely waits his turn.": {"HI8 present"},
    "He stayed seated for the whole hour.": {"HI2 negated"},
    "She never loses her belongings.": {"IA7 negated"},
    "Parents deny that he interrupts others.": {"HI9 negated"},
    "He has no difficulty waiting his turn.": {"HI8 negated"},
    "His older brother blurts out answers in class.": {"HI7 other_person"},
    "His mother is forgetful.": {"IA9 other_person"},
    "His mother says he is forgetful.": {"IA9 present"},
    "Mother denies fidgeting, interrupting, or losing things.": {
        "HI1 negated",
        "HI9 negated",
        "IA7 negated",
    },
    "She may be easily distracted by noise.": {"IA8 possible"},
    "He loses his gloves, talks nonstop, and interrupts adults.": {
        "IA7 present",
        "HI6 present",
        "HI9 present",
    },
    "She fidgets constantly but remains seated.": {"HI1 present", "HI2 negated"},
    "He needs help with bathing and dressing.": {"adaptive_practical present"},
    "She cannot count change or tell the time.": {"adaptive_conceptual present"},
    "He is gullible and misreads social cues.": {"adaptive_social present"},
    "Fidgets with hands or feet: no": {"HI1 negated"},
    "수업 중에 자꾸 자리에서 일어나 돌아다닌다.": {"HI2 present"},
    "우산과 필통을 자주 잃어버리고, 차례를 기다리지 못한다.": {"IA7 present", "HI8 present"},
    "검사 내내 착석을 잘 유지하였다.": {"HI2 negated"},
    "남의 말에 끼어드는 모습은 관찰되지 않았다.": {"HI9 negated"},
    "사촌 형도 물건을 자주 잃어버린다고 한다.": {"IA7 other_person"},
    "혼자서는 옷을 입거나 목욕하지 못한다.": {"adaptive_practical present"},
}
TEXTS_WITHOUT_SYMPTOMS = [
    "",
    "12 | 34\n?!",
    "Impression: ADHD, combined presentation. Mild intellectual disability.",
    "진단적 인상: 주의력결핍 과잉행동장애, 경도 지적장애",
    "Recommendations\nHe should sit near the teacher, since he is easily distracted.",
    "Teachers should remind him if he forgets his homework.",
    "Provide movement breaks to reduce fidgeting.",
    "The CPT measures sustained attention and distractibility.",
    "The scale asks whether the child fidgets or leaves the seat.",
    "The DSM-5 criteria are as follows:\n- Often loses things\n- Often talks excessively",
    "Conners-3\nInattention\t72\nHyperactivity/Impulsivity\t68",
    "물건을 잃어버리지 않도록 점검표를 활용할 것을 권함.",
    "She lost her grandmother in May and finished school in June.",
]
# Each text has one symptom, with this informant and setting.
OBSERVER_CASES = {
    "He often loses his things.": (None, None),
    "His mother reports that he often loses his things.": ("parent", None),
    "According to her father, she cannot stay seated at dinner.": ("parent", "home"),
    "His teacher sent a letter. She says that he fidgets constantly.": ("teacher", "school"),
    "His wife describes a happy marriage. He often loses his keys.": ("other", None),
    "His wife describes a happy marriage.\n\nHe often loses his keys.": (None, None),
    "He reports that he makes careless mistakes at work.": ("self", "work"),
    "Her mother came too. She says that she fidgets constantly.": (None, None),
    "He often interrupts his mother's phone calls.": (None, None),
    "Behavioral observations\nHe fidgeted constantly.": ("clinician", "testing"),
    "담임교사는 아동이 차례를 기다리지 못한다고 하였다.": ("teacher", "school"),
    "모에 따르면 집에서 물건을 자주 잃어버린다.": ("parent", "home"),
    "검사 중 계속 손발을 꼼지락거렸다.": ("clinician", "testing"),
}
QUOTE_CASES = {
    "He was born at term, and he cannot count past 10.": "he cannot count past 10",
    "😀  Sleep is fine;  he OFTEN LOSES his ｋｅｙｓ.": "he OFTEN LOSES his ｋｅｙｓ",
    "성격은 밝은 편이지만 5분도 집중하지 못한다.": "5분도 집중하지 못한다",
}


@pytest.fixture(scope="module")
def symptoms_by_text():
    texts = [*ASSERTION_CASES, *TEXTS_WITHOUT_SYMPTOMS, *OBSERVER_CASES, *QUOTE_CASES]
    facts = extract_facts(annotate_texts(texts))
    return {text: text_facts.symptoms for text, text_facts in zip(texts, facts, strict=True)}


@pytest.fixture(scope="module")
def report_texts():
    return [report["text"] for report in read_fictional_reports("development")[::4]]


def list_symptoms(texts):
    return [report.symptoms for report in extract_symptoms(annotate_texts(texts))]


@pytest.mark.parametrize("text", ASSERTION_CASES)
def test_code_and_assertion(symptoms_by_text, text):
    actual = {f"{symptom.symptom} {symptom.assertion}" for symptom in symptoms_by_text[text]}
    assert actual == ASSERTION_CASES[text]


@pytest.mark.parametrize("text", TEXTS_WITHOUT_SYMPTOMS)
def test_text_without_symptoms_gives_an_empty_list(symptoms_by_text, text):
    assert symptoms_by_text[text] == []


@pytest.mark.parametrize("text", OBSERVER_CASES)
def test_informant_and_setting(symptoms_by_text, text):
    [symptom] = symptoms_by_text[text]
    assert (symptom.informant, symptom.setting) == OBSERVER_CASES[text]


@pytest.mark.parametrize("text", QUOTE_CASES)
def test_quote_is_the_clause_as_written(symptoms_by_text, text):
    [symptom] = symptoms_by_text[text]
    assert symptom.quote == text[symptom.start_char : symptom.end_char] == QUOTE_CASES[text]


def test_batch_without_words_gives_empty_lists():
    assert list_symptoms(["", "1 2 3", "---"]) == [[], [], []]


def test_batch_spans_map_to_the_quotes(report_texts):
    annotated = annotate_texts(report_texts)
    reports = extract_symptoms(annotated)
    assert sum(len(report.symptoms) for report in reports) > len(reports)
    for text, report in zip(report_texts, reports, strict=True):
        for symptom, (start, end) in zip(report.symptoms, report.spans, strict=True):
            assert symptom.quote == text[symptom.start_char : symptom.end_char]
            assert annotated.text[start:end].split() == symptom.quote.casefold().split()
            assert 0 < symptom.confidence <= 1


def test_results_do_not_depend_on_neighbors_or_chunks(report_texts, monkeypatch):
    random = Random(0)
    # Cut texts start and end in the middle of paragraphs, sentences and words.
    texts = [
        text[(start := random.randrange(len(text) // 2)) : start + random.randrange(20, 900)]
        for text in report_texts * 4
    ]
    texts += [*OBSERVER_CASES, *ASSERTION_CASES]
    expected = dict(zip(texts, list_symptoms(texts), strict=True))
    monkeypatch.setattr(model, "_CHUNK_PASSAGE_COUNT", 16)
    for sample_size in (len(texts), 40, 1, 1, 1):
        sample = random.sample(texts, sample_size)
        assert list_symptoms(sample) == [expected[text] for text in sample]


def test_scoring_imports_no_training_library():
    program = (
        "import sys; from nightchart.reports.facts import FactExtractor\n"
        "[result] = FactExtractor().score(['He fidgets constantly and loses his things.'])\n"
        "print(len(result.symptoms), {'sklearn', 'onnxruntime', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "2 set()\n"
