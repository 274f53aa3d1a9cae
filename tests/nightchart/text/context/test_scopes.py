"""Tests of assertions across lines and sentences. The texts and their labels are model-written.

A span is marked as <+present>, <-negated>, <?possible> or <@other_person>.
"""

import json
import os
import random
import re
import subprocess
import sys

import pytest

from nightchart.text.pipeline import annotate_texts
from tests.support.assertions import MARKED_SPAN_PATTERN, find_mismatches

SENTENCES = [
    "Parents deny attention problems, e.g. <-forgetfulness>.",
    "No hx. of <-hyperactivity>.",
    "He denies these: 1. <-fidgeting>, 2. <-restlessness>.",
    "<-과잉행동>은 2024. 3. 2. 검사에서 관찰되지 않았다.",
    "Impression: <?anxiety> vs. <?ADHD>.",
    "Testing was ordered to exclude <?intellectual disability>.",
    "Return if he develops <?tics>.",
    "If he is bored, he <+wanders>.",
    "He was referred for evaluation of <?ADHD>.",
    "<?틱이> 나타나면 다시 내원하도록 하였다.",
    "<+산만함을> 주소로 <?ADHD> 평가를 위해 의뢰되었다.",
    "Father was diagnosed by Dr. X with <@ADHD>.",
    "형은 2021. 5. <@ADHD> 진단을 받았다.",
    "The brother fidgets, cannot wait and is <@easily distracted>.",
    "수업 중 <+산만함> <-공격 행동>은 관찰되지 않음",
    "수업 중 <+산만함>\n<-공격 행동>은 관찰되지 않음",
    "형이 <@ADHD> 진단받음 수업 중 <+산만함>",
    "형이 <@ADHD> 진단받음\n수업 중 <+산만함>",
    "▶<+산만함>▶<-불안> 없음",
    "<+이해력은 양호하고> 도구도 무리 없이 다룬다.",
    "There was no increase in his <+restlessness>.",
    "수업시간 <+착석> 안 됨, 친구를 <+밀침>",
    "She cannot <+tell the time> and did not <+join words> until four.",
    "No <-tics> (motor or vocal) or <-compulsions>.",
    "He is <+restless> (no <-tics>) and <+loud>.",
    "<-산만함> 및 <-충동성>은 관찰되지 않음",
    "<-산만함> 관찰되지 않음",
    "w/o <-tics>",
    "He never <+sits still> and does not yet <+use the bus>.",
    "<+어휘가> 풍부하지 않고 <+주의 집중 시간이> 길지 않다.",
    "<-Tics> neg",
    "-ve for <-tics>",
    "<-tic> 없음",
]
DIAGNOSES = [
    "Criteria for <-ADHD> are not met.",
    "Criteria for <-ADHD>, combined presentation, are not met.",
    "He does not meet criteria for <-ADHD>, <-autism> or <-intellectual disability>.",
    "He meets criteria for <+ADHD> and does not meet criteria for <-autism>.",
    "He meets criteria for <+ADHD> but not for <-autism>.",
    "<-ADHD> and <-autism> were ruled out.",
    "<+Major depressive disorder>\n<-ADHD> not supported",
    "<+Depression>, <-ADHD> ruled out",
    "<+ADHD>, not <-intellectual disability>",
    "<+ADHD> without <-intellectual disability>",
    "<+ADHD> (<-intellectual disability> ruled out)",
    "A diagnosis of <-ADHD> cannot be made.",
    "<+느린 학습자에> 해당하며 <-지적장애>나 <-ADHD>의 진단 기준은 충족하지 않습니다.",
    "<-ADHD>, <-지적장애>, <-자폐>에는 해당하지 않는다.",
    "<-지적장애>가 아닌 <+ADHD>로 판단된다.",
    "<+ADHD>가 시사되며 <-지적장애>를 시사하는 소견은 없다.",
    "이러한 양상은 <+실행 기능의 결함을> 시사한다.",
    "<+ADHD>(<-지적장애> 동반하지 않음)",
    "<-ADHD> does not explain these findings.",
    "<-ADHD> 진단을 내리기에는 근거가 충분하지 않다.",
    "<-ADHD>로 진단하기에는 부족하다.",
    "잠정 진단: <?ADHD>",
]
CHECKLISTS = [
    "(+) <+fidgets>, (-) <-tics>, (±) <?worry>",
    "(-)<-tics> (+)<+fidgets>",
    "ROS: ( - ) <-tics> ( + ) <+fidgets>",
    "<-tics> (-) <+fidgets> (+) <?worry> (?)",
    "<+부주의>(+)/<-틱>(-)/<?불안>(±)",
    "<+부주의>(O), <-틱>(X), <-야뇨>(무)",
    "<-tics>: (-) <+fidgets>: (+)",
    "<-tics> -ve, <+fidgets> +ve",
    "<?worry> ±",
    "No <-worry>, <+fidgets> (+)",
    "<+Fidgets>: Y\n<-Tics>: N\n<-Worry>: X\n<-Leaves seat>: never\n<+Loud>",
    "<-Does not listen>: no\n<+Does not finish work>: yes\n<+Never tires>: yes",
    "<-Loses pencils, books or toys>: no",
    "<+Fidgets>: yes, <-tics>: no; <+loud>: often",
    "<-틱>: 무 <+부주의>: 유 <-불안>: 해당 없음",
    "<-지시를 따르지 않음>: 아니오\n<+참을성 없음>: 예\n<+겁이 없음>: 예",
    "<+Fidgets>\tYes\n<-Tics>\tNo\n<+Loud>\tYes",
    "| <+Fidgets> | yes |\n| <-Tics> | no | <+per teacher> |",
    "<-Tics>\tNo\t<+Fidgets>\tYes",
    "Sign\tParent\tTeacher\n<+Fidgets>\tNo\tYes\n<-Tics>\tNo\tNo",
    "<+Fidgets>: parent: no, teacher: yes",
    "Sign\tYes\tNo\n<+Fidgets>\tX\t\n<-Tics>\t\tX",
    "| 항목 | 예 | 아니오 |\n| <+부주의> | ✓ | |\n| <-틱> | | ✓ |",
    "<+산만함>     있음\n<-과잉행동>     관찰되지 않음",
    "<+FSIQ>\t85\t-",
    "<+Mean score> 12 ± 3",
    "☑ <+Fidgets>\n☐ <-Runs>, <-climbs>\n☑ <+Loud>",
    "■ <+부주의>  □ <-틱>  ■ <+충동성>",
    "■ <+부주의>\n□ <-틱>\n■ <+충동성>",
    "[x] <+Fidgets>\n[ ] <-Tics>",
    "<+Fidgets> ☑\n<-Tics> ☐",
    "<+Fidgets> ☑ Yes ☐ No\n<-Tics> ☐ Yes ☑ No",
    "<-틱>: 유 □ 무 ■\n<+부주의>: 유 ■ 무 □",
    "■ 행동 관찰\n□ <+수업 중 산만함>\n□ <+자리 이탈>",
    "Denies the following:\n- <-tics>\n- <-worry>\n\n<+Restless> in class.",
    "Denies the following:\n1. <-tics>\n2. <-worry>\n\n- <+restless>",
    "Not observed:\n• <-tics>\nObserved:\n• <+fidgeting>",
    "Rule out:\n- <?ADHD>\n- <?anxiety>",
    "다음 증상은 관찰되지 않았다.\n- <-틱>\n- <-상동 행동>\n\n<+산만함>은 뚜렷하였다.",
    "No <-tics>\n- <+restless>",
    "<-Fidgets>? No\n<+Interrupts>? Yes\n<-Loses things>? Never",
    "<+부주의> 유\n<-틱> 무\n<-불안> X",
]
EXPERIENCER_TEXTS = [
    "Family history\n<@ADHD> and <@depression>.\n\nObservations\n<+Restless>.",
    "Family history\nFather has <@ADHD>. He was <@restless> at school. The patient is <+loud>.",
    "Family history: <@ADHD>. He lives with his aunt and is <+restless>.",
    "가족력\n- <@우울증>\n- 환아는 <+산만함>\n행동 관찰\n- <+충동적>",
    "Her brother has <@ADHD>. He <@fidgets> and loses his <@books>. She is <+calm>.",
    "His sister has <@ADHD>. She is <@restless>. She <@interrupts>.\n\nShe was <+late>.",
    "The brother has <@ADHD>. He <@fidgets>.",
    "His brother has <@ADHD>. He <+fidgets> in class.",
    "His mother has <@depression>. She reports <+inattention> at home.",
    "Both siblings have <@ADHD>. They are <@restless>.",
    "Her cousin has <@ADHD>. He is <@restless>. She is <+shy>.",
    "Teacher says he is <+restless>. Mother reports <+inattention>. She finds him <+loud>.",
    "Mother: 34, <+hyperactivity> T 78",
    "He hits his brother and <+loses things>.",
    "오빠는 수업 중 <@돌아다닌다>. <@충동적이다>. <@말이 많다>. 수검자는 <+차분하다>.",
    "오빠가 <@ADHD>로 치료 중이다. 물건을 자주 <@잃어버린다>.\n\n<+불안이> 높다.",
    "형은 <@ADHD>로 치료 중이다. 수업 중 <+산만하여> 내원하였다.",
    "동생은 5세이다. 어릴 때부터 <+산만하였다>.",
    "- 형은 <@ADHD> 치료 중\n- 수업 중 <+산만함>",
    "어머니는 <@우울증>으로 치료 중이다. 수업 중 <+산만하다>.",
    "모 보고에 따르면 <+산만하다>. 물건을 <+잃어버린다>.",
    "부 역시 어릴 때 <@부주의하고> <@과잉행동이> 심했다고 한다.",
    "남동생(7세)은 <@ADHD>로 치료 중이다.",
    "모(42세)는 <@우울증> 치료 중이다.",
    "동생을 자주 <+때리고> 친구도 <+밀친다>.",
    "His brother does not <@listen> and <@avoids homework>.",
    "He lives with his mother, who has noticed <+inattention>.",
    "Mother is a nurse and father works nights. He is <+restless>.",
    "His brother shows the following:\n- <@fidgets>\n- <@interrupts>",
    "어머니:\n- <+산만함>",
    "<+복합형은> <+부주의와> 충동성이 모두 높다.",
]
TEXTS = SENTENCES + DIAGNOSES + CHECKLISTS + EXPERIENCER_TEXTS


def reformat_text(text):
    return text.upper().replace("\n", " \r\n")


@pytest.fixture(scope="module")
def mismatches_by_text():
    return find_mismatches([*TEXTS, *map(reformat_text, TEXTS)])


@pytest.mark.parametrize("marked_text", TEXTS)
def test_assertions_of_marked_text(mismatches_by_text, marked_text):
    assert mismatches_by_text[marked_text] == []
    assert mismatches_by_text[reformat_text(marked_text)] == []


def test_assertions_in_random_text_are_independent_of_batch():
    rng = random.Random(0)
    tokens = re.findall(r"\s|\w+|.", MARKED_SPAN_PATTERN.sub(r"\2", "\n".join(TEXTS)))
    token_windows = [tokens[index : index + 6] for index in range(len(tokens))]
    texts = ["".join(map("".join, rng.choices(token_windows, k=60))) for _ in range(60)]
    batch = annotate_texts(texts)
    for text, start, end in zip(texts, batch.text_spans.starts, batch.text_spans.ends, strict=True):
        expected = annotate_texts([text]).assertion_indices[2:-2]
        assert batch.assertion_indices[start:end].tolist() == expected.tolist()


def run_with_lexicon(directory, files, texts):
    """Classify `texts` in a subprocess, because a process loads the lexicon only once."""
    for name, content in files.items():
        (directory / name).write_text(content, encoding="utf-8")
    script = (
        "import sys; from nightchart.text import assertion_at as at\n"
        f"for text in {json.dumps(texts)}: print(at(text, n := text.index('tics'), n + 4))"
    )
    return subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"NIGHTCHART_LEXICON": str(directory)},
        capture_output=True,
        text=True,
        check=False,
    )


def test_a_site_adds_plain_phrases(tmp_path):
    files = {
        "cues-en.toml": """[phrases]
            denial_before = ["Sans"]
            denial_after = ["N.A.D. (checked)"]
            doubt_before = ["hint*"]
            other_people = ["lodger"]
            not_a_cue = ["no end of"]""",
        "cues-ko.toml": '[phrases]\ndenial_after = ["미확인"]\ndoubt_after = ["추적 요망"]',
    }
    expected = {
        "sans tics": "negated",
        "tics n.a.d. (checked)": "negated",
        "Hints of tics": "possible",
        "The lodger has tics.": "other_person",
        "He has no end of tics.": "present",
        "tics 미확인됨": "negated",
        "tics 추적요망": "possible",
    }
    assert run_with_lexicon(tmp_path, files, list(expected)).stdout.split() == [*expected.values()]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[phrases]\ndenial_before = [" "]', "phrases.denial_before"),
        ("[phrases]\ndenial_before = [3]", "phrases.denial_before"),
        ('[phrases]\ndenial = ["x"]', "The keys there are denial_before"),
        ('[[cues]]\nwords = ["x"]\nreadings = [{means = "no"}]', "has a bad cue"),
        ('[patterns]\nsubject = ["("]', "bad pattern"),
    ],
)
def test_invalid_entry_is_reported_for_unused_language(tmp_path, content, cause):
    error = run_with_lexicon(tmp_path, {"cues-ko.toml": content}, ["no tics"]).stderr.splitlines()[
        -1
    ]
    assert "NightchartError" in error
    assert cause in error
