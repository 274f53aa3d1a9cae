import textwrap
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightchart.text.folding import fold_texts
from nightchart.text.segmentation.segmenter import segment_texts
from nightchart.text.segmentation.sentences import MAX_PASSAGE_LENGTH


def segment_batch(texts):
    """Return each text's joined text and its passages, as (start, end, kind, heading) tuples."""
    folded = fold_texts(texts)
    text, (passages, headings, heading_indices) = segment_texts(folded)
    results = []
    for start, end in zip(folded.text_spans.starts, folded.text_spans.ends, strict=True):
        rows = [
            (
                passages.starts[index] - start,
                passages.ends[index] - start,
                passages.label_names[passages.labels[index]],
                text[headings.starts[heading_index] : headings.ends[heading_index]],
            )
            for index, heading_index in enumerate(heading_indices)
            if start <= passages.starts[index] < end
        ]
        results.append((text[start:end], rows))
    return results


def get_quotes(text, folded, spans):
    starts, ends = folded.original_starts[spans.starts], folded.original_ends[spans.ends - 1]
    return [text[start - 2 : end - 2] for start, end in zip(starts, ends, strict=True)]


def get_passages(text):
    folded = fold_texts([text])
    return get_quotes(text, folded, segment_texts(folded)[1].passages)


def get_sections(text):
    folded = fold_texts([text])
    _, (_, headings, heading_indices) = segment_texts(folded)
    headings = headings[heading_indices]
    kinds = [headings.label_names[label] for label in headings.labels]
    return list(zip(kinds, get_quotes(text, folded, headings), strict=True))


@pytest.mark.parametrize(
    "marked_text",
    [
        "«He was seen by Dr. Lee, e.g. on Mondays.» «No hx. of tics.»",
        "«He denies these: 1. fidgeting, 2. restlessness.» «IQ was 55.» «He is 3.5 y.o. now.»",
        "«과잉행동은 2024. 3. 2. 검사에서 관찰되지 않았다.» «형은 2021. 5. 진단을 받았다.»",
        "«2024.3.12. 내원하였다.» «2023. 11. 20. 재평가함.»",
        '«"몰라요."라고 답했다.»«이후 울었다!» «왜일까?»',
        "«He takes vitamin D.» «He met Mr. K. at school, etc.» «She left.»",
        "«He does not\nfinish his work at school and often\nloses his things.» «He naps.»",
        "«수업 시간에 자리를 자주\n이탈하고 친구를 방해하는\n모습이 관찰되었다.»",
        "«His Full Scale IQ was\n55.» «Processing Speed came out lower at\n51.»",
        "«수업 중 산만함»\n«공격 행동은 관찰되지 않음»",
        "- «착석 안 됨»\n- «물건을 잃어버림»\n• «tics»\n① «불안»\n1) «first»\n2) «second»",
        "▶«산만함»▶«불안 없음»",
        "«Fidgeting: absent»\n«Leaves seat: never»\n«Loses things: yes»",
        "«산만함(+)»\n«틱(-)»\n«☐ 불안»\n«☑ 충동성»",
        "«Hyperactivity\tNo»\n«Inattention\tYes»",
        "«지표     점수   백분위»\n«전체IQ   104    61»",
        "«| VCI | FSIQ |»\n«| 55 | 52 |»",
        "«restless in class»\n«no tics»\n«loses his things every day»",
        "- «Leaves his seat in class and runs about\n  the room at lunch»\n- «Loses things»",
        "HISTORY: «He walked late.» IMPRESSION:, «Delay.»",
        "1. 의뢰 사유\n«산만하여 내원하였다.»\n\n2. 우리 병원의 항목\n«조용하였다.»",
        "Impression\n1. «ADHD»\n2. «Tic disorder»\n\nPlan\n«Parent training»",
        "«아동은 처음부터 끝까지 검사에 협조적이었\n다.» «이후 울었다.»",
        "«진단은 ADHD다.» «형도 같다.»",
        "«He scored 94.» «She did too (WISC-V).» «It was 3.5 at Dr. Lee's.»",
        "«The [DX] group was slower.»",
        "«Why?...» «He left.»",
        "«행\n동\n특\n이\n점»\n\n«조용함»",
        "«Tics ..... no»\n«Worry ..... yes»",
        "«Attention: poor»\n«No family history»",
        "행동관찰\t«자리를 이탈하였다.» «말이 많았다.»",
    ],
)
def test_text_is_split_into_marked_passages(marked_text):
    expected = [piece.partition("»")[0] for piece in marked_text.split("«")[1:]]
    assert get_passages(marked_text.replace("«", "").replace("»", "")) == expected


@pytest.mark.parametrize(
    ("line", "kind", "name"),
    [
        ("Ⅲ. 행동 관찰", "observation", "행동 관찰"),
        ("■ 의 뢰 사 유", "referral", "의 뢰 사 유"),
        ("[가족력]", "family", "가족력"),
        ("가. 의뢰 사유 및 가족력", "referral", "의뢰 사유 및 가족력"),
        ("Family and social history:", "history", "Family and social history"),
        ("## SUMMARY & RECOMMENDATIONS", "summary", "SUMMARY & RECOMMENDATIONS"),
        ("DSM-5 Diagnosis", "impression", "DSM-5 Diagnosis"),
        ("Referral diagnosis", "referral", "Referral diagnosis"),
        ("What this means", "summary", "What this means"),
        ("What we recommend", "plan", "What we recommend"),
        ("판독 소견", "summary", "판독 소견"),
        ("■ 시사되는 진단", "impression", "시사되는 진단"),
        ("[6] Interpretation", "summary", "Interpretation"),
        ("Item 7. Diagnosis (DSM-5)", "impression", "Diagnosis (DSM-5)"),
        ("A>", "summary", "A"),
        ("〔결과의 의미〕", "summary", "결과의 의미"),
        ("| Results |", "results", "Results"),
        ("<우리 병원의 항목>", "other", "우리 병원의 항목"),
    ],
)
def test_heading_sets_section_kind(line, kind, name):
    assert get_sections(f"He came alone.\n\n{line}\nHe sat still.") == [("other", ""), (kind, name)]


def test_inline_heading_applies_to_its_paragraph():
    text = "Background\nHe is six.\nFamily history: ADHD.\n\nHe fidgets."
    assert [kind for kind, _ in get_sections(text)] == ["history", "family", "history"]


PROSE = (
    "History: He sat at 11 months and did not join words until he was 4. His developmental history "
    "was otherwise plain, and the results of 2021 were these: VCI 80, WMI 71. He denies any tics. "
    "아동은 수업 중 다음 과제로 넘어가기 어려웠고 산만한 모습이 2024. 3. 2. 검사에서도 관찰되었다."
)


@pytest.mark.parametrize("width", range(24, 100, 3))
def test_wrapping_changes_no_passage(width):
    wrapped_text = textwrap.fill(PROSE, width).replace("\n", " \r\n  ")
    assert segment_batch([wrapped_text]) == segment_batch([PROSE])


@pytest.mark.parametrize(
    "original_text",
    [
        "\ufeff ＡＤＨＤ\xa0 de\u200bﬁcit  산만함 É \r\n",
        unicodedata.normalize("NFD", "adhd deficit 산만함 é\n"),
    ],
)
def test_case_whitespace_and_unicode_form_are_normalized(original_text):
    folded = fold_texts([original_text])
    assert folded.text == "\n\nadhd deficit 산만함 é\n\n\n"
    quote = original_text[folded.original_starts[15] - 2 : folded.original_ends[17] - 2]
    assert unicodedata.normalize("NFC", quote) == "산만함"


FRAGMENTS = [
    *"ab 가다.,:1-(+)[]|\t\n\r■▶\u200b\u0301\u1161ﬁ\0\ud800",
    *["\n", "\n\n", "\n1. ", "\n2. ", "plan", "요약", " the", "is ", "함", "some more words "],
]


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)))
def test_passages_are_ordered_and_independent_of_batch(texts):
    for text, (joined_text, passages) in zip(texts, segment_batch(texts), strict=True):
        assert [(joined_text, passages)] == segment_batch([text])
        offsets = [offset for passage in passages for offset in passage[:2]]
        assert all(left <= right for left, right in pairwise([0, *offsets, len(joined_text)]))
        assert all(start < end for start, end, *_ in passages)


def test_headings_are_sorted_when_an_inline_heading_precedes_the_first_passage():
    _, segmentation = segment_texts(fold_texts(["Results\nHistory: none.\n\nHe sat still."]))
    assert segmentation.headings.starts.tolist() == [2, 2, 10]
    assert segmentation.heading_indices.tolist() == [2, 1]


@pytest.mark.parametrize("unit", ["산만", "restless ", "a, b "])
def test_unpunctuated_text_is_split_without_loss(unit):
    passages = get_passages(text := unit * 1000)
    assert max(map(len, passages)) <= MAX_PASSAGE_LENGTH
    assert "".join("".join(passages).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("marker", "item", "sentence"),
    [
        ("2.", "R/O Generalized anxiety disorder", "Autism spectrum disorder is ruled out."),
        ("-", "Dyslexia", "Depression was not found."),
        ("2.", "범불안장애", "자폐스펙트럼장애는 배제됨."),
    ],
)
def test_a_short_list_item_does_not_continue_in_the_next_line(marker, item, sentence):
    prose = "He is restless in class, and his teacher says that he loses his things every day."

    assert get_passages(f"{prose}\n\n{marker} {item}\n{sentence}") == [prose, item, sentence]
