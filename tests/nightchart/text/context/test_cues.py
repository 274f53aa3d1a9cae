"""Tests of the cue lexicon's readings. The texts and their labels are model-written.

A span is marked as <+present>, <-negated>, <?possible> or <@other_person>.
"""

import pytest

from nightchart.text.context.cues import load_cue_lexicon
from nightchart.text.pipeline import annotate_texts
from tests.support.assertions import find_mismatches

READINGS = list(
    dict.fromkeys(reading for cue in load_cue_lexicon().cues for reading in cue.readings)
)

SYMPTOMS_WORDED_WITH_A_NEGATIVE = [
    "Dad says she is <+never still at mealtimes>.",
    "He is <+never still>.",
    "He is not still <-wetting the bed>.",
    "She cannot eat <+without spilling>, <+interrupts her teachers> and hates waiting.",
    "She pushes in rather than waiting her turn, and <+drops each game within seconds>.",
    "He is <+never ready on time> and <+never puts anything away>.",
    "He has <+never ridden a bus alone>.",
    "He has <+no concept of time> and <+no filter>.",
    "She <+has not learned to read> and is <+not able to count change>.",
    "방 청소를 시키면 <+끝까지 하는 법이 없다>.",
    "<+숙제를 제때 낸 적이 없다>.",
    "<+남의 말을 듣는 법이 없다>.",
    "<+혼자 버스를 타 본 적이 없다>.",
    "<+한시도 가만히 있는 법이 없음>",
    "<+쉴 틈 없이 떠든다>.",
    "<-화를 내는 법이 없다>.",
    "<-가만히 있지 못하는> 일은 없다.",
    "<+문제에서 '옳지 않은 것'이나 '아닌 것'을 놓쳐 자주 틀림>",
    "<-틱>은 '보이지 않는다'고 하였다.",
    "<+몸을 움직일> 수 있는 역할을 좋아한다.",
]
SCOPE_ENDS = [
    "He is eating without <-difficulty> and <+walking> in the hall.",
    "He sat without <-difficulty>, <+fidgeting> throughout.",
    "He is without <-nausea> and <-vomiting>.",
    "There is no <-fever> and positive for <+cough>.",
    "Negative for <-tics>, positive for <+restlessness>.",
    "History is not significant for <-seizures>.",
    "No <-tics>, <-seizures>, <-staring spells> or <-falls>.",
    "He denies <-worry>, <+loses his keys> and is late.",
    "This reflects boredom rather than <-ADHD>, and <+anxiety> adds to it.",
    "Although he does not meet criteria for <-autism>, a diagnosis of <+ADHD> is warranted.",
    "Although he has no <-tics>, his <+anxiety> should be treated.",
    "While she does not have <-ADHD>, she has <+dyslexia>.",
    "Given his <+anxiety> and <+low mood>, a diagnosis of <-ADHD> is not warranted.",
    "It is more likely than not that he has <+ADHD>.",
    "I consider the <+scores> valid.",
    "Ruled out:\n- <-autism>\n- <-psychosis>\n\n- <+ADHD> is confirmed",
    "Ruled out:\n- <-autism>\n\n<+ADHD> is confirmed",
    "Ruled out:\n\n- <-autism>\n\n- <-psychosis>",
    "<-거짓말>, <-가출>, <-절도> 모두 (-)",
]
CONCLUSIONS = [
    "<-ADHD> is not the best explanation.",
    "<-ADHD> is therefore not diagnosed.",
    "A diagnosis of <-ADHD> does not apply.",
    "A diagnosis of <-ADHD> is not appropriate at this time.",
    "A diagnosis of <-ADHD> is not given.",
    "A diagnosis of <-ADHD> will not be assigned.",
    "A diagnosis of <-ADHD> would not be accurate.",
    "The diagnosis of <-ADHD> is no longer appropriate.",
    "The diagnosis of <-ADHD> no longer applies.",
    "<-ADHD> was considered but not diagnosed.",
    "<-ADHD> was considered and rejected.",
    "<-ADHD> was considered but ruled out.",
    "<-Intellectual disability> can be excluded.",
    "<-ADHD> criteria not met.",
    "His scores preclude a diagnosis of <-intellectual disability>.",
    "Sam does not currently meet full criteria for <-ADHD>.",
    "He did not reach the threshold for <-ADHD>.",
    "She does not fulfil the criteria for <-ADHD>.",
    "He does not fit the picture of <-ADHD>.",
    "She does not satisfy the criteria for <-ADHD>.",
    "There is not enough evidence to diagnose <-ADHD>.",
    "There is little to suggest <-ADHD>.",
    "I would not diagnose <-ADHD>.",
    "I would not give him a diagnosis of <-ADHD>.",
    "The findings cannot be attributed to <-ADHD>.",
    "The findings are not better explained by <-autism>.",
    "His symptoms are subthreshold for <-ADHD>.",
    "<?ADHD> cannot be diagnosed or excluded.",
    "<?ADHD> remains to be seen.",
    "<-ADHD> 진단은 내리지 않는다.",
    "<-ADHD> 진단을 내리지 않았다.",
    "<-ADHD>로 보기에는 무리가 있다.",
    "<-ADHD>로 보지 않는다.",
    "<-ADHD>를 고려하지 않는다.",
    "<-ADHD> 진단은 적절하지 않다.",
    "<-ADHD> 진단은 타당하지 않음.",
    "<-ADHD> 진단 기준을 채우지 못한다.",
    "<-지적장애> 수준에는 이르지 않는다.",
    "<-ADHD>를 뒷받침하지 않는다.",
    "<-ADHD>의 특징을 보이지 않는다.",
    "<-ADHD>로 설명되지 않는다.",
    "<-ADHD>라기보다 <+불안>으로 보인다.",
    "<-ADHD>라고 하기 어렵다.",
    "<-ADHD>일 가능성은 높지 않다.",
    "<-ADHD>의 가능성은 크지 않아 보인다.",
    "<-지적장애>는 배제할 수 있다.",
    "<-ADHD>와는 무관하다.",
    "종전의 <-ADHD> 진단은 유지하지 않는다.",
    "<-ADHD>는 근거를 찾을 수 없었다.",
    "<+부주의>는 <-지능>으로 설명되지 않는다.",
    "<+문제를 제대로 보지> 않는다.",
    "These results do not preclude <?ADHD>.",
    "<?ADHD> was considered.",
    "He was considered <+hyperactive> in preschool.",
    "His <+anxiety> is not appropriate for his age.",
    "<+Inattention> was reported but not observed.",
    "Criteria for <-ADHD> are thus not met.",
    "Criteria for <-attention-deficit disorder, combined presentation> (F90.2) are not met.",
    "A diagnosis of <-attention-deficit disorder> (ADHD) is not currently appropriate.",
    "He shows <+inattention>, but it does not amount to <-ADHD>.",
    "Neither <-ADHD> nor <-intellectual disability> is present.",
    "It is unlikely that he has <-ADHD>.",
    "I doubt that he has <?ADHD>.",
    "We do not think that she has <-ADHD>.",
    "<-ADHD> has been ruled out, and <+anxiety> is diagnosed.",
    "He has outgrown his <-ADHD>.",
    "<-지적장애> 가능성은 배제됨.",
    "학습 부진은 <+ADHD>만으로 설명되지 않는다.",
    "His delays cannot be fully explained by <+ADHD>.",
    "He has not outgrown his <+ADHD>.",
    "<-ADHD> 진단 기준에는 못 미친다.",
    "<-ADHD>를 진단할 근거가 없다.",
    "<-ADHD>보다는 <+우울>에 의한 것으로 보인다.",
    "<-지적장애>에 해당하지 않으며 <+경계선 지능>에 해당한다.",
]
EXPERIENCERS = [
    "<@ADHD> (family hx)",
    "<@ADHD> (positive family history), <+anxiety>",
    "<@ADHD>: father",
    "<@Depression> - maternal aunt; <+tics>",
    "<+Inattention>: mother",
    "<+ADHD>, family history of <@depression>",
    "<@ADHD> (가족력)",
    "<@ADHD>: 형",
    "<@우울증>: 어머니",
    "<@우울증이> 있는 어머니와 산다.",
    "교실에서 친구가 만든 작품을 허락 없이 만지며, <+수업 중에도 자주 자리에서 일어난다>.",
    "동생이 가지고 노는 장난감을 <+빼앗는다>.",
    "형이 <@돌아다니는> 모습을 보인다.",
    "다른 학생이 발표하는 도중에 <+말을 가로챈다>.",
    "어머니는 면담에서 아버지도 <@늘 약속을 잊어버리는> 사람이라고 하였다.",
    "어머니는 아버지도 <+산만함을> 걱정한다고 하였다.",
    '배우자는 "딴사람 같다"고 하였다. <+약속을 잊어버린다>.',
    "Her mother, a premutation carrier, works nights and <@describes herself as forgetful>.",
    "His father, an engineer at the local power station, has <@ADHD>.",
    "His mother, a nurse, reports <+inattention>.",
    "Mother reports that his father is also <@forgetful>.",
    "Peer rejection follows from <+impulsivity>.",
    "His friend's toys get <+broken>.",
    "Family history\n<@ADHD>.\nHe is <+restless>.",
    "Family history\n<@ADHD>.\nPatient is <+restless>.",
]
TEXTS = SYMPTOMS_WORDED_WITH_A_NEGATIVE + SCOPE_ENDS + CONCLUSIONS + EXPERIENCERS


@pytest.fixture(scope="module")
def mismatches_by_text():
    return find_mismatches(TEXTS)


@pytest.mark.parametrize("marked_text", TEXTS)
def test_assertions_of_marked_text(mismatches_by_text, marked_text):
    assert mismatches_by_text[marked_text] == []


@pytest.mark.parametrize("reading", READINGS, ids=[reading.id for reading in READINGS])
def test_reading_applies_in_its_example(reading):
    trace = annotate_texts([reading.example], trace=True).trace
    assert (reading.id, reading.means) in [(entry.rule, entry.outcome) for entry in trace]


def test_reading_ids_are_unique():
    assert len({reading.id for reading in READINGS}) == len(READINGS)
