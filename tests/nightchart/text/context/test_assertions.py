"""Tests of the assertion of each [bracketed] span. Sentences and labels are model-written."""

import re
import textwrap
import unicodedata
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nightchart.text import find_assertions

SENTENCES = {
    "negated": """
        She doesn't [complain of headaches].
        He did not [appear anxious].
        [과잉행동은] 두드러지지 않는다.
        아직 [틱은] 나타나지 않았다.
        He does not [have tantrums].
        [불안해하지] 않는다.
        She did not [report any nightmares].
        He doesn't [fidget].
        Mother has not observed [staring episodes].
        Her [stutter] has disappeared.
        The absence of [adaptive deficits] is notable.
        He does not [run or climb excessively], nor does he interrupt.
        [Echolalia] (-)
        Full criteria for [oppositional defiant disorder] were not satisfied.
        We saw no sign that he was [distracted by noise].
        [Mania] is very unlikely.
        He is not considered to have [an intellectual disability].
        She was calm, with [no fidgeting].
        Nothing in the history points to [trauma].
        [Conduct problems] are denied.
        His slow pace reflected caution rather than [inattention].
        The teacher form was negative for [hyperactivity].
        He has never had [trouble making friends].
        An EEG showed no evidence of [seizure activity].
        [Hearing loss] has been ruled out by audiology.
        She wasn't [impulsive] in her approach to the blocks.
        [Suicidal ideation]: none
        Caregivers did not endorse [lying, stealing] or cruelty to animals.
        He completed the battery without [frustration] or fatigue.
        The data are not consistent with [a specific learning disorder].
        There has been no [loss of previously acquired skills].
        [Off-task behavior] was not seen in either classroom.
        She does not display [repetitive behaviors].
        He denied [racing thoughts] and decreased need for sleep.
        No [abnormal movements] were noted during the interview.
        [기억력 저하를] 느끼지는 못한다고 하였다.
        지금까지 [정신과 치료를] 받아 본 적은 없다.
        [언어 이해의 결함은] 찾아보기 어렵다.
        [Impulsivity는] 뚜렷하게 관찰되지 않음.
        [과잉행동] 또한 문제되지 않는다고 한다.
        [ADHD] 선별 검사는 음성이었다.
        뇌파 검사상 [간질파는] 검출되지 않음.
        [충동적이라고] 보기는 어려웠다.
        [눈 깜박임 틱은] 작년에 사라졌다.
        [품행장애를] 의심할 만한 행동은 없었다.
        2시간 동안 [자리 이탈] 없이 검사를 마쳤다.
        [지적장애의] 진단 기준에는 미치지 않는다.
        [또래 관계의 어려움은 보고되지 않았다].
        [감각 과민은] 해당 사항 없음.
        [야경증](-), 몽유병(-)
        [강박 사고는] 부인하였고 기분도 안정적이었다.
        [청력 이상] 소견 없음
        긴장한 모습이었지만 [안절부절못하지는] 않았다.
        가정에서는 [떼를 쓰거나] 물건을 던지는 일이 없다.
        [지능의 문제가] 아니라 정서적인 위축이 원인으로 보인다.
        이번 결과만 보면 [ADHD에] 해당하지는 않는 것으로 보인다.
        [처리속도의 저하도] 나타나지 않아 인지 효율은 양호하다.
        담임 교사는 [수업 방해 행동을] 보고하지 않았다.
        [기이한 사고 내용은] 드러나지 않았다.
        임신 중 [음주나 흡연은] 하지 않았다고 한다.
        [자살 계획이나 시도의] 과거력은 없음.
        평가 전반에 걸쳐 [주의 분산은] 두드러지지 않았다.
        [과잉행동]은 관찰되지 않았다.
        [과잉행동은] 관찰되지 않았다.
        [과잉행동은 관찰되지 않았다].
        [과잉행동은 관찰되지 않았으나 충동성이] 높았다.
        [불안은] 없었으나 충동성이 높았다.
        [불안이나] [우울], [틱] 등의 증상은 없다.
        [산만하거나] [충동적인] 모습은 보이지 않음.
        [산만하고] 충동적인 모습은 관찰되지 않았다.
        [산만해] 보이지는 않았다.
        [과잉행동] 없이 차분하게 수행하였다.
        [과잉행동을] 보이고 있지 않다.
        [자살 사고는] 부인하였다.
        [지적장애로] 보기는 어렵다.
        [ADHD는] 아닌 것으로 판단된다.
        [ADHD를] 시사하는 소견은 없다.
        [ADHD가] 의심되지 않는다.
        [지적장애의] 가능성은 낮다.
        [지적장애는] 배제되었다.
        [ADHD] 진단 기준을 충족하지 못한다.
        [충동적인 행동은] 찾아볼 수 없었다.
        어머니는 [과잉행동은] 없다고 하였다.
        [집중에 어려움이] 없다.
        [부주의한 실수는] 없었다.
        [과잉행동]: 없음
        [과잉행동](-), 부주의(+)
        [틱]: 무
        [Hyperactivity는] 관찰되지 않았다.
        [충동적으로 반응하지] 않았다.
        [불안보다는] 충동성이 문제로 보인다.
        [과잉행동은] 관찰 안 됨
        [ADHD의] 근거는 부족하다.
        [부주의로] 인한 실수는 없었다.
        [자리를 이탈하지] 않았다.
        [우울감을] 호소하지 않았다.
        [공격적인 반응은] 없었다.
        면담 중 [정신운동성 초조는] 관찰되지 않았음.
        [환청이나 망상] 등 정신병적 증상은 부인함.
        출생 당시 [저산소증은] 없었다고 한다.
        학교에서 [문제 행동을 일으킨] 적은 한 번도 없다.
        [주의 지속의 어려움은] 확인되지 않았다.
        검사 결과 [충동성을] 뒷받침할 만한 근거는 발견하지 못하였다.
        [적응 기능의 손상이] 동반되어 있지는 않다.
        현재로서는 [지적장애] 진단에 부합하지 않는다.
        말수가 많기는 하나 [남의 말을 가로막지는] 않는다.
        [상동 행동이나 반향어는] 보이지 않았고 눈맞춤도 자연스러웠다.
        보호자에 따르면 [야뇨증은] 없다고 함.
        [공격성]: 관찰되지 않음
        경련(-), [두부 외상](-), 알레르기(+)
        [ADHD로] 진단할 정도는 아니다.
        [반항적인 태도] 없이 검사에 성실히 임하였다.
        [시각 주의력의 저하는] 시사되지 않는다.
        [우울이나 불안을] 호소하지는 않았다.
        약물 복용 이후 [자리 이탈은] 더 이상 나타나지 않는다.
        [학습장애일] 가능성은 희박하다.
        [읽기에는 별다른 어려움이 없었다].
        교사 평정에서 [과잉행동] 점수는 유의하게 상승하지 않았다.
        [산만함과는] 거리가 먼 차분한 아동이었다.
        [Tic] 증상은 현재 없는 상태임.
        [자폐스펙트럼장애는] 이전 평가에서 배제된 바 있다.
        [인지적 결함이] 있다고 보기는 힘들다.
        [손발을 꼼지락거리는 모습도] 눈에 띄지 않았다.
        [퇴행의] 병력 없음.
        [ADHD](-)
        [Hyperactivity]: none
        [Hyperactivity]: No
        [Hyperactivity]: none, inattention: marked
        The child is negative for [inattention].
        There was [no hyperactivity].
        The [child showed no hyperactivity].
        No evidence of [inattention], [hyperactivity] or [impulsivity].
        Mother denies [restlessness] and [impulsivity].
        He doesn’t [fidget].
        She is not [easily distracted].
        He does not meet criteria for [ADHD].
        [Hyperactivity] and [impulsivity] were not observed.
        [Hyperactivity was not observed] during testing.
        [Impulsivity] was denied by both parents.
        [Tics] were absent.
        [ADHD] was ruled out.
        Testing ruled out [ADHD].
        [ADHD] is unlikely.
        The findings are not suggestive of [ADHD].
        He worked without [fidgeting].
        He has no [difficulty sustaining attention].
        He is neither [restless] nor [impulsive].
        [Hyperactivity] is no longer present.
        She has never been diagnosed with [ADHD].
        There was a lack of evidence for [ADHD].
        We can rule out [ADHD].
        Denies [anxiety], [depressed mood], severe [headache] or [tics].
        [Hyperactivity] does not appear to be present.
        Screening for [ADHD] was negative.
        He does not [talk excessively].
        Neither parent reported [hyperactivity].
        Mother does not report [inattention].
        There were no indications of [psychosis] or mania.
        She denies any history of [self-injury].
        He did not exhibit [motor overactivity] at any point in the session.
        [Stereotyped movements] were not evident.
        His teacher has no concerns about [attention or behavior].
        The profile does not indicate [intellectual disability].
        Review of systems is negative for headaches, [staring spells] and tics.
        She sat through three hours of testing without becoming [restless].
        [Oppositional behavior] has never been a problem.
        [Aggression]: denied by parent
        He doesn't [blurt out answers] in class.
        [Autism] was excluded at a previous evaluation.
        Parents reported no [regression of skills].
        I found nothing to suggest [a thought disorder].
        The examiner saw neither [fidgeting] nor out-of-seat behavior.
        Her errors were due to poor comprehension and not [carelessness].
        [Enuresis] resolved by age six.
        He is talkative but [not intrusive].
        Pregnancy was free of [complications].
        [Depressive symptoms] were not endorsed on self-report.
        He falls short of the diagnostic threshold for [ADHD].
        Seizures (-), [head trauma] (-)
        She has not had any [suspensions or detentions].
        A diagnosis of [ADHD] is not warranted at this time.
        He no longer [wanders around the classroom].
        There is no reason to suspect [hearing loss].
        [Hallucinations and delusions] are absent.
    """,
    "possible": """
        [지적장애] 진단은 유보한다.
        [Dyscalculia] seems probable.
        There may be [an element of anxiety].
        He was sent to us to assess for [intellectual disability].
        [Bipolar disorder] remains under consideration.
        Her scores raise suspicion of [borderline intellectual functioning].
        I cannot rule out [a mild hearing deficit].
        Working diagnosis: [ADHD] (unconfirmed)
        His irritability is perhaps a sign of [depression].
        The differential includes [post-traumatic stress disorder].
        It is not yet clear whether the [delays] are permanent.
        [Persistent depressive disorder] is a possibility.
        The discrepancy suggests [a reading disorder].
        He was referred with suspected [attention problems].
        [A seizure disorder] must be ruled out first.
        The counselor wondered whether he could be [autistic].
        R/O [social anxiety disorder]
        She might have [a nonverbal learning disability].
        [Mild intellectual disability] is not excluded by these results.
        Assessment: likely [ADHD], awaiting school forms.
        Findings are concerning for [a developmental language disorder].
        [학습장애가] 동반되었는지는 불확실하다.
        검사 소견상 [ADHD일] 개연성이 있다.
        [결신 발작의] 배제가 필요함.
        [표현성 언어장애] 진단이 고려된다.
        [애착 문제가] 기저에 있을지도 모른다.
        [전두엽 기능의 저하가] 있을 것으로 추측된다.
        [ADHD] 진단은 교사 평정을 받을 때까지 보류한다.
        [양극성 장애는] 아직 배제되지 않은 상태이다.
        [경계선 수준의 지능으로] 추정된다.
        [뚜렛장애] 의심
        [주의력 문제가] 있는 것은 아닌지 걱정되어 내원하였다.
        [자폐 성향도] 염두에 둘 필요가 있다.
        수행 저하는 [수면 부족의] 영향일 수 있겠다.
        [소아 우울증과] 감별해야 한다.
        어린이집에서 [발달 지연이] 의심된다는 말을 들었다.
        진단적 인상: R/O [Borderline intellectual functioning]
        [수학 학습장애] 여부를 확인하기 위한 추가 검사를 권한다.
        [사회불안장애가] 함께 있을 가능성을 배제하지 못한다.
        현재 소견으로는 [경도 지적장애가] 의심되는 상태이다.
        [부주의 우세형 ADHD의] 가능성이 시사된다.
        [ADHD] 가능성을 배제할 수 없다.
        [ADHD 가능성을 배제할 수 없다].
        [지적장애]가 의심됨
        [지적장애를] 완전히 배제하기는 어렵다.
        [ADHD] 의증
        [경계선 지능과의] 감별이 필요하다.
        [학습장애일] 수 있다.
        [ADHD가] 아닌지 확인이 필요하다.
        [ADHD가] 의심되나 불안은 없다.
        어머니는 [ADHD를] 의심하여 내원하였다.
        감별 진단: [ADHD], [학습장애]
        [ADHD] 여부는 확실하지 않다.
        [ADHD인지는] 분명하지 않다.
        [ADHD일지도] 모른다.
        [ADHD] 가능성이 없지 않다.
        [주의력 문제가] 동반되었을 수 있다.
        [ADHD] 진단을 확정할 수는 없다.
        [주의력결핍 과잉행동장애가] 강하게 의심된다.
        [경계선 지적 기능의] 가능성을 고려해야 하겠다.
        [특정학습장애가] 공존할 가능성도 있다.
        타 병원에서 [지적장애] 의심 소견을 듣고 내원하였다.
        [사회적 의사소통장애와의] 감별을 요한다.
        [불안장애] 동반 여부는 추후 확인이 필요하다.
        [언어장애를] 완전히 배제할 수는 없겠다.
        낮은 점수는 [검사 불안] 때문일 수도 있다.
        학교에서 [ADHD가] 아니냐는 말을 들었다.
        잠정 진단: [주의력결핍 과잉행동장애]
        [중등도 지적장애로] 추정되나 재검사가 필요하다.
        [우울증이] 있는지 추가 면담으로 살펴볼 예정이다.
        [적대적 반항장애] 의증으로 경과 관찰 중이다.
        현 시점에서 [ADHD로] 단정 짓기는 이르다.
        [청각 처리의 문제가] 의심스럽다.
        향후 [품행 문제로] 이어질 위험이 있다.
        [발달성 협응장애도] 고려해 볼 수 있겠음.
        [난독증] 가능성 있음
        R/O [ADHD]
        [R/O ADHD]
        [ADHD] cannot be ruled out.
        [ADHD] has not been ruled out.
        [ADHD] should be ruled out.
        We could not exclude [intellectual disability].
        [ADHD] is suspected.
        Possible [ADHD], no anxiety.
        No anxiety, possible [ADHD].
        He may have [a learning disorder].
        The pattern is suggestive of [ADHD].
        [ADHD] versus [anxiety].
        [ADHD] (provisional)
        Mother wonders whether he has [ADHD].
        [ADHD], rule out
        Differential diagnosis includes [ADHD] and [anxiety].
        [ADHD] may also be present.
        Imp) R/O [Mild intellectual disability]
        The pediatrician suspects [attention deficit disorder].
        Impression: probable [borderline intellectual functioning].
        A coexisting [language disorder] cannot be excluded.
        These results may point to [a weakness in executive functioning].
        Rule out [oppositional defiant disorder].
        Further testing is needed to determine whether [dyslexia] is present.
        [Absence seizures] should also be considered.
        She was referred for evaluation of possible [intellectual disability].
        The history is suspicious for [fetal alcohol exposure].
        [Generalized anxiety disorder], provisional.
        His avoidance could reflect [an underlying reading problem].
        The school has raised the possibility of [autism].
        It remains uncertain if the [inattention] meets the diagnostic threshold.
        He most likely has [ADHD, inattentive type].
        [Sleep apnea] has yet to be ruled out.
        Differential: [adjustment disorder], depression
        His mother thinks he might be [depressed].
        There is some question as to [a hearing impairment].
        She is at risk for [a specific learning disorder].
        A diagnosis of [ADHD] is tentative pending teacher ratings.
    """,
    "other_person": """
        부의 [지능은 경계선 수준]이다.
        The patient's twin [squirms in his chair].
        계모가 [우울증으로] 입원했다.
        Her twin [bites her nails].
        어머니의 [지능은 낮은 편]이다.
        The patient's daughter has [autism].
        His twin sister [forgets her homework].
        모의 [IQ는 65]이다.
        계부는 [알코올 의존]으로 치료받았다.
        She is 42. Her son has [ADHD].
        His twin brother [avoids homework].
        The patient's twin [is distracted by every noise].
        The patient's twin [leaves] his seat during lessons.
        The patient's twin [blurts out answers].
        His sister was recently evaluated for [inattention].
        Grandfather was known to be [hot-tempered].
        He has two nephews with [autism].
        Her father's [depression] has strained the family.
        A child in his class is [disruptive] and distracts him.
        The birth mother used [alcohol and cocaine].
        His little brother [cannot sit still] either.
        Several relatives on the father's side have [dyslexia].
        Her husband has [a gambling problem].
        One sibling receives [speech therapy].
        [Tics] have been noted in his twin.
        He often plays with a neighbor who is [very hyperactive].
        His mom describes herself as [disorganized].
        A first cousin carries a diagnosis of [fragile X syndrome].
        Mother is in treatment for [panic attacks].
        Family history is remarkable for [intellectual disability] in two uncles.
        His father dropped out of school because of [reading difficulties].
        The paternal grandmother had [schizophrenia].
        Her older sister is on methylphenidate for [ADHD].
        동생은 [과잉행동이] 심해 놀이치료를 다닌다.
        [난독증의] 가족력이 보고되었다.
        옆자리 아이가 [산만해서] 방해가 된다고 한다.
        어머니 자신이 [불안이 높은] 편이라고 말하였다.
        남편은 [분노 조절의 어려움으로] 상담을 받고 있다.
        오빠 역시 [집중력이 부족하다는] 지적을 받는다.
        친모는 [지적 능력이 낮아] 양육에 어려움이 있었다.
        가족 중 [정신 질환을] 앓은 사람은 외삼촌뿐이다.
        막내 여동생도 [한글 습득이 늦은] 편이다.
        부친이 [알코올 사용장애로] 입원 치료를 받음.
        단짝 친구가 [충동적이어서] 함께 문제를 일으키곤 한다.
        가족력으로 이모의 [강박장애가] 있다.
        외할머니는 [파킨슨병을] 앓았다.
        [자폐증] 진단을 받은 누나와 한 방을 쓴다.
        사촌 동생에게 [언어 발달 지연이] 있다.
        아빠도 어릴 적에 [가만히 있지 못하는] 아이였다고 한다.
        작은아버지가 [지적장애] 2급이라고 한다.
        어머니는 현재 [불면증으로] 수면제를 복용하고 있다.
        큰형은 초등학생 때 [ADHD] 진단을 받았다.
        형이 [ADHD]로 치료받고 있다.
        [형이 ADHD로 치료받고] 있다.
        남동생도 [산만하고] [충동적이다].
        어머니가 [우울증으로] 치료받았다고 하였다.
        어머니는 자신도 어릴 때 [산만했다고] 보고하였다.
        아버지 역시 어릴 때 [산만하였다고] 한다.
        [ADHD] 진단을 받은 형이 있다.
        [지적장애의] 가족력이 있다.
        [ADHD] 가족력은 없다.
        가족력: [ADHD], [우울증]
        모 보고에 따르면 사촌이 [지적장애] 진단을 받았다.
        형에게 [틱 장애가] 있다.
        형은 아동과 달리 [산만하다].
        모의 [우울증] 병력이 있음
        [ADHD] 가족력(+)
        [ADHD는] 형이 진단받았다.
        어머니는 [우울증이] 있다고 한다.
        두 살 위의 오빠가 [ADHD] 약을 먹고 있다.
        친부는 [도박 문제와] 음주 문제가 있었다.
        어머니 역시 학창 시절 [학습이 느렸다고] 한다.
        고모가 [지적장애로] 시설에서 생활한다.
        외가 쪽에 [조현병] 환자가 있다.
        남동생은 [자폐스펙트럼장애] 진단을 받고 치료 중임.
        가족력상 부친의 [양극성 장애가] 확인된다.
        짝꿍이 [수업 중에 떠들어서] 자리를 바꾸었다.
        [틱 장애를] 앓고 있는 사촌이 한 명 있다.
        모친은 산후 [우울증을] 겪었다고 보고함.
        아버지 본인도 [성격이 급하고] 충동적이라고 하였다.
        언니도 [말이 늦게 트였다고] 함.
        할아버지가 [치매를] 앓고 계신다.
        형제 중 한 명이 [학습장애로] 특수교육을 받는다.
        가족력: 외삼촌 [뇌전증]
        부모 모두 [경계선 지능] 수준이라고 한다.
        같은 반에 [ADHD가] 있는 아이가 있어 자주 다툰다.
        여동생의 경우 [분리불안이] 심한 편이다.
        엄마가 [공황장애] 때문에 외출을 힘들어한다.
        이란성 쌍둥이 형에게서도 [주의력 문제가] 관찰된다.
        A classmate is [hyperactive].
        His older brother was diagnosed with [ADHD].
        Mother reports that his sister has [ADHD].
        Mother says that she herself was [restless] as a child.
        He has a cousin with [intellectual disability].
        There is a history of [ADHD] in his father.
        Family history is negative for [ADHD].
        [ADHD] runs in the family.
        [ADHD] (father)
        Her father may have [ADHD].
        Both of his siblings have [ADHD].
        Maternal history of [depression].
        His brother's [hyperactivity] is worse.
        Father was reportedly [hyperactive] as a child.
        Father is described as [impulsive].
        His brother, age 12, has [ADHD].
        His half-brother was treated with stimulants for [ADHD].
        The biological father reportedly had [learning problems] and left school early.
        Her maternal aunt lives in a group home because of [intellectual disability].
        Family psychiatric history includes [bipolar disorder] and alcoholism.
        Mother takes sertraline for [anxiety].
        Two paternal cousins have been diagnosed with [autism].
        Dad recalls being [hyperactive] himself at that age.
        She shares a room with a sister who has [severe tantrums].
        [Dyslexia] is present in several relatives.
        His best friend is [impulsive] and often gets him into trouble.
        There is a strong history of [depression] on the mother's side.
        Her grandfather suffered from [dementia].
        An older sibling required [special education].
        FHx: [Tourette syndrome] in uncle
        His mother, who has [epilepsy], does not drive.
        Another student in the class is [aggressive] toward him.
        Both parents have [mild cognitive limitations].
        The younger sister also shows [delayed speech].
        [ADHD] was diagnosed in her brother last year.
        His stepfather [drinks heavily].
    """,
    "present": """
        스스로 [양치를 하지] 않는다.
        He didn't [button his coat].
        친구가 많이 없고 [위축되어] 있다.
        The child does not [return library books].
        혼자서는 [옷을 갈아입지] 않음.
        친구가 전혀 없어 [외로워한다].
        She does not [line up with the class].
        He doesn't [tidy his room].
        [수업에 들어가지] 않는다.
        [대소변 가리기가] 아직 되지 않음.
        He does not [greet visitors].
        She doesn't [put her things away].
        친구가 별로 없고 [혼자 논다].
        His mother came alone. Her son is [restless] at meals.
        Her parents are divorced and she is [withdrawn] at school.
        He meets full criteria for [ADHD, combined presentation].
        If not supervised, he [wanders off].
        She [never remembers her lunch].
        [Impulsive responding] lowered his score, which may underestimate his ability.
        He was polite, made no complaints, and [squirmed] the whole time.
        Relative to classmates, her [reasoning is concrete].
        He [rushed through the items] and never checked his answers.
        Father confirmed that [homework takes hours].
        The [restlessness] did not improve after a break.
        She [is not toilet trained].
        [Distractibility] was evident on every task, timed or not.
        He denies feeling nervous, yet he [bit his nails] throughout.
        Friends say she [talks nonstop].
        It is not unusual for him to [lose his backpack].
        He [didn't follow the two-step directions].
        She carries a diagnosis of [mild intellectual disability] and has no medical problems.
        He copies his older brother and [takes dangerous risks].
        His mother has tried reward charts for the [noncompliance].
        Despite no change in routine, [outbursts] have become more frequent.
        He gave up on the puzzles [without trying].
        Teacher ratings of [inattention] were at the 98th percentile.
        She has [no awareness of personal space].
        He [does not hold on to new vocabulary] from one week to the next.
        Mood is not depressed, but [concentration is poor].
        He [cannot make change] or read a clock.
        His aunt, who is raising him, describes [constant interrupting].
        She [skips lines when reading] and does not notice.
        In the waiting room he [climbed over the chairs] and emptied the toy box.
        동생보다도 [읽기 속도가 느리다].
        CAT 결과 [억제지속주의력] 저하, 시각 선택주의력 정상.
        [앞뒤를 재지 않고] 행동부터 하는 편이다.
        [상황 판단이 미숙하여] 또래에게 이용당한 적이 있다.
        치료에도 불구하고 [부주의] 증상이 줄지 않았다.
        엄마 말로는 [물건을 하루가 멀다 하고 잃어버린다고] 한다.
        [대소변을 아직 가리지 못함].
        [충동 조절의 어려움이] 있으며 자해 시도는 없었다.
        본인은 문제가 없다고 하나 [업무상 실수가 잦다].
        [글씨가 고르지 않고] 줄을 자주 벗어난다.
        교사와의 통화에서 [잦은 자리 이탈이] 확인되었다.
        [처리속도가 느린] 것 이외에 특이 소견은 없다.
        아버지가 출장을 간 동안 [짜증이 늘었다].
        [자발적인 발화가 거의 없었다].
        혼을 내도 소용이 없을 정도로 [고집을 부린다].
        [지속 주의력은] 또래의 하위 2%에 해당하였다.
        [한 가지 놀이를 오래 하지 않고] 금세 다른 것을 찾는다.
        초등학교 2학년 때 [지적장애로] 장애 등록을 하였다.
        형이 하는 게임에 [불쑥 끼어들어] 싸움이 난다.
        [규칙을 이해하지 못해] 단체 놀이에 끼지 못한다.
        악의는 없지만 [친구의 놀이를 방해하는] 일이 많다.
        [청각적 주의 폭이 좁아] 긴 지시를 기억하지 못한다.
        부모 모두 [정리 정돈의 어려움을] 가장 큰 문제로 꼽았다.
        식욕에는 변화가 없으나 [잠들기까지 시간이 오래 걸린다].
        양육자인 할머니는 손자가 [한시도 가만히 있지 않는다고] 하였다.
        [시계를 볼 줄 모르고] 거스름돈 계산도 서툴다.
        어려운 문항이 나오면 시도해 보지 않고 [모른다고 답하였다].
        받아쓰기에서 [글자를 빠뜨리는 실수가] 반복된다고 한다.
        대기실에서부터 [소파 위를 뛰어다니는] 모습이 눈에 띄었다.
        과제에 [집중하지 못하였다].
        [주의력 결핍]이 두드러진다.
        모 보고에 따르면 [산만하다].
        불안은 없었으나 [충동성]이 높았다.
        불안은 [없었으나 충동성이 높았다].
        [충동성이] 높았으나 불안은 없었다.
        [산만하지만] 공격적이지 않다.
        [산만하고] 불안은 없다.
        [충동성이] 높아 친구가 없다.
        [참을성이 없다].
        [가만히 앉아 있을 수 없다].
        [지시를 따르지 않는다].
        [쉴 새 없이 움직인다].
        [집중이 안 된다].
        [과잉행동이] 없지 않다.
        [과잉행동이] 없는 것은 아니다.
        [부주의]뿐만 아니라 충동성도 높다.
        [산만함이] 호전되지 않았다.
        [산만하여] ADHD가 의심된다.
        [부주의와] 충동성은 ADHD를 시사한다.
        어머니는 아동이 [산만하다고] 하였다.
        어머니는 [산만함을] 호소하였다.
        형은 차분하지만 [산만하다].
        동생이 태어난 후 [산만해졌다].
        친구가 말할 때 [끼어든다].
        친구의 물건을 [빼앗는다].
        복합형이 [ADHD] 중 가장 흔하다.
        과잉행동(-), [부주의](+)
        [부주의](+) 과잉행동(-)
        [부주의] 있음, 과잉행동 없음
        [숙제를 제때 하지 않는다].
        [문제를 끝까지 보지 않고] 답하였다.
        [의사소통이 되지 않는다].
        [위험에 대한 인식이 없다].
        [ADHD] 진단 후 치료를 받지 않았다.
        어머니는 집에서도 [산만하다고] 한다.
        엄마가 불러도 [대답을 못한다].
        친구가 없고 [산만하다].
        형과 달리 [산만하다].
        검사 내내 [다리를 떨고] 연필을 돌리는 모습이 관찰되었다.
        유치원 때부터 [또래에 비해 산만하다는] 이야기를 자주 들었다고 한다.
        질문을 끝까지 듣지 않고 [성급하게 답하는] 경향이 있었다.
        수 개념이 형성되어 있지 않아 [간단한 연산에도 실패하였다].
        [혼자서는 옷을 입지 못한다].
        외조모의 말에 의하면 [고집이 세고] 떼를 많이 쓴다고 한다.
        아버지는 아이가 [쉽게 흥분한다고] 걱정하였다.
        기분은 우울하지 않다고 하였으나 [표정이 어두웠다].
        [작업기억의 저하가] 뚜렷하며 처리속도는 문제가 없다.
        좌절 상황에서 [감정 조절이 잘 되지 않는다].
        [시간 개념이 전혀 없어] 지각이 잦다.
        친구들이 싫다고 해도 [장난을 멈추지 않는다].
        엄마가 옆에서 봐 주지 않으면 [숙제를 미룬다].
        동생과 놀 때 [순서를 지키지 못하고] 화를 낸다.
        2년 전 [ADHD로 진단받고] 메틸페니데이트를 복용 중이다.
        특별한 이유 없이 [교실 밖으로 뛰쳐나가는] 일이 있었다.
        [전체 지능은 58로] 경도 지적장애 수준에 해당한다.
        검사자의 제지에도 아랑곳하지 않고 [도구를 만졌다].
        [억제 능력이 부족하여] 오경보 오류가 많았던 것으로 생각된다.
        약을 먹지 않은 날에는 [과잉행동이] 더 심하다.
        [발음이 명료하지 않아] 알아듣기 어려웠다.
        담임은 [수업 태도가 불량하다고] 기록하였다.
        [학습 부진] 외에 다른 문제는 없었다.
        [또래와의 상호작용이 거의 없다].
        [부주의] 증상은 학년이 올라가도 나아지지 않고 있다.
        [언어 표현의 제한은] 분명하나 자폐 성향은 보이지 않는다.
        누나가 공부를 가르쳐 주어도 [금방 잊어버린다].
        [충동적인 성향] 때문에 친구 관계가 오래 유지되지 않는다.
        [Inattention] 항목에서 9개 중 7개가 해당되었다.
        He [cannot sit still].
        He [could not sit still].
        He [does not listen] when spoken to.
        She [doesn't finish her homework].
        He [acts without thinking].
        He has [no sense of danger].
        Mother reports that he is [restless].
        Mother is concerned about [inattention].
        His parents have noticed [restlessness].
        He lives with his mother and is [restless].
        He interrupts classmates and [fidgets].
        His brother is calm, but he is [restless].
        He is not only [inattentive] but also [impulsive].
        There was no improvement in [inattention].
        No anxiety, but marked [impulsivity].
        He denies anxiety and is [easily distracted].
        He is [restless] and denied anxiety.
        He was [restless] and anxiety was not observed.
        [Hyperactivity] was marked and tics were absent.
        [Inattention] suggests ADHD.
        Hyperactivity: none, [inattention]: marked
        [Inattention]: marked, hyperactivity: none
        He does not deny [impulsivity].
        He was [restless] in May.
        There is no history of seizures, and [hearing] and vision are normal.
        This is best explained by [intellectual disability], and criteria for ADHD are not met.
        He has never held a job and [relies on family].
        [Notable] [nodding] was seen.
        He has no siblings and [loses things] daily.
        No seizures, [fidgets constantly].
        He is [restless] in class with peers.
        He blurts out answers while other children are talking and [interrupts].
        Parents are exhausted by his [restlessness].
        [Inattention] has not resolved.
        [Hyperactivity] is never absent.
        He is [hyperactive], not anxious.
        Mother reports that he [hurts himself].
        He fights with peers at recess and is [impulsive].
        Parents sought help because of [inattention].
        Throughout the morning he [rocked in his chair] and hummed to himself.
        Her teacher writes that she [rarely completes seatwork] without prompting.
        He [could not recite the alphabet] or name the days of the week.
        Although not defiant, she is [forgetful in daily activities].
        Grandmother says he has always been [on the go].
        He [does not wait for instructions] before starting a task.
        She has [no concept of money].
        [Working memory is a significant weakness], while verbal skills are not affected.
        He darts into the street [without looking].
        There were no tics, although he [tapped his feet] continuously.
        His father feels that the [impulsivity] has worsened this year.
        She argues with her sister and [loses her temper] easily.
        He was diagnosed with [ADHD] at age seven and has not had a medication trial.
        [Careless errors] were frequent, even on items that were not difficult.
        Stimulants have not helped his [distractibility].
        He [isn't able to tie his shoes].
        Unlike his siblings, he [spoke late].
        She denied sadness but admitted to [trouble concentrating].
        His classmates complain that he [cuts in line].
        [Adaptive functioning is well below age level] in all domains.
        No matter how often he is reminded, he [forgets his homework].
        He [never seems to slow down].
        When his mother is not in the room, the [tantrums] are worse.
        She [does not grasp abstract concepts].
        Both parents rated [hyperactivity] in the clinically significant range.
        He was [off task] for most of the observation and did not notice the examiner.
        With no adult nearby he will [climb on furniture].
        Her [processing speed is slow], possibly because of perfectionism.
        [Intellectual disability], mild, confirmed on repeat testing.
    """,
}
CASES = [
    (line.strip(), expected)
    for expected, lines in SENTENCES.items()
    for line in lines.strip().splitlines()
]


def parse_spans(marked_text):
    """Return the unmarked text, the start and the end of each [bracketed] span."""
    text = re.sub(r"[][]", "", marked_text)
    return [
        (text, match.start() - 2 * index, match.end() - 2 * index - 2)
        for index, match in enumerate(re.finditer(r"\[[^]]*]", marked_text))
    ]


def get_assertions(marked_text):
    return find_assertions(parse_spans(marked_text))


@cache
def get_case_assertions(transform=str):
    """Return the assertions of each case after `transform`, by its marked text."""
    spans = {marked_text: parse_spans(transform(marked_text)) for marked_text, _ in CASES}
    assertions = iter(find_assertions([span for group in spans.values() for span in group]))
    return {text: [next(assertions) for _ in group] for text, group in spans.items()}


@pytest.mark.parametrize(("marked_text", "expected"), CASES)
def test_assertion_of_marked_sentence(marked_text, expected):
    assert set(get_case_assertions()[marked_text]) == {expected}


@pytest.mark.parametrize("newline", ["\n", "\r\n", " \n  "])
@pytest.mark.parametrize(
    ("marked_text", "expected"),
    [
        ("[Hyperactivity]: none\n[Inattention]: marked", "negated present"),
        ("[Inattention]: marked\n[Hyperactivity]: no\n[Tics]: yes", "present negated present"),
        ("- no [tics]\n- [restless]\n- possible [ADHD].", "negated present possible"),
        ("No [hyperactivity]\nMarked [inattention]", "negated present"),
        ("No evidence of\n[hyperactivity]", "negated"),
        ("No [tics]\n\n[Restless] in class.", "negated present"),
        ("Denies:\n- [tics]\n- [worry]\nSeen: [restless]", "negated negated present"),
        ("Family history:\n- [ADHD]\nBehavior: [restless]", "other_person present"),
        ("Family history: none\nBehavior: [restless]", "present"),
        ("[부주의]: 심함\n[과잉행동]: 없음", "present negated"),
        ("[산만함]\n[불안] 없음", "present negated"),
        ("• [주의 산만]\n• [틱] 없음\n• [ADHD] 의심", "present negated possible"),
        ("가족력: 형이 [ADHD]\n행동 관찰: [산만함]", "other_person present"),
    ],
)
def test_cue_scope_is_limited_to_its_form_entry(marked_text, expected, newline):
    assert get_assertions(marked_text.replace("\n", newline)) == expected.split()


def make_wrapper(width):
    def wrap_text(text):
        lines = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
        return "\r\n".join(lines) if text.endswith(".") else text

    return wrap_text


@pytest.mark.parametrize(
    "transform",
    [
        str.upper,
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: re.sub(r"[!-Za-z]", lambda match: chr(ord(match[0]) + 0xFEE0), text),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", "  "),
        lambda text: "\u200b".join(text),
        lambda text: "\ufeff🙂… " + text,
        make_wrapper(30),
        make_wrapper(45),
    ],
)
def test_assertions_are_invariant_to_case_whitespace_and_unicode_form(transform):
    assert get_case_assertions(transform) == get_case_assertions()


WORDS = sorted(
    {word for marked_text, _ in CASES for word in re.sub(r"[][]", "", marked_text).split(" ")}
)


SENTENCE_STRATEGY = st.lists(
    st.sampled_from([*WORDS, "\n"]) | st.text(max_size=3), max_size=20
).map(" ".join)


@settings(max_examples=20)
@given(st.lists(SENTENCE_STRATEGY, min_size=5, max_size=10))
def test_padding_changes_no_assertion(sentences):
    spans = [(text, *match.span()) for text in sentences for match in re.finditer(r"\S+", text)]
    padded_spans = [(f"  {text} ", start + 2, end + 2) for text, start, end in spans]
    assert find_assertions(padded_spans) == find_assertions(spans)
