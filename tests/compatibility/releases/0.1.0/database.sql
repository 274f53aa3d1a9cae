-- pg_dump --inserts of a database that release 0.1.0 (commit cb0cd9d) made from synthetic reports.
-- Two nights are done, with a promotion between them. The third is open, with a backlog and a
-- lease. The models' contents are the files in tests/formats. Never edit this file.
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA emr;
CREATE SCHEMA nightchart;
CREATE FUNCTION nightchart.analyze_ledger() RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    SET default_statistics_target TO '10'
    AS $$ BEGIN ANALYZE nightchart.ledger; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE emr.questionnaire_items (
    instrument text NOT NULL,
    item_id text NOT NULL,
    text text
);
CREATE TABLE emr.reports (
    report_id text NOT NULL,
    patient_id text,
    text text,
    status text DEFAULT 'final'::text,
    authored_at timestamp with time zone,
    label text,
    suggested_label text,
    age_years integer,
    sex text,
    department text
);
CREATE TABLE nightchart.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE nightchart.batches (
    id bigint NOT NULL,
    run_id bigint NOT NULL,
    pool text NOT NULL,
    model_version text NOT NULL,
    task text NOT NULL,
    is_scoring boolean DEFAULT false NOT NULL,
    is_lost boolean DEFAULT false NOT NULL,
    finished integer DEFAULT 0 NOT NULL,
    claimed_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    ended_at timestamp with time zone,
    read_seconds double precision,
    score_seconds double precision,
    commit_seconds double precision
);
ALTER TABLE nightchart.batches ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.batches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE nightchart.run_pools (
    run_id bigint NOT NULL,
    pool text NOT NULL,
    model_version text,
    problem text,
    source_records bigint,
    newest_authored timestamp with time zone,
    new bigint DEFAULT 0 NOT NULL,
    changed bigint DEFAULT 0 NOT NULL,
    withdrawn bigint DEFAULT 0 NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    discovery_seconds double precision DEFAULT 0 NOT NULL
);
CREATE TABLE nightchart.runs (
    id bigint NOT NULL,
    night date,
    state text DEFAULT 'running'::text NOT NULL,
    discoveries integer DEFAULT 0 NOT NULL,
    stop_at timestamp with time zone,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    CONSTRAINT runs_check CHECK (((state = 'running'::text) = (finished_at IS NULL))),
    CONSTRAINT runs_state_check CHECK ((state = ANY (ARRAY['running'::text, 'done'::text, 'failed'::text, 'stopped'::text, 'superseded'::text])))
);
CREATE VIEW nightchart.claimable_pools AS
 SELECT run_pools.run_id,
    run_pools.pool,
    run_pools.model_version
   FROM (nightchart.run_pools
     JOIN nightchart.runs ON ((runs.id = run_pools.run_id)))
  WHERE ((runs.state = 'running'::text) AND (run_pools.problem IS NULL) AND (run_pools.model_version IS NOT NULL) AND ((runs.stop_at IS NULL) OR (now() < runs.stop_at)));
CREATE TABLE nightchart.ledger (
    id bigint NOT NULL,
    pool text NOT NULL,
    instrument text NOT NULL,
    key text NOT NULL,
    patient_id text,
    content_hash text,
    bytes integer NOT NULL,
    state text NOT NULL,
    reason text,
    priority bigint,
    queued_at timestamp with time zone,
    lease bigint,
    failures integer DEFAULT 0 NOT NULL,
    failed_model text,
    result_batch bigint,
    was_judged boolean DEFAULT false NOT NULL,
    CONSTRAINT ledger_check CHECK (((lease IS NULL) OR (priority IS NOT NULL))),
    CONSTRAINT ledger_check1 CHECK (((result_batch IS NULL) OR (state = ANY (ARRAY['scored'::text, 'needs_review'::text, 'skipped'::text])))),
    CONSTRAINT ledger_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'scored'::text, 'needs_review'::text, 'skipped'::text, 'quarantined'::text, 'withdrawn'::text])))
)
WITH (fillfactor='70');
CREATE TABLE nightchart.predictions (
    batch_id bigint NOT NULL,
    record_id bigint NOT NULL,
    patient_id text,
    content_hash text NOT NULL,
    model_version text NOT NULL,
    scored_at timestamp with time zone DEFAULT now() NOT NULL,
    state text NOT NULL,
    reason text,
    label text,
    probabilities json,
    unquoted double precision,
    unfamiliar_share double precision,
    evidence json NOT NULL,
    CONSTRAINT predictions_check CHECK (((state = 'scored'::text) = (label IS NOT NULL)))
);
ALTER TABLE ONLY nightchart.predictions ALTER COLUMN evidence SET COMPRESSION lz4;
CREATE VIEW nightchart.current_evidence AS
 SELECT l.key AS report_id,
    quotes.rank,
    quotes.supports,
    quotes.contribution,
    quotes.ngram,
    quotes.start_char,
    quotes.end_char,
    quotes.quote,
    quotes.sentence,
    quotes.assertion
   FROM (nightchart.ledger l
     JOIN nightchart.predictions p ON (((p.batch_id = l.result_batch) AND (p.record_id = l.id)))),
    LATERAL json_to_recordset(p.evidence) quotes(rank integer, supports text, contribution double precision, ngram text, start_char integer, end_char integer, quote text, sentence text, assertion text)
  WHERE (l.pool = 'reports'::text);
CREATE TABLE nightchart.item_mappings (
    batch_id bigint NOT NULL,
    record_id bigint NOT NULL,
    patient_id text,
    content_hash text NOT NULL,
    model_version text NOT NULL,
    scored_at timestamp with time zone DEFAULT now() NOT NULL,
    state text NOT NULL,
    reason text,
    domain text,
    symptom text,
    confidence double precision,
    reverse_worded boolean,
    lexical double precision,
    syntactic double precision,
    semantic double precision,
    CONSTRAINT item_mappings_patient_id_check CHECK ((patient_id IS NULL))
);
CREATE VIEW nightchart.current_item_mappings AS
 SELECT l.key AS item_id,
    l.instrument,
    l.state,
    l.reason,
    m.domain,
    m.symptom,
    m.confidence,
    m.reverse_worded,
    m.lexical,
    m.syntactic,
    m.semantic,
    m.model_version
   FROM (nightchart.ledger l
     LEFT JOIN nightchart.item_mappings m ON (((m.batch_id = l.result_batch) AND (m.record_id = l.id))))
  WHERE ((l.pool = 'items'::text) AND (l.state <> 'withdrawn'::text));
CREATE VIEW nightchart.current_predictions AS
 SELECT l.key AS report_id,
    l.patient_id,
    l.state,
    l.reason,
    p.label,
    (p.probabilities)::jsonb AS probabilities,
    p.unquoted,
    COALESCE(l.content_hash, p.content_hash) AS content_hash,
    p.model_version,
    p.scored_at,
    p.unfamiliar_share
   FROM (nightchart.ledger l
     LEFT JOIN nightchart.predictions p ON (((p.batch_id = l.result_batch) AND (p.record_id = l.id))))
  WHERE ((l.pool = 'reports'::text) AND (l.state <> 'withdrawn'::text));
ALTER TABLE nightchart.ledger ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.ledger_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE nightchart.models (
    version text NOT NULL,
    pool text NOT NULL,
    summary text NOT NULL,
    content bytea NOT NULL,
    is_active boolean DEFAULT false NOT NULL,
    promoted_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE nightchart.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE nightchart.workers (
    name text NOT NULL,
    pool text NOT NULL,
    processes integer NOT NULL,
    seen_at timestamp with time zone DEFAULT now() NOT NULL,
    problem text,
    problem_at timestamp with time zone,
    is_outage boolean
);
INSERT INTO emr.questionnaire_items VALUES ('form', '1', 'Is easily distracted');
INSERT INTO emr.questionnaire_items VALUES ('form', '2', '차례를 기다리기 어려워한다');
INSERT INTO emr.questionnaire_items VALUES ('form', '3', 'Has a poor appetite');
INSERT INTO emr.questionnaire_items VALUES ('form', '4', 'Loses things');
INSERT INTO emr.reports VALUES ('r0', 'p0', '심리평가 보고서

Ⅰ. 의뢰 사유
아동은 만 11세이며, 오래전부터 이어진 적응의 어려움을 주소로 종합심리검사를 받게 되었다. 의뢰의는 학습장애 여부에 대한 감별을 요청하였다.

Ⅱ. 발달력 및 현병력
말이 다소 늦게 트였으나 운동 발달에는 특이 사항이 없었다고 한다. 학교에서는 차분한 편이며 규칙을 잘 지킨다는 평을 듣는다. 학업 성적은 기복이 있으나 흥미가 있는 내용은 빠르게 배우는 편이다. 아버지가 공황장애로 약물치료를 받은 적이 있다. 뇌염이나 두부 외상의 병력은 없으며 시력과 청력은 정상이다.

Ⅲ. 행동 관찰
통통한 체격에 위생 상태는 양호하였고 눈맞춤은 적절하였다. 두 시간가량의 검사 동안 산만하지 않았으며 지시에 협조적이었다. 말은 유창하였고 검사 지시를 빠르게 이해하였다. 면담에서는 좋아하는 음식과 취미에 대해 이야기하였고 힘든 점을 묻자 잠시 머뭇거렸다.

Ⅳ. 검사 결과
전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 92). 지표 점수는 언어이해 100점, 추론 97점, 작업기억 88점, 처리속도 91점이었다. 시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다. 연속수행검사에서는 누락 오류가 경계 수준으로 나타났다(68T). 사회성숙도 검사에서 사회지수는 101점으로 적응 기능은 연령에 맞게 발달하였다. 투사 검사에서 사고 장애의 징후는 발견되지 않았으며 현실 검증력은 유지되고 있다.

Ⅴ. 요약 및 제언
정서적으로는 비교적 안정되어 있으며 자폐스펙트럼장애의 징후는 보이지 않는다. 주의 유지와 충동 조절의 어려움이 어린 시절부터 꾸준히 나타나 ADHD로 판단된다. 가족 상담을 병행하면서 6개월 후 재평가를 통해 경과를 확인할 것을 권한다. Amended.', 'final', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('r5', 'p5', 'PSYCHOLOGICAL EVALUATION

REASON FOR REFERRAL: This 12-year-old male was referred to guide treatment planning. The family would like to know what support he needs.

HISTORY: Mother reports that he is easily distracted and does not listen when spoken to. Grades are average, and he learns quickly when interested. His father has a history of depression. There is no history of seizures, and hearing and vision are normal.

BEHAVIORAL OBSERVATIONS: He greeted the examiner politely, and his mood was neutral. He fidgeted constantly and reached for the test materials. Speech was fluent, and he understood instructions at once.

TEST RESULTS: On the WISC-V, Full Scale IQ was 92, in the average range. VCI 99, WMI 87, PSI 89. Ratings of inattention and hyperactivity were in the clinical range (T = 71). Adaptive skills are appropriate for age (Vineland composite 97).

SUMMARY AND RECOMMENDATIONS: The overall picture is best explained by ADHD, and there is no evidence of intellectual disability. A predictable routine, written reminders and immediate feedback should help.', 'cancelled', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('r2', 'p2', 'Psychological Assessment

Chief complaint: 아동은 만 7세 남아로, 현재의 인지 기능과 정서 상태를 파악하기 위해 심리평가가 의뢰되었다.
History: 영유아기에 언어 지연은 없었으며 한글도 취학 전에 익혔다고 한다. 모 보고에 따르면 매우 산만하고 준비물을 자주 잃어버린다. 학업 성적은 기복이 있으나 흥미가 있는 내용은 빠르게 배우는 편이다. 아버지가 공황장애로 약물치료를 받은 적이 있다.
Behavior: 단정한 차림으로 입실하여 검사자에게 인사하였고 표정은 밝은 편이었다. 과잉행동은 없었으나 때때로 성급하게 답하였다. 말은 유창하였고 검사 지시를 빠르게 이해하였다. 칭찬을 받으면 기뻐하며 더 열심히 하였고 틀린 문항에서는 검사자의 표정을 살폈다.
Results: K-WISC-V로 측정한 전체 지능은 96점으로 평균 수준에 해당한다. 영역별로는 언어이해 104점, 작업기억 90점, 처리속도 91점으로 산출되었다. 시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다. 보호자가 평정한 부주의 및 과잉행동 문제는 83T로 임상 범위였다. 사회성숙도 검사에서 사회지수는 109점으로 적응 기능은 연령에 맞게 발달하였다. 그림 검사와 문장완성검사에서는 인정받고 싶은 욕구가 드러났다.
Impression: 가족의 지지가 충분하다는 점은 강점이다. 주의 유지와 충동 조절의 어려움이 여러 장면에서 일관되게 나타나 ADHD로 판단된다. 약물치료 상담과 함께 과제를 짧게 나누어 수행하는 연습을 권고한다.', 'final', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('r3', 'p3', 'Psychology consultation

1. Referral
- The child, aged 7, was seen with her mother at the request of the family physician.

2. Background
- She did not walk until 24 months, and first words came after age three.
- Her mother denies hyperactivity or impulsive behavior at home.
- She still counts on fingers and receives special education.
- There is no history of head injury, and hearing and vision are normal.

3. Presentation
- She greeted the examiner politely, and her mood was neutral.
- No hyperactivity was observed, and she remained seated throughout.
- Vocabulary was very limited, and she answered in single words.

4. Findings
- Overall ability is significantly impaired (WISC-V FSIQ 66).
- Index scores were Verbal Comprehension 65, Reasoning 71, Working Memory 64 and Processing Speed 67.
- Ratings of inattention were within normal limits (T = 42).
- The Vineland composite of 66 shows deficits in communication, daily living and social skills.

5. Impression and plan
- There are no signs of a thought disorder.
- Deficits in intellectual and adaptive functioning are evident in more than one setting and support a diagnosis of intellectual disability.
- We recommend speech and language therapy and an application for disability services.', 'final', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('r4', 'p4', 'PSYCHOLOGICAL EVALUATION

REASON FOR REFERRAL: He is 7 years old and presents for cognitive testing because of long-standing difficulties in daily life.

HISTORY: He did not walk until 21 months, and first words came after age three. He tends to drift off in class, mostly when the work is hard. He is far behind in all subjects and prefers the company of younger children.

BEHAVIORAL OBSERVATIONS: Restlessness was not observed during testing. Answers were brief, and he gave up quickly on harder items.

TEST RESULTS: Overall ability is significantly impaired (WISC-V FSIQ 52). Index scores were Verbal Comprehension 52, Reasoning 53, Working Memory 55 and Processing Speed 49. A continuous performance test showed no excess of omission errors (T = 53).

SUMMARY AND RECOMMENDATIONS: Deficits in intellectual and adaptive functioning are evident in more than one setting and support a diagnosis of intellectual disability. Concrete instructions, demonstration and repeated practice should help.', 'final', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('r1', 'p1', 'Psychological Assessment

Chief complaint: 아동은 만 8세이며, 최근 들어 심해진 적응의 어려움을 주소로 종합심리검사를 받게 되었다.
History: 영유아기에 언어 지연은 없었으며 한글도 취학 전에 익혔다고 한다. 모 보고에 따르면 매우 산만하고 준비물을 자주 잃어버린다. 읽기와 셈하기는 학년 수준에 맞으며 특수교육을 받은 적은 없다. 아버지가 공황장애로 약물치료를 받은 적이 있다. 뇌염이나 두부 외상의 병력은 없으며 시력과 청력은 정상이다.
Behavior: 처음에는 수줍어하는 모습이었으나 시간이 지나면서 검사자와 편안하게 상호작용하였다. 불안은 없었으나 충동성이 두드러졌고 쉬운 문항에서도 부주의한 실수가 잦았다. 대답은 짧고 단순한 편이었고 난도가 높아지면 쉽게 포기하였다. 칭찬을 받으면 기뻐하며 더 열심히 하였고 틀린 문항에서는 검사자의 표정을 살폈다.
Results: 전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 96). 영역별로는 언어이해 100점, 작업기억 90점, 처리속도 88점으로 산출되었다. 보호자가 평정한 부주의 및 과잉행동 문제는 75T로 임상 범위였다. 사회성숙도 검사에서 사회지수는 93점으로 적응 기능은 연령에 맞게 발달하였다. 그림 검사와 문장완성검사에서는 실패에 대한 걱정이 드러났다.
Impression: 잦은 지적과 꾸중으로 자존감이 낮아지고 대인관계에서 위축되어 있다. 주의 유지와 충동 조절의 어려움이 여러 장면에서 일관되게 나타나 ADHD로 판단된다. 일과를 규칙적으로 구조화하고 바람직한 행동에는 즉각적인 피드백을 주는 것이 도움이 되겠다. Amended.', 'final', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('r6', 'p6', '심리평가 보고서

Ⅰ. 의뢰 사유
아동은 만 10세 여아로, 정확한 진단과 치료 계획 수립을 위해 심리평가가 의뢰되었다.

Ⅱ. 발달력 및 현병력
생후 24개월이 되어서야 걸었고 세 돌이 지나 첫 단어를 말하였다고 한다. 모 보고에 따르면 한 가지 일에 집중하지 못하고 불러도 듣지 않는 것처럼 보인다. 새로운 내용은 여러 차례 설명해 주어야 이해하고 배운 것을 응용하기 어려워한다. 남동생이 ADHD로 치료받고 있다. 경련이나 두부 외상의 병력은 없으며 시력과 청력은 정상이다.

Ⅲ. 행동 관찰
통통한 체격에 위생 상태는 양호하였고 눈맞춤은 짧게 이루어졌다. 불안은 없었으나 충동성이 두드러졌고 쉬운 문항에서도 부주의한 실수가 잦았다. 지시를 잘 이해하지 못하여 여러 차례 시범을 보여야 하였다. 검사는 두 차례 휴식을 포함하여 진행되었고 결과는 평소의 기능을 비교적 잘 반영하는 것으로 판단된다.

Ⅳ. 검사 결과
전반적인 지적 능력이 현저히 저하되어 있다(K-WISC-V FSIQ 55). 영역별로는 언어이해 62점, 작업기억 46점, 처리속도 48점으로 산출되었다. 보호자가 평정한 부주의 및 과잉행동 문제는 75T로 임상 범위였다. 그림 검사와 문장완성검사에서는 인정받고 싶은 욕구가 드러났다.

Ⅴ. 요약 및 제언
경미한 불안이 동반되었을 가능성이 있어 정서 상태를 지켜볼 필요가 있다. R/O 경도 지적장애로, 경계선 지능과의 감별이 필요하다. 언어 및 인지치료와 함께 일상생활 기술 훈련을 권고한다.', 'draft', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('r7', 'p7', '', 'final', '2026-03-01 09:00:00+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('new0', 'p0', '심리평가 보고서

Ⅰ. 의뢰 사유
아동은 만 11세이며, 오래전부터 이어진 적응의 어려움을 주소로 종합심리검사를 받게 되었다. 의뢰의는 학습장애 여부에 대한 감별을 요청하였다.

Ⅱ. 발달력 및 현병력
말이 다소 늦게 트였으나 운동 발달에는 특이 사항이 없었다고 한다. 학교에서는 차분한 편이며 규칙을 잘 지킨다는 평을 듣는다. 학업 성적은 기복이 있으나 흥미가 있는 내용은 빠르게 배우는 편이다. 아버지가 공황장애로 약물치료를 받은 적이 있다. 뇌염이나 두부 외상의 병력은 없으며 시력과 청력은 정상이다.

Ⅲ. 행동 관찰
통통한 체격에 위생 상태는 양호하였고 눈맞춤은 적절하였다. 두 시간가량의 검사 동안 산만하지 않았으며 지시에 협조적이었다. 말은 유창하였고 검사 지시를 빠르게 이해하였다. 면담에서는 좋아하는 음식과 취미에 대해 이야기하였고 힘든 점을 묻자 잠시 머뭇거렸다.

Ⅳ. 검사 결과
전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 92). 지표 점수는 언어이해 100점, 추론 97점, 작업기억 88점, 처리속도 91점이었다. 시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다. 연속수행검사에서는 누락 오류가 경계 수준으로 나타났다(68T). 사회성숙도 검사에서 사회지수는 101점으로 적응 기능은 연령에 맞게 발달하였다. 투사 검사에서 사고 장애의 징후는 발견되지 않았으며 현실 검증력은 유지되고 있다.

Ⅴ. 요약 및 제언
정서적으로는 비교적 안정되어 있으며 자폐스펙트럼장애의 징후는 보이지 않는다. 주의 유지와 충동 조절의 어려움이 어린 시절부터 꾸준히 나타나 ADHD로 판단된다. 가족 상담을 병행하면서 6개월 후 재평가를 통해 경과를 확인할 것을 권한다.', 'final', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('new1', 'p1', 'Psychological Assessment

Chief complaint: 아동은 만 8세이며, 최근 들어 심해진 적응의 어려움을 주소로 종합심리검사를 받게 되었다.
History: 영유아기에 언어 지연은 없었으며 한글도 취학 전에 익혔다고 한다. 모 보고에 따르면 매우 산만하고 준비물을 자주 잃어버린다. 읽기와 셈하기는 학년 수준에 맞으며 특수교육을 받은 적은 없다. 아버지가 공황장애로 약물치료를 받은 적이 있다. 뇌염이나 두부 외상의 병력은 없으며 시력과 청력은 정상이다.
Behavior: 처음에는 수줍어하는 모습이었으나 시간이 지나면서 검사자와 편안하게 상호작용하였다. 불안은 없었으나 충동성이 두드러졌고 쉬운 문항에서도 부주의한 실수가 잦았다. 대답은 짧고 단순한 편이었고 난도가 높아지면 쉽게 포기하였다. 칭찬을 받으면 기뻐하며 더 열심히 하였고 틀린 문항에서는 검사자의 표정을 살폈다.
Results: 전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 96). 영역별로는 언어이해 100점, 작업기억 90점, 처리속도 88점으로 산출되었다. 보호자가 평정한 부주의 및 과잉행동 문제는 75T로 임상 범위였다. 사회성숙도 검사에서 사회지수는 93점으로 적응 기능은 연령에 맞게 발달하였다. 그림 검사와 문장완성검사에서는 실패에 대한 걱정이 드러났다.
Impression: 잦은 지적과 꾸중으로 자존감이 낮아지고 대인관계에서 위축되어 있다. 주의 유지와 충동 조절의 어려움이 여러 장면에서 일관되게 나타나 ADHD로 판단된다. 일과를 규칙적으로 구조화하고 바람직한 행동에는 즉각적인 피드백을 주는 것이 도움이 되겠다.', 'final', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO emr.reports VALUES ('new2', 'p2', 'Psychological Assessment

Chief complaint: 아동은 만 7세 남아로, 현재의 인지 기능과 정서 상태를 파악하기 위해 심리평가가 의뢰되었다.
History: 영유아기에 언어 지연은 없었으며 한글도 취학 전에 익혔다고 한다. 모 보고에 따르면 매우 산만하고 준비물을 자주 잃어버린다. 학업 성적은 기복이 있으나 흥미가 있는 내용은 빠르게 배우는 편이다. 아버지가 공황장애로 약물치료를 받은 적이 있다.
Behavior: 단정한 차림으로 입실하여 검사자에게 인사하였고 표정은 밝은 편이었다. 과잉행동은 없었으나 때때로 성급하게 답하였다. 말은 유창하였고 검사 지시를 빠르게 이해하였다. 칭찬을 받으면 기뻐하며 더 열심히 하였고 틀린 문항에서는 검사자의 표정을 살폈다.
Results: K-WISC-V로 측정한 전체 지능은 96점으로 평균 수준에 해당한다. 영역별로는 언어이해 104점, 작업기억 90점, 처리속도 91점으로 산출되었다. 시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다. 보호자가 평정한 부주의 및 과잉행동 문제는 83T로 임상 범위였다. 사회성숙도 검사에서 사회지수는 109점으로 적응 기능은 연령에 맞게 발달하였다. 그림 검사와 문장완성검사에서는 인정받고 싶은 욕구가 드러났다.
Impression: 가족의 지지가 충분하다는 점은 강점이다. 주의 유지와 충동 조절의 어려움이 여러 장면에서 일관되게 나타나 ADHD로 판단된다. 약물치료 상담과 함께 과제를 짧게 나누어 수행하는 연습을 권고한다.', 'final', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO nightchart.alembic_version VALUES ('0001');
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (1, 1, 'reports', '7283779a15394bdb', '244f22b7-d7a5-410f-b8c0-b897280ca41a', true, false, 7, '2027-01-04 18:47:27.317833+00', '2027-01-04 18:48:57.3195+00', '2027-01-04 18:47:27.369597+00', 0.005546566999782954, 0.022194760000274982, 0.005929);
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (2, 1, 'items', '34bb18408f46588e', 'ae67af9d-a945-4986-a916-30d4fce6d535', true, false, 3, '2027-01-04 18:47:35.830675+00', '2027-01-04 18:49:05.836228+00', '2027-01-04 18:47:36.110511+00', 0.003901002000020526, 0.23717279299989968, 0.022099);
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (3, 2, 'reports', 'bda415a5f52551b3', '86ad974d-2a7e-4139-9428-c7f8c2b8eb7f', true, false, 1, '2027-01-04 18:47:41.505565+00', '2027-01-04 18:49:11.511282+00', '2027-01-04 18:47:41.562626+00', 0.0017720839996400173, 0.02437508399998478, 0.021045);
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (4, 3, 'reports', 'bda415a5f52551b3', 'task', false, false, 0, '2027-01-04 18:47:42.370517+00', '2027-01-04 18:49:12.372154+00', NULL, NULL, NULL, NULL);
INSERT INTO nightchart.item_mappings VALUES (2, 9, NULL, 'a9464e988ffdae8f60f65e5327a003db', '34bb18408f46588e', '2027-01-04 18:47:36.088412+00', 'scored', NULL, 'inattention', 'IA8', 0.9997, false, 0.4, 0.6, 0.8867);
INSERT INTO nightchart.item_mappings VALUES (2, 10, NULL, '54cee49ce68089d24d9294c32f6d9c1d', '34bb18408f46588e', '2027-01-04 18:47:36.088412+00', 'scored', NULL, 'hyperactivity_impulsivity', 'HI8', 0.9998, false, NULL, NULL, 0.7694);
INSERT INTO nightchart.item_mappings VALUES (2, 11, NULL, 'd235ee9b487019c4ce68477e64162d79', '34bb18408f46588e', '2027-01-04 18:47:36.088412+00', 'scored', NULL, 'non_adhd', NULL, 0.9996, false, 0.1048, 0.2399, 0.3674);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (7, 'reports', '', 'r6', 'p6', '37e7c9cf37b7055a1c337f9db3276556', 1726, 'skipped', 'not_final', NULL, '2027-01-04 18:47:23.048663+00', NULL, 0, NULL, NULL, false);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (3, 'reports', '', 'r2', 'p2', 'af60d5c89adf9059139b5cfdfa55a327', 1707, 'scored', NULL, NULL, '2027-01-04 18:47:23.048663+00', NULL, 0, NULL, 1, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (4, 'reports', '', 'r3', 'p3', 'b4f7d1c952d1e8618158f058f5fbe206', 1255, 'scored', NULL, NULL, '2027-01-04 18:47:23.048663+00', NULL, 0, NULL, 1, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (5, 'reports', '', 'r4', 'p4', 'b1dab7d5504d87085eec4b564747d9ce', 997, 'scored', NULL, NULL, '2027-01-04 18:47:23.048663+00', NULL, 0, NULL, 1, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (8, 'reports', '', 'r7', 'p7', 'f5d2cfe5030c0c9c40549e346de7b874', 0, 'skipped', 'empty', NULL, '2027-01-04 18:47:23.048663+00', NULL, 0, NULL, 1, false);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (9, 'items', 'form', '1', NULL, 'a9464e988ffdae8f60f65e5327a003db', 20, 'scored', NULL, NULL, '2027-01-04 18:47:23.048663+00', NULL, 0, NULL, 2, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (10, 'items', 'form', '2', NULL, '54cee49ce68089d24d9294c32f6d9c1d', 38, 'scored', NULL, NULL, '2027-01-04 18:47:23.048663+00', NULL, 0, NULL, 2, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (11, 'items', 'form', '3', NULL, 'd235ee9b487019c4ce68477e64162d79', 19, 'scored', NULL, NULL, '2027-01-04 18:47:23.048663+00', NULL, 0, NULL, 2, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (6, 'reports', '', 'r5', 'p5', '47866f5d51f2ed33b0d6097a76566e6f', 1072, 'withdrawn', NULL, NULL, '2027-01-04 18:47:38.52264+00', NULL, 0, NULL, NULL, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (1, 'reports', '', 'r0', 'p0', '95a77c37b211fe3fc2a254ff45b214f1', 2011, 'scored', NULL, NULL, '2027-01-04 18:47:38.52264+00', NULL, 0, NULL, 3, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (16, 'reports', '', 'new1', 'p1', '76cf4a23e55820271f8ab32645b34227', 1836, 'pending', NULL, 3, '2027-01-04 18:47:42.115387+00', NULL, 0, NULL, NULL, false);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (17, 'reports', '', 'new2', 'p2', 'af60d5c89adf9059139b5cfdfa55a327', 1707, 'pending', NULL, 3, '2027-01-04 18:47:42.115387+00', NULL, 0, NULL, NULL, false);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (18, 'items', 'form', '4', NULL, '293353b52cdb67619d501d2ab3947411', 12, 'pending', NULL, 3, '2027-01-04 18:47:42.115387+00', NULL, 0, NULL, NULL, false);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (2, 'reports', '', 'r1', 'p1', '91e21dc3f7dd7a4daad74007e8856738', 1845, 'pending', NULL, 3, '2027-01-04 18:47:42.115387+00', 4, 0, NULL, NULL, true);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (15, 'reports', '', 'new0', 'p0', 'f31c6d03e465304a59710d3d5752cb3c', 2002, 'pending', NULL, 3, '2027-01-04 18:47:42.115387+00', 4, 0, NULL, NULL, false);
INSERT INTO nightchart.models VALUES ('34bb18408f46588e', 'items', 'DSM-5 mapping for English and Korean items, on sentence-transformers/paraphrase-multilingual-mpnet-base-v2', '\x', true, '2027-01-04 18:47:23.048663+00');
INSERT INTO nightchart.models VALUES ('7283779a15394bdb', 'reports', 'XGBoost, 2 labels, 60 reports, hold-out accuracy 91.7%', '\x', false, '2027-01-04 18:47:20.089572+00');
INSERT INTO nightchart.models VALUES ('bda415a5f52551b3', 'reports', 'Logistic regression, 2 labels, 60 reports, hold-out accuracy 75.0%', '\x', true, '2027-01-04 18:47:36.690534+00');
INSERT INTO nightchart.predictions VALUES (1, 1, 'p0', 'f31c6d03e465304a59710d3d5752cb3c', '7283779a15394bdb', '2027-01-04 18:47:27.363668+00', 'scored', NULL, 'ADHD', '{"ADHD":0.9763195763608646,"intellectual disability":0.02368042363913547}', 3.732306958869034, 0, '[{"rank":1,"supports":"ADHD","contribution":0.778627734513432,"ngram":"adhd","start_char":790,"end_char":795,"quote":"ADHD로","sentence":"주의 유지와 충동 조절의 어려움이 어린 시절부터 꾸준히 나타나 ADHD로 판단된다.","assertion":"present"},{"rank":2,"supports":"ADHD","contribution":0.7441830160089843,"ngram":"기능 연령 맞","start_char":636,"end_char":646,"quote":"기능은 연령에 맞게","sentence":"사회성숙도 검사에서 사회지수는 101점으로 적응 기능은 연령에 맞게 발달하였다.","assertion":"present"},{"rank":3,"supports":"ADHD","contribution":0.17824816207841165,"ngram":"추상 개념","start_char":553,"end_char":561,"quote":"추상적인 개념도","sentence":"시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다.","assertion":"negated"},{"rank":4,"supports":"intellectual disability","contribution":-0.1614890355116274,"ngram":"않","start_char":346,"end_char":350,"quote":"않았으며","sentence":"두 시간가량의 검사 동안 산만하지 않았으며 지시에 협조적이었다.","assertion":"negated"},{"rank":5,"supports":"ADHD","contribution":0.11701438459266233,"ngram":"없이 다루","start_char":565,"end_char":571,"quote":"없이 다룬다","sentence":"시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다.","assertion":"negated"},{"rank":6,"supports":"ADHD","contribution":0.09703655833005725,"ngram":"무리","start_char":562,"end_char":564,"quote":"무리","sentence":"시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다.","assertion":"negated"},{"rank":7,"supports":"ADHD","contribution":0.09505444055807413,"ngram":"전반","start_char":448,"end_char":452,"quote":"전반적인","sentence":"검사 결과\n전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 92).","assertion":"present"},{"rank":8,"supports":"ADHD","contribution":0.0859482361854768,"ngram":"연령","start_char":460,"end_char":463,"quote":"연령에","sentence":"검사 결과\n전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 92).","assertion":"present"},{"rank":9,"supports":"intellectual disability","contribution":-0.04091582904884561,"ngram":"나타나","start_char":598,"end_char":602,"quote":"나타났다","sentence":"연속수행검사에서는 누락 오류가 경계 수준으로 나타났다(68T).","assertion":"present"},{"rank":10,"supports":"ADHD","contribution":0.01766709161893151,"ngram":"청력 정상","start_char":274,"end_char":282,"quote":"청력은 정상이다","sentence":"뇌염이나 두부 외상의 병력은 없으며 시력과 청력은 정상이다.","assertion":"present"}]');
INSERT INTO nightchart.predictions VALUES (1, 2, 'p1', '76cf4a23e55820271f8ab32645b34227', '7283779a15394bdb', '2027-01-04 18:47:27.363668+00', 'scored', NULL, 'ADHD', '{"ADHD":0.8656041819311765,"intellectual disability":0.13439581806882345}', 2.7861749589433678, 0.017964071856287456, '[{"rank":1,"supports":"ADHD","contribution":0.7982220918549228,"ngram":"기능 연령 맞","start_char":608,"end_char":618,"quote":"기능은 연령에 맞게","sentence":"사회성숙도 검사에서 사회지수는 93점으로 적응 기능은 연령에 맞게 발달하였다.","assertion":"present"},{"rank":2,"supports":"intellectual disability","contribution":-0.39702986668608004,"ngram":"adhd","start_char":746,"end_char":751,"quote":"ADHD로","sentence":"주의 유지와 충동 조절의 어려움이 여러 장면에서 일관되게 나타나 ADHD로 판단된다.","assertion":"present"},{"rank":3,"supports":"intellectual disability","contribution":-0.2995989209643762,"ngram":"전반","start_char":459,"end_char":463,"quote":"전반적인","sentence":"Results: 전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 96).","assertion":"present"},{"rank":4,"supports":"intellectual disability","contribution":-0.2871013618136514,"ngram":"낮","start_char":689,"end_char":693,"quote":"낮아지고","sentence":"Impression: 잦은 지적과 꾸중으로 자존감이 낮아지고 대인관계에서 위축되어 있다.","assertion":"present"},{"rank":5,"supports":"ADHD","contribution":0.20440386007774214,"ngram":"없","start_char":116,"end_char":120,"quote":"없었으며","sentence":"History: 영유아기에 언어 지연은 없었으며 한글도 취학 전에 익혔다고 한다.","assertion":"negated"},{"rank":6,"supports":"intellectual disability","contribution":-0.13299773053834793,"ngram":"심하","start_char":61,"end_char":64,"quote":"심해진","sentence":"Psychological Assessment\n\nChief complaint: 아동은 만 8세이며, 최근 들어 심해진 적응의 어려움을 주소로 종합심리검사를 받게 되었다.","assertion":"present"},{"rank":7,"supports":"ADHD","contribution":0.12214460024855257,"ngram":"연령","start_char":471,"end_char":474,"quote":"연령에","sentence":"Results: 전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 96).","assertion":"present"},{"rank":8,"supports":"intellectual disability","contribution":-0.10129137655389991,"ngram":"단순","start_char":376,"end_char":379,"quote":"단순한","sentence":"대답은 짧고 단순한 편이었고 난도가 높아지면 쉽게 포기하였다.","assertion":"present"},{"rank":9,"supports":"ADHD","contribution":0.09308047156892216,"ngram":"지수 적응","start_char":593,"end_char":607,"quote":"사회지수는 93점으로 적응","sentence":"사회성숙도 검사에서 사회지수는 93점으로 적응 기능은 연령에 맞게 발달하였다.","assertion":"present"},{"rank":10,"supports":"ADHD","contribution":0.0404894145939061,"ngram":"청력 정상","start_char":260,"end_char":268,"quote":"청력은 정상이다","sentence":"뇌염이나 두부 외상의 병력은 없으며 시력과 청력은 정상이다.","assertion":"present"}]');
INSERT INTO nightchart.predictions VALUES (1, 3, 'p2', 'af60d5c89adf9059139b5cfdfa55a327', '7283779a15394bdb', '2027-01-04 18:47:27.363668+00', 'scored', NULL, 'ADHD', '{"ADHD":0.9700767792505316,"intellectual disability":0.0299232207494685}', 4.1766454810243765, 0.012658227848101222, '[{"rank":1,"supports":"ADHD","contribution":0.8494120607323091,"ngram":"기능 연령 맞","start_char":584,"end_char":594,"quote":"기능은 연령에 맞게","sentence":"사회성숙도 검사에서 사회지수는 109점으로 적응 기능은 연령에 맞게 발달하였다.","assertion":"present"},{"rank":2,"supports":"intellectual disability","contribution":-0.3913406815323573,"ngram":"adhd","start_char":708,"end_char":713,"quote":"ADHD로","sentence":"주의 유지와 충동 조절의 어려움이 여러 장면에서 일관되게 나타나 ADHD로 판단된다.","assertion":"present"},{"rank":3,"supports":"ADHD","contribution":0.17824816207841165,"ngram":"추상 개념","start_char":499,"end_char":507,"quote":"추상적인 개념도","sentence":"시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다.","assertion":"negated"},{"rank":4,"supports":"ADHD","contribution":0.11701438459266233,"ngram":"없이 다루","start_char":511,"end_char":517,"quote":"없이 다룬다","sentence":"시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다.","assertion":"negated"},{"rank":5,"supports":"ADHD","contribution":0.11179087070969314,"ngram":"없","start_char":118,"end_char":122,"quote":"없었으며","sentence":"History: 영유아기에 언어 지연은 없었으며 한글도 취학 전에 익혔다고 한다.","assertion":"negated"},{"rank":6,"supports":"ADHD","contribution":0.09703655833005725,"ngram":"무리","start_char":508,"end_char":510,"quote":"무리","sentence":"시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다.","assertion":"negated"},{"rank":7,"supports":"ADHD","contribution":0.07742546862751333,"ngram":"발달","start_char":595,"end_char":600,"quote":"발달하였다","sentence":"사회성숙도 검사에서 사회지수는 109점으로 적응 기능은 연령에 맞게 발달하였다.","assertion":"present"},{"rank":8,"supports":"ADHD","contribution":0.061332774290852016,"ngram":"능력","start_char":490,"end_char":493,"quote":"능력이","sentence":"시공간 구성 능력이 양호하고 추상적인 개념도 무리 없이 다룬다.","assertion":"present"},{"rank":9,"supports":"ADHD","contribution":0.04223164016464818,"ngram":"지수 적응","start_char":568,"end_char":583,"quote":"사회지수는 109점으로 적응","sentence":"사회성숙도 검사에서 사회지수는 109점으로 적응 기능은 연령에 맞게 발달하였다.","assertion":"present"},{"rank":10,"supports":"intellectual disability","contribution":-0.04091582904884561,"ngram":"나타나","start_char":704,"end_char":707,"quote":"나타나","sentence":"주의 유지와 충동 조절의 어려움이 여러 장면에서 일관되게 나타나 ADHD로 판단된다.","assertion":"present"}]');
INSERT INTO nightchart.predictions VALUES (1, 4, 'p3', 'b4f7d1c952d1e8618158f058f5fbe206', '7283779a15394bdb', '2027-01-04 18:47:27.363668+00', 'scored', NULL, 'intellectual disability', '{"ADHD":0.08967358685477436,"intellectual disability":0.9103264131452256}', 3.0572721948919686, 0.1271186440677966, '[{"rank":1,"supports":"intellectual disability","contribution":0.16876135667634812,"ngram":"show deficit","start_char":895,"end_char":909,"quote":"shows deficits","sentence":"- The Vineland composite of 66 shows deficits in communication, daily living and social skills.","assertion":"present"},{"rank":2,"supports":"intellectual disability","contribution":0.10966882415400299,"ngram":"social","start_char":945,"end_char":951,"quote":"social","sentence":"- The Vineland composite of 66 shows deficits in communication, daily living and social skills.","assertion":"present"},{"rank":3,"supports":"intellectual disability","contribution":0.10470819331575788,"ngram":"living","start_char":934,"end_char":940,"quote":"living","sentence":"- The Vineland composite of 66 shows deficits in communication, daily living and social skills.","assertion":"present"},{"rank":4,"supports":"intellectual disability","contribution":0.10381011445565316,"ngram":"communication","start_char":913,"end_char":926,"quote":"communication","sentence":"- The Vineland composite of 66 shows deficits in communication, daily living and social skills.","assertion":"present"},{"rank":5,"supports":"ADHD","contribution":-0.07029663762306845,"ngram":"daily","start_char":928,"end_char":933,"quote":"daily","sentence":"- The Vineland composite of 66 shows deficits in communication, daily living and social skills.","assertion":"present"},{"rank":6,"supports":"intellectual disability","contribution":0.04300311487602176,"ngram":"therapy","start_char":1204,"end_char":1211,"quote":"therapy","sentence":"- We recommend speech and language therapy and an application for disability services.","assertion":"present"}]');
INSERT INTO nightchart.predictions VALUES (1, 5, 'p4', 'b1dab7d5504d87085eec4b564747d9ce', '7283779a15394bdb', '2027-01-04 18:47:27.363668+00', 'scored', NULL, 'intellectual disability', '{"ADHD":0.14511563243024084,"intellectual disability":0.8548843675697592}', 2.0911280732765793, 0.06666666666666665, '[{"rank":1,"supports":"intellectual disability","contribution":0.3997314081703332,"ngram":"deficit","start_char":787,"end_char":795,"quote":"Deficits","sentence":"SUMMARY AND RECOMMENDATIONS: Deficits in intellectual and adaptive functioning are evident in more than one setting and support a diagnosis of intellectual disability.","assertion":"present"},{"rank":2,"supports":"intellectual disability","contribution":0.18409484508049012,"ngram":"should","start_char":985,"end_char":991,"quote":"should","sentence":"Concrete instructions, demonstration and repeated practice should help.","assertion":"present"},{"rank":3,"supports":"intellectual disability","contribution":0.08647550993531114,"ngram":"instruction","start_char":935,"end_char":947,"quote":"instructions","sentence":"Concrete instructions, demonstration and repeated practice should help.","assertion":"present"},{"rank":4,"supports":"ADHD","contribution":-0.07029663762306845,"ngram":"daily","start_char":141,"end_char":146,"quote":"daily","sentence":"PSYCHOLOGICAL EVALUATION\n\nREASON FOR REFERRAL: He is 7 years old and presents for cognitive testing because of long-standing difficulties in daily life.","assertion":"present"}]');
INSERT INTO nightchart.predictions VALUES (1, 6, 'p5', '4f4bc43e3c9fa94cbde54a28f3361091', '7283779a15394bdb', '2027-01-04 18:47:27.363668+00', 'scored', NULL, 'ADHD', '{"ADHD":0.9202520403194838,"intellectual disability":0.07974795968051626}', 1.300129631302136, 0.14423076923076927, '[{"rank":1,"supports":"ADHD","contribution":0.9456249170649002,"ngram":"adhd","start_char":937,"end_char":941,"quote":"ADHD","sentence":"SUMMARY AND RECOMMENDATIONS: The overall picture is best explained by ADHD, and there is no evidence of intellectual disability.","assertion":"present"},{"rank":2,"supports":"ADHD","contribution":0.6268318786149327,"ngram":"average","start_char":265,"end_char":272,"quote":"average","sentence":"Grades are average, and he learns quickly when interested.","assertion":"present"},{"rank":3,"supports":"ADHD","contribution":0.5401203570803661,"ngram":"explained","start_char":924,"end_char":933,"quote":"explained","sentence":"SUMMARY AND RECOMMENDATIONS: The overall picture is best explained by ADHD, and there is no evidence of intellectual disability.","assertion":"present"},{"rank":4,"supports":"ADHD","contribution":0.19043342410405212,"ngram":"best","start_char":919,"end_char":923,"quote":"best","sentence":"SUMMARY AND RECOMMENDATIONS: The overall picture is best explained by ADHD, and there is no evidence of intellectual disability.","assertion":"present"},{"rank":5,"supports":"ADHD","contribution":0.1876444430885112,"ngram":"no evidence","start_char":956,"end_char":967,"quote":"no evidence","sentence":"SUMMARY AND RECOMMENDATIONS: The overall picture is best explained by ADHD, and there is no evidence of intellectual disability.","assertion":"negated"},{"rank":6,"supports":"intellectual disability","contribution":-0.18409484508049012,"ngram":"should","start_char":1060,"end_char":1066,"quote":"should","sentence":"A predictable routine, written reminders and immediate feedback should help.","assertion":"present"},{"rank":7,"supports":"ADHD","contribution":0.18374423193957184,"ngram":"adaptive skill appropriate","start_char":801,"end_char":832,"quote":"Adaptive skills are appropriate","sentence":"Adaptive skills are appropriate for age (Vineland composite 97).","assertion":"present"},{"rank":8,"supports":"intellectual disability","contribution":-0.08647550993531114,"ngram":"instruction","start_char":603,"end_char":615,"quote":"instructions","sentence":"Speech was fluent, and he understood instructions at once.","assertion":"present"},{"rank":9,"supports":"ADHD","contribution":0.07379569354040004,"ngram":"age vineland","start_char":837,"end_char":850,"quote":"age (Vineland","sentence":"Adaptive skills are appropriate for age (Vineland composite 97).","assertion":"present"},{"rank":10,"supports":"intellectual disability","contribution":-0.06636421447747314,"ngram":"referred","start_char":73,"end_char":81,"quote":"referred","sentence":"PSYCHOLOGICAL EVALUATION\n\nREASON FOR REFERRAL: This 12-year-old male was referred to guide treatment planning.","assertion":"present"}]');
INSERT INTO nightchart.predictions VALUES (1, 8, 'p7', 'f5d2cfe5030c0c9c40549e346de7b874', '7283779a15394bdb', '2027-01-04 18:47:27.363668+00', 'skipped', 'empty', NULL, NULL, NULL, NULL, '[]');
INSERT INTO nightchart.predictions VALUES (3, 1, 'p0', '95a77c37b211fe3fc2a254ff45b214f1', 'bda415a5f52551b3', '2027-01-04 18:47:41.541581+00', 'scored', NULL, 'ADHD', '{"ADHD":0.9288637361529986,"intellectual disability":0.07113626384700149}', 2.2485945335481663, 0.00540540540540535, '[{"rank":1,"supports":"ADHD","contribution":0.13469839220712262,"ngram":"빠르","start_char":210,"end_char":213,"quote":"빠르게","sentence":"학업 성적은 기복이 있으나 흥미가 있는 내용은 빠르게 배우는 편이다.","assertion":"present"},{"rank":2,"supports":"intellectual disability","contribution":-0.08905448613802132,"ngram":"학습","start_char":76,"end_char":80,"quote":"학습장애","sentence":"의뢰의는 학습장애 여부에 대한 감별을 요청하였다.","assertion":"possible"},{"rank":3,"supports":"ADHD","contribution":0.053319264247864324,"ngram":"기복","start_char":191,"end_char":194,"quote":"기복이","sentence":"학업 성적은 기복이 있으나 흥미가 있는 내용은 빠르게 배우는 편이다.","assertion":"present"},{"rank":4,"supports":"intellectual disability","contribution":-0.03540989381444213,"ngram":"잘 지키","start_char":169,"end_char":175,"quote":"잘 지킨다는","sentence":"학교에서는 차분한 편이며 규칙을 잘 지킨다는 평을 듣는다.","assertion":"present"},{"rank":5,"supports":"intellectual disability","contribution":-0.0334199465730949,"ngram":"평 들","start_char":176,"end_char":182,"quote":"평을 듣는다","sentence":"학교에서는 차분한 편이며 규칙을 잘 지킨다는 평을 듣는다.","assertion":"present"},{"rank":6,"supports":"ADHD","contribution":0.03245930390303588,"ngram":"학업 성적","start_char":184,"end_char":190,"quote":"학업 성적은","sentence":"학업 성적은 기복이 있으나 흥미가 있는 내용은 빠르게 배우는 편이다.","assertion":"present"},{"rank":7,"supports":"ADHD","contribution":0.030795507368016884,"ngram":"흥미 내용","start_char":199,"end_char":209,"quote":"흥미가 있는 내용은","sentence":"학업 성적은 기복이 있으나 흥미가 있는 내용은 빠르게 배우는 편이다.","assertion":"present"},{"rank":8,"supports":"ADHD","contribution":0.030453221489191235,"ngram":"말 유창","start_char":363,"end_char":371,"quote":"말은 유창하였고","sentence":"말은 유창하였고 검사 지시를 빠르게 이해하였다.","assertion":"present"},{"rank":9,"supports":"intellectual disability","contribution":-0.02909757574922932,"ngram":"학교 차분","start_char":151,"end_char":160,"quote":"학교에서는 차분한","sentence":"학교에서는 차분한 편이며 규칙을 잘 지킨다는 평을 듣는다.","assertion":"present"},{"rank":10,"supports":"ADHD","contribution":0.0290874929570034,"ngram":"연령 적절","start_char":460,"end_char":468,"quote":"연령에 적절하다","sentence":"검사 결과\n전반적인 지적 능력은 연령에 적절하다(K-WISC-V FSIQ 92).","assertion":"present"}]');
INSERT INTO nightchart.run_pools VALUES (1, 'reports', '7283779a15394bdb', NULL, 8, '2026-03-01 09:00:00+00', 8, 0, 0, 7, 0.2004653670001062);
INSERT INTO nightchart.run_pools VALUES (1, 'items', '34bb18408f46588e', NULL, 3, NULL, 3, 0, 0, 3, 1.2494432550001875);
INSERT INTO nightchart.run_pools VALUES (2, 'reports', 'bda415a5f52551b3', NULL, 8, '2026-03-01 09:00:00+00', 0, 1, 1, 1, 0.11562075599977106);
INSERT INTO nightchart.run_pools VALUES (2, 'items', '34bb18408f46588e', NULL, 3, NULL, 0, 0, 0, 0, 0.0895478689999436);
INSERT INTO nightchart.run_pools VALUES (3, 'reports', 'bda415a5f52551b3', NULL, 11, '2026-03-01 09:00:00+00', 3, 1, 0, 4, 0.11790347199985263);
INSERT INTO nightchart.run_pools VALUES (3, 'items', '34bb18408f46588e', NULL, 4, NULL, 1, 0, 0, 1, 0.0845009959998606);
INSERT INTO nightchart.runs OVERRIDING SYSTEM VALUE VALUES (1, NULL, 'done', 1, NULL, '2027-01-04 18:47:23.048663+00', '2027-01-04 18:47:36.279694+00');
INSERT INTO nightchart.runs OVERRIDING SYSTEM VALUE VALUES (2, NULL, 'done', 1, NULL, '2027-01-04 18:47:38.52264+00', '2027-01-04 18:47:41.647192+00');
INSERT INTO nightchart.runs OVERRIDING SYSTEM VALUE VALUES (3, NULL, 'running', 1, NULL, '2027-01-04 18:47:42.115387+00', NULL);
SELECT pg_catalog.setval('nightchart.batches_id_seq', 4, true);
SELECT pg_catalog.setval('nightchart.ledger_id_seq', 18, true);
SELECT pg_catalog.setval('nightchart.runs_id_seq', 3, true);
ALTER TABLE ONLY emr.questionnaire_items
    ADD CONSTRAINT questionnaire_items_pkey PRIMARY KEY (instrument, item_id);
ALTER TABLE ONLY emr.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (report_id);
ALTER TABLE ONLY nightchart.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY nightchart.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.item_mappings
    ADD CONSTRAINT item_mappings_pkey PRIMARY KEY (batch_id, record_id);
ALTER TABLE ONLY nightchart.ledger
    ADD CONSTRAINT ledger_key_instrument_pool_key UNIQUE (key, instrument, pool);
ALTER TABLE ONLY nightchart.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.models
    ADD CONSTRAINT models_pkey PRIMARY KEY (version);
ALTER TABLE ONLY nightchart.predictions
    ADD CONSTRAINT predictions_pkey PRIMARY KEY (batch_id, record_id);
ALTER TABLE ONLY nightchart.run_pools
    ADD CONSTRAINT run_pools_pkey PRIMARY KEY (run_id, pool);
ALTER TABLE ONLY nightchart.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (name, pool);
CREATE INDEX batches_of_run ON nightchart.batches USING btree (run_id);
CREATE INDEX deferred_records ON nightchart.ledger USING btree (pool) WHERE ((content_hash IS NULL) AND (state <> 'withdrawn'::text));
CREATE INDEX failed_records ON nightchart.ledger USING btree (pool) WHERE (failures > 0);
CREATE INDEX mappings_by_wording ON nightchart.item_mappings USING btree (content_hash, model_version);
CREATE UNIQUE INDEX one_active_model_per_pool ON nightchart.models USING btree (pool) WHERE is_active;
CREATE UNIQUE INDEX one_open_run ON nightchart.runs USING btree (state) WHERE (state = 'running'::text);
CREATE UNIQUE INDEX one_run_per_night ON nightchart.runs USING btree (night) WHERE (state <> ALL (ARRAY['failed'::text, 'superseded'::text]));
CREATE INDEX open_batches ON nightchart.batches USING btree (expires_at) WHERE (ended_at IS NULL);
CREATE INDEX queue ON nightchart.ledger USING btree (pool, priority DESC, id) WHERE (priority IS NOT NULL);
ALTER TABLE ONLY nightchart.batches
    ADD CONSTRAINT batches_run_id_fkey FOREIGN KEY (run_id) REFERENCES nightchart.runs(id);
ALTER TABLE ONLY nightchart.run_pools
    ADD CONSTRAINT run_pools_model_version_fkey FOREIGN KEY (model_version) REFERENCES nightchart.models(version);
ALTER TABLE ONLY nightchart.run_pools
    ADD CONSTRAINT run_pools_run_id_fkey FOREIGN KEY (run_id) REFERENCES nightchart.runs(id);
REVOKE ALL ON FUNCTION nightchart.analyze_ledger() FROM PUBLIC;
