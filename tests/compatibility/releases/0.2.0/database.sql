-- pg_dump --inserts of a database that release 0.2.0 (commit fd9ce05) made from synthetic records.
-- Two nights are done, with a comparison and a promotion between them. It holds users, verdicts and
-- scored answers. The third night is open, with a backlog in each pool and a lease. The contents of
-- the reports and items models are the zip files in this directory. Never edit this file.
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
CREATE FUNCTION nightchart.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
    RAISE insufficient_privilege USING MESSAGE = TG_TABLE_NAME || ' is only ever appended to';
END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE emr.questionnaire_answers (
    response_id text,
    patient_id text,
    instrument text,
    item_id text,
    value text,
    informant text,
    answered_at timestamp with time zone,
    age_years integer,
    status text DEFAULT 'final'::text,
    department text
);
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
    department text,
    physician text
);
CREATE TABLE nightchart.accesses (
    id bigint NOT NULL,
    accessed_at timestamp with time zone DEFAULT now() NOT NULL,
    login text DEFAULT SESSION_USER NOT NULL,
    username text NOT NULL,
    action text NOT NULL,
    detail text,
    report_ids json NOT NULL
);
ALTER TABLE ONLY nightchart.accesses ALTER COLUMN report_ids SET STATISTICS 0;
CREATE VIEW nightchart.access_log AS
 SELECT accesses.id AS access_id,
    accesses.accessed_at,
    accesses.username,
    accesses.login,
    accesses.action,
    report_id.value AS report_id,
    accesses.detail
   FROM (nightchart.accesses
     LEFT JOIN LATERAL json_array_elements_text(accesses.report_ids) report_id(value) ON (true));
ALTER TABLE nightchart.accesses ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.accesses_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE nightchart.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE nightchart.answer_keys (
    id bigint NOT NULL,
    folded_instrument text NOT NULL,
    instrument text NOT NULL,
    key text NOT NULL,
    key_version text NOT NULL,
    approved_by text NOT NULL,
    approved_at timestamp with time zone NOT NULL,
    wording text,
    content text NOT NULL,
    login text DEFAULT SESSION_USER
);
ALTER TABLE nightchart.answer_keys ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.answer_keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE nightchart.answer_scores (
    batch_id bigint NOT NULL,
    record_id bigint NOT NULL,
    patient_id text,
    content_hash text NOT NULL,
    model_version text NOT NULL,
    scored_at timestamp with time zone DEFAULT now() NOT NULL,
    state text NOT NULL,
    reason text,
    informant text,
    key text,
    key_version text,
    item text,
    short_form boolean NOT NULL,
    scales json NOT NULL,
    screens json NOT NULL,
    rules json NOT NULL,
    symptoms json,
    symptom_states json NOT NULL
);
ALTER TABLE ONLY nightchart.answer_scores ALTER COLUMN patient_id SET STATISTICS 0;
ALTER TABLE ONLY nightchart.answer_scores ALTER COLUMN informant SET STATISTICS 0;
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
    commit_seconds double precision,
    reading_revision text NOT NULL,
    source_digest text
);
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
    changed_in bigint,
    loss text,
    authored_at timestamp with time zone,
    age_years double precision,
    sex text,
    department text,
    physician text,
    details_hash bigint DEFAULT 0 NOT NULL,
    arrived_in bigint,
    CONSTRAINT ledger_check CHECK (((lease IS NULL) OR (priority IS NOT NULL))),
    CONSTRAINT ledger_check1 CHECK (((result_batch IS NULL) OR (state = ANY (ARRAY['scored'::text, 'needs_review'::text, 'skipped'::text])))),
    CONSTRAINT ledger_state_check CHECK ((state = ANY (ARRAY['pending'::text, 'scored'::text, 'needs_review'::text, 'skipped'::text, 'quarantined'::text, 'withdrawn'::text])))
)
WITH (fillfactor='48');
ALTER TABLE ONLY nightchart.ledger ALTER COLUMN key SET STATISTICS 0;
ALTER TABLE ONLY nightchart.ledger ALTER COLUMN patient_id SET STATISTICS 0;
CREATE VIEW nightchart.answer_results AS
 SELECT l.id AS record_id,
    (l.state <> 'withdrawn'::text) AS is_current,
    l.was_judged,
    l.key AS id,
    l.patient_id,
    l.instrument,
    a.informant,
    l.authored_at,
    l.age_years,
    l.department,
    l.physician,
    l.state,
    l.reason,
    a.item,
    a.key,
    a.key_version,
    a.short_form,
    COALESCE(a.scales, '{}'::json) AS scales,
    COALESCE(a.screens, '{}'::json) AS screens,
    COALESCE(a.rules, '{}'::json) AS rules,
    a.symptoms,
    COALESCE(a.symptom_states, '{}'::json) AS symptom_states,
    a.scored_at,
    b.reading_revision,
    b.source_digest,
    l.authored_at AS answered_at,
    l.content_hash
   FROM ((nightchart.ledger l
     LEFT JOIN nightchart.answer_scores a ON (((a.batch_id = l.result_batch) AND (a.record_id = l.id))))
     LEFT JOIN nightchart.batches b ON ((b.id = l.result_batch)))
  WHERE (l.pool = 'answers'::text);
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
    discovery_seconds double precision DEFAULT 0 NOT NULL,
    reading_revision text,
    source_database text,
    source_digest text,
    source_roles text[],
    is_confirmed boolean DEFAULT false NOT NULL,
    settled bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL
);
CREATE TABLE nightchart.runs (
    id bigint NOT NULL,
    night date,
    state text DEFAULT 'running'::text NOT NULL,
    discoveries integer DEFAULT 0 NOT NULL,
    stop_at timestamp with time zone,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    pools_off text[] DEFAULT '{}'::text[] NOT NULL,
    CONSTRAINT runs_check CHECK (((state = 'running'::text) = (finished_at IS NULL))),
    CONSTRAINT runs_state_check CHECK ((state = ANY (ARRAY['running'::text, 'done'::text, 'failed'::text, 'stopped'::text, 'superseded'::text])))
);
CREATE VIEW nightchart.claimable_pools AS
 SELECT run_pools.run_id,
    run_pools.pool,
    run_pools.model_version,
    run_pools.reading_revision,
    run_pools.source_database,
    run_pools.source_digest,
    run_pools.source_roles
   FROM (nightchart.run_pools
     JOIN nightchart.runs ON ((runs.id = run_pools.run_id)))
  WHERE ((runs.state = 'running'::text) AND (run_pools.problem IS NULL) AND (run_pools.model_version IS NOT NULL) AND ((runs.stop_at IS NULL) OR (now() < runs.stop_at)));
CREATE TABLE nightchart.comparisons (
    id bigint NOT NULL,
    pool text NOT NULL,
    active text NOT NULL,
    candidate text NOT NULL,
    reading_revision text NOT NULL,
    source_database text NOT NULL,
    source_digest text NOT NULL,
    watched_at timestamp with time zone,
    problem text,
    compared_at timestamp with time zone,
    paired_test json
);
ALTER TABLE nightchart.comparisons ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.comparisons_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW nightchart.current_answer_scores AS
 SELECT id AS response_id,
    patient_id,
    instrument,
    informant,
    answered_at,
    age_years,
    department,
    state,
    reason,
    item,
    key,
    key_version,
    short_form,
    (scales)::jsonb AS scales,
    (screens)::jsonb AS screens,
    (rules)::jsonb AS rules,
    (symptoms)::jsonb AS symptoms,
    (symptom_states)::jsonb AS symptom_states,
    scored_at,
    reading_revision,
    source_digest
   FROM nightchart.answer_results
  WHERE is_current;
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
    fsiq double precision,
    adaptive_score double precision,
    impression text,
    scores json,
    CONSTRAINT predictions_check CHECK (((state = 'scored'::text) = (label IS NOT NULL)))
);
ALTER TABLE ONLY nightchart.predictions ALTER COLUMN patient_id SET STATISTICS 0;
ALTER TABLE ONLY nightchart.predictions ALTER COLUMN evidence SET STATISTICS 0;
ALTER TABLE ONLY nightchart.predictions ALTER COLUMN evidence SET COMPRESSION lz4;
ALTER TABLE ONLY nightchart.predictions ALTER COLUMN impression SET STATISTICS 0;
ALTER TABLE ONLY nightchart.predictions ALTER COLUMN scores SET STATISTICS 0;
CREATE VIEW nightchart.report_results AS
 SELECT l.id AS record_id,
    (l.state <> 'withdrawn'::text) AS is_current,
    l.was_judged,
    l.bytes,
    l.queued_at,
    l.result_batch,
    l.key AS id,
    l.patient_id,
    l.state,
    l.reason,
    COALESCE(l.content_hash, p.content_hash) AS content_hash,
    p.model_version,
    p.scored_at,
    b.reading_revision,
    b.source_digest,
    p.label,
    p.probabilities,
    p.unquoted,
    p.unfamiliar_share,
    COALESCE(p.evidence, '[]'::json) AS evidence,
    p.fsiq,
    p.adaptive_score,
    p.impression,
    COALESCE(p.scores, '[]'::json) AS scores,
    l.authored_at,
    l.age_years,
    l.sex,
    l.department,
    l.physician
   FROM ((nightchart.ledger l
     LEFT JOIN nightchart.predictions p ON (((p.batch_id = l.result_batch) AND (p.record_id = l.id))))
     LEFT JOIN nightchart.batches b ON ((b.id = l.result_batch)))
  WHERE (l.pool = 'reports'::text);
CREATE VIEW nightchart.current_evidence AS
 SELECT report_results.id AS report_id,
    quotes.rank,
    quotes.supports,
    quotes.contribution,
    quotes.ngram,
    quotes.start_char,
    quotes.end_char,
    quotes.quote,
    quotes.sentence,
    quotes.assertion,
    quotes.sentence_start,
    quotes.sentence_end,
    quotes.section,
    quotes.bearing
   FROM nightchart.report_results,
    LATERAL json_to_recordset(report_results.evidence) quotes(rank integer, supports text, contribution double precision, ngram text, start_char integer, end_char integer, quote text, sentence text, assertion text, sentence_start integer, sentence_end integer, section text, bearing text)
  WHERE report_results.is_current;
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
ALTER TABLE ONLY nightchart.item_mappings ALTER COLUMN patient_id SET STATISTICS 0;
CREATE VIEW nightchart.item_results AS
 SELECT l.id AS record_id,
    (l.state <> 'withdrawn'::text) AS is_current,
    l.key AS id,
    l.instrument,
    l.state,
    l.reason,
    m.model_version,
    b.reading_revision,
    b.source_digest,
    m.domain,
    m.symptom,
    m.confidence,
    m.reverse_worded,
    m.lexical,
    m.syntactic,
    m.semantic
   FROM ((nightchart.ledger l
     LEFT JOIN nightchart.item_mappings m ON (((m.batch_id = l.result_batch) AND (m.record_id = l.id))))
     LEFT JOIN nightchart.batches b ON ((b.id = l.result_batch)))
  WHERE (l.pool = 'items'::text);
CREATE VIEW nightchart.current_item_mappings AS
 SELECT id AS item_id,
    instrument,
    state,
    reason,
    domain,
    symptom,
    confidence,
    reverse_worded,
    lexical,
    syntactic,
    semantic,
    model_version,
    reading_revision,
    source_digest
   FROM nightchart.item_results
  WHERE is_current;
CREATE VIEW nightchart.current_predictions AS
 SELECT id AS report_id,
    patient_id,
    state,
    reason,
    label,
    (probabilities)::jsonb AS probabilities,
    unquoted,
    content_hash,
    model_version,
    scored_at,
    unfamiliar_share,
    reading_revision,
    source_digest,
    fsiq,
    adaptive_score,
    impression,
    authored_at,
    age_years,
    sex,
    department
   FROM nightchart.report_results
  WHERE is_current;
CREATE VIEW nightchart.current_scores AS
 SELECT report_results.id AS report_id,
    found.measure,
    found.value,
    found.is_current,
    found.start_char,
    found.end_char,
    found.quote
   FROM nightchart.report_results,
    LATERAL json_to_recordset(report_results.scores) found(measure text, value double precision, is_current boolean, start_char integer, end_char integer, quote text)
  WHERE report_results.is_current;
CREATE TABLE nightchart.verdicts (
    id bigint NOT NULL,
    record_id bigint NOT NULL,
    follows bigint NOT NULL,
    patient_id text,
    content_hashes jsonb NOT NULL,
    agrees boolean NOT NULL,
    label text NOT NULL,
    note text NOT NULL,
    seen_state text NOT NULL,
    seen_reason text,
    seen_label text,
    model_version text,
    username text NOT NULL,
    given_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT verdicts_check CHECK ((agrees = (NOT (label IS DISTINCT FROM seen_label))))
);
ALTER TABLE ONLY nightchart.verdicts ALTER COLUMN patient_id SET STATISTICS 0;
ALTER TABLE ONLY nightchart.verdicts ALTER COLUMN label SET STATISTICS 0;
ALTER TABLE ONLY nightchart.verdicts ALTER COLUMN note SET STATISTICS 0;
CREATE VIEW nightchart.current_verdicts AS
 SELECT l.key AS report_id,
    v.patient_id,
    v.agrees,
    v.label,
    v.note,
    v.username,
    v.given_at,
    v.seen_label,
    v.seen_state,
    v.seen_reason,
    v.model_version,
    v.id AS verdict_id,
    v.record_id
   FROM (nightchart.verdicts v
     JOIN nightchart.ledger l ON ((l.id = v.record_id)))
  WHERE ((l.state <> 'withdrawn'::text) AND (v.content_hashes ? l.content_hash) AND (NOT (EXISTS ( SELECT
           FROM nightchart.verdicts later
          WHERE ((later.record_id = v.record_id) AND (later.id > v.id) AND (later.content_hashes ? l.content_hash))))));
CREATE TABLE nightchart.evaluations (
    origin text NOT NULL,
    after_run bigint,
    evaluated_at timestamp with time zone,
    trend json
);
CREATE TABLE nightchart.first_results (
    record_id bigint NOT NULL,
    result_batch bigint NOT NULL,
    patient_id text,
    content_hash text NOT NULL,
    model_version text NOT NULL,
    scored_at timestamp with time zone NOT NULL,
    label text,
    probabilities json
);
ALTER TABLE ONLY nightchart.first_results ALTER COLUMN patient_id SET STATISTICS 0;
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
    content bytea,
    is_active boolean DEFAULT false NOT NULL,
    promoted_at timestamp with time zone,
    figures json,
    trained_on json,
    is_removed boolean GENERATED ALWAYS AS ((content IS NULL)) STORED,
    CONSTRAINT models_check CHECK (((content IS NOT NULL) OR (NOT is_active)))
);
CREATE TABLE nightchart.promotions (
    id bigint NOT NULL,
    pool text NOT NULL,
    version text NOT NULL,
    promoted_at timestamp with time zone DEFAULT now() NOT NULL,
    login text DEFAULT SESSION_USER,
    account text,
    reason text,
    overrode text
);
ALTER TABLE nightchart.promotions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.promotions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE nightchart.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW nightchart.served_results AS
 SELECT DISTINCT ON (l.id) l.id AS record_id,
    l.key AS report_id,
    l.patient_id,
    (l.state = 'withdrawn'::text) AS is_withdrawn,
    COALESCE((l.content_hash <> p.content_hash), false) AS is_amended,
    l.authored_at,
    l.department,
    p.model_version,
    p.scored_at,
    p.label,
    p.probabilities
   FROM (nightchart.ledger l
     JOIN ( SELECT predictions.record_id,
            predictions.batch_id,
            predictions.patient_id,
            predictions.content_hash,
            predictions.model_version,
            predictions.scored_at,
            predictions.label,
            predictions.probabilities
           FROM nightchart.predictions
          WHERE (predictions.state <> 'skipped'::text)
        UNION ALL
         SELECT first_results.record_id,
            first_results.result_batch,
            first_results.patient_id,
            first_results.content_hash,
            first_results.model_version,
            first_results.scored_at,
            first_results.label,
            first_results.probabilities
           FROM nightchart.first_results) p ON (((p.record_id = l.id) AND (NOT (p.patient_id IS DISTINCT FROM l.patient_id)))))
  ORDER BY l.id, p.batch_id;
CREATE TABLE nightchart.sessions (
    digest bytea NOT NULL,
    user_id bigint NOT NULL,
    is_link boolean NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
CREATE TABLE nightchart.shadow_results (
    id bigint NOT NULL,
    comparison bigint NOT NULL,
    key text NOT NULL,
    patient_id text,
    content_hash text NOT NULL,
    bytes integer NOT NULL,
    is_waiting boolean DEFAULT true NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    task text,
    expires_at timestamp with time zone,
    active json,
    candidate json,
    evidence json
);
ALTER TABLE ONLY nightchart.shadow_results ALTER COLUMN key SET STATISTICS 0;
ALTER TABLE ONLY nightchart.shadow_results ALTER COLUMN patient_id SET STATISTICS 0;
ALTER TABLE nightchart.shadow_results ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.shadow_results_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE nightchart.users (
    id bigint NOT NULL,
    name text NOT NULL,
    departments text[] NOT NULL,
    physician text,
    sees_all boolean NOT NULL,
    added_at timestamp with time zone DEFAULT now() NOT NULL,
    looked_at timestamp with time zone,
    looked_run bigint DEFAULT 0 NOT NULL,
    new_since timestamp with time zone,
    new_after bigint DEFAULT 0 NOT NULL
);
ALTER TABLE nightchart.users ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.users_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE nightchart.verdicts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME nightchart.verdicts_id_seq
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
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '1', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '2', '1', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '3', '1', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '4', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '5', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '6', '1', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '7', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '8', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '9', '2', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '10', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '11', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '12', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '13', '1', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '14', '1', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '15', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '16', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '17', '1', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-parent', 'P000001', 'SNAP-IV', '18', '0', 'parent', '2026-02-25 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '1', '0', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '2', '0', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '3', '0', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '4', '0', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '5', '1', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '6', '2', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '7', '2', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '8', '2', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '9', '0', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '10', '2', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '11', '1', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '12', '0', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '13', '1', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '14', '0', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '15', NULL, 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '16', '1', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '17', '0', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000001-teacher', 'P000001', 'SNAP-IV', '18', '1', 'teacher', '2026-02-28 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '1', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '2', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '3', '2', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '4', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '5', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '6', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '7', '2', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '8', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '9', '2', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '10', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '11', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '12', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '13', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '14', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '15', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '16', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '17', '2', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '18', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '19', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '20', '2', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '21', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '22', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '23', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '24', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '25', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '26', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '27', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '28', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '29', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '30', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '31', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '32', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '33', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '34', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '35', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '36', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '37', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '38', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '39', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '40', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '41', '2', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '42', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '43', '0', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '44', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '45', '2', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '46', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '47', '1', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '48', '5', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '49', '4', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '50', '3', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '51', '5', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '52', '4', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '53', '4', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '54', '3', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-parent', 'P000002', 'Vanderbilt parent', '55', '4', 'parent', '2026-03-01 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '1', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '2', '2', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '3', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '4', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '5', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '6', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '7', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '8', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '9', '2', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '10', '2', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '11', '2', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '12', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '13', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '14', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '15', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '16', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '17', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '18', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '19', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '20', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '21', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '22', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '23', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '24', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '25', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '26', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '27', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '28', '1', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '29', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '30', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '31', '2', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '32', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '33', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '34', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '35', '0', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '36', '3', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '37', '3', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '38', '4', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '39', '2', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '40', '3', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '41', '4', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '42', '4', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000002-teacher', 'P000002', 'Vanderbilt teacher', '43', '3', 'teacher', '2026-02-20 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '1', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '2', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '3', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '4', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '5', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '6', '0', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '7', '3', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '8', '3', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '9', '3', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '10', '3', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '11', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '12', '1', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '13', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '14', '3', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '15', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '16', '2', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '17', '3', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-parent', 'P000003', 'SNAP-IV', '18', '3', 'parent', '2026-02-23 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '1', '3', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '2', '3', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '3', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '4', '0', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '5', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '6', '1', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '7', NULL, 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '8', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '9', '3', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '10', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '11', '3', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '12', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '13', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '14', NULL, 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '15', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '16', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '17', '2', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('R000003-teacher', 'P000003', 'SNAP-IV', '18', '3', 'teacher', '2026-02-17 12:00:00+00', 12, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '1', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '2', '1', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '3', '1', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '4', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '5', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '6', '1', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '7', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '8', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '9', '2', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '10', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '11', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '12', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '13', '1', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '14', '1', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '15', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '16', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '17', '1', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_answers VALUES ('new-response', 'P000001', 'SNAP-IV', '18', '0', 'parent', '2026-03-27 12:00:00+00', 13, 'final', 'Child');
INSERT INTO emr.questionnaire_items VALUES ('form', '1', 'Is easily distracted');
INSERT INTO emr.questionnaire_items VALUES ('form', '2', '차례를 기다리기 어려워한다');
INSERT INTO emr.questionnaire_items VALUES ('form', '3', 'Has a poor appetite');
INSERT INTO emr.questionnaire_items VALUES ('form', '4', 'Loses things');
INSERT INTO emr.reports VALUES ('r0', 'P000001', '담당 선생님께

의뢰해 주신 환자의 평가 결과를 회신합니다. 내담자는 13세 남학생이며 학교의 권유로 모와 함께 내원하였습니다. 청소년 본인과의 면담은 보호자와 따로 진행하였습니다. 부는 회사원이고 가족은 줄곧 같은 지역에서 살아왔습니다. 제왕절개로 태어났고 임신 중 특이 사항은 없었다고 합니다. 주말에는 주로 음악을 듣거나 가족과 시간을 보냅니다. 몇 달 전부터 우울하고 의욕이 없어 방에서만 지냅니다. 성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌습니다. 식욕이 줄고 사라지고 싶다는 말을 합니다. 겁이 많고 낯선 상황을 회피합니다.

글씨를 쓸 때에는 왼손을 사용하였습니다. 예약 시간에 맞추어 도착하였고 보호자는 밖에서 설문지를 작성하였습니다. 표정이 침울하고 목소리에 힘이 없었습니다. 장시간의 검사에도 주의가 흐트러지지 않았습니다.

K-WISC-V, Rorschach, BGT 및 보호자 면담을 실시하였습니다. 지능검사 결과 전체 IQ 116, 백분위 86으로 ''평균 상'' 수준입니다. K-Vineland-II의 적응행동 조합점수는 109로 ''평균'' 수준입니다. ADHD 평정척도는 0점으로 정상 범위입니다. CDI에서 상당한 우울감이 드러났습니다.

최근의 기능 저하는 우울한 기분에서 비롯된 것으로 보입니다. 주요우울장애의 가능성을 배제할 수 없습니다. 가정에서 일관되게 지지할 수 있도록 부모 상담이 필요하겠습니다.

감사합니다.
임상심리실 드림', 'final', '2026-03-01 12:00:00+00', 'other', NULL, 13, 'M', 'Child', 'd0');
INSERT INTO emr.reports VALUES ('r2', 'P000003', '담당 선생님께

의뢰해 주신 환자의 평가 결과를 회신합니다. 수검자는 12세 남아이며 외래 진료 후 부모와 함께 내원하였습니다. 아동은 초등학교에 재학 중이며 주 양육자는 어머니입니다. 제왕절개로 태어났고 임신 중 특이 사항은 없었다고 합니다. 부는 회사원이고 가족은 줄곧 같은 지역에서 살아왔습니다. 알레르기 비염으로 소아청소년과에서 치료받은 적이 있습니다. 유치원 때부터 쉴 새 없이 뛰어다녔습니다. 참을성이 부족하여 자주 다칩니다. 과제물을 하루가 멀다 하고 잃어버립니다. 동생은 주의집중 문제로 다른 병원에 다닙니다.

예약 시간에 맞추어 도착하였고 보호자는 밖에서 설문지를 작성하였습니다. 검사는 오전에 조용한 검사실에서 진행되었습니다. 질문을 놓쳐 되묻는 일이 잦았습니다.

이번 결과는 현재의 기능을 타당하게 반영하는 것으로 보입니다. 현재의 지적 기능은 ''평균'' 수준(IQ 109)으로 평가되었습니다. 보호자가 보고한 사회 적응 능력은 ''평균'' 수준(SQ 94)입니다. ADHD 평정척도는 26점으로 절단점을 넘습니다. 스트룹 검사에서 억제 능력이 저하되어 있습니다.

주의 집중의 어려움이 여러 상황에서 일관되게 나타납니다. 주의력결핍/과잉행동장애(ADHD)가 의심되어 경과 관찰이 필요합니다. 보호자가 동의하면 학교와 결과를 공유하는 것이 좋겠습니다. 평가 결과는 보호자에게 설명하였습니다.

감사합니다.
임상심리실 드림', 'final', '2026-03-03 12:00:00+00', 'ADHD', NULL, 12, 'M', 'Child', 'd2');
INSERT INTO emr.reports VALUES ('r1', 'P000002', 'Dear Doctor,

I am writing with the outcome of our assessment. This 13-year-old boy was referred by his pediatrician for an assessment of cognition and behavior. The adolescent is a secondary school student and gave his own consent. There is no history of head injury. The family has always lived in the area. He received early intervention for delays in language and motor skills. He cannot count change or travel alone. He insists on sameness and is distressed by noise and textures. The interview was negative for loss of interest and self-harm. His mother has a history of poor concentration.

His father waited outside. He struggled to comprehend two-step instructions until they were demonstrated. Eye contact was fleeting, and his intonation was flat.

Measures included a clinical interview, the WISC-V and parent questionnaires. Scores are based on standard administration. On the WISC-V, his Full Scale IQ was 59 (95% CI 55-65), in the extremely low range. Adaptive behavior was rated extremely low (Vineland-3 ABC = 65). Conners ratings were within normal limits (T = 45). Visual-motor skills were primitive.

Intellectual and adaptive functioning are both well below age level, with onset in the developmental period. Social communication deficits and rigid interests date from early childhood. He meets DSM-5 criteria for mild intellectual disability and autism spectrum disorder. Further care is left to the treating physician.

With best wishes,
Clinical Psychologist Addendum.', 'final', '2026-03-02 12:00:00+00', 'intellectual disability', NULL, 13, 'M', 'Child', 'd1');
INSERT INTO emr.reports VALUES ('new0', 'P000012', 'Dear Doctor,

I am writing with the outcome of our assessment. This 7-year-old boy was referred by his school for psychological evaluation. The child is in elementary school and is collected by a grandparent. He lives with his parents and a sibling. Medical history includes eczema. He likes drawing and visiting cousins. He avoids speaking in class. He worries constantly about his parents'' safety. Report cards note that he does not seem to listen. Family history includes attention deficit hyperactivity disorder in an aunt.

His mother waited outside. He held the pencil with his right hand. His voice trembled on timed tasks. He was tense and sought reassurance.

The results are considered valid. On the WISC-V, his full-scale IQ was 112 (95% CI 108-118), in the high average range. Index scores were VCI 115, WMI 107 and PSI 113. Caregiver interview gave an adaptive composite of 103. The MASC-2 was elevated for worry.

Difficulties with attention and self-regulation are long-standing and impair him at home and school. Further observation is needed to confirm ADHD. With consent, a copy will go to the school. Further care is left to the referring physician.

Kind regards,
Pediatric Psychologist

This report is confidential and may not be released without written consent.', 'final', '2026-03-12 12:00:00+00', 'other', NULL, 7, 'M', 'Child', 'd2');
INSERT INTO emr.reports VALUES ('r4', 'P000005', 'Psychological Assessment
의뢰 사유: 내담자는 12세 남아이며 보호자의 요청으로 부모와 함께 내원하였다.
병력: 아동은 초등학교에 재학 중이며 주 양육자는 어머니이다. 여가 시간에는 주로 산책을 하거나 동영상을 본다. 부는 회사원이고 가족은 줄곧 같은 지역에서 살아왔다. 경련이나 두부 외상의 과거력은 없다. 불러도 듣지 않는 듯하고 방금 들은 말을 잘 잊어버린다. 과제를 미루다가 끝내지 못한다. 어릴 때부터 집중 시간이 짧다. 등교 거부를 시사하는 병력은 없다.
Behavior: 예약 시간에 맞추어 도착하였고 보호자는 밖에서 설문지를 작성하였다. 후반부로 갈수록 집중력이 급격히 떨어져 여러 번 주의를 환기해야 했다. 새로운 과제의 요령을 금방 파악하였다.
Results: K-WISC-V, BGT, HTP, SCT 및 보호자 면담을 실시하였다. K-WISC-V로 측정한 전체 지능은 110으로 ''평균 상'' 수준에 해당한다. 언어이해 지표는 112, 작업기억 지표는 98, 처리속도 지표는 98점이었다. 사회성숙도검사에서 SQ는 95로 산출되었다. 부모와 교사 평정에서 부주의 증상이 임상 범위에 해당한다.
요약: 주의 집중의 어려움이 가정과 학교에서 오래 지속되어 왔다.
진단적 인상: ADHD
계획: 가정에서 일관되게 지지할 수 있도록 양육 상담이 필요하겠다.', 'final', '2026-03-05 12:00:00+00', 'ADHD', NULL, 12, 'M', 'Child', 'd1');
INSERT INTO emr.reports VALUES ('r5', 'P000006', '종합심리평가

1. 의뢰 사유
○ 내담자는 13세 여학생이며 외래 진료 후 부모와 함께 내원하였음
2. 과거력 및 가족력
○ 청소년 본인에게도 평가의 목적을 설명하고 동의를 받았음
○ 만삭에 자연분만으로 태어났고 임신 중 특이 사항은 없었다고 함
○ 주말에는 주로 산책을 하거나 동영상을 봄
○ 현재 가족과 한집에 살고 있음
○ 몇 달 전부터 무기력하고 짜증이 늘어 방에서만 지냄
○ 잠을 설치고 사라지고 싶다는 말을 함
○ 성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌음
○ 가족력상 사촌에게 주의력결핍 과잉행동장애가 있음
증상 점검표
부주의: 아니오
충동성: 아니오
적응 기능 저하: 아니오
감각 과민: 아니오
자살 사고: 예
신체 증상: 아니오
3. 행동 관찰
○ 검사는 오후에 조용한 검사실에서 진행되었음
○ 표정이 어둡고 목소리에 힘이 없었음
○ 기운이 없어 보였고 자신을 탓하는 말을 자주 하였음
○ 발음이 정확하고 어휘도 연령에 적절하였음
4. 검사 결과
○ 각 점수는 표준 절차에 따라 채점하였음
지표    점수   백분위  진단분류
언어이해  103  58   평균
시공간   99   47   평균
유동추론  101  53   평균
작업기억  102  55   평균
처리속도  103  58   평균
전체척도  104  61   평균
○ 사회성숙도검사에서 사회지수(SQ)는 106으로 ''평균'' 수준임
○ 코너스 평정척도는 43T로 정상 범위임
○ CDI에서 무가치감과 무망감이 드러났음
5. 요약
○ 최근의 기능 저하는 우울한 기분에서 비롯된 것으로 보임
6. Diagnostic Impression
우울증
7. 제언
○ 보호자가 동의하면 학교와 결과를 공유하는 것이 좋겠음', 'final', '2026-03-06 12:00:00+00', 'other', NULL, 13, 'F', 'Child', 'd2');
INSERT INTO emr.reports VALUES ('r6', 'P000007', 'Assessment Note

REFERRAL
- The child, aged 10, was seen at his parents'' request to clarify his needs.
HISTORY
- The child is in elementary school and is collected by a parent.
- The family has always lived in the area.
- He wears glasses.
- Medical history includes ear infections.
- He earns average grades and has close friends.
- Teachers have no concerns about learning or behavior.
- The interview was negative for panic attacks.
OBSERVATIONS
- He was casually dressed and was of average build.
- Mood was euthymic, and behavior was age-appropriate.
RESULTS
- Scores are compared with age norms.
| Scale | Standard score | Percentile |
| VCI | 108 | 70 |
| VSI | 105 | 63 |
| FRI | 108 | 70 |
| WMI | 105 | 63 |
| PSI | 103 | 58 |
| FSIQ | 105 | 63 |
- The Vineland-3 Adaptive Behavior Composite was 103.
- ADHD symptom ratings were below the cutoff (T = 46).
- All CBCL scales were within normal limits.
SUMMARY
- Development and adjustment are appropriate for age.
IMPRESSION
Within normal limits
PLAN
- With consent, we will liaise with the school.
- Follow-up is planned in six months.', 'draft', '2026-03-07 12:00:00+00', 'other', NULL, 10, 'M', 'Child', 'd0');
INSERT INTO emr.reports VALUES ('r8', 'P000009', '한들대학교병원 정신건강의학과 임상심리실
검사일: 2023. 1. 9.

심리평가 기록
Referral: 만 9세 남아로 치료 계획을 세우기 위해 종합심리검사를 받게 되었다.
History: 아동은 초등학교에 재학 중이며 주 양육자는 할머니이다. 최근 받은 시력 및 청력 검사 결과는 정상이었다. 여가 시간에는 주로 음악을 듣거나 가족과 시간을 보낸다. 경련이나 두부 외상의 과거력은 없다. 성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌다. 잠을 설치고 사라지고 싶다는 말을 한다. 과잉행동을 시사하는 소견은 없다. 가족력상 외삼촌에게 자폐 스펙트럼 장애(ASD)가 있다. 2년 전 평가 당시 지능지수는 112로 보고되었다.
Behavior: 과제 수행에는 오른손을 사용하였다. 표정이 침울하고 목소리에 힘이 없었다. 기운이 없어 보였고 자신을 탓하는 말을 자주 하였다. 지시를 한 번에 이해하였다.
Results: K-WISC-V, BGT, HTP, SCT 및 보호자 면담을 실시하였다. 코너스 평정척도는 53T로 정상 범위이다. 문장완성검사에서 무가치감과 무망감이 드러났다.
Summary: 최근의 기능 저하는 의욕과 활력의 저하에서 비롯된 것으로 보인다.
Imp: 우울장애
계획: 보호자가 동의하면 학교와 결과를 공유하는 것이 도움이 되겠다.', 'final', '2026-03-09 12:00:00+00', 'other', NULL, 9, 'M', 'Adult', 'd2');
INSERT INTO emr.reports VALUES ('r9', 'P000004', '심리학적 평가 보고서

Ⅰ. 의뢰 사유
만 12세 남아로 치료 계획을 세우기 위해 종합심리검사를 받게 되었다.

Ⅱ. 배경 정보
아동은 집 근처 초등학교에 다니며 방과 후에는 태권도장에 간다. 아토피 피부염으로 동네 의원에서 치료받은 적이 있다. 부모는 맞벌이를 하고 있고 가족은 2년 전 지금의 집으로 이사하였다. 여가 시간에는 주로 그림을 그리거나 동영상을 본다. 전반적인 발달이 지연되어 어려서부터 언어치료와 인지치료를 받았다. 한글을 다 익히지 못하였고 반복해 가르쳐도 습득이 매우 느리다. 기본적인 신변 처리에 아직도 어른의 감독이 필요하다. 2년 전 평가 당시 지능지수는 68로 보고되었다.

Ⅲ. 행동 관찰
검사는 이틀에 걸쳐 한 차례 휴식을 두고 진행되었다. 글씨를 쓸 때에는 오른손을 사용하였다. 검사 방법을 이해하지 못하여 쉬운 말로 반복해 설명해야 했다.

Ⅳ. 평가 결과
K-WISC-V, BGT, HTP, SCT 및 보호자 면담을 실시하였다. K-WISC-V로 측정한 전체 지능지수는 60으로 ''매우 낮음'' 수준에 해당한다. 지표 점수는 언어이해 67, 작업기억 63, 처리속도 68이다. 시각-운동 협응은 생활연령에 비해 크게 미숙하다.

Ⅴ. 종합 소견
인지 능력과 사회 적응 능력이 모두 유의하게 저하되어 있다. 현재의 양상은 경도 지적장애의 진단 기준을 충족한다. 이후의 치료 방향은 주치의와 상의하여 정하기를 권한다. 강점을 살릴 수 있도록 양육 상담이 필요하겠다.', 'final', '2026-03-10 12:00:00+00', 'intellectual disability', NULL, 12, 'M', 'Adult', 'd0');
INSERT INTO emr.reports VALUES ('empty', 'P-empty', '', 'final', NULL, NULL, NULL, NULL, NULL, 'Child', NULL);
INSERT INTO emr.reports VALUES ('surgery', 'P-surgery', 'OPERATIVE NOTE. Laparoscopic appendectomy. Under general endotracheal anesthesia the abdomen was prepped and draped. Pneumoperitoneum was established through an umbilical trocar. The inflamed appendix was mobilized, the mesoappendix divided with cautery and the base stapled. Hemostasis was confirmed, the fascia closed with absorbable suture and the specimen sent to pathology. Estimated blood loss was minimal. Sponge and needle counts were correct.', 'final', NULL, NULL, NULL, NULL, NULL, 'Child', NULL);
INSERT INTO emr.reports VALUES ('r3', 'P000004', 'Psychological Assessment
Referral: 만 12세 남아로 치료 계획을 세우기 위해 심리평가가 의뢰되었다.
History: 아동은 공립 초등학교에 다니며 방과 후에는 태권도장에 간다. 제왕절개로 태어났고 임신 중 특이 사항은 없었다고 한다. 경련이나 두부 외상의 과거력은 없다. 여가 시간에는 주로 음악을 듣거나 가족과 시간을 보낸다. 한 자리 수 덧셈도 서툴고 반복해 가르쳐도 습득이 매우 느리다. 전반적인 발달이 지연되어 어려서부터 언어치료와 인지치료를 받았다.
태도: 예약 시간에 맞추어 도착하였고 보호자는 밖에서 설문지를 작성하였다. 간단한 지시도 이해하지 못하여 쉬운 말로 반복해 설명해야 했다.
결과: 이번 결과는 현재의 기능을 적절히 반영하는 것으로 보인다. 지능검사 결과 전체 IQ 60, 백분위 0.4로 ''매우 낮음'' 수준이다. 언어이해 지표는 61, 작업기억 지표는 69, 처리속도 지표는 61점이었다. 보호자가 보고한 적응 기능은 ''매우 낮음'' 수준(SQ 59)이다. 의사소통, 자조, 사회화 영역의 적응 기능이 모두 현저히 낮다.
Summary: 지적 능력의 제한으로 일상생활에 지속적인 지원이 필요하다.
Imp: R/o 경도의 지적 장애
계획: 보호자가 동의하면 학교와 결과를 공유하는 것이 좋겠다. Addendum.', 'final', '2026-03-04 12:00:00+00', 'intellectual disability', NULL, 12, 'M', 'Child', 'd0');
INSERT INTO emr.reports VALUES ('r7', 'P000008', '심리평가 보고서

Ⅰ. 의뢰 사유
내담자는 9세 여아이며 학교의 권유로 모와 함께 내원하였다.

Ⅱ. 개인력
아동은 공립 초등학교에 다니며 방과 후에는 태권도장에 간다. 부모는 맞벌이를 하고 있고 가족은 줄곧 같은 지역에서 살아왔다. 여가 시간에는 주로 산책을 하거나 가족과 시간을 보낸다. 최근 받은 시력 및 청력 검사 결과는 정상이었다. 식사 중에도 가만히 앉아 있지 못한다. 학교에서는 수업 시간에 멍하게 있는 때가 많다. 실수할까 봐 지나치게 걱정한다.

Ⅲ. 검사 태도
예약 시간에 맞추어 도착하였고 보호자는 밖에서 설문지를 작성하였다. 다리를 떨고 수차례 자리를 이탈하였다.

Ⅳ. 검사 결과
이번 결과는 현재의 기능을 적절히 반영하는 것으로 보인다.
척도	지표점수	백분위
VCI	70	2
VSI	61	0.5
FRI	71	3
WMI	55	0.1
PSI	63	0.7
FSIQ	59	0.3
바인랜드 적응행동척도의 적응행동 조합점수는 59점이다. CAT에서 반응시간 편차가 커 지속적 주의력의 저하가 시사된다.

Ⅴ. 요약 및 제언
인지 능력과 사회 적응 능력이 모두 유의하게 저하되어 있다. 주의 집중의 어려움이 여러 상황에서 오래 지속되어 왔다. 검사 결과와 면담을 종합할 때 경도 지적발달장애 및 ADHD에 해당하는 것으로 보인다. 3개월 뒤 추적 평가를 권고한다. 보호자가 동의하면 학교와 결과를 공유하는 것이 도움이 되겠다.

※ 이 문서에는 개인정보가 포함되어 있으므로 무단 복사와 배포를 금합니다.', 'retracted', '2026-03-08 12:00:00+00', 'both', NULL, 9, 'F', 'Child', 'd1');
INSERT INTO emr.reports VALUES ('r10', 'P000011', '새솔대학교병원 정신건강의학과 임상심리실
검사일: 2023. 1. 23.

담당 선생님께

의뢰해 주신 환자의 평가 결과를 회신합니다. 만 11세 남아로 진단적 평가를 위해 종합심리검사를 받게 되었습니다. 아동은 공립 초등학교에 다니며 방과 후에는 태권도장에 갑니다. 현재 부모, 형제와 한집에 살고 있습니다. 여가 시간에는 주로 음악을 듣거나 동영상을 봅니다. 소지품을 자주 두고 다닌다고 합니다. 돈 개념이 부족하여 혼자 물건을 사지 못합니다. 과잉행동을 시사하는 소견은 없습니다.

검사는 오후에 한 차례 휴식을 두고 진행되었습니다. 과제 수행에는 오른손을 사용하였습니다. 복도의 소음에 두리번거리며 산만해졌습니다. 착석을 잘 유지하며 지시를 기다렸습니다.

이번 결과는 현재의 기능을 적절히 반영하는 것으로 보입니다. 각 점수는 같은 연령의 국내 규준에 따라 산출하였습니다. K-WISC-V 결과 전체 지능 66, 백분위 1로 ''매우 낮음'' 수준입니다. 언어이해 지표는 71, 작업기억 지표는 66, 처리속도 지표는 59점이었습니다. K-ARS는 18점으로 절단점에 근접합니다. 분할주의력과 실행기능이 지능에 비해 부진합니다.

지적 능력의 제한으로 일상생활에 상당한 지원이 필요합니다. 부주의 증상이 여러 상황에서 일관되게 나타납니다. 현재의 양상은 경도의 지적발달장애에 해당하는 것으로 보입니다. 주의력결핍/과잉행동장애(ADHD)의 가능성을 고려할 수 있습니다. 가정에서 일관되게 지지할 수 있도록 부모 상담이 필요하겠습니다. 이후의 치료 방향은 주치의와 상의하여 정하기를 권합니다.

감사합니다.
임상심리실 드림', 'final', '2026-03-11 12:00:00+00', 'both', NULL, 11, 'M', 'Child', 'd1');
INSERT INTO emr.reports VALUES ('new1', 'P000013', '본 보고서는 진료 목적으로만 사용할 수 있습니다.
성별/나이: 여/9세   평가일: 2023-11-21

심리평가 보고서

Ⅰ. 의뢰 사유
내담자는 9세 여아이며 학교의 권유로 모와 함께 내원하였다.

Ⅱ. 발달력 및 현병력
아동은 공립 초등학교에 다니며 방과 후에는 돌봄 교실에 간다. 알레르기 비염으로 동네 의원에서 치료받은 적이 있다. 현재 부모, 형제와 함께 살고 있다. 숙제를 시작해도 금세 주의가 흐트러져 제때 마치지 못하는 일이 잦다. 수업 중에 착석이 유지되지 않는다. 식욕 변화를 시사하는 병력은 없다. 가족력상 외삼촌에게 자폐 스펙트럼 장애(ASD)가 있다.

Ⅲ. 검사 태도
검사는 오후에 한 차례 휴식을 두고 진행되었다. 과제 수행에는 오른손을 사용하였다. 지시가 끝나기도 전에 충동적으로 반응하였다. 새로운 과제의 요령을 금방 파악하였다.

Ⅳ. 검사 결과
이번 결과는 현재의 기능을 적절히 반영하는 것으로 보인다. 각 점수는 같은 연령의 국내 규준에 따라 산출하였다. K-WISC-V로 측정한 전체 지능은 111(95% 신뢰구간 107-117)로 ''평균 상'' 수준에 해당한다. 지표 점수는 언어이해 116, 작업기억 103, 처리속도 102로 산출되었다. 보호자가 보고한 적응 기능은 ''평균'' 수준(SQ=101)이다. K-ARS는 26점으로 절단점을 넘는다. 지속주의력과 계획 및 조직화 능력이 지능에 비해 부진하다.

Ⅴ. 요약 및 제언
주의력과 자기 조절의 문제가 여러 상황에서 오래 지속되어 왔다. 현재의 양상은 ADHD 혼합형의 진단 기준을 충족한다. 평가 결과는 다음 외래에서 보호자와 상의할 예정이다. 보호자가 동의하면 학교와 결과를 공유하는 것이 좋겠다.', 'final', '2026-03-13 12:00:00+00', 'ADHD', NULL, 9, 'F', 'Child', 'd0');
INSERT INTO emr.reports VALUES ('new2', 'P000014', '본 보고서는 진료 목적으로만 사용할 수 있습니다.
성별/나이: 여/13세   평가일: 2023-05-15

심리평가 소견서

■ 평가 배경
만 13세 여학생으로 진단적 평가를 위해 종합심리검사를 받게 되었습니다. 청소년 본인과의 면담은 보호자와 따로 진행하였습니다. 제왕절개로 태어났고 임신 중 특이 사항은 없었다고 합니다. 현재 부모, 형제와 한집에 살고 있습니다. 주말에는 주로 산책을 하거나 가족과 시간을 보냅니다. 전 과목에서 학습이 크게 뒤처져 있고 특수학급에서 수업을 받고 있습니다. 일상생활 대부분에 보호자의 도움이 필요합니다. 흥미 저하는 관찰되지 않았습니다.

■ 검사 태도
예약 시간에 맞추어 도착하였고 보호자는 대기실에서 기다렸습니다. 검사는 오전에 조용한 검사실에서 진행되었습니다. 초반 문항에서 중지되는 소검사가 많았습니다. 어휘가 매우 빈약하고 단어 수준으로만 답하였습니다. 주의 집중력은 양호하였습니다.

■ 주요 결과
각 점수는 표준 절차에 따라 채점하였습니다. 전반적인 지적 능력은 ''매우 낮음'' 수준(전체 IQ 44)으로 평가되었습니다. 언어이해 지표는 50, 작업기억 지표는 51, 처리속도 지표는 54점이었습니다. K-CBCL의 ADHD 척도는 57T로 정상 범위입니다. 인물화는 생활연령에 비해 크게 미숙합니다.

■ 종합 의견
전반적인 인지 발달의 지체로 일상생활에 지속적인 지원이 필요합니다. 검사 결과와 면담을 종합할 때 중등도의 지적발달장애의 진단 기준을 충족합니다.

■ 제언
가정에서 일관되게 지지할 수 있도록 양육 상담이 필요하겠습니다.

※ 이 문서에는 개인정보가 포함되어 있으므로 무단 복사와 배포를 금합니다.', 'final', '2026-03-14 12:00:00+00', 'intellectual disability', NULL, 13, 'F', 'Child', 'd1');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-10 07:24:56.128886+00', 'nightchart', 'root@vm', 'link_made', 'kim', '[]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-10 07:24:56.142688+00', 'nightchart', 'kim', 'sign_in', 'link', '[]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (3, '2027-01-10 07:24:56.156892+00', 'nightchart', 'kim', 'list', NULL, '["surgery","r3","r10","r6","r5","r4","r2","r1","r0","empty"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-10 07:24:56.770716+00', 'nightchart', 'root@vm', 'user_removed', 'gone', '[]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (5, '2027-01-10 07:24:56.791868+00', 'nightchart', 'kim', 'report', NULL, '["surgery"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (6, '2027-01-10 07:24:56.918958+00', 'nightchart', 'kim', 'report', NULL, '["surgery"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (7, '2027-01-10 07:24:56.940283+00', 'nightchart', 'kim', 'verdict', NULL, '["surgery"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (8, '2027-01-10 07:24:56.945614+00', 'nightchart', 'kim', 'report', NULL, '["surgery"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (9, '2027-01-10 07:24:56.974096+00', 'nightchart', 'kim', 'report', NULL, '["r0"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (10, '2027-01-10 07:24:56.974096+00', 'nightchart', 'kim', 'answers', '17 18', '["r0"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (11, '2027-01-10 07:24:57.016637+00', 'nightchart', 'kim', 'report', NULL, '["r0"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (12, '2027-01-10 07:24:57.016637+00', 'nightchart', 'kim', 'answers', '17 18', '["r0"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (13, '2027-01-10 07:24:57.046387+00', 'nightchart', 'kim', 'verdict', NULL, '["r0"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (14, '2027-01-10 07:24:57.051112+00', 'nightchart', 'kim', 'report', NULL, '["r0"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (15, '2027-01-10 07:24:57.051112+00', 'nightchart', 'kim', 'answers', '17 18', '["r0"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (16, '2027-01-10 07:24:57.091797+00', 'nightchart', 'kim', 'report', NULL, '["r1"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (17, '2027-01-10 07:24:57.091797+00', 'nightchart', 'kim', 'answers', '16 20', '["r1"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (18, '2027-01-10 07:24:57.133464+00', 'nightchart', 'kim', 'report', NULL, '["r1"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (19, '2027-01-10 07:24:57.133464+00', 'nightchart', 'kim', 'answers', '16 20', '["r1"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (20, '2027-01-10 07:24:57.162471+00', 'nightchart', 'kim', 'verdict', NULL, '["r1"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (21, '2027-01-10 07:24:57.167285+00', 'nightchart', 'kim', 'report', NULL, '["r1"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (22, '2027-01-10 07:24:57.167285+00', 'nightchart', 'kim', 'answers', '16 20', '["r1"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (23, '2027-01-10 07:24:57.209971+00', 'nightchart', 'kim', 'report', NULL, '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (24, '2027-01-10 07:24:57.209971+00', 'nightchart', 'kim', 'answers', '19 21', '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (25, '2027-01-10 07:24:57.249573+00', 'nightchart', 'kim', 'report', NULL, '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (26, '2027-01-10 07:24:57.249573+00', 'nightchart', 'kim', 'answers', '19 21', '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (27, '2027-01-10 07:24:57.279954+00', 'nightchart', 'kim', 'verdict', NULL, '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (28, '2027-01-10 07:24:57.284661+00', 'nightchart', 'kim', 'report', NULL, '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (29, '2027-01-10 07:24:57.284661+00', 'nightchart', 'kim', 'answers', '19 21', '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (30, '2027-01-10 07:24:57.32174+00', 'nightchart', 'kim', 'report', NULL, '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (31, '2027-01-10 07:24:57.32174+00', 'nightchart', 'kim', 'answers', '19 21', '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (32, '2027-01-10 07:24:57.359273+00', 'nightchart', 'kim', 'report', NULL, '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (33, '2027-01-10 07:24:57.359273+00', 'nightchart', 'kim', 'answers', '19 21', '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (34, '2027-01-10 07:24:57.38807+00', 'nightchart', 'kim', 'verdict', NULL, '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (35, '2027-01-10 07:24:57.39286+00', 'nightchart', 'kim', 'report', NULL, '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (36, '2027-01-10 07:24:57.39286+00', 'nightchart', 'kim', 'answers', '19 21', '["r2"]');
INSERT INTO nightchart.accesses OVERRIDING SYSTEM VALUE VALUES (37, '2027-01-10 07:24:57.906562+00', 'nightchart', 'root@vm', 'export', 'predictions as jsonl', '[]');
INSERT INTO nightchart.alembic_version VALUES ('0008');
INSERT INTO nightchart.answer_keys OVERRIDING SYSTEM VALUE VALUES (1, 'snapiv', 'SNAP-IV', 'snap-iv-18', 'de2f2b7a1cdd94b6', 'the demo', '2027-01-10 07:24:42.516823+00', NULL, '{"name":"snap-iv-18","options":{"default":{"0":0.0,"not at all":0.0,"1":1.0,"just a little":1.0,"2":2.0,"quite a bit":2.0,"3":3.0,"very much":3.0}},"items":{"1":{"symptom":"IA1","counts_from":2.0},"2":{"symptom":"IA2","counts_from":2.0},"3":{"symptom":"IA3","counts_from":2.0},"4":{"symptom":"IA4","counts_from":2.0},"5":{"symptom":"IA5","counts_from":2.0},"6":{"symptom":"IA6","counts_from":2.0},"7":{"symptom":"IA7","counts_from":2.0},"8":{"symptom":"IA8","counts_from":2.0},"9":{"symptom":"IA9","counts_from":2.0},"10":{"symptom":"HI1","counts_from":2.0},"11":{"symptom":"HI2","counts_from":2.0},"12":{"symptom":"HI3","counts_from":2.0},"13":{"symptom":"HI4","counts_from":2.0},"14":{"symptom":"HI5","counts_from":2.0},"15":{"symptom":"HI6","counts_from":2.0},"16":{"symptom":"HI7","counts_from":2.0},"17":{"symptom":"HI8","counts_from":2.0},"18":{"symptom":"HI9","counts_from":2.0}},"scales":{"total":{"items":["1","2","3","4","5","6","7","8","9","10","11","12","13","14","15","16","17","18"]},"inattention":{"items":["1","2","3","4","5","6","7","8","9"],"bands":{"not clinically significant":0.0,"mild":13.0,"moderate":18.0,"severe":23.0}},"hyperactivity_impulsivity":{"items":["10","11","12","13","14","15","16","17","18"],"bands":{"not clinically significant":0.0,"mild":13.0,"moderate":18.0,"severe":23.0}}},"screens":{"inattention":{"at_least":{"inattention":13.0}},"hyperactivity_impulsivity":{"at_least":{"hyperactivity_impulsivity":13.0}}},"prefixes":["snap","snap_iv"],"title":"SNAP-IV, 18 items","credit":"SNAP-IV Teacher and Parent Rating Scale by James M. Swanson.","sources":["The scoring guide printed with the 18-item and 26-item forms."]}', 'nightchart');
INSERT INTO nightchart.answer_keys OVERRIDING SYSTEM VALUE VALUES (2, 'vanderbiltparent', 'Vanderbilt parent', 'vanderbilt-parent', 'ec1bfbd8097b9518', 'the demo', '2027-01-10 07:24:42.539768+00', NULL, '{"name":"vanderbilt-parent","options":{"default":{"0":0.0,"never":0.0,"1":1.0,"occasionally":1.0,"2":2.0,"often":2.0,"3":3.0,"very often":3.0},"performance":{"1":1.0,"excellent":1.0,"2":2.0,"above average":2.0,"3":3.0,"average":3.0,"4":4.0,"somewhat of a problem":4.0,"5":5.0,"problematic":5.0}},"items":{"1":{"symptom":"IA1","counts_from":2.0},"2":{"symptom":"IA2","counts_from":2.0},"3":{"symptom":"IA3","counts_from":2.0},"4":{"symptom":"IA4","counts_from":2.0},"5":{"symptom":"IA5","counts_from":2.0},"6":{"symptom":"IA6","counts_from":2.0},"7":{"symptom":"IA7","counts_from":2.0},"8":{"symptom":"IA8","counts_from":2.0},"9":{"symptom":"IA9","counts_from":2.0},"10":{"symptom":"HI1","counts_from":2.0},"11":{"symptom":"HI2","counts_from":2.0},"12":{"symptom":"HI3","counts_from":2.0},"13":{"symptom":"HI4","counts_from":2.0},"14":{"symptom":"HI5","counts_from":2.0},"15":{"symptom":"HI6","counts_from":2.0},"16":{"symptom":"HI7","counts_from":2.0},"17":{"symptom":"HI8","counts_from":2.0},"18":{"symptom":"HI9","counts_from":2.0},"19":{"counts_from":2.0},"20":{"counts_from":2.0},"21":{"counts_from":2.0},"22":{"counts_from":2.0},"23":{"counts_from":2.0},"24":{"counts_from":2.0},"25":{"counts_from":2.0},"26":{"counts_from":2.0},"27":{"counts_from":2.0},"28":{"counts_from":2.0},"29":{"counts_from":2.0},"30":{"counts_from":2.0},"31":{"counts_from":2.0},"32":{"counts_from":2.0},"33":{"counts_from":2.0},"34":{"counts_from":2.0},"35":{"counts_from":2.0},"36":{"counts_from":2.0},"37":{"counts_from":2.0},"38":{"counts_from":2.0},"39":{"counts_from":2.0},"40":{"counts_from":2.0},"41":{"counts_from":2.0},"42":{"counts_from":2.0},"43":{"counts_from":2.0},"44":{"counts_from":2.0},"45":{"counts_from":2.0},"46":{"counts_from":2.0},"47":{"counts_from":2.0},"48":{"options":"performance","counts_from":4.0},"49":{"options":"performance","counts_from":4.0},"50":{"options":"performance","counts_from":4.0},"51":{"options":"performance","counts_from":4.0},"52":{"options":"performance","counts_from":4.0},"53":{"options":"performance","counts_from":4.0},"54":{"options":"performance","counts_from":4.0},"55":{"options":"performance","counts_from":4.0}},"scales":{"total":{"items":["1","2","3","4","5","6","7","8","9","10","11","12","13","14","15","16","17","18"]},"inattention":{"items":["1","2","3","4","5","6","7","8","9"],"method":"count"},"hyperactivity_impulsivity":{"items":["10","11","12","13","14","15","16","17","18"],"method":"count"},"oppositional":{"items":["19","20","21","22","23","24","25","26"],"method":"count"},"conduct":{"items":["27","28","29","30","31","32","33","34","35","36","37","38","39","40"],"method":"count"},"anxiety_depression":{"items":["41","42","43","44","45","46","47"],"method":"count"},"performance":{"items":["48","49","50","51","52","53","54","55"],"method":"count"},"performance_mean":{"items":["48","49","50","51","52","53","54","55"],"method":"mean"}},"screens":{"inattention":{"at_least":{"inattention":6.0,"performance":1.0}},"hyperactivity_impulsivity":{"at_least":{"hyperactivity_impulsivity":6.0,"performance":1.0}},"oppositional":{"at_least":{"oppositional":4.0,"performance":1.0}},"conduct":{"at_least":{"conduct":3.0,"performance":1.0}},"anxiety_depression":{"at_least":{"anxiety_depression":3.0,"performance":1.0}}},"prefixes":["vanderbilt","vadprs"],"title":"NICHQ Vanderbilt Assessment Scale (2002), parent","credit":"NICHQ Vanderbilt Assessment Scales © 2002 American Academy of Pediatrics and NICHQ, adapted from the scales of Mark L. Wolraich.","sources":["Scoring Instructions for the NICHQ Vanderbilt Assessment Scales (2002)."]}', 'nightchart');
INSERT INTO nightchart.answer_keys OVERRIDING SYSTEM VALUE VALUES (3, 'vanderbiltteacher', 'Vanderbilt teacher', 'vanderbilt-teacher', '91c5f9f338c24179', 'the demo', '2027-01-10 07:24:42.561448+00', NULL, '{"name":"vanderbilt-teacher","options":{"default":{"0":0.0,"never":0.0,"1":1.0,"occasionally":1.0,"2":2.0,"often":2.0,"3":3.0,"very often":3.0},"performance":{"1":1.0,"excellent":1.0,"2":2.0,"above average":2.0,"3":3.0,"average":3.0,"4":4.0,"somewhat of a problem":4.0,"5":5.0,"problematic":5.0}},"items":{"1":{"symptom":"IA1","counts_from":2.0},"2":{"symptom":"IA2","counts_from":2.0},"3":{"symptom":"IA3","counts_from":2.0},"4":{"symptom":"IA4","counts_from":2.0},"5":{"symptom":"IA5","counts_from":2.0},"6":{"symptom":"IA6","counts_from":2.0},"7":{"symptom":"IA7","counts_from":2.0},"8":{"symptom":"IA8","counts_from":2.0},"9":{"symptom":"IA9","counts_from":2.0},"10":{"symptom":"HI1","counts_from":2.0},"11":{"symptom":"HI2","counts_from":2.0},"12":{"symptom":"HI3","counts_from":2.0},"13":{"symptom":"HI4","counts_from":2.0},"14":{"symptom":"HI5","counts_from":2.0},"15":{"symptom":"HI6","counts_from":2.0},"16":{"symptom":"HI7","counts_from":2.0},"17":{"symptom":"HI8","counts_from":2.0},"18":{"symptom":"HI9","counts_from":2.0},"19":{"counts_from":2.0},"20":{"counts_from":2.0},"21":{"counts_from":2.0},"22":{"counts_from":2.0},"23":{"counts_from":2.0},"24":{"counts_from":2.0},"25":{"counts_from":2.0},"26":{"counts_from":2.0},"27":{"counts_from":2.0},"28":{"counts_from":2.0},"29":{"counts_from":2.0},"30":{"counts_from":2.0},"31":{"counts_from":2.0},"32":{"counts_from":2.0},"33":{"counts_from":2.0},"34":{"counts_from":2.0},"35":{"counts_from":2.0},"36":{"options":"performance","counts_from":4.0},"37":{"options":"performance","counts_from":4.0},"38":{"options":"performance","counts_from":4.0},"39":{"options":"performance","counts_from":4.0},"40":{"options":"performance","counts_from":4.0},"41":{"options":"performance","counts_from":4.0},"42":{"options":"performance","counts_from":4.0},"43":{"options":"performance","counts_from":4.0}},"scales":{"total":{"items":["1","2","3","4","5","6","7","8","9","10","11","12","13","14","15","16","17","18"]},"inattention":{"items":["1","2","3","4","5","6","7","8","9"],"method":"count"},"hyperactivity_impulsivity":{"items":["10","11","12","13","14","15","16","17","18"],"method":"count"},"oppositional_conduct":{"items":["19","20","21","22","23","24","25","26","27","28"],"method":"count"},"anxiety_depression":{"items":["29","30","31","32","33","34","35"],"method":"count"},"performance":{"items":["36","37","38","39","40","41","42","43"],"method":"count"},"performance_mean":{"items":["36","37","38","39","40","41","42","43"],"method":"mean"}},"screens":{"inattention":{"at_least":{"inattention":6.0,"performance":1.0}},"hyperactivity_impulsivity":{"at_least":{"hyperactivity_impulsivity":6.0,"performance":1.0}},"oppositional_conduct":{"at_least":{"oppositional_conduct":3.0,"performance":1.0}}},"prefixes":["vanderbilt","vadtrs"],"title":"NICHQ Vanderbilt Assessment Scale (2002), teacher","credit":"NICHQ Vanderbilt Assessment Scales © 2002 American Academy of Pediatrics and NICHQ, adapted from the scales of Mark L. Wolraich.","sources":["Scoring Instructions for the NICHQ Vanderbilt Assessment Scales (2002)."]}', 'nightchart');
INSERT INTO nightchart.answer_scores VALUES (2, 16, 'P000002', '475bdfea4cb61995de12195acac53b35', '8a9d93f8c610ceec', '2027-01-10 07:24:49.932618+00', 'scored', NULL, 'parent', 'vanderbilt-parent', 'ec1bfbd8097b9518', NULL, false, '{"total":{"value":16,"low":16,"high":16,"answered":18,"items":18,"band":null},"inattention":{"value":3,"low":3,"high":3,"answered":9,"items":9,"band":null},"hyperactivity_impulsivity":{"value":1,"low":1,"high":1,"answered":9,"items":9,"band":null},"oppositional":{"value":1,"low":1,"high":1,"answered":8,"items":8,"band":null},"conduct":{"value":0,"low":0,"high":0,"answered":14,"items":14,"band":null},"anxiety_depression":{"value":2,"low":2,"high":2,"answered":7,"items":7,"band":null},"performance":{"value":6,"low":6,"high":6,"answered":8,"items":8,"band":null},"performance_mean":{"value":4,"low":4,"high":4,"answered":8,"items":8,"band":null}}', '{"inattention":"negative","hyperactivity_impulsivity":"negative","oppositional":"negative","conduct":"negative","anxiety_depression":"negative"}', '{"inattention":"inattention: at least 6 of 9 items, and performance: at least 1 of 8 items","hyperactivity_impulsivity":"hyperactivity_impulsivity: at least 6 of 9 items, and performance: at least 1 of 8 items","oppositional":"oppositional: at least 4 of 8 items, and performance: at least 1 of 8 items","conduct":"conduct: at least 3 of 14 items, and performance: at least 1 of 8 items","anxiety_depression":"anxiety_depression: at least 3 of 7 items, and performance: at least 1 of 8 items"}', '{"threshold":6,"inattention":{"value":3,"low":3,"high":3,"asked":9,"screen":"negative"},"hyperactivity_impulsivity":{"value":1,"low":1,"high":1,"asked":9,"screen":"negative"}}', '{"IA1":"absent","IA2":"absent","IA3":"present","IA4":"absent","IA5":"absent","IA6":"absent","IA7":"present","IA8":"absent","IA9":"present","HI1":"absent","HI2":"absent","HI3":"absent","HI4":"absent","HI5":"absent","HI6":"absent","HI7":"absent","HI8":"present","HI9":"absent"}');
INSERT INTO nightchart.answer_scores VALUES (2, 17, 'P000001', '42c0fae0b687cd85cc36479ae0ca80ea', '8a9d93f8c610ceec', '2027-01-10 07:24:49.932618+00', 'scored', NULL, 'teacher', 'snap-iv-18', 'de2f2b7a1cdd94b6', NULL, false, '{"total":{"value":null,"low":13,"high":16,"answered":17,"items":18,"band":null},"inattention":{"value":7,"low":7,"high":7,"answered":9,"items":9,"band":"not clinically significant"},"hyperactivity_impulsivity":{"value":null,"low":6,"high":9,"answered":8,"items":9,"band":"not clinically significant"}}', '{"inattention":"negative","hyperactivity_impulsivity":"negative"}', '{"inattention":"inattention: a sum of at least 13","hyperactivity_impulsivity":"hyperactivity_impulsivity: a sum of at least 13"}', '{"threshold":6,"inattention":{"value":3,"low":3,"high":3,"asked":9,"screen":"negative"},"hyperactivity_impulsivity":{"value":null,"low":1,"high":2,"asked":9,"screen":"negative"}}', '{"IA1":"absent","IA2":"absent","IA3":"absent","IA4":"absent","IA5":"absent","IA6":"present","IA7":"present","IA8":"present","IA9":"absent","HI1":"present","HI2":"absent","HI3":"absent","HI4":"absent","HI5":"absent","HI6":"unanswered","HI7":"absent","HI8":"absent","HI9":"absent"}');
INSERT INTO nightchart.answer_scores VALUES (2, 18, 'P000001', '64dcd34c7565121622e1242a6239a518', '8a9d93f8c610ceec', '2027-01-10 07:24:49.932618+00', 'scored', NULL, 'parent', 'snap-iv-18', 'de2f2b7a1cdd94b6', NULL, false, '{"total":{"value":8,"low":8,"high":8,"answered":18,"items":18,"band":null},"inattention":{"value":5,"low":5,"high":5,"answered":9,"items":9,"band":"not clinically significant"},"hyperactivity_impulsivity":{"value":3,"low":3,"high":3,"answered":9,"items":9,"band":"not clinically significant"}}', '{"inattention":"negative","hyperactivity_impulsivity":"negative"}', '{"inattention":"inattention: a sum of at least 13","hyperactivity_impulsivity":"hyperactivity_impulsivity: a sum of at least 13"}', '{"threshold":6,"inattention":{"value":1,"low":1,"high":1,"asked":9,"screen":"negative"},"hyperactivity_impulsivity":{"value":0,"low":0,"high":0,"asked":9,"screen":"negative"}}', '{"IA1":"absent","IA2":"absent","IA3":"absent","IA4":"absent","IA5":"absent","IA6":"absent","IA7":"absent","IA8":"absent","IA9":"present","HI1":"absent","HI2":"absent","HI3":"absent","HI4":"absent","HI5":"absent","HI6":"absent","HI7":"absent","HI8":"absent","HI9":"absent"}');
INSERT INTO nightchart.answer_scores VALUES (2, 19, 'P000003', 'd507209e2fdef28d0dee79626a2882f4', '8a9d93f8c610ceec', '2027-01-10 07:24:49.932618+00', 'scored', NULL, 'parent', 'snap-iv-18', 'de2f2b7a1cdd94b6', NULL, false, '{"total":{"value":40,"low":40,"high":40,"answered":18,"items":18,"band":null},"inattention":{"value":19,"low":19,"high":19,"answered":9,"items":9,"band":"moderate"},"hyperactivity_impulsivity":{"value":21,"low":21,"high":21,"answered":9,"items":9,"band":"moderate"}}', '{"inattention":"positive","hyperactivity_impulsivity":"positive"}', '{"inattention":"inattention: a sum of at least 13","hyperactivity_impulsivity":"hyperactivity_impulsivity: a sum of at least 13"}', '{"threshold":6,"inattention":{"value":8,"low":8,"high":8,"asked":9,"screen":"positive"},"hyperactivity_impulsivity":{"value":8,"low":8,"high":8,"asked":9,"screen":"positive"}}', '{"IA1":"present","IA2":"present","IA3":"present","IA4":"present","IA5":"present","IA6":"absent","IA7":"present","IA8":"present","IA9":"present","HI1":"present","HI2":"present","HI3":"absent","HI4":"present","HI5":"present","HI6":"present","HI7":"present","HI8":"present","HI9":"present"}');
INSERT INTO nightchart.answer_scores VALUES (2, 20, 'P000002', '30f5a904c47de358ed6bee8c251ed05e', '8a9d93f8c610ceec', '2027-01-10 07:24:49.932618+00', 'scored', NULL, 'teacher', 'vanderbilt-teacher', '91c5f9f338c24179', NULL, false, '{"total":{"value":15,"low":15,"high":15,"answered":18,"items":18,"band":null},"inattention":{"value":2,"low":2,"high":2,"answered":9,"items":9,"band":null},"hyperactivity_impulsivity":{"value":2,"low":2,"high":2,"answered":9,"items":9,"band":null},"oppositional_conduct":{"value":0,"low":0,"high":0,"answered":10,"items":10,"band":null},"anxiety_depression":{"value":1,"low":1,"high":1,"answered":7,"items":7,"band":null},"performance":{"value":3,"low":3,"high":3,"answered":8,"items":8,"band":null},"performance_mean":{"value":3.25,"low":3.25,"high":3.25,"answered":8,"items":8,"band":null}}', '{"inattention":"negative","hyperactivity_impulsivity":"negative","oppositional_conduct":"negative"}', '{"inattention":"inattention: at least 6 of 9 items, and performance: at least 1 of 8 items","hyperactivity_impulsivity":"hyperactivity_impulsivity: at least 6 of 9 items, and performance: at least 1 of 8 items","oppositional_conduct":"oppositional_conduct: at least 3 of 10 items, and performance: at least 1 of 8 items"}', '{"threshold":6,"inattention":{"value":2,"low":2,"high":2,"asked":9,"screen":"negative"},"hyperactivity_impulsivity":{"value":2,"low":2,"high":2,"asked":9,"screen":"negative"}}', '{"IA1":"absent","IA2":"present","IA3":"absent","IA4":"absent","IA5":"absent","IA6":"absent","IA7":"absent","IA8":"absent","IA9":"present","HI1":"present","HI2":"present","HI3":"absent","HI4":"absent","HI5":"absent","HI6":"absent","HI7":"absent","HI8":"absent","HI9":"absent"}');
INSERT INTO nightchart.answer_scores VALUES (2, 21, 'P000003', '364522bc3761f7c56b4ccebf119151b8', '8a9d93f8c610ceec', '2027-01-10 07:24:49.932618+00', 'scored', NULL, 'teacher', 'snap-iv-18', 'de2f2b7a1cdd94b6', NULL, false, '{"total":{"value":null,"low":34,"high":40,"answered":16,"items":18,"band":null},"inattention":{"value":null,"low":16,"high":19,"answered":8,"items":9,"band":"indeterminate"},"hyperactivity_impulsivity":{"value":null,"low":18,"high":21,"answered":8,"items":9,"band":"moderate"}}', '{"inattention":"positive","hyperactivity_impulsivity":"positive"}', '{"inattention":"inattention: a sum of at least 13","hyperactivity_impulsivity":"hyperactivity_impulsivity: a sum of at least 13"}', '{"threshold":6,"inattention":{"value":null,"low":6,"high":7,"asked":9,"screen":"positive"},"hyperactivity_impulsivity":{"value":null,"low":8,"high":9,"asked":9,"screen":"positive"}}', '{"IA1":"present","IA2":"present","IA3":"present","IA4":"absent","IA5":"present","IA6":"absent","IA7":"unanswered","IA8":"present","IA9":"present","HI1":"present","HI2":"present","HI3":"present","HI4":"present","HI5":"unanswered","HI6":"present","HI7":"present","HI8":"present","HI9":"present"}');
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (1, 1, 'reports', 'f0e9c49ea4edb543', '970885c5-c623-436e-84ca-15594f85d21c', true, false, 11, '2027-01-10 07:24:45.889938+00', '2027-01-10 07:26:15.899284+00', '2027-01-10 07:24:46.287427+00', 0.007719967999946675, 0.3624925980000171, 0.012366, '4', 'f2f7a13803ab');
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (2, 1, 'answers', '8a9d93f8c610ceec', '4def66e3-3c93-47f9-97e3-3f46d1092276', true, false, 6, '2027-01-10 07:24:49.908151+00', '2027-01-10 07:26:19.911331+00', '2027-01-10 07:24:49.939344+00', 0.0058996349999915765, 0.01392609699996683, 0.006726, '1', 'f2f7a13803ab');
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (3, 1, 'items', '3cccc96b33b72a78', '5adb42d8-1fbb-455e-b2d7-b7c364d4e24a', true, false, 3, '2027-01-10 07:24:49.970934+00', '2027-01-10 07:26:19.976274+00', '2027-01-10 07:24:50.172885+00', 0.0033597709999639847, 0.18671631799998067, 0.004871, '2', '294a082245b2');
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (4, 2, 'reports', 'ffa9bf07ea5e48ac', '388ee28a-5f68-4b92-8a2b-c19020a25692', true, false, 2, '2027-01-10 07:24:55.969005+00', '2027-01-10 07:26:25.97271+00', '2027-01-10 07:24:56.002223+00', 0.004770345999986603, 0.01881616900004701, 0.004005, '4', 'f2f7a13803ab');
INSERT INTO nightchart.batches OVERRIDING SYSTEM VALUE VALUES (5, 3, 'reports', 'ffa9bf07ea5e48ac', 'task', false, false, 0, '2027-01-10 07:25:00.603227+00', '2027-01-10 07:26:00.608075+00', NULL, NULL, NULL, NULL, '4', 'f2f7a13803ab');
INSERT INTO nightchart.comparisons OVERRIDING SYSTEM VALUE VALUES (1, 'reports', 'f0e9c49ea4edb543', 'ffa9bf07ea5e48ac', '4', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', 'f2f7a13803ab', '2027-01-10 07:24:52.728105+00', NULL, '2027-01-10 07:24:52.746595+00', '{"verdict":"unclear","p_value":1.0,"patients":1,"reports":1,"gained":0,"lost":0,"active":{"right":1,"scored":1,"errors":0},"candidate":{"right":1,"scored":1,"errors":0},"left_out":8,"training_unknown":[]}');
INSERT INTO nightchart.evaluations VALUES ('source', 2, '2027-01-10 07:24:58.72422+00', '{"periods":{"all":{"scored":9,"errors":0,"accuracy":{"value":1.0,"low":0.700854951580456,"high":1.0},"labels":{"ADHD":{"outcomes":2,"sent_to_review":0,"given":2,"right":2,"sensitivity":{"value":1.0,"low":0.3423802275066531,"high":1.0},"sensitivity_with_review":{"value":1.0,"low":0.3423802275066531,"high":1.0},"ppv":{"value":1.0,"low":0.3423802275066531,"high":1.0}},"both":{"outcomes":1,"sent_to_review":0,"given":1,"right":1,"sensitivity":{"value":1.0,"low":0.20654931437723742,"high":1.0},"sensitivity_with_review":{"value":1.0,"low":0.20654931437723742,"high":1.0},"ppv":{"value":1.0,"low":0.20654931437723742,"high":1.0}},"intellectual disability":{"outcomes":3,"sent_to_review":0,"given":3,"right":3,"sensitivity":{"value":1.0,"low":0.4385029682449545,"high":1.0},"sensitivity_with_review":{"value":1.0,"low":0.4385029682449545,"high":1.0},"ppv":{"value":1.0,"low":0.4385029682449545,"high":1.0}},"other":{"outcomes":3,"sent_to_review":0,"given":3,"right":3,"sensitivity":{"value":1.0,"low":0.4385029682449545,"high":1.0},"sensitivity_with_review":{"value":1.0,"low":0.4385029682449545,"high":1.0},"ppv":{"value":1.0,"low":0.4385029682449545,"high":1.0}}},"other_outcome_share":0.0},"earlier":{"scored":1,"errors":0,"accuracy":{"value":1.0,"low":0.20654931437723742,"high":1.0},"labels":{"ADHD":{"outcomes":1,"sent_to_review":0,"given":1,"right":1,"sensitivity":{"value":1.0,"low":0.20654931437723742,"high":1.0},"sensitivity_with_review":{"value":1.0,"low":0.20654931437723742,"high":1.0},"ppv":{"value":1.0,"low":0.20654931437723742,"high":1.0}}},"other_outcome_share":0.0},"recent":{"scored":0,"errors":0,"accuracy":null,"labels":{},"other_outcome_share":null}},"fall":0.0}');
INSERT INTO nightchart.item_mappings VALUES (3, 13, NULL, 'a9464e988ffdae8f60f65e5327a003db', '3cccc96b33b72a78', '2027-01-10 07:24:50.168014+00', 'scored', NULL, 'inattention', 'IA8', 1, false, 0.4, 0.6, 0.8856);
INSERT INTO nightchart.item_mappings VALUES (3, 14, NULL, '54cee49ce68089d24d9294c32f6d9c1d', '3cccc96b33b72a78', '2027-01-10 07:24:50.168014+00', 'scored', NULL, 'hyperactivity_impulsivity', 'HI8', 1, false, NULL, NULL, 0.7624);
INSERT INTO nightchart.item_mappings VALUES (3, 15, NULL, 'd235ee9b487019c4ce68477e64162d79', '3cccc96b33b72a78', '2027-01-10 07:24:50.168014+00', 'scored', NULL, 'non_adhd', NULL, 1, false, 0.1048, 0.2399, 0.3735);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (4, 'reports', '', 'r6', 'P000007', 'c7e0182108f3f8be433d652398d354a1', 1095, 'skipped', 'not_final', NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, NULL, false, NULL, NULL, '2026-03-07 12:00:00+00', 10, 'M', 'Child', 'd0', -5620062066194726751, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (3, 'reports', '', 'r7', 'P000008', '3f14fe1bbb6b68466337be72650a59e5', 1674, 'withdrawn', NULL, NULL, '2027-01-10 07:24:55.291241+00', NULL, 0, NULL, NULL, true, 2, 'withdrawn', '2026-03-08 12:00:00+00', 9, 'F', 'Child', 'd1', 0, 2);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (13, 'items', 'form', '1', NULL, 'a9464e988ffdae8f60f65e5327a003db', 20, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 3, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -4535448313777904129, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (14, 'items', 'form', '2', NULL, '54cee49ce68089d24d9294c32f6d9c1d', 38, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 3, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -4535448313777904129, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (15, 'items', 'form', '3', NULL, 'd235ee9b487019c4ce68477e64162d79', 19, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 3, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -4535448313777904129, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (16, 'answers', 'Vanderbilt parent', 'R000002-parent', 'P000002', '475bdfea4cb61995de12195acac53b35', 529, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 2, true, NULL, NULL, '2026-03-01 12:00:00+00', 13, NULL, 'Child', NULL, -4149682813329375399, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (17, 'answers', 'SNAP-IV', 'R000001-teacher', 'P000001', '42c0fae0b687cd85cc36479ae0ca80ea', 188, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 2, true, NULL, NULL, '2026-02-28 12:00:00+00', 13, NULL, 'Child', NULL, 3450915125613961780, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (18, 'answers', 'SNAP-IV', 'R000001-parent', 'P000001', '64dcd34c7565121622e1242a6239a518', 186, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 2, true, NULL, NULL, '2026-02-25 12:00:00+00', 13, NULL, 'Child', NULL, -5312889529814494115, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (19, 'answers', 'SNAP-IV', 'R000003-parent', 'P000003', 'd507209e2fdef28d0dee79626a2882f4', 186, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 2, true, NULL, NULL, '2026-02-23 12:00:00+00', 12, NULL, 'Child', NULL, 6600107294972273442, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (20, 'answers', 'Vanderbilt teacher', 'R000002-teacher', 'P000002', '30f5a904c47de358ed6bee8c251ed05e', 423, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 2, true, NULL, NULL, '2026-02-20 12:00:00+00', 13, NULL, 'Child', NULL, -3294371366963232621, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (1, 'reports', '', 'r9', 'P000004', '64af5a77931a17d0f04459124784a149', 1678, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 1, true, NULL, NULL, '2026-03-10 12:00:00+00', 12, 'M', 'Adult', 'd0', 8862479048900310403, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (2, 'reports', '', 'r8', 'P000009', 'd812249e7039435d8fa39378bde334ff', 1430, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 1, true, NULL, NULL, '2026-03-09 12:00:00+00', 9, 'M', 'Adult', 'd2', 7656535337116349065, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (5, 'reports', '', 'r5', 'P000006', 'fa6832e210c5f56f1a6e12e5f3d92302', 1858, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 1, true, NULL, NULL, '2026-03-06 12:00:00+00', 13, 'F', 'Child', 'd2', 4054624877393296779, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (6, 'reports', '', 'r4', 'P000005', 'd5daeabc1a1ccce18a7db09944eef12f', 1473, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 1, true, NULL, NULL, '2026-03-05 12:00:00+00', 12, 'M', 'Child', 'd1', 1017193618418633980, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (8, 'reports', '', 'r2', 'P000003', 'd5a1c7fd94e6d62eb808246e01077a19', 1673, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 1, true, NULL, NULL, '2026-03-03 12:00:00+00', 12, 'M', 'Child', 'd2', 6624318981971881419, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (10, 'reports', '', 'r0', 'P000001', 'd4412019390062288dbf8ae9fe6910dd', 1657, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 1, true, NULL, NULL, '2026-03-01 12:00:00+00', 13, 'M', 'Child', 'd0', -7086253636346124251, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (11, 'reports', '', 'empty', 'P-empty', '2f0c4e90e01bf3623150bfcbdb876519', 0, 'skipped', 'empty', NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 1, false, NULL, NULL, NULL, NULL, NULL, 'Child', NULL, 3695033737340863842, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (12, 'reports', '', 'surgery', 'P-surgery', '3603d6236a4f9ec0175e352756536b77', 451, 'needs_review', 'unrecognised', NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 1, true, NULL, NULL, NULL, NULL, NULL, 'Child', NULL, 3695033737340863842, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (21, 'answers', 'SNAP-IV', 'R000003-teacher', 'P000003', '364522bc3761f7c56b4ccebf119151b8', 189, 'scored', NULL, NULL, '2027-01-10 07:24:44.484891+00', NULL, 0, NULL, 2, true, NULL, NULL, '2026-02-17 12:00:00+00', 12, NULL, 'Child', NULL, -8794210252851321489, 1);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (7, 'reports', '', 'r3', 'P000004', '190be0e46e0c05c887b55a0453451ca2', 1438, 'scored', NULL, NULL, '2027-01-10 07:24:55.291241+00', NULL, 0, NULL, 4, true, 2, NULL, '2026-03-04 12:00:00+00', 12, 'M', 'Child', 'd0', 8441407118545385015, 2);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (9, 'reports', '', 'r1', 'P000002', '2094ba117cda7dd63491a4f34d062f0f', 1492, 'pending', NULL, 3, '2027-01-10 07:25:00.422774+00', 5, 0, NULL, NULL, true, 3, NULL, '2026-03-02 12:00:00+00', 13, 'M', 'Child', 'd1', 3666710293287047192, 3);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (22, 'reports', '', 'r10', 'P000011', 'e63fab3fdd04359843029a058239f0f9', 1892, 'scored', NULL, NULL, '2027-01-10 07:24:55.291241+00', NULL, 0, NULL, 4, true, NULL, NULL, '2026-03-11 12:00:00+00', 11, 'M', 'Child', 'd1', -6503486564637886265, 2);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (24, 'reports', '', 'new1', 'P000013', 'd6f3a9bfa1740b8afe2c770d756e13b9', 1893, 'pending', NULL, 3, '2027-01-10 07:25:00.422774+00', NULL, 0, NULL, NULL, false, NULL, NULL, '2026-03-13 12:00:00+00', 9, 'F', 'Child', 'd0', -774864702514173314, 3);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (25, 'reports', '', 'new0', 'P000012', '7eef8bef00791e79b44eaac94976974b', 1284, 'pending', NULL, 3, '2027-01-10 07:25:00.422774+00', NULL, 0, NULL, NULL, false, NULL, NULL, '2026-03-12 12:00:00+00', 7, 'M', 'Child', 'd2', 3789109113924634944, 3);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (26, 'items', 'form', '4', NULL, '293353b52cdb67619d501d2ab3947411', 12, 'pending', NULL, 3, '2027-01-10 07:25:00.422774+00', NULL, 0, NULL, NULL, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -4535448313777904129, 3);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (27, 'answers', 'SNAP-IV', 'new-response', 'P000001', '64dcd34c7565121622e1242a6239a518', 186, 'pending', NULL, 3, '2027-01-10 07:25:00.422774+00', NULL, 0, NULL, NULL, false, NULL, NULL, '2026-03-27 12:00:00+00', 13, NULL, 'Child', NULL, 3345079894010266738, 3);
INSERT INTO nightchart.ledger OVERRIDING SYSTEM VALUE VALUES (23, 'reports', '', 'new2', 'P000014', 'ab2facf2fa542abdb9f77dc6b96e3467', 1941, 'pending', NULL, 3, '2027-01-10 07:25:00.422774+00', 5, 0, NULL, NULL, false, NULL, NULL, '2026-03-14 12:00:00+00', 13, 'F', 'Child', 'd1', 4214344718498961574, 3);
INSERT INTO nightchart.models VALUES ('8a9d93f8c610ceec', 'answers', 'Approved keys: 3', '\x504b0304140000000800163b2a5e4ae498b58c050000d12700000d0000006d616e69666573742e6a736f6eed59db6ee33610fd15424f2de0049648274ede82be58457791368bedc33a3068898ed948a22ad24e8c201fd4dfe89795e4d0761c53dc444917bd1808608a7323cf501c9dc94374cbab3c3a4711ade41d6b64d44391644af1ea46eae9874856b4e64b3bbc652ba3f9308e2a5ab271743eb6d223be3c8a87e3a8378e44adb8a8a41669a59ccde8a250f0d0d73ffde3bed6a9844254ff15c5662ad6a3d88e7e5b482d420557aa609bd9448f123bfa7dc115d30a53ae3673588fb01d2d59b342e5229bc3cce3a39ed3faa55b500c3f7255d64a9476fde9456c179e8945a5e464d6d879edf7d185ddd34fdaf5b14f1fb7eb139f3e69d71ff8f407edfa273efd9376fd539ffe69bbfed0a73f6cd73ff3e99fb5ebc7fd7d83511a4858ecc9f0280d642cf6a478940652167b723c4a03398b3d491ea581a4c59e2c8fd240d6624f9a4769206db127cfa33490b7d893e851da96386321335a30f7d629a16801c3f5bbf8c5be8bf086c17b036f039c7138b9701ee194c1d97127c2e5d965cfe5c421edf073a8b8bdba1d5cdbdba0a24ab1cadc52efb1a46bfd33a555eeb66aaeb6ace015d7db2f5648f29b8acff443a536575dc98bdcdc6b70619522670d55f6a61bda19c9f425669e93f505365fd55a27537cc9d56ac2cb7a51483bdedfc05bd0f9bb7702c7a2616c5d1ef65241d5a460542a9f387e211abb3e42caf1665575c366fc9e39104d45b3a898c1842f011ac5a11e8da3ab8f179747e9e71e8a87c8616f5e8386e5b6246d14d02746b3396b9006155dd2466f05fd424d5d4557e6ed40d315fa519751893e1ca3ab3b5d7e45750c81c5a2c9d6cbf934674866a23176370b9e3354ebb16239bae36a8e9416c7c323b3101b283981f14c34a53c3687de14f45c2ca6ca96f347fdc4e5a46177a2c99929fc335a4866a697da9e35535ea8daaeb6ade46ff58e40f1e595df9c084fd1175946a5b63647cd53f3c54c9f83b66abf1662b8aa74becdd66995b16dcd0787ec3e634561d7bb17824ec5527f56688ff48679426d25f06c2e7502a75c94ec6eaebf67c44c7f96d48d9816acdc48cd5d3eb02327d1072083b9c3c7c9e1e3e4f071f2ad3f4e8c81cbb4ffadea8784714898848438242421e120243c09094f43c261481842088710c221847008211c42088710c221847008211c42088710c22184480821124288841022218448082112428884102221848843685bfa9fd5dfbd379038c3b38e86837e57c3b8ab61d2d5107735245d0d075d0cff6f6cad646a2e720b8e05631c7d5b8ee58f2fea5a48aeec37f07e48403381c889db38444e2072029113886cca427bac4c54f922537b61125868027025101443500c41b1831b8262088a212886ed62f082c10b062fe6466c5f10adee39d3b0e74c3331297dc926109f407ce2f20df109c42710dfdc58eda1f6e8c1d318b064024b1ec0c60710780081071078e04edae085a12625a39e3dbd433c70fc466e7d020465079af8bde97628c8fee9dff5fb4c4e02ae760ef7ae97ad08071cb41dc65d5f5ead56b7fb4d862d87b6995dd2bc6ee4f34ec3c7f487d1cfe8f346155d48a98395a693002d84ef927e3ff9be879ef0f0278d88afda4bf4e71fc8b84017256b4c77075d643467a5a1d5e8523ba24a4f4bdb59b0de7a88e6b436dd0753426cf7018a8731f8409b5bf4d331fa55140de5d9dcd3cdb8729d8cb492aad1c93085caf42aaca717ac1736dcb5afa1a023f382c686d33c74360e9d8d4367e3d0d93874360e9d8d7f6a67e3d53c71ddf578bd6157be8fbbf27dd295ef93ae7c9f74e5fbebeecc817db72de9dfc1be276df4b8130befedd0ea3751e0d711f26e14f86b1cbee763e26fa0c0ef11efbf4781270112dba2f726eaa9de423d9f32a503f7dce19e66de902366b4be5ceb274dc616f07f75b9284bda580a7a516ba5a5de96a6a4f21ce1c8d86920c4da917eb4693596b121b4ac313784b11dd2b3fc0ccf86d949dccf18cba2c7bf00504b01021403140000000800163b2a5e4ae498b58c050000d12700000d00000000000000000000008001000000006d616e69666573742e6a736f6e504b050600000000010001003b000000b70500000000', true, '2027-01-10 07:24:44.484891+00', NULL, NULL, DEFAULT);
INSERT INTO nightchart.models VALUES ('3cccc96b33b72a78', 'items', 'DSM-5 mapping for English and Korean items, on sentence-transformers/paraphrase-multilingual-mpnet-base-v2', '\x', true, '2027-01-10 07:24:44.484891+00', NULL, NULL, DEFAULT);
INSERT INTO nightchart.models VALUES ('f0e9c49ea4edb543', 'reports', 'XGBoost, 4 labels, 200 reports, hold-out accuracy 85.7%', '\x', false, '2027-01-10 07:24:42.346207+00', '{"reports":200,"holdout_reports":42,"cv_accuracy":0.8924050632911392,"cv_accuracy_low":0.834451099747088,"cv_accuracy_high":0.9317308223856142,"guess_accuracy":0.3227848101265823,"cv_balanced_accuracy":0.8893382352941176,"holdout_accuracy":0.8571428571428571,"holdout_accuracy_low":0.7215891052555522,"holdout_accuracy_high":0.9328403298403735,"holdout_auc":0.9755289182629084,"holdout_auc_low":0.79675,"holdout_auc_high":0.99675,"holdout_coverage":0.6904761904761905,"holdout_coverage_low":0.5397400606391093,"holdout_coverage_high":0.8092889714120511,"holdout_accuracy_when_scored":1.0,"holdout_accuracy_when_scored_low":0.8830302015002591,"holdout_accuracy_when_scored_high":1.0,"holdout_calibration_error":0.05859014484891232,"labels":{"ADHD":{"reports":64,"cv_sensitivity":0.92,"cv_sensitivity_low":0.8116175308165716,"cv_sensitivity_high":0.968450485911407,"cv_ppv":0.9019607843137255,"cv_ppv_low":0.7902176531891913,"cv_ppv_high":0.9573919268923814,"holdout_sensitivity":0.9285714285714286,"holdout_sensitivity_low":0.6853129557584888,"holdout_sensitivity_high":0.987277784752109,"holdout_ppv":0.9285714285714286,"holdout_ppv_low":0.6853129557584888,"holdout_ppv_high":0.987277784752109},"both":{"reports":31,"cv_sensitivity":0.88,"cv_sensitivity_low":0.7004420607907269,"cv_sensitivity_high":0.9583318284955964,"cv_ppv":0.88,"cv_ppv_low":0.7004420607907269,"cv_ppv_high":0.9583318284955964,"holdout_sensitivity":0.6666666666666666,"holdout_sensitivity_low":0.29999331513839206,"holdout_sensitivity_high":0.9032285888942195,"holdout_ppv":0.8,"holdout_ppv_low":0.3755346297625253,"holdout_ppv_high":0.9637758913675699},"intellectual disability":{"reports":41,"cv_sensitivity":0.875,"cv_sensitivity_low":0.7193169451834978,"cv_sensitivity_high":0.9502986561251993,"cv_ppv":0.875,"cv_ppv_low":0.7193169451834978,"cv_ppv_high":0.9502986561251993,"holdout_sensitivity":0.8888888888888888,"holdout_sensitivity_low":0.565000294423344,"holdout_sensitivity_high":0.9801091123614551,"holdout_ppv":0.7272727272727273,"holdout_ppv_low":0.43435469882387084,"holdout_ppv_high":0.9025394070997511},"other":{"reports":64,"cv_sensitivity":0.8823529411764706,"cv_sensitivity_low":0.7661915568567753,"cv_sensitivity_high":0.9449492632208183,"cv_ppv":0.9,"cv_ppv_low":0.7863976856252034,"cv_ppv_high":0.9565242350681096,"holdout_sensitivity":0.8461538461538461,"holdout_sensitivity_low":0.5776536898051746,"holdout_sensitivity_high":0.9567418216419189,"holdout_ppv":0.9166666666666666,"holdout_ppv_low":0.6461200888588831,"holdout_ppv_high":0.9851349055950829}},"is_better_than_guess":true,"masked_accuracy":0.8095238095238095,"masked_accuracy_low":0.6669922598996131,"masked_accuracy_high":0.9001799171835225,"no_impression_accuracy":0.8333333333333334,"no_impression_accuracy_low":0.6939599725535115,"no_impression_accuracy_high":0.9168408335360192,"iq_alone_accuracy":0.5714285714285714,"iq_alone_accuracy_low":0.4220623987810458,"iq_alone_accuracy_high":0.7088234882381393,"latest_period_accuracy":null,"latest_period_accuracy_low":null,"latest_period_accuracy_high":null,"clinical_reading_accuracy":0.8571428571428571,"clinical_reading_accuracy_low":0.7215891052555522,"clinical_reading_accuracy_high":0.9328403298403735,"paper_reading_accuracy":0.8333333333333334,"paper_reading_accuracy_low":0.6939599725535115,"paper_reading_accuracy_high":0.9168408335360192}', '{"salt":"bcd1b63ebb6c9768b081bd7fee112033","patients":["0055ece9169c1c52","02f06dbdd8312750","033b498352db02d6","03c63a4e87c83480","061cbe422ba26fdf","06217f676e7c162b","07592c2fa73d2ecc","07f2698d9c9807be","0bb6a0c9ff416198","0cf4f492ae6dc0f2","0dc5513341b81cf2","0dd82b317d2bb6a1","0e8fa161f1db694c","0f2aa67759fecd95","0f95cf5b7d7cf59f","111e7f77d280524f","1463a34b7b812d14","15af11dc66e50461","15dd302d3c5b9346","19b5a01442bb35f5","1b6848ed87dd3bc1","1c2e02a634d8f4b2","1d2df27851756e26","1da0264cc7624d9a","1db06f241eb92c49","1f384b9c680386a0","232a8745be04bb69","26dccaa8faf96e07","270ec72ec32a31d7","27ba6ef19828e01c","295d5f080b6e48d5","29d18ea841f48c35","2d0d075efaa3308f","2e4d426e843a7d08","2f522c9e35f1d3b4","301fa4566faac26f","31d140bc12e5ed93","31e67ecd4b3bae59","3545913f736b7055","356254c42b7b2e64","36dd38860a352f8e","37289effdbe9439c","3763701748628043","37cc5b0b64b71d27","38dfcbb39f9ca2ee","38ec134972edaa39","39e1c5e494766d01","3aec38d768b316b9","3c404decde35ddc4","3c626925a0e43318","3e9afdd4bd711757","3ef9e03a9892cc87","40476b7ea98ccea3","439153b3cd9eabdc","465080e87827aa51","472772f78ad7c63a","4897e58c62fafa75","493b774d4cb39e7d","49e32211e73c115f","4c27a1a9634e99d8","4c293359ef95e8d9","4ea2440d42193206","511bc383b41c7146","512af3d2ce780488","539d289e7f6b147e","53a9551a97a29d74","5964b4c77b92eb82","5c1ba07ff9c7f9e0","5ce0f809e0041c2f","5df3de9832532906","5e8a987c148e6e99","5fe20e613459038e","6032ac565aae7e5b","6042ddd8649dc4c2","62366c057f0b900f","63a511813bbac177","63dfb6ead82e56b8","6412ea39f4e81ce7","642d1ec99361d441","64612c52824fd046","64645ef167a1f462","649d9376fb4f864d","6502547ac5d0d075","68a102f18907b8d7","6a48656fdb0033f3","6ecfe768108b7797","6ef213aca7163bbb","7218f298ed34bb75","77925ee971376867","791821648ad12e3c","7a93e0491344c10a","7bb52df369078770","7dbb86fd5be13d3a","7dbf8ed22c80ca3e","824a5c73eb95d147","82eed319f32a4c98","84311f53479ceb75","862b21460af06e1c","8747f23114b29fe1","88507e7cbee27402","8ade681be4f06729","8b2c045dfdfd01d2","8eb40373c777ed14","8ed0ec6be9442e85","8f973c17e731ede2","908449717563f521","92f132c7ea6c296e","9686db10ab7b7c07","98198315c8ceedb0","98620b0c82214079","99399f33b39cc2c3","9a115e00c47b039f","9a610d2f1e89345c","9adbbb52b2534374","9c2fe14a625faf9f","9cc75c75d7ce9e20","9fd91ba3af0a7f07","a038e404adfc03a0","a0a02b11248bef1b","a0efccfdc831ce0b","a2d23f201031d013","a2d651a384541a3b","a32182fb9111f251","a36998bc0567d590","a4a6a4c99f8f121c","a4b65d2d36192269","a5d1b7ea47092bb2","a7508616a990ba3d","a807a8ef2fb14614","a8a69407c93fdc17","a9515fbbb87deda7","aba250c7dbb45775","b04e3759fa5cb7ce","b2d997dc9966e923","b5fb3eb0245a17be","b8093c016797aac1","b9b50a9402058bea","b9e3980b2171188d","bab351a205f75b05","bc58b86d87b3c9d6","bd23011b397a55d3","bd76f3810e74c7ae","c139c3c9fd2fdd97","c161bed10b6a2ab4","c18b4e32cc3e98de","c326ba5469bf5bbb","c3b5f045057ce12e","c3b7e3a8cb70f3c3","c404a42f12d7ae2d","c5fdbbff9a749674","c60ffbf7ca4ee98f","c627a69c7ae494d1","c62aa2df7bb1ee6d","ca9248537d146c81","cb7545e3ffc983bf","cceebf5333febd70","cd8ddb1311bb53cf","cfcd854cff83ff37","cffbd195c76f9027","d2c011b7cdcdcf1d","d303c91e3a2184b4","d4cdff7f43dc169b","d68fc80d2dc0bc38","d794378e4e3e8131","dc087c1c87884a57","ddac8bb3ac3aef5d","ddf07dc435525412","df6ceb7fa62981a7","e244caf051747863","e26a6e23e996d929","e5a14ac58c1a10b6","e5ba62c3474d650f","e6e44a4b36090743","eb599b59b0ddb0f5","ebb5bd7124f791ae","ece3fcb18c5c4110","edca9d7a9fa3891f","ee781a37c771d49f","ef1a430c36795353","ef602119909a288f","f14ca25f9fdeb003","f41547e6dc5548f7","f4da3f20e8559f1c","f50899af9279596f","f754238eb139bfd1","f7d208b7261e00e8","f8baf17435dcdc8e","f9f2d04bd686dc5c","fa0303d51941568b","fb31b918b5d94973","fb73b084eae66ce4","ff9b963df7c85869"]}', DEFAULT);
INSERT INTO nightchart.models VALUES ('ffa9bf07ea5e48ac', 'reports', 'Logistic regression, 4 labels, 200 reports, hold-out accuracy 92.9%', '\x', true, '2027-01-10 07:24:54.671598+00', '{"reports":200,"holdout_reports":42,"cv_accuracy":0.9367088607594937,"cv_accuracy_low":0.887424770888505,"cv_accuracy_high":0.9652615618075667,"guess_accuracy":0.3227848101265823,"cv_balanced_accuracy":0.9218566176470588,"holdout_accuracy":0.9285714285714286,"holdout_accuracy_low":0.8099057319884169,"holdout_accuracy_high":0.975409590126694,"holdout_auc":0.992003367003367,"holdout_auc_low":0.8205,"holdout_auc_high":0.9995,"holdout_coverage":0.7857142857142857,"holdout_coverage_low":0.640601546836771,"holdout_coverage_high":0.8829420012399697,"holdout_accuracy_when_scored":1.0,"holdout_accuracy_when_scored_low":0.8957300024575479,"holdout_accuracy_when_scored_high":1.0,"holdout_calibration_error":0.07052563686377432,"labels":{"ADHD":{"reports":64,"cv_sensitivity":1.0,"cv_sensitivity_low":0.9286524008666412,"cv_sensitivity_high":1.0,"cv_ppv":0.9433962264150944,"cv_ppv_low":0.846297916898191,"cv_ppv_high":0.9805633385150643,"holdout_sensitivity":1.0,"holdout_sensitivity_low":0.7846891972623642,"holdout_sensitivity_high":1.0,"holdout_ppv":1.0,"holdout_ppv_low":0.7846891972623642,"holdout_ppv_high":1.0},"both":{"reports":31,"cv_sensitivity":0.84,"cv_sensitivity_low":0.6534637839282115,"cv_sensitivity_high":0.9359654854332357,"cv_ppv":0.875,"cv_ppv_low":0.6899611872949993,"cv_ppv_high":0.9565566591987656,"holdout_sensitivity":0.6666666666666666,"holdout_sensitivity_low":0.29999331513839206,"holdout_sensitivity_high":0.9032285888942195,"holdout_ppv":0.8,"holdout_ppv_low":0.3755346297625253,"holdout_ppv_high":0.9637758913675699},"intellectual disability":{"reports":41,"cv_sensitivity":0.90625,"cv_sensitivity_low":0.7578184527161214,"cv_sensitivity_high":0.9675984487016337,"cv_ppv":0.8787878787878788,"cv_ppv_low":0.7267449482892476,"cv_ppv_high":0.9518383869058644,"holdout_sensitivity":0.8888888888888888,"holdout_sensitivity_low":0.565000294423344,"holdout_sensitivity_high":0.9801091123614551,"holdout_ppv":0.8,"holdout_ppv_low":0.4901624715366417,"holdout_ppv_high":0.9433178485456247},"other":{"reports":64,"cv_sensitivity":0.9411764705882353,"cv_sensitivity_low":0.8407537395119957,"cv_sensitivity_high":0.9797933605775353,"cv_ppv":1.0,"cv_ppv_low":0.9258998703338824,"cv_ppv_high":1.0,"holdout_sensitivity":1.0,"holdout_sensitivity_low":0.7719046276458016,"holdout_sensitivity_high":1.0,"holdout_ppv":1.0,"holdout_ppv_low":0.7719046276458016,"holdout_ppv_high":1.0}},"is_better_than_guess":true,"masked_accuracy":0.9047619047619048,"masked_accuracy_low":0.7793489419142898,"masked_accuracy_high":0.962337751194426,"no_impression_accuracy":0.9047619047619048,"no_impression_accuracy_low":0.7793489419142898,"no_impression_accuracy_high":0.962337751194426,"iq_alone_accuracy":0.5714285714285714,"iq_alone_accuracy_low":0.4220623987810458,"iq_alone_accuracy_high":0.7088234882381393,"latest_period_accuracy":null,"latest_period_accuracy_low":null,"latest_period_accuracy_high":null,"clinical_reading_accuracy":0.9285714285714286,"clinical_reading_accuracy_low":0.8099057319884169,"clinical_reading_accuracy_high":0.975409590126694,"paper_reading_accuracy":0.9285714285714286,"paper_reading_accuracy_low":0.8099057319884169,"paper_reading_accuracy_high":0.975409590126694}', '{"salt":"ebeaba5d72d24d62b64c45b6455abbbf","patients":["0074f3afa806cde7","0320a926a909b6dc","07f04bb510c616d5","08d8852dfdb2907c","090ff0b3f7e84690","0946964dad225db6","0a6afa732232a45e","0cc4aae5f3e1151e","0dc2e6a65ca67023","0ec3603954c2e09d","0f1bc7ea55a580d1","12750861f584133c","1289640b2a140984","164cad7516741ace","167fdf00ac217b0c","17bdee5a0aac2206","192b6837623df442","19d076a9ba5536a7","1a703020dbcebacc","1c0ae30e0bd1e8fd","1c84d97a44861603","1cc401943ed504de","1cf8f2a64d6276a7","1f9209c10826117c","21ccd7735bdf5ae3","2249b20cd2d58c84","24459611a106eb7d","2576b929cb56b494","25ca8f85cf8fc2e9","2709e9e6aad4ca97","28396504cd932dc0","28505f69e88b9107","2906505d018fc163","291657071c9860b6","2a1177e9c542f8f0","2f0a096900530908","2fba1488d95fb254","2ffb6aa9a75de836","32e4cb2a1a3f7f49","3340e48430c7d8c6","343af8bd5f73489c","34a3fb644bccf443","38e7c07be1f1df11","3aaf82d531af9585","3af4c6c47fc3b095","3b1b135ad1cc94e6","3b33325e7b026898","3e66bb43f02ec529","4061bded4f90caaf","414791576815e7ec","41b5b62df4678184","430151520a901ff6","43d1ec95cd4a9565","43f332361eaf6a21","454907922bf0ef3e","45e17edc6a6b9096","47f3c3a6e5ca9626","49346902b9881a79","49a74395e2517e02","4b835cc7e7afa9bb","4c4a39fdd1bbba4d","4caf29cc4ce050b4","4f80a510432c91f0","515cddf3c299a827","5347c43e8aef400f","53b52be7c82f20eb","549b563d9a01e83b","54dde1c339547d94","56f662a331c5fd3c","573ffaa04ced1c92","57d058364f6fe0b4","582f582d827eb0b2","5922ba6111577883","5b992662a4b28c0e","5c579e25d4d8ec40","5ccc961fccc25ac1","5cea4292ff570624","5d531dd54681deb1","613c4f0c3764f6b7","63f75f0801de0381","64f4282d5a6805ff","660077c49cbe358a","6cb5f5b57b8544d3","6d31d7a71fca6ad3","6e1075a087a4999f","7307351966bf5a35","747692010d5138b3","75715be750edfdf0","7608a6b7f79b8456","789e3b93f2fcb412","78c3085ea73725f6","79adb90d64b9382b","7a8305f44a0e1dca","7aa830fe81c201f6","7cb8a01dc56ba21e","7e562feaa7cf6219","7f5f86acd19c5258","7fb158e865165ab5","8088154d5083130a","842ffcba93d3ede0","84c4e071c43b41c6","87b6ad825147f047","89709b4e037f64a0","897ecde9ce02d402","8a60128974fa3726","8d717805c3b8d524","8dde0c7d16f422e8","8e83287c9eaa4b3f","9101a9d48230c6c1","91906614716f3fd2","9254368270a1396d","925c91e71ce7132d","93e86e14170819c1","9d976666e1004b88","9e77e4b978898e0d","a11aef38fa3a2500","a3e22bada641c521","a44dc50bbf86c142","a46bd981e0972118","a568f01a83808f68","a58fa2ebe5e91c6e","a59b81e952088bee","a5f16f2afddf2b97","a76fde8c0dadb8a3","a9db34b6b26963d3","aade5e005c63dca3","abcfdb210d072c27","ac37bc15880ab722","ad95c2cdeba66c03","ade03b448626616e","af535b9fc427db06","afc0be74ef35e882","b1165c7718b780c8","b1bc8f2e98c48d4f","b24c6e2b43392926","b7f4a7e7ff91b7d5","b90544693be327d8","b9a9d3ba42a54968","be9593ba00c726e4","befaf6346b2d9d6f","c28af98551010e94","c2a9ce238b001416","c4acd06004b8cb52","c54c709139c0fcf6","c68661e330bbb71c","c847b0cf4cd80fce","c9154dbc40f98ba0","c95a68ea6b626621","ccaa4fa1b5a4d462","ce9d82b7d4ad2405","cf796c2edb1646de","cfb16d21971557b0","cff50bc109d95778","d03598a9e71e9e56","d0d6c733c03f3b52","d1d44cdde7753b8a","d329ca16878f9667","d3b219baffbc6253","d45caa4dd511ae4f","d4fce80413144338","d561a544c829d499","d72f840a3687726f","d9e198bdb8424b30","dad2ea9a5b2bf398","db074c043e9b053c","db1b50f36e192a17","dcc2a39f78818d28","dd863700cadafaad","dd9088acb1b268a1","df23ec21e882ef51","e0068dbea58458a5","e034e2b369428ed8","e1338c5679cfd30b","e345f6812856d98a","e62254206487c570","e8d6c05c7fd2ada5","e966dcf52a620116","eaf97a84240055cc","ebf3c7c555c30961","f025c003d46d282c","f031e34b83e9fe88","f0c0b1d8a7ebf307","f5d48e601eebdbc2","f871689d8c442494","f87e17e98bf5fde3","f88bae89d3e78c03","f8cf526db4795ece","faae83143d61a83f","fc0c755214b14663","fee273eea8a514bf","ff9d6b81f3ef2efa","ffe7728c25427a24"]}', DEFAULT);
INSERT INTO nightchart.predictions VALUES (1, 1, 'P000004', '64af5a77931a17d0f04459124784a149', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'intellectual disability', '{"ADHD":0.00038038695900191767,"both":0.08941442808755141,"intellectual disability":0.9088735906322376,"other":0.0013315943212091133}', 3.5681028321280204, 0, '[{"rank":1,"supports":"both","contribution":-1.3234296150221196,"ngram":"#fsiq≥60 #fsiq<70 #fsiq<75 #fsiq<80 #fsiq<85 #fsiq<95 #fsiq<110","start_char":485,"end_char":529,"quote":"K-WISC-V로 측정한 전체 지능지수는 60으로 ''매우 낮음'' 수준에 해당한다","sentence":"K-WISC-V로 측정한 전체 지능지수는 60으로 ''매우 낮음'' 수준에 해당한다.","assertion":"present","sentence_start":485,"sentence_end":530,"section":"평가 결과","bearing":"sign"},{"rank":2,"supports":"intellectual disability","contribution":0.47723717969138385,"ngram":"#vci<70 #vci<85 #vci<100","start_char":531,"end_char":545,"quote":"지표 점수는 언어이해 67","sentence":"지표 점수는 언어이해 67, 작업기억 63, 처리속도 68이다.","assertion":"present","sentence_start":531,"sentence_end":566,"section":"평가 결과","bearing":"sign"},{"rank":3,"supports":"both","contribution":-0.2744168039362639,"ngram":"현재 양상 경도 지적 장애 진단 기준 충족","start_char":639,"end_char":667,"quote":"현재의 양상은 경도 지적장애의 진단 기준을 충족한다","sentence":"현재의 양상은 경도 지적장애의 진단 기준을 충족한다.","assertion":"present","sentence_start":639,"sentence_end":668,"section":"종합 소견","bearing":null},{"rank":4,"supports":"both","contribution":-0.2702423072783979,"ngram":"전반 발달 지연","start_char":206,"end_char":219,"quote":"전반적인 발달이 지연되어","sentence":"전반적인 발달이 지연되어 어려서부터 언어치료와 인지치료를 받았다.","assertion":"present","sentence_start":206,"sentence_end":242,"section":"배경 정보","bearing":null},{"rank":5,"supports":"both","contribution":-0.12697877660610693,"ngram":"검사 이틀 걸치 한 차례 휴식 두 진행","start_char":347,"end_char":375,"quote":"검사는 이틀에 걸쳐 한 차례 휴식을 두고 진행되었다","sentence":"검사는 이틀에 걸쳐 한 차례 휴식을 두고 진행되었다.","assertion":"present","sentence_start":347,"sentence_end":376,"section":"행동 관찰","bearing":null},{"rank":6,"supports":"intellectual disability","contribution":0.11291840972001567,"ngram":"인지 능력 사회 적응 능력 모두 유의 저하","start_char":605,"end_char":637,"quote":"인지 능력과 사회 적응 능력이 모두 유의하게 저하되어 있다","sentence":"인지 능력과 사회 적응 능력이 모두 유의하게 저하되어 있다.","assertion":"present","sentence_start":605,"sentence_end":638,"section":"종합 소견","bearing":null},{"rank":7,"supports":"intellectual disability","contribution":0.08111065292737554,"ngram":"기본 신변 처리 아직 어른 감독 필요","start_char":279,"end_char":307,"quote":"기본적인 신변 처리에 아직도 어른의 감독이 필요하다","sentence":"기본적인 신변 처리에 아직도 어른의 감독이 필요하다.","assertion":"present","sentence_start":279,"sentence_end":308,"section":"배경 정보","bearing":null},{"rank":8,"supports":"both","contribution":-0.07816216787656868,"ngram":"k wisc v bgt","start_char":444,"end_char":457,"quote":"K-WISC-V, BGT","sentence":"K-WISC-V, BGT, HTP, SCT 및 보호자 면담을 실시하였다.","assertion":"present","sentence_start":444,"sentence_end":484,"section":"평가 결과","bearing":null},{"rank":9,"supports":"intellectual disability","contribution":0.03976306199218168,"ngram":"시각 운동 협 응 생활 연령 비하 크 미숙","start_char":567,"end_char":593,"quote":"시각-운동 협응은 생활연령에 비해 크게 미숙하다","sentence":"시각-운동 협응은 생활연령에 비해 크게 미숙하다.","assertion":"present","sentence_start":567,"sentence_end":594,"section":"평가 결과","bearing":null},{"rank":10,"supports":"intellectual disability","contribution":0.03579253252856374,"ngram":"강점 살리 양육 상담 필요","start_char":700,"end_char":725,"quote":"강점을 살릴 수 있도록 양육 상담이 필요하겠다","sentence":"강점을 살릴 수 있도록 양육 상담이 필요하겠다.","assertion":"present","sentence_start":700,"sentence_end":726,"section":"종합 소견","bearing":null}]', 60, NULL, '현재의 양상은 경도 지적장애의 진단 기준을 충족한다.', '[{"measure":"fsiq","value":68.0,"is_current":false,"start_char":320,"end_char":328,"quote":"지능지수는 68"},{"measure":"fsiq","value":60.0,"is_current":true,"start_char":499,"end_char":510,"quote":"전체 지능지수는 60"},{"measure":"vci","value":67.0,"is_current":true,"start_char":538,"end_char":545,"quote":"언어이해 67"},{"measure":"wmi","value":63.0,"is_current":true,"start_char":547,"end_char":554,"quote":"작업기억 63"},{"measure":"psi","value":68.0,"is_current":true,"start_char":556,"end_char":563,"quote":"처리속도 68"}]');
INSERT INTO nightchart.predictions VALUES (1, 2, 'P000009', 'd812249e7039435d8fa39378bde334ff', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'other', '{"ADHD":0.00026875420358964114,"both":0.00021951320479087798,"intellectual disability":0.0002785220613882445,"other":0.9992332105302313}', 2.8674484773327835, 0.029629629629629672, '[{"rank":1,"supports":"other","contribution":3.024103705512344,"ngram":"#fsiq≥60 #fsiq≥70 #fsiq≥75 #fsiq≥80 #fsiq≥85 #fsiq≥95 #fsiq≥110","start_char":321,"end_char":348,"quote":"2년 전 평가 당시 지능지수는 112로 보고되었다","sentence":"2년 전 평가 당시 지능지수는 112로 보고되었다.","assertion":"present","sentence_start":321,"sentence_end":349,"section":"History","bearing":"against_other"},{"rank":2,"supports":"other","contribution":0.8218787128375488,"ngram":"성적 양호 기분 가라앉 뒤 떨어지","start_char":218,"end_char":245,"quote":"성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌다","sentence":"성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌다.","assertion":"present","sentence_start":218,"sentence_end":246,"section":"History","bearing":null},{"rank":3,"supports":"other","contribution":0.6622755800551143,"ngram":"코너스 평정 척도 t 정상 범위","start_char":498,"end_char":520,"quote":"코너스 평정척도는 53T로 정상 범위이다","sentence":"코너스 평정척도는 53T로 정상 범위이다.","assertion":"present","sentence_start":498,"sentence_end":521,"section":"Results","bearing":null},{"rank":4,"supports":"other","contribution":0.3911312092021313,"ngram":"최근 받 시력 청력 검사 결과 정상","start_char":137,"end_char":163,"quote":"최근 받은 시력 및 청력 검사 결과는 정상이었다","sentence":"최근 받은 시력 및 청력 검사 결과는 정상이었다.","assertion":"present","sentence_start":137,"sentence_end":164,"section":"History","bearing":null},{"rank":5,"supports":"other","contribution":0.11534199946081322,"ngram":"k wisc v bgt","start_char":457,"end_char":470,"quote":"K-WISC-V, BGT","sentence":"K-WISC-V, BGT, HTP, SCT 및 보호자 면담을 실시하였다.","assertion":"present","sentence_start":457,"sentence_end":497,"section":"Results","bearing":null},{"rank":6,"supports":"intellectual disability","contribution":-0.07468489268026562,"ngram":"자신 탓 말 자주","start_char":413,"end_char":430,"quote":"자신을 탓하는 말을 자주 하였다","sentence":"기운이 없어 보였고 자신을 탓하는 말을 자주 하였다.","assertion":"present","sentence_start":402,"sentence_end":431,"section":"Behavior","bearing":null},{"rank":7,"supports":"other","contribution":0.06755349905152926,"ngram":"아동 초등 학교 재학 중","start_char":106,"end_char":122,"quote":"아동은 초등학교에 재학 중이며","sentence":"아동은 초등학교에 재학 중이며 주 양육자는 할머니이다.","assertion":"present","sentence_start":106,"sentence_end":136,"section":"History","bearing":null},{"rank":8,"supports":"other","contribution":0.0329939455747427,"ngram":"만 남 치료 계획 세우 종합 심리 검사 받","start_char":58,"end_char":95,"quote":"만 9세 남아로 치료 계획을 세우기 위해 종합심리검사를 받게 되었다","sentence":"만 9세 남아로 치료 계획을 세우기 위해 종합심리검사를 받게 되었다.","assertion":"present","sentence_start":58,"sentence_end":96,"section":"Referral","bearing":null},{"rank":9,"supports":"other","contribution":0.01526574984550549,"ngram":"최근 기능 저 의 욕 활력 저하 비롯 보이","start_char":557,"end_char":592,"quote":"최근의 기능 저하는 의욕과 활력의 저하에서 비롯된 것으로 보인다","sentence":"최근의 기능 저하는 의욕과 활력의 저하에서 비롯된 것으로 보인다.","assertion":"present","sentence_start":557,"sentence_end":593,"section":"Summary","bearing":null},{"rank":10,"supports":"intellectual disability","contribution":-0.010661532591576412,"ngram":"과제 수행 오른손 사용","start_char":360,"end_char":378,"quote":"과제 수행에는 오른손을 사용하였다","sentence":"과제 수행에는 오른손을 사용하였다.","assertion":"present","sentence_start":360,"sentence_end":379,"section":"Behavior","bearing":null}]', 112, NULL, '우울장애', '[{"measure":"fsiq","value":112.0,"is_current":false,"start_char":332,"end_char":341,"quote":"지능지수는 112"}]');
INSERT INTO nightchart.predictions VALUES (1, 3, 'P000008', '3dd59c4302c80d641e6b42481b38b5aa', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'both', '{"ADHD":0.0007000706208548602,"both":0.9757244984747708,"intellectual disability":0.02252523376500745,"other":0.0010501971393667659}', -1.0425524993927522, 0.006896551724137945, '[{"rank":1,"supports":"both","contribution":2.1540403767510288,"ngram":"검사 결과 면담 종합 때 경도 지적 발달 장애 adhd 해당 보이","start_char":591,"end_char":638,"quote":"검사 결과와 면담을 종합할 때 경도 지적발달장애 및 ADHD에 해당하는 것으로 보인다","sentence":"검사 결과와 면담을 종합할 때 경도 지적발달장애 및 ADHD에 해당하는 것으로 보인다.","assertion":"present","sentence_start":591,"sentence_end":639,"section":"요약 및 제언","bearing":"sign"},{"rank":2,"supports":"both","contribution":1.1379291515836922,"ngram":"반응 시간 편차 크 지속 주의력 저하 시사","start_char":477,"end_char":511,"quote":"CAT에서 반응시간 편차가 커 지속적 주의력의 저하가 시사된다","sentence":"CAT에서 반응시간 편차가 커 지속적 주의력의 저하가 시사된다.","assertion":"present","sentence_start":477,"sentence_end":512,"section":"검사 결과","bearing":"sign"},{"rank":3,"supports":"both","contribution":1.084070486882817,"ngram":"#fsiq<60 #fsiq<70 #fsiq<75 #fsiq<80 #fsiq<85 #fsiq<95 #fsiq<110","start_char":434,"end_char":445,"quote":"FSIQ\t59\t0.3","sentence":"FSIQ\t59\t0.3","assertion":"present","sentence_start":434,"sentence_end":445,"section":"검사 결과","bearing":"sign"},{"rank":4,"supports":"both","contribution":0.2715898476087688,"ngram":"#adaptive<60 #adaptive<70 #adaptive<80 #adaptive<90","start_char":446,"end_char":475,"quote":"바인랜드 적응행동척도의 적응행동 조합점수는 59점이다","sentence":"바인랜드 적응행동척도의 적응행동 조합점수는 59점이다.","assertion":"present","sentence_start":446,"sentence_end":476,"section":"검사 결과","bearing":null},{"rank":5,"supports":"both","contribution":0.14396285937080922,"ngram":"인지 능력 사회 적응 능력 모두 유의 저하","start_char":525,"end_char":557,"quote":"인지 능력과 사회 적응 능력이 모두 유의하게 저하되어 있다","sentence":"인지 능력과 사회 적응 능력이 모두 유의하게 저하되어 있다.","assertion":"present","sentence_start":525,"sentence_end":558,"section":"요약 및 제언","bearing":null},{"rank":6,"supports":"intellectual disability","contribution":-0.11028557279628723,"ngram":"#wmi<70 #wmi<85 #wmi<100","start_char":412,"end_char":422,"quote":"WMI\t55\t0.1","sentence":"WMI\t55\t0.1","assertion":"present","sentence_start":412,"sentence_end":422,"section":"검사 결과","bearing":null},{"rank":7,"supports":"both","contribution":0.10232160021401306,"ngram":"식사 중 가만히 앉 못","start_char":191,"end_char":211,"quote":"식사 중에도 가만히 앉아 있지 못한다","sentence":"식사 중에도 가만히 앉아 있지 못한다.","assertion":"present","sentence_start":191,"sentence_end":212,"section":"개인력","bearing":null},{"rank":8,"supports":"intellectual disability","contribution":-0.0931198308258553,"ngram":"최근 받 시력 청력 검사 결과 정상","start_char":163,"end_char":189,"quote":"최근 받은 시력 및 청력 검사 결과는 정상이었다","sentence":"최근 받은 시력 및 청력 검사 결과는 정상이었다.","assertion":"present","sentence_start":163,"sentence_end":190,"section":"개인력","bearing":null},{"rank":9,"supports":"intellectual disability","contribution":-0.07265005637949558,"ngram":"#psi<70 #psi<85 #psi<100","start_char":423,"end_char":433,"quote":"PSI\t63\t0.7","sentence":"PSI\t63\t0.7","assertion":"present","sentence_start":423,"sentence_end":433,"section":"검사 결과","bearing":null},{"rank":10,"supports":"both","contribution":0.067730911705909,"ngram":"#vci≥70 #vci<85 #vci<100","start_char":383,"end_char":391,"quote":"VCI\t70\t2","sentence":"VCI\t70\t2","assertion":"present","sentence_start":383,"sentence_end":391,"section":"검사 결과","bearing":null}]', 59, 59, '검사 결과와 면담을 종합할 때 경도 지적발달장애 및 ADHD에 해당하는 것으로 보인다.', '[{"measure":"vci","value":70.0,"is_current":true,"start_char":383,"end_char":389,"quote":"VCI\t70"},{"measure":"vsi","value":61.0,"is_current":true,"start_char":392,"end_char":398,"quote":"VSI\t61"},{"measure":"fri","value":71.0,"is_current":true,"start_char":403,"end_char":409,"quote":"FRI\t71"},{"measure":"wmi","value":55.0,"is_current":true,"start_char":412,"end_char":418,"quote":"WMI\t55"},{"measure":"psi","value":63.0,"is_current":true,"start_char":423,"end_char":429,"quote":"PSI\t63"},{"measure":"fsiq","value":59.0,"is_current":true,"start_char":434,"end_char":441,"quote":"FSIQ\t59"},{"measure":"adaptive_composite","value":59.0,"is_current":true,"start_char":459,"end_char":472,"quote":"적응행동 조합점수는 59"}]');
INSERT INTO nightchart.predictions VALUES (1, 5, 'P000006', 'fa6832e210c5f56f1a6e12e5f3d92302', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'other', '{"ADHD":0.003256959852931297,"both":0.0005138151185386556,"intellectual disability":0.0004853407487777219,"other":0.9957438842797525}', 3.460512734497686, 0.02547770700636942, '[{"rank":1,"supports":"other","contribution":1.5067770666882032,"ngram":"성적 양호 기분 가라앉 뒤 떨어지","start_char":238,"end_char":265,"quote":"성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌음","sentence":"성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌음","assertion":"present","sentence_start":238,"sentence_end":265,"section":"과거력 및 가족력","bearing":"against_other"},{"rank":2,"supports":"other","contribution":0.5062649979873972,"ngram":"코너스 평정 척도 t 정상 범위","start_char":685,"end_char":706,"quote":"코너스 평정척도는 43T로 정상 범위임","sentence":"코너스 평정척도는 43T로 정상 범위임","assertion":"present","sentence_start":685,"sentence_end":706,"section":"검사 결과","bearing":"against_other"},{"rank":3,"supports":"ADHD","contribution":-0.17123595597381142,"ngram":"검사 오후 조용 검 사실 진행","start_char":376,"end_char":399,"quote":"검사는 오후에 조용한 검사실에서 진행되었음","sentence":"검사는 오후에 조용한 검사실에서 진행되었음","assertion":"present","sentence_start":376,"sentence_end":399,"section":"행동 관찰","bearing":null},{"rank":4,"supports":"other","contribution":0.11644292708339878,"ngram":"처리 속도 평균","start_char":608,"end_char":626,"quote":"처리속도  103  58   평균","sentence":"처리속도  103  58   평균","assertion":"present","sentence_start":608,"sentence_end":626,"section":"검사 결과","bearing":null},{"rank":5,"supports":"other","contribution":0.10443826388946174,"ngram":"최근 기능 저 우울 기분 비롯 보임","start_char":739,"end_char":769,"quote":"최근의 기능 저하는 우울한 기분에서 비롯된 것으로 보임","sentence":"최근의 기능 저하는 우울한 기분에서 비롯된 것으로 보임","assertion":"present","sentence_start":739,"sentence_end":769,"section":"요약","bearing":null},{"rank":6,"supports":"other","contribution":0.0845087288340179,"ngram":"#fsiq≥60 #fsiq≥70 #fsiq≥75 #fsiq≥80 #fsiq≥85 #fsiq≥95 #fsiq<110","start_char":627,"end_char":645,"quote":"전체척도  104  61   평균","sentence":"전체척도  104  61   평균","assertion":"present","sentence_start":627,"sentence_end":645,"section":"검사 결과","bearing":null},{"rank":7,"supports":"other","contribution":0.05604954978335859,"ngram":"#wmi≥70 #wmi≥85 #wmi≥100","start_char":589,"end_char":607,"quote":"작업기억  102  55   평균","sentence":"작업기억  102  55   평균","assertion":"present","sentence_start":589,"sentence_end":607,"section":"검사 결과","bearing":null},{"rank":8,"supports":"ADHD","contribution":-0.05486125879490327,"ngram":"사회 성숙 검사 사회 지수 sq 평균 수준","start_char":648,"end_char":682,"quote":"사회성숙도검사에서 사회지수(SQ)는 106으로 ''평균'' 수준임","sentence":"사회성숙도검사에서 사회지수(SQ)는 106으로 ''평균'' 수준임","assertion":"present","sentence_start":648,"sentence_end":682,"section":"검사 결과","bearing":null},{"rank":9,"supports":"ADHD","contribution":-0.042397287883847556,"ngram":"자신 탓 말 자주","start_char":435,"end_char":452,"quote":"자신을 탓하는 말을 자주 하였음","sentence":"기운이 없어 보였고 자신을 탓하는 말을 자주 하였음","assertion":"present","sentence_start":424,"sentence_end":452,"section":"행동 관찰","bearing":null},{"rank":10,"supports":"ADHD","contribution":-0.03439136771617793,"ngram":"어휘 연령 적절","start_char":464,"end_char":477,"quote":"어휘도 연령에 적절하였음","sentence":"발음이 정확하고 어휘도 연령에 적절하였음","assertion":"present","sentence_start":455,"sentence_end":477,"section":"행동 관찰","bearing":null}]', 104, 106, '우울증', '[{"measure":"vci","value":103.0,"is_current":true,"start_char":532,"end_char":541,"quote":"언어이해  103"},{"measure":"vsi","value":99.0,"is_current":true,"start_char":551,"end_char":559,"quote":"시공간   99"},{"measure":"fri","value":101.0,"is_current":true,"start_char":570,"end_char":579,"quote":"유동추론  101"},{"measure":"wmi","value":102.0,"is_current":true,"start_char":589,"end_char":598,"quote":"작업기억  102"},{"measure":"psi","value":103.0,"is_current":true,"start_char":608,"end_char":617,"quote":"처리속도  103"},{"measure":"fsiq","value":104.0,"is_current":true,"start_char":627,"end_char":636,"quote":"전체척도  104"},{"measure":"sq","value":106.0,"is_current":true,"start_char":658,"end_char":671,"quote":"사회지수(SQ)는 106"}]');
INSERT INTO nightchart.predictions VALUES (1, 6, 'P000005', 'd5daeabc1a1ccce18a7db09944eef12f', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'ADHD', '{"ADHD":0.9648774847438147,"both":0.0012792451652636064,"intellectual disability":0.0006547943959902194,"other":0.03318847569493151}', 0.18753799309038355, 0.022556390977443663, '[{"rank":1,"supports":"ADHD","contribution":0.7666944912378066,"ngram":"과제 미루 끝 내지 못","start_char":216,"end_char":232,"quote":"과제를 미루다가 끝내지 못한다","sentence":"과제를 미루다가 끝내지 못한다.","assertion":"present","sentence_start":216,"sentence_end":233,"section":"병력","bearing":"sign"},{"rank":2,"supports":"ADHD","contribution":0.7484360716698031,"ngram":"부모 교사 평정 부주의 증상 임상 범위 해당","start_char":545,"end_char":576,"quote":"부모와 교사 평정에서 부주의 증상이 임상 범위에 해당한다","sentence":"부모와 교사 평정에서 부주의 증상이 임상 범위에 해당한다.","assertion":"present","sentence_start":545,"sentence_end":577,"section":"Results","bearing":"sign"},{"rank":3,"supports":"ADHD","contribution":0.6594775309365032,"ngram":"adhd","start_char":623,"end_char":627,"quote":"ADHD","sentence":"ADHD","assertion":"present","sentence_start":623,"sentence_end":627,"section":"진단적 인상","bearing":"sign"},{"rank":4,"supports":"ADHD","contribution":0.5767112856330268,"ngram":"주의 집중 어려움 가정 학교 오래 지속","start_char":582,"end_char":610,"quote":"주의 집중의 어려움이 가정과 학교에서 오래 지속되어","sentence":"주의 집중의 어려움이 가정과 학교에서 오래 지속되어 왔다.","assertion":"present","sentence_start":582,"sentence_end":614,"section":"요약","bearing":"sign"},{"rank":5,"supports":"ADHD","contribution":0.3074314820946138,"ngram":"후반부 갈수록 집중력 급격히 떨어지 주의 환기","start_char":320,"end_char":358,"quote":"후반부로 갈수록 집중력이 급격히 떨어져 여러 번 주의를 환기해야 했다","sentence":"후반부로 갈수록 집중력이 급격히 떨어져 여러 번 주의를 환기해야 했다.","assertion":"present","sentence_start":320,"sentence_end":359,"section":"Behavior","bearing":"sign"},{"rank":6,"supports":"other","contribution":-0.22372596687430613,"ngram":"주 양육자 어머니","start_char":91,"end_char":103,"quote":"주 양육자는 어머니이다","sentence":"아동은 초등학교에 재학 중이며 주 양육자는 어머니이다.","assertion":"present","sentence_start":74,"sentence_end":104,"section":"병력","bearing":null},{"rank":7,"supports":"ADHD","contribution":0.1646824097497409,"ngram":"부르 들 않 듯하","start_char":184,"end_char":197,"quote":"불러도 듣지 않는 듯하고","sentence":"불러도 듣지 않는 듯하고 방금 들은 말을 잘 잊어버린다.","assertion":"present","sentence_start":184,"sentence_end":215,"section":"병력","bearing":null},{"rank":8,"supports":"other","contribution":-0.09186187553062836,"ngram":"k wisc v bgt","start_char":391,"end_char":404,"quote":"K-WISC-V, BGT","sentence":"K-WISC-V, BGT, HTP, SCT 및 보호자 면담을 실시하였다.","assertion":"present","sentence_start":391,"sentence_end":431,"section":"Results","bearing":null},{"rank":9,"supports":"ADHD","contribution":0.08167952181321034,"ngram":"새롭 과제 요령 금방 파악","start_char":360,"end_char":380,"quote":"새로운 과제의 요령을 금방 파악하였다","sentence":"새로운 과제의 요령을 금방 파악하였다.","assertion":"present","sentence_start":360,"sentence_end":381,"section":"Behavior","bearing":null},{"rank":10,"supports":"ADHD","contribution":0.08050842125900448,"ngram":"#fsiq≥60 #fsiq≥70 #fsiq≥75 #fsiq≥80 #fsiq≥85 #fsiq≥95 #fsiq≥110","start_char":432,"end_char":474,"quote":"K-WISC-V로 측정한 전체 지능은 110으로 ''평균 상'' 수준에 해당한다","sentence":"K-WISC-V로 측정한 전체 지능은 110으로 ''평균 상'' 수준에 해당한다.","assertion":"present","sentence_start":432,"sentence_end":475,"section":"Results","bearing":null}]', 110, 95, 'ADHD', '[{"measure":"fsiq","value":110.0,"is_current":true,"start_char":446,"end_char":456,"quote":"전체 지능은 110"},{"measure":"vci","value":112.0,"is_current":true,"start_char":476,"end_char":488,"quote":"언어이해 지표는 112"},{"measure":"wmi","value":98.0,"is_current":true,"start_char":490,"end_char":501,"quote":"작업기억 지표는 98"},{"measure":"psi","value":98.0,"is_current":true,"start_char":503,"end_char":514,"quote":"처리속도 지표는 98"},{"measure":"sq","value":95.0,"is_current":true,"start_char":530,"end_char":536,"quote":"SQ는 95"}]');
INSERT INTO nightchart.predictions VALUES (1, 7, 'P000004', '5c4c14aaa74b8869b28c63e3d794dab7', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'intellectual disability', '{"ADHD":0.00005948263377316979,"both":0.006163436535231398,"intellectual disability":0.9933542338169902,"other":0.0004228470140053335}', 4.084645498131255, 0, '[{"rank":1,"supports":"intellectual disability","contribution":1.7751305875413768,"ngram":"지적 능력 제한 일상 생활 지속 지원 필요","start_char":554,"end_char":585,"quote":"지적 능력의 제한으로 일상생활에 지속적인 지원이 필요하다","sentence":"지적 능력의 제한으로 일상생활에 지속적인 지원이 필요하다.","assertion":"present","sentence_start":554,"sentence_end":586,"section":"Summary","bearing":"sign"},{"rank":2,"supports":"both","contribution":-0.9589664302147262,"ngram":"#fsiq≥60 #fsiq<70 #fsiq<75 #fsiq<80 #fsiq<85 #fsiq<95 #fsiq<110","start_char":388,"end_char":404,"quote":"지능검사 결과 전체 IQ 60","sentence":"지능검사 결과 전체 IQ 60, 백분위 0.4로 ''매우 낮음'' 수준이다.","assertion":"present","sentence_start":388,"sentence_end":428,"section":"결과","bearing":"sign"},{"rank":3,"supports":"both","contribution":-0.5652135075328154,"ngram":"보호자 보고 적응 기능 매우 낮 수준 sq 이다","start_char":472,"end_char":507,"quote":"보호자가 보고한 적응 기능은 ''매우 낮음'' 수준(SQ 59)이다","sentence":"보호자가 보고한 적응 기능은 ''매우 낮음'' 수준(SQ 59)이다.","assertion":"present","sentence_start":472,"sentence_end":508,"section":"결과","bearing":"sign"},{"rank":4,"supports":"intellectual disability","contribution":0.46336850398261525,"ngram":"#vci<70 #vci<85 #vci<100","start_char":429,"end_char":440,"quote":"언어이해 지표는 61","sentence":"언어이해 지표는 61, 작업기억 지표는 69, 처리속도 지표는 61점이었다.","assertion":"present","sentence_start":429,"sentence_end":471,"section":"결과","bearing":null},{"rank":5,"supports":"intellectual disability","contribution":0.149170595235096,"ngram":"간단 지시 이해 못","start_char":315,"end_char":331,"quote":"간단한 지시도 이해하지 못하여","sentence":"간단한 지시도 이해하지 못하여 쉬운 말로 반복해 설명해야 했다.","assertion":"present","sentence_start":315,"sentence_end":350,"section":"태도","bearing":null},{"rank":6,"supports":"both","contribution":-0.03477324066630814,"ngram":"반복 가르치 습득 매우 느리","start_char":215,"end_char":234,"quote":"반복해 가르쳐도 습득이 매우 느리다","sentence":"한 자리 수 덧셈도 서툴고 반복해 가르쳐도 습득이 매우 느리다.","assertion":"present","sentence_start":200,"sentence_end":235,"section":"History","bearing":null},{"rank":7,"supports":"intellectual disability","contribution":0.02877372198049314,"ngram":"전반 발달 지연","start_char":236,"end_char":249,"quote":"전반적인 발달이 지연되어","sentence":"전반적인 발달이 지연되어 어려서부터 언어치료와 인지치료를 받았다.","assertion":"present","sentence_start":236,"sentence_end":272,"section":"History","bearing":null},{"rank":8,"supports":"both","contribution":-0.010422466180224937,"ngram":"r o 경도 지적 장애","start_char":592,"end_char":605,"quote":"R/o 경도의 지적 장애","sentence":"R/o 경도의 지적 장애","assertion":"possible","sentence_start":592,"sentence_end":605,"section":"Imp","bearing":null},{"rank":9,"supports":"both","contribution":-0.01003929497095224,"ngram":"만 남 치료 계획 세우 심리 평가 의뢰","start_char":35,"end_char":70,"quote":"만 12세 남아로 치료 계획을 세우기 위해 심리평가가 의뢰되었다","sentence":"만 12세 남아로 치료 계획을 세우기 위해 심리평가가 의뢰되었다.","assertion":"present","sentence_start":35,"sentence_end":71,"section":"Referral","bearing":null},{"rank":10,"supports":"both","contribution":-0.008486096680931685,"ngram":"사회 영역 적응 기능 모두 현저히 낮","start_char":519,"end_char":543,"quote":"사회화 영역의 적응 기능이 모두 현저히 낮다","sentence":"의사소통, 자조, 사회화 영역의 적응 기능이 모두 현저히 낮다.","assertion":"present","sentence_start":509,"sentence_end":544,"section":"결과","bearing":null}]', 60, 59, 'R/o 경도의 지적 장애', '[{"measure":"fsiq","value":60.0,"is_current":true,"start_char":396,"end_char":404,"quote":"전체 IQ 60"},{"measure":"vci","value":61.0,"is_current":true,"start_char":429,"end_char":440,"quote":"언어이해 지표는 61"},{"measure":"wmi","value":69.0,"is_current":true,"start_char":442,"end_char":453,"quote":"작업기억 지표는 69"},{"measure":"psi","value":61.0,"is_current":true,"start_char":455,"end_char":466,"quote":"처리속도 지표는 61"},{"measure":"sq","value":59.0,"is_current":true,"start_char":499,"end_char":504,"quote":"SQ 59"}]');
INSERT INTO nightchart.predictions VALUES (1, 8, 'P000003', 'd5a1c7fd94e6d62eb808246e01077a19', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'ADHD', '{"ADHD":0.9831390654483503,"both":0.0021435117866471427,"intellectual disability":0.0008357974830979365,"other":0.013881625281904756}', 0.8022671501490972, 0.040000000000000036, '[{"rank":1,"supports":"ADHD","contribution":1.708815381487188,"ngram":"주의력 결핍 과잉 행동 장애 adhd 가 경과 관찰 필요","start_char":583,"end_char":620,"quote":"주의력결핍/과잉행동장애(ADHD)가 의심되어 경과 관찰이 필요합니다","sentence":"주의력결핍/과잉행동장애(ADHD)가 의심되어 경과 관찰이 필요합니다.","assertion":"possible","sentence_start":583,"sentence_end":621,"section":null,"bearing":"sign"},{"rank":2,"supports":"ADHD","contribution":0.7821154600615757,"ngram":"주의 집중 어려움 상황 일관 나타나","start_char":551,"end_char":581,"quote":"주의 집중의 어려움이 여러 상황에서 일관되게 나타납니다","sentence":"주의 집중의 어려움이 여러 상황에서 일관되게 나타납니다.","assertion":"present","sentence_start":551,"sentence_end":582,"section":null,"bearing":"sign"},{"rank":3,"supports":"ADHD","contribution":0.4857816998698617,"ngram":"adhd 평정 척도 절 단점 넘","start_char":495,"end_char":521,"quote":"ADHD 평정척도는 26점으로 절단점을 넘습니다","sentence":"ADHD 평정척도는 26점으로 절단점을 넘습니다.","assertion":"present","sentence_start":495,"sentence_end":522,"section":null,"bearing":null},{"rank":4,"supports":"ADHD","contribution":0.38071054903009116,"ngram":"#fsiq≥60 #fsiq≥70 #fsiq≥75 #fsiq≥80 #fsiq≥85 #fsiq≥95 #fsiq<110","start_char":419,"end_char":455,"quote":"현재의 지적 기능은 ''평균'' 수준(IQ 109)으로 평가되었습니다","sentence":"현재의 지적 기능은 ''평균'' 수준(IQ 109)으로 평가되었습니다.","assertion":"present","sentence_start":419,"sentence_end":456,"section":null,"bearing":null},{"rank":5,"supports":"other","contribution":-0.23153530513271958,"ngram":"주 양육자 어머니","start_char":89,"end_char":102,"quote":"주 양육자는 어머니입니다","sentence":"아동은 초등학교에 재학 중이며 주 양육자는 어머니입니다.","assertion":"present","sentence_start":72,"sentence_end":103,"section":null,"bearing":null},{"rank":6,"supports":"other","contribution":-0.20129538525703805,"ngram":"알레르기 비염 소아 청소년 치료 받 적","start_char":169,"end_char":200,"quote":"알레르기 비염으로 소아청소년과에서 치료받은 적이 있습니다","sentence":"알레르기 비염으로 소아청소년과에서 치료받은 적이 있습니다.","assertion":"present","sentence_start":169,"sentence_end":201,"section":null,"bearing":null},{"rank":7,"supports":"ADHD","contribution":0.15151088463234658,"ngram":"질문 놓치 되묻 일 잦","start_char":362,"end_char":381,"quote":"질문을 놓쳐 되묻는 일이 잦았습니다","sentence":"질문을 놓쳐 되묻는 일이 잦았습니다.","assertion":"present","sentence_start":362,"sentence_end":382,"section":null,"bearing":null},{"rank":8,"supports":"ADHD","contribution":0.1075615030511429,"ngram":"검사 오전 조용 검 사실 진행","start_char":335,"end_char":360,"quote":"검사는 오전에 조용한 검사실에서 진행되었습니다","sentence":"검사는 오전에 조용한 검사실에서 진행되었습니다.","assertion":"present","sentence_start":335,"sentence_end":361,"section":null,"bearing":null},{"rank":9,"supports":"ADHD","contribution":0.09745213447321446,"ngram":"보호자 보고 사회 적응 능력 평균 수준 sq 입","start_char":457,"end_char":493,"quote":"보호자가 보고한 사회 적응 능력은 ''평균'' 수준(SQ 94)입니다","sentence":"보호자가 보고한 사회 적응 능력은 ''평균'' 수준(SQ 94)입니다.","assertion":"present","sentence_start":457,"sentence_end":494,"section":null,"bearing":null},{"rank":10,"supports":"ADHD","contribution":0.034920158561638145,"ngram":"참을성 부족 자주 다 칩","start_char":226,"end_char":243,"quote":"참을성이 부족하여 자주 다칩니다","sentence":"참을성이 부족하여 자주 다칩니다.","assertion":"present","sentence_start":226,"sentence_end":244,"section":null,"bearing":null}]', 109, 94, '주의력결핍/과잉행동장애(ADHD)가 의심되어 경과 관찰이 필요합니다.', '[{"measure":"fsiq","value":109.0,"is_current":true,"start_char":438,"end_char":444,"quote":"IQ 109"},{"measure":"sq","value":94.0,"is_current":true,"start_char":484,"end_char":489,"quote":"SQ 94"}]');
INSERT INTO nightchart.predictions VALUES (1, 9, 'P000002', '73f1e3a6d048f9e0e541c3e087e8bac3', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'intellectual disability', '{"ADHD":0.00018537857452588294,"both":0.0578223801270298,"intellectual disability":0.937709170348246,"other":0.004283070950198396}', 3.4857752783667957, 0.08163265306122447, '[{"rank":1,"supports":"both","contribution":-0.8131909476337157,"ngram":"#fsiq<60 #fsiq<70 #fsiq<75 #fsiq<80 #fsiq<85 #fsiq<95 #fsiq<110","start_char":898,"end_char":937,"quote":"his Full Scale IQ was 59 (95% CI 55-65)","sentence":"On the WISC-V, his Full Scale IQ was 59 (95% CI 55-65), in the extremely low range.","assertion":"present","sentence_start":883,"sentence_end":966,"section":null,"bearing":"sign"},{"rank":2,"supports":"both","contribution":-0.34217098841660554,"ngram":"#adaptive≥60 #adaptive<70 #adaptive<80 #adaptive<90","start_char":967,"end_char":1030,"quote":"Adaptive behavior was rated extremely low (Vineland-3 ABC = 65)","sentence":"Adaptive behavior was rated extremely low (Vineland-3 ABC = 65).","assertion":"present","sentence_start":967,"sentence_end":1031,"section":null,"bearing":"sign"},{"rank":3,"supports":"intellectual disability","contribution":0.19956428381837676,"ngram":"intellectual adaptive functioning both well below age level","start_char":1121,"end_char":1188,"quote":"Intellectual and adaptive functioning are both well below age level","sentence":"Intellectual and adaptive functioning are both well below age level, with onset in the developmental period.","assertion":"present","sentence_start":1121,"sentence_end":1229,"section":null,"bearing":null},{"rank":4,"supports":"intellectual disability","contribution":0.1681138558698932,"ngram":"score based standard administration","start_char":838,"end_char":881,"quote":"Scores are based on standard administration","sentence":"Scores are based on standard administration.","assertion":"present","sentence_start":838,"sentence_end":882,"section":null,"bearing":null},{"rank":5,"supports":"both","contribution":-0.1228813009436666,"ngram":"social communication deficit rigid interest date early childhood","start_char":1230,"end_char":1305,"quote":"Social communication deficits and rigid interests date from early childhood","sentence":"Social communication deficits and rigid interests date from early childhood.","assertion":"present","sentence_start":1230,"sentence_end":1306,"section":null,"bearing":null},{"rank":6,"supports":"intellectual disability","contribution":0.11719381129823536,"ngram":"further care left treating physician","start_char":1394,"end_char":1440,"quote":"Further care is left to the treating physician","sentence":"Further care is left to the treating physician.","assertion":"present","sentence_start":1394,"sentence_end":1441,"section":null,"bearing":null},{"rank":7,"supports":"both","contribution":-0.0961357161559096,"ngram":"wisc v parent questionnaire","start_char":800,"end_char":836,"quote":"the WISC-V and parent questionnaires","sentence":"Measures included a clinical interview, the WISC-V and parent questionnaires.","assertion":"present","sentence_start":760,"sentence_end":837,"section":null,"bearing":null},{"rank":8,"supports":"intellectual disability","contribution":0.06438760934090393,"ngram":"mild intellectual disability autism spectrum disorder","start_char":1307,"end_char":1392,"quote":"He meets DSM-5 criteria for mild intellectual disability and autism spectrum disorder","sentence":"He meets DSM-5 criteria for mild intellectual disability and autism spectrum disorder.","assertion":"present","sentence_start":1307,"sentence_end":1393,"section":null,"bearing":null},{"rank":9,"supports":"intellectual disability","contribution":0.020760698513156588,"ngram":"year old boy referred pediatrician assessment","start_char":63,"end_char":134,"quote":"This 13-year-old boy was referred by his pediatrician for an assessment","sentence":"This 13-year-old boy was referred by his pediatrician for an assessment of cognition and behavior.","assertion":"present","sentence_start":63,"sentence_end":161,"section":null,"bearing":null},{"rank":10,"supports":"intellectual disability","contribution":0.011860865309677546,"ngram":"received early intervention delay language motor skill","start_char":310,"end_char":380,"quote":"He received early intervention for delays in language and motor skills","sentence":"He received early intervention for delays in language and motor skills.","assertion":"present","sentence_start":310,"sentence_end":381,"section":null,"bearing":null}]', 59, 65, 'He meets DSM-5 criteria for mild intellectual disability and autism spectrum disorder.', '[{"measure":"fsiq","value":59.0,"is_current":true,"start_char":902,"end_char":922,"quote":"Full Scale IQ was 59"},{"measure":"adaptive_composite","value":65.0,"is_current":true,"start_char":1021,"end_char":1029,"quote":"ABC = 65"}]');
INSERT INTO nightchart.predictions VALUES (1, 10, 'P000001', 'd4412019390062288dbf8ae9fe6910dd', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'scored', NULL, 'other', '{"ADHD":0.005097535499874915,"both":0.0007603977689190901,"intellectual disability":0.0003373152855427072,"other":0.9938047514456633}', 1.8757142055933107, 0.04729729729729726, '[{"rank":1,"supports":"other","contribution":1.8065972659551441,"ngram":"성적 양호 기분 가라앉 뒤 떨어지","start_char":228,"end_char":257,"quote":"성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌습니다","sentence":"성적은 양호하였으나 기분이 가라앉은 뒤로 떨어졌습니다.","assertion":"present","sentence_start":228,"sentence_end":258,"section":null,"bearing":"against_other"},{"rank":2,"supports":"other","contribution":1.4410344152585015,"ngram":"adhd 평정 척도 정상 범위","start_char":548,"end_char":572,"quote":"ADHD 평정척도는 0점으로 정상 범위입니다","sentence":"ADHD 평정척도는 0점으로 정상 범위입니다.","assertion":"present","sentence_start":548,"sentence_end":573,"section":null,"bearing":"against_other"},{"rank":3,"supports":"other","contribution":0.26728165377854884,"ngram":"주요 우울 장애 가능 배제 없","start_char":632,"end_char":655,"quote":"주요우울장애의 가능성을 배제할 수 없습니다","sentence":"주요우울장애의 가능성을 배제할 수 없습니다.","assertion":"possible","sentence_start":632,"sentence_end":656,"section":null,"bearing":null},{"rank":4,"supports":"ADHD","contribution":-0.200400205343139,"ngram":"k vineland ii 의 적응 행동 조합 점수 평균 수준","start_char":505,"end_char":546,"quote":"K-Vineland-II의 적응행동 조합점수는 109로 ''평균'' 수준입니다","sentence":"K-Vineland-II의 적응행동 조합점수는 109로 ''평균'' 수준입니다.","assertion":"present","sentence_start":505,"sentence_end":547,"section":null,"bearing":null},{"rank":5,"supports":"ADHD","contribution":-0.1783909393568383,"ngram":"청소년 본인 면담 보호자 따로 진행","start_char":72,"end_char":100,"quote":"청소년 본인과의 면담은 보호자와 따로 진행하였습니다","sentence":"청소년 본인과의 면담은 보호자와 따로 진행하였습니다.","assertion":"present","sentence_start":72,"sentence_end":101,"section":null,"bearing":null},{"rank":6,"supports":"ADHD","contribution":-0.16781946486202515,"ngram":"겁 많 낯설 상황 회피","start_char":283,"end_char":301,"quote":"겁이 많고 낯선 상황을 회피합니다","sentence":"겁이 많고 낯선 상황을 회피합니다.","assertion":"present","sentence_start":283,"sentence_end":302,"section":null,"bearing":null},{"rank":7,"supports":"other","contribution":0.10443826388946174,"ngram":"최근 기능 저 우울 기분 비롯 보이","start_char":598,"end_char":630,"quote":"최근의 기능 저하는 우울한 기분에서 비롯된 것으로 보입니다","sentence":"최근의 기능 저하는 우울한 기분에서 비롯된 것으로 보입니다.","assertion":"present","sentence_start":598,"sentence_end":631,"section":null,"bearing":null},{"rank":8,"supports":"other","contribution":0.07496958452486603,"ngram":"k wisc v rorschach","start_char":419,"end_char":438,"quote":"K-WISC-V, Rorschach","sentence":"K-WISC-V, Rorschach, BGT 및 보호자 면담을 실시하였습니다.","assertion":"present","sentence_start":419,"sentence_end":462,"section":null,"bearing":null},{"rank":9,"supports":"other","contribution":0.04201535944770422,"ngram":"가정 일관 지지 부모 상담 필요","start_char":657,"end_char":691,"quote":"가정에서 일관되게 지지할 수 있도록 부모 상담이 필요하겠습니다","sentence":"가정에서 일관되게 지지할 수 있도록 부모 상담이 필요하겠습니다.","assertion":"present","sentence_start":657,"sentence_end":692,"section":null,"bearing":null},{"rank":10,"supports":"other","contribution":0.031739738343646,"ngram":"의 욕 없 방 지내","start_char":210,"end_char":226,"quote":"의욕이 없어 방에서만 지냅니다","sentence":"몇 달 전부터 우울하고 의욕이 없어 방에서만 지냅니다.","assertion":"present","sentence_start":197,"sentence_end":227,"section":null,"bearing":null}]', 116, 109, '주요우울장애의 가능성을 배제할 수 없습니다.', '[{"measure":"fsiq","value":116.0,"is_current":true,"start_char":471,"end_char":480,"quote":"전체 IQ 116"},{"measure":"adaptive_composite","value":109.0,"is_current":true,"start_char":520,"end_char":534,"quote":"적응행동 조합점수는 109"}]');
INSERT INTO nightchart.predictions VALUES (1, 11, 'P-empty', '2f0c4e90e01bf3623150bfcbdb876519', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'skipped', 'empty', NULL, NULL, NULL, NULL, '[]', NULL, NULL, NULL, '[]');
INSERT INTO nightchart.predictions VALUES (1, 12, 'P-surgery', '3603d6236a4f9ec0175e352756536b77', 'f0e9c49ea4edb543', '2027-01-10 07:24:46.275061+00', 'needs_review', 'unrecognised', NULL, NULL, NULL, 0.9024390243902439, '[]', NULL, NULL, NULL, '[]');
INSERT INTO nightchart.predictions VALUES (4, 7, 'P000004', '190be0e46e0c05c887b55a0453451ca2', 'ffa9bf07ea5e48ac', '2027-01-10 07:24:55.998218+00', 'scored', NULL, 'intellectual disability', '{"ADHD":9.714436686684152e-6,"both":0.062243963928167285,"intellectual disability":0.9373925074303064,"other":0.00035381420483954825}', -0.27100994486264973, 0.007299270072992692, '[{"rank":1,"supports":"intellectual disability","contribution":1.4680475913988151,"ngram":"#vci<70 #vci<85 #vci<100","start_char":429,"end_char":440,"quote":"언어이해 지표는 61","sentence":"언어이해 지표는 61, 작업기억 지표는 69, 처리속도 지표는 61점이었다.","assertion":"present","sentence_start":429,"sentence_end":471,"section":"결과","bearing":"sign"},{"rank":2,"supports":"both","contribution":-1.2156987946621778,"ngram":"#fsiq≥60 #fsiq<70 #fsiq<75 #fsiq<80 #fsiq<85 #fsiq<95 #fsiq<110","start_char":388,"end_char":404,"quote":"지능검사 결과 전체 IQ 60","sentence":"지능검사 결과 전체 IQ 60, 백분위 0.4로 ''매우 낮음'' 수준이다.","assertion":"present","sentence_start":388,"sentence_end":428,"section":"결과","bearing":"sign"},{"rank":3,"supports":"intellectual disability","contribution":1.1565653749913951,"ngram":"지적 능력 제한 일상 생활 지속 지원 필요","start_char":554,"end_char":585,"quote":"지적 능력의 제한으로 일상생활에 지속적인 지원이 필요하다","sentence":"지적 능력의 제한으로 일상생활에 지속적인 지원이 필요하다.","assertion":"present","sentence_start":554,"sentence_end":586,"section":"Summary","bearing":"sign"},{"rank":4,"supports":"intellectual disability","contribution":1.1520901499730916,"ngram":"간단 지시 이해 못","start_char":315,"end_char":331,"quote":"간단한 지시도 이해하지 못하여","sentence":"간단한 지시도 이해하지 못하여 쉬운 말로 반복해 설명해야 했다.","assertion":"present","sentence_start":315,"sentence_end":350,"section":"태도","bearing":"sign"},{"rank":5,"supports":"both","contribution":-0.767928305824931,"ngram":"#adaptive<60 #adaptive<70 #adaptive<80 #adaptive<90","start_char":472,"end_char":507,"quote":"보호자가 보고한 적응 기능은 ''매우 낮음'' 수준(SQ 59)이다","sentence":"보호자가 보고한 적응 기능은 ''매우 낮음'' 수준(SQ 59)이다.","assertion":"present","sentence_start":472,"sentence_end":508,"section":"결과","bearing":"sign"},{"rank":6,"supports":"intellectual disability","contribution":0.6364117266624849,"ngram":"방과 후 태권 도장 가","start_char":98,"end_char":113,"quote":"방과 후에는 태권도장에 간다","sentence":"아동은 공립 초등학교에 다니며 방과 후에는 태권도장에 간다.","assertion":"present","sentence_start":81,"sentence_end":114,"section":"History","bearing":"against_other"},{"rank":7,"supports":"intellectual disability","contribution":0.616376094753421,"ngram":"보호자 밖 설문지 작성","start_char":294,"end_char":313,"quote":"보호자는 밖에서 설문지를 작성하였다","sentence":"예약 시간에 맞추어 도착하였고 보호자는 밖에서 설문지를 작성하였다.","assertion":"present","sentence_start":277,"sentence_end":314,"section":"태도","bearing":"against_other"},{"rank":8,"supports":"intellectual disability","contribution":0.4045566103320636,"ngram":"임신 중 특이 사항 없","start_char":126,"end_char":145,"quote":"임신 중 특이 사항은 없었다고 한다","sentence":"제왕절개로 태어났고 임신 중 특이 사항은 없었다고 한다.","assertion":"negated","sentence_start":115,"sentence_end":146,"section":"History","bearing":null},{"rank":9,"supports":"both","contribution":-0.2917193591090993,"ngram":"만 남 치료 계획 세우 심리 평가 의뢰","start_char":35,"end_char":70,"quote":"만 12세 남아로 치료 계획을 세우기 위해 심리평가가 의뢰되었다","sentence":"만 12세 남아로 치료 계획을 세우기 위해 심리평가가 의뢰되었다.","assertion":"present","sentence_start":35,"sentence_end":71,"section":"Referral","bearing":null},{"rank":10,"supports":"intellectual disability","contribution":0.19679143332658885,"ngram":"반복 가르치 습득 매우 느리","start_char":215,"end_char":234,"quote":"반복해 가르쳐도 습득이 매우 느리다","sentence":"한 자리 수 덧셈도 서툴고 반복해 가르쳐도 습득이 매우 느리다.","assertion":"present","sentence_start":200,"sentence_end":235,"section":"History","bearing":null}]', 60, 59, 'R/o 경도의 지적 장애', '[{"measure":"fsiq","value":60.0,"is_current":true,"start_char":396,"end_char":404,"quote":"전체 IQ 60"},{"measure":"vci","value":61.0,"is_current":true,"start_char":429,"end_char":440,"quote":"언어이해 지표는 61"},{"measure":"wmi","value":69.0,"is_current":true,"start_char":442,"end_char":453,"quote":"작업기억 지표는 69"},{"measure":"psi","value":61.0,"is_current":true,"start_char":455,"end_char":466,"quote":"처리속도 지표는 61"},{"measure":"sq","value":59.0,"is_current":true,"start_char":499,"end_char":504,"quote":"SQ 59"}]');
INSERT INTO nightchart.predictions VALUES (4, 22, 'P000011', 'e63fab3fdd04359843029a058239f0f9', 'ffa9bf07ea5e48ac', '2027-01-10 07:24:55.998218+00', 'scored', NULL, 'both', '{"ADHD":0.0014204666228737903,"both":0.9404563131326154,"intellectual disability":0.057457718637989555,"other":0.0006655016065213023}', -0.22786191065917416, 0.005681818181818232, '[{"rank":1,"supports":"both","contribution":2.7779844041373725,"ngram":"주의력 결핍 과잉 행동 장애 adhd 의 가능","start_char":675,"end_char":710,"quote":"주의력결핍/과잉행동장애(ADHD)의 가능성을 고려할 수 있습니다","sentence":"주의력결핍/과잉행동장애(ADHD)의 가능성을 고려할 수 있습니다.","assertion":"possible","sentence_start":675,"sentence_end":711,"section":null,"bearing":"sign"},{"rank":2,"supports":"both","contribution":1.5202596046425907,"ngram":"#fsiq≥60 #fsiq<70 #fsiq<75 #fsiq<80 #fsiq<85 #fsiq<95 #fsiq<110","start_char":437,"end_char":457,"quote":"K-WISC-V 결과 전체 지능 66","sentence":"K-WISC-V 결과 전체 지능 66, 백분위 1로 ''매우 낮음'' 수준입니다.","assertion":"present","sentence_start":437,"sentence_end":480,"section":null,"bearing":"sign"},{"rank":3,"supports":"intellectual disability","contribution":-1.4443313615242706,"ngram":"지적 능력 제한 일상 생활 상당 지원 필요","start_char":579,"end_char":610,"quote":"지적 능력의 제한으로 일상생활에 상당한 지원이 필요합니다","sentence":"지적 능력의 제한으로 일상생활에 상당한 지원이 필요합니다.","assertion":"present","sentence_start":579,"sentence_end":611,"section":null,"bearing":"sign"},{"rank":4,"supports":"intellectual disability","contribution":-0.9095884206393408,"ngram":"형제 집 살","start_char":156,"end_char":171,"quote":"형제와 한집에 살고 있습니다","sentence":"현재 부모, 형제와 한집에 살고 있습니다.","assertion":"present","sentence_start":149,"sentence_end":172,"section":null,"bearing":"sign"},{"rank":5,"supports":"both","contribution":0.7392094195414981,"ngram":"k ars 절 단점 근접","start_char":526,"end_char":549,"quote":"K-ARS는 18점으로 절단점에 근접합니다","sentence":"K-ARS는 18점으로 절단점에 근접합니다.","assertion":"present","sentence_start":526,"sentence_end":550,"section":null,"bearing":null},{"rank":6,"supports":"intellectual disability","contribution":-0.7309808852160788,"ngram":"#psi<70 #psi<85 #psi<100","start_char":507,"end_char":524,"quote":"처리속도 지표는 59점이었습니다","sentence":"언어이해 지표는 71, 작업기억 지표는 66, 처리속도 지표는 59점이었습니다.","assertion":"present","sentence_start":481,"sentence_end":525,"section":null,"bearing":null},{"rank":7,"supports":"both","contribution":0.7296148991970578,"ngram":"현재 양상 경도 지적 발달 장애 해당 보이","start_char":640,"end_char":673,"quote":"현재의 양상은 경도의 지적발달장애에 해당하는 것으로 보입니다","sentence":"현재의 양상은 경도의 지적발달장애에 해당하는 것으로 보입니다.","assertion":"present","sentence_start":640,"sentence_end":674,"section":null,"bearing":null},{"rank":8,"supports":"both","contribution":0.7200200074049808,"ngram":"분할 주의력 실행 기능 지능 비하 부진","start_char":551,"end_char":576,"quote":"분할주의력과 실행기능이 지능에 비해 부진합니다","sentence":"분할주의력과 실행기능이 지능에 비해 부진합니다.","assertion":"present","sentence_start":551,"sentence_end":577,"section":null,"bearing":null},{"rank":9,"supports":"both","contribution":0.596556877537236,"ngram":"부주의 증상 상황 일관 나타나","start_char":612,"end_char":638,"quote":"부주의 증상이 여러 상황에서 일관되게 나타납니다","sentence":"부주의 증상이 여러 상황에서 일관되게 나타납니다.","assertion":"present","sentence_start":612,"sentence_end":639,"section":null,"bearing":null},{"rank":10,"supports":"intellectual disability","contribution":-0.5916886128471901,"ngram":"과잉 행동 시사 소견 없","start_char":250,"end_char":269,"quote":"과잉행동을 시사하는 소견은 없습니다","sentence":"과잉행동을 시사하는 소견은 없습니다.","assertion":"negated","sentence_start":250,"sentence_end":270,"section":null,"bearing":null}]', 66, NULL, '현재의 양상은 경도의 지적발달장애에 해당하는 것으로 보입니다. 주의력결핍/과잉행동장애(ADHD)의 가능성을 고려할 수 있습니다.', '[{"measure":"fsiq","value":66.0,"is_current":true,"start_char":449,"end_char":457,"quote":"전체 지능 66"},{"measure":"vci","value":71.0,"is_current":true,"start_char":481,"end_char":492,"quote":"언어이해 지표는 71"},{"measure":"wmi","value":66.0,"is_current":true,"start_char":494,"end_char":505,"quote":"작업기억 지표는 66"},{"measure":"psi","value":59.0,"is_current":true,"start_char":507,"end_char":518,"quote":"처리속도 지표는 59"}]');
INSERT INTO nightchart.promotions OVERRIDING SYSTEM VALUE VALUES (1, 'reports', 'f0e9c49ea4edb543', '2027-01-10 07:24:42.346207+00', 'nightchart', 'root@vm', NULL, NULL);
INSERT INTO nightchart.promotions OVERRIDING SYSTEM VALUE VALUES (2, 'items', '3cccc96b33b72a78', '2027-01-10 07:24:44.484891+00', 'nightchart', 'root@vm', 'Built in, and no model was active.', NULL);
INSERT INTO nightchart.promotions OVERRIDING SYSTEM VALUE VALUES (3, 'answers', '8a9d93f8c610ceec', '2027-01-10 07:24:44.484891+00', 'nightchart', 'root@vm', 'Made from the approved keys.', NULL);
INSERT INTO nightchart.promotions OVERRIDING SYSTEM VALUE VALUES (4, 'reports', 'ffa9bf07ea5e48ac', '2027-01-10 07:24:54.671598+00', 'nightchart', 'root@vm', 'A synthetic model', NULL);
INSERT INTO nightchart.run_pools VALUES (1, 'reports', 'f0e9c49ea4edb543', NULL, 12, '2026-03-10 12:00:00+00', 12, 0, 0, 11, 0.038206676000186235, '4', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', 'f2f7a13803ab', '{report_id,patient_id,text,status,authored_at,label,suggested_label,age_years,sex,department,physician}', false, 11, 1);
INSERT INTO nightchart.run_pools VALUES (1, 'items', '3cccc96b33b72a78', NULL, 3, NULL, 3, 0, 0, 3, 0.03691244800006643, '2', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', '294a082245b2', '{instrument,item_id,text}', false, 3, 0);
INSERT INTO nightchart.run_pools VALUES (1, 'answers', '8a9d93f8c610ceec', NULL, 6, '2026-03-01 12:00:00+00', 6, 0, 0, 6, 0.04078178400004617, '1', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', 'f2f7a13803ab', '{response_id,patient_id,instrument,item_id,value,informant,answered_at,age_years,status,department}', false, 6, 0);
INSERT INTO nightchart.run_pools VALUES (2, 'reports', 'ffa9bf07ea5e48ac', NULL, 13, '2026-03-11 12:00:00+00', 1, 1, 1, 2, 0.052760039000077086, '4', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', 'f2f7a13803ab', '{report_id,patient_id,text,status,authored_at,label,suggested_label,age_years,sex,department,physician}', false, 2, 0);
INSERT INTO nightchart.run_pools VALUES (2, 'items', '3cccc96b33b72a78', NULL, 3, NULL, 0, 0, 0, 0, 0.02818561000003683, '2', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', '294a082245b2', '{instrument,item_id,text}', false, 0, 0);
INSERT INTO nightchart.run_pools VALUES (2, 'answers', '8a9d93f8c610ceec', NULL, 6, '2026-03-01 12:00:00+00', 0, 0, 0, 0, 0.029852416999915476, '1', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', 'f2f7a13803ab', '{response_id,patient_id,instrument,item_id,value,informant,answered_at,age_years,status,department}', false, 0, 0);
INSERT INTO nightchart.run_pools VALUES (3, 'reports', 'ffa9bf07ea5e48ac', NULL, 16, '2026-03-14 12:00:00+00', 3, 1, 0, 4, 0.05083894599999894, '4', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', 'f2f7a13803ab', '{report_id,patient_id,text,status,authored_at,label,suggested_label,age_years,sex,department,physician}', false, 0, 0);
INSERT INTO nightchart.run_pools VALUES (3, 'items', '3cccc96b33b72a78', NULL, 4, NULL, 1, 0, 0, 1, 0.0387675769999305, '2', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', '294a082245b2', '{instrument,item_id,text}', false, 0, 0);
INSERT INTO nightchart.run_pools VALUES (3, 'answers', '8a9d93f8c610ceec', NULL, 7, '2026-03-27 12:00:00+00', 1, 0, 0, 1, 0.03733165400001326, '1', 'database test_8af5eda28d294f0f946a6b82cd81adf8 of Postgres system 7729076603790205868', 'f2f7a13803ab', '{response_id,patient_id,instrument,item_id,value,informant,answered_at,age_years,status,department}', false, 0, 0);
INSERT INTO nightchart.runs OVERRIDING SYSTEM VALUE VALUES (1, NULL, 'done', 1, NULL, '2027-01-10 07:24:44.484891+00', '2027-01-10 07:24:50.199246+00', '{}');
INSERT INTO nightchart.runs OVERRIDING SYSTEM VALUE VALUES (2, NULL, 'done', 1, NULL, '2027-01-10 07:24:55.291241+00', '2027-01-10 07:24:56.016224+00', '{}');
INSERT INTO nightchart.runs OVERRIDING SYSTEM VALUE VALUES (3, NULL, 'running', 1, NULL, '2027-01-10 07:25:00.422774+00', NULL, '{}');
INSERT INTO nightchart.sessions VALUES ('\xa83af9409b718ebba9e73189e2b1ae33d366b6f4c21ac06e03a95b73c07fa358', 1, false, '2027-01-10 07:24:57.391598+00', '2027-01-10 19:24:56.142688+00');
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (1, 1, 'r8', 'P000009', 'd812249e7039435d8fa39378bde334ff', 1430, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"other","likeliest":"other","probability":0.9992332105302313}', '{"state":"scored","reason":null,"label":"other","likeliest":"other","probability":0.9989701911895651}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (2, 1, 'empty', 'P-empty', '2f0c4e90e01bf3623150bfcbdb876519', 0, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"skipped","reason":"empty","label":null,"likeliest":null,"probability":0.0}', '{"state":"skipped","reason":"empty","label":null,"likeliest":null,"probability":0.0}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (3, 1, 'r5', 'P000006', 'fa6832e210c5f56f1a6e12e5f3d92302', 1858, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"other","likeliest":"other","probability":0.9957438842797525}', '{"state":"scored","reason":null,"label":"other","likeliest":"other","probability":0.9994247510443856}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (4, 1, 'r0', 'P000001', 'd4412019390062288dbf8ae9fe6910dd', 1657, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"other","likeliest":"other","probability":0.9938047514456633}', '{"state":"scored","reason":null,"label":"other","likeliest":"other","probability":0.9990827102162506}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (5, 1, 'r3', 'P000004', '5c4c14aaa74b8869b28c63e3d794dab7', 1428, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"intellectual disability","likeliest":"intellectual disability","probability":0.9933542338169902}', '{"state":"scored","reason":null,"label":"intellectual disability","likeliest":"intellectual disability","probability":0.9373925074303064}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (6, 1, 'r2', 'P000003', 'd5a1c7fd94e6d62eb808246e01077a19', 1673, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"ADHD","likeliest":"ADHD","probability":0.9831390654483503}', '{"state":"scored","reason":null,"label":"ADHD","likeliest":"ADHD","probability":0.9807401098277604}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (7, 1, 'surgery', 'P-surgery', '3603d6236a4f9ec0175e352756536b77', 451, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"needs_review","reason":"unrecognised","label":null,"likeliest":null,"probability":0.0}', '{"state":"needs_review","reason":"unrecognised","label":null,"likeliest":null,"probability":0.0}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (8, 1, 'r7', 'P000008', '3dd59c4302c80d641e6b42481b38b5aa', 1674, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"both","likeliest":"both","probability":0.9757244984747708}', '{"state":"scored","reason":null,"label":"both","likeliest":"both","probability":0.9337997094282521}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (9, 1, 'r4', 'P000005', 'd5daeabc1a1ccce18a7db09944eef12f', 1473, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"ADHD","likeliest":"ADHD","probability":0.9648774847438147}', '{"state":"scored","reason":null,"label":"ADHD","likeliest":"ADHD","probability":0.995231453090561}', NULL);
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (10, 1, 'r9', 'P000004', '64af5a77931a17d0f04459124784a149', 1678, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"intellectual disability","likeliest":"intellectual disability","probability":0.9088735906322376}', '{"state":"needs_review","reason":"unsure","label":null,"likeliest":"intellectual disability","probability":0.6952552955469636}', '{"active":[{"rank":1,"supports":"both","contribution":-1.3234296150221196,"ngram":"#fsiq≥60 #fsiq<70 #fsiq<75 #fsiq<80 #fsiq<85 #fsiq<95 #fsiq<110","start_char":485,"end_char":529,"quote":"K-WISC-V로 측정한 전체 지능지수는 60으로 ''매우 낮음'' 수준에 해당한다","sentence":"K-WISC-V로 측정한 전체 지능지수는 60으로 ''매우 낮음'' 수준에 해당한다.","assertion":"present","sentence_start":485,"sentence_end":530,"section":"평가 결과","bearing":"sign"},{"rank":2,"supports":"intellectual disability","contribution":0.47723717969138385,"ngram":"#vci<70 #vci<85 #vci<100","start_char":531,"end_char":545,"quote":"지표 점수는 언어이해 67","sentence":"지표 점수는 언어이해 67, 작업기억 63, 처리속도 68이다.","assertion":"present","sentence_start":531,"sentence_end":566,"section":"평가 결과","bearing":"sign"},{"rank":3,"supports":"both","contribution":-0.2744168039362639,"ngram":"현재 양상 경도 지적 장애 진단 기준 충족","start_char":639,"end_char":667,"quote":"현재의 양상은 경도 지적장애의 진단 기준을 충족한다","sentence":"현재의 양상은 경도 지적장애의 진단 기준을 충족한다.","assertion":"present","sentence_start":639,"sentence_end":668,"section":"종합 소견","bearing":null}],"candidate":[{"rank":1,"supports":"both","contribution":-1.6567618109453028,"ngram":"#fsiq≥60 #fsiq<70 #fsiq<75 #fsiq<80 #fsiq<85 #fsiq<95 #fsiq<110","start_char":485,"end_char":529,"quote":"K-WISC-V로 측정한 전체 지능지수는 60으로 ''매우 낮음'' 수준에 해당한다","sentence":"K-WISC-V로 측정한 전체 지능지수는 60으로 ''매우 낮음'' 수준에 해당한다.","assertion":"present","sentence_start":485,"sentence_end":530,"section":"평가 결과","bearing":"sign"},{"rank":2,"supports":"intellectual disability","contribution":1.2609707387523472,"ngram":"#vci<70 #vci<85 #vci<100","start_char":531,"end_char":545,"quote":"지표 점수는 언어이해 67","sentence":"지표 점수는 언어이해 67, 작업기억 63, 처리속도 68이다.","assertion":"present","sentence_start":531,"sentence_end":566,"section":"평가 결과","bearing":"sign"},{"rank":3,"supports":"both","contribution":-1.0443539155006483,"ngram":"현재 양상 경도 지적 장애 진단 기준 충족","start_char":639,"end_char":667,"quote":"현재의 양상은 경도 지적장애의 진단 기준을 충족한다","sentence":"현재의 양상은 경도 지적장애의 진단 기준을 충족한다.","assertion":"present","sentence_start":639,"sentence_end":668,"section":"종합 소견","bearing":"sign"}]}');
INSERT INTO nightchart.shadow_results OVERRIDING SYSTEM VALUE VALUES (11, 1, 'r1', 'P000002', '73f1e3a6d048f9e0e541c3e087e8bac3', 1482, false, 1, '2e7c545e-f478-43ef-bdb6-d0a08fcc23ff', '2027-01-10 07:26:22.593163+00', '{"state":"scored","reason":null,"label":"intellectual disability","likeliest":"intellectual disability","probability":0.937709170348246}', '{"state":"scored","reason":null,"label":"intellectual disability","likeliest":"intellectual disability","probability":0.9425086147553724}', NULL);
INSERT INTO nightchart.users OVERRIDING SYSTEM VALUE VALUES (1, 'kim', '{Child}', NULL, false, '2027-01-10 07:24:56.10607+00', '2027-01-10 07:24:56.156892+00', 2, NULL, 0);
INSERT INTO nightchart.users OVERRIDING SYSTEM VALUE VALUES (2, 'lee', '{Adult}', 'd2', false, '2027-01-10 07:24:56.302475+00', NULL, 0, NULL, 0);
INSERT INTO nightchart.users OVERRIDING SYSTEM VALUE VALUES (3, 'park', '{}', NULL, true, '2027-01-10 07:24:56.311669+00', NULL, 0, NULL, 0);
INSERT INTO nightchart.verdicts OVERRIDING SYSTEM VALUE VALUES (1, 12, 0, 'P-surgery', '["0651e2f6cadc011ee0fc402c80ff3775", "3603d6236a4f9ec0175e352756536b77", "c20f5195e0bf002e5c793f094ea6ed38", "ed4a762a71e4bc6b9e3e6cb121c39594"]', false, 'autism', '첫째 줄
Second line', 'needs_review', 'unrecognised', NULL, 'f0e9c49ea4edb543', 'kim', '2027-01-10 07:24:56.940283+00');
INSERT INTO nightchart.verdicts OVERRIDING SYSTEM VALUE VALUES (2, 10, 0, 'P000001', '["8d503ee305996f67b767d3f50f7a981f", "aed49b500af0984afd22df32864b0508", "cbb139c28e7013a70de40ce303e36380", "d4412019390062288dbf8ae9fe6910dd"]', true, 'other', 'On r0', 'scored', NULL, 'other', 'f0e9c49ea4edb543', 'kim', '2027-01-10 07:24:57.046387+00');
INSERT INTO nightchart.verdicts OVERRIDING SYSTEM VALUE VALUES (3, 9, 0, 'P000002', '["73f1e3a6d048f9e0e541c3e087e8bac3", "84c7a810b14e29a9f0fb617366023535", "b902e27e65871d6249995fff3e09d2f8", "cd278e6c16bda52967d6797ea538255f"]', true, 'intellectual disability', 'On r1', 'scored', NULL, 'intellectual disability', 'f0e9c49ea4edb543', 'kim', '2027-01-10 07:24:57.162471+00');
INSERT INTO nightchart.verdicts OVERRIDING SYSTEM VALUE VALUES (4, 8, 0, 'P000003', '["07651b1319dd7ab08312657ec65c04ca", "728888312aed7fe02a8c1c5fcc5ce056", "849485612a09161d8a70ec63b7ec44e9", "d5a1c7fd94e6d62eb808246e01077a19"]', true, 'ADHD', 'On r2', 'scored', NULL, 'ADHD', 'f0e9c49ea4edb543', 'kim', '2027-01-10 07:24:57.279954+00');
INSERT INTO nightchart.verdicts OVERRIDING SYSTEM VALUE VALUES (5, 8, 4, 'P000003', '["07651b1319dd7ab08312657ec65c04ca", "728888312aed7fe02a8c1c5fcc5ce056", "849485612a09161d8a70ec63b7ec44e9", "d5a1c7fd94e6d62eb808246e01077a19"]', false, 'other', 'Corrected', 'scored', NULL, 'ADHD', 'f0e9c49ea4edb543', 'kim', '2027-01-10 07:24:57.38807+00');
SELECT pg_catalog.setval('nightchart.accesses_id_seq', 37, true);
SELECT pg_catalog.setval('nightchart.answer_keys_id_seq', 3, true);
SELECT pg_catalog.setval('nightchart.batches_id_seq', 5, true);
SELECT pg_catalog.setval('nightchart.comparisons_id_seq', 1, true);
SELECT pg_catalog.setval('nightchart.ledger_id_seq', 27, true);
SELECT pg_catalog.setval('nightchart.promotions_id_seq', 4, true);
SELECT pg_catalog.setval('nightchart.runs_id_seq', 3, true);
SELECT pg_catalog.setval('nightchart.shadow_results_id_seq', 11, true);
SELECT pg_catalog.setval('nightchart.users_id_seq', 4, true);
SELECT pg_catalog.setval('nightchart.verdicts_id_seq', 5, true);
ALTER TABLE ONLY emr.questionnaire_items
    ADD CONSTRAINT questionnaire_items_pkey PRIMARY KEY (instrument, item_id);
ALTER TABLE ONLY emr.reports
    ADD CONSTRAINT reports_pkey PRIMARY KEY (report_id);
ALTER TABLE ONLY nightchart.accesses
    ADD CONSTRAINT accesses_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY nightchart.answer_keys
    ADD CONSTRAINT answer_keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.answer_scores
    ADD CONSTRAINT answer_scores_pkey PRIMARY KEY (batch_id, record_id);
ALTER TABLE ONLY nightchart.batches
    ADD CONSTRAINT batches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.comparisons
    ADD CONSTRAINT comparisons_active_candidate_key UNIQUE (active, candidate);
ALTER TABLE ONLY nightchart.comparisons
    ADD CONSTRAINT comparisons_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.evaluations
    ADD CONSTRAINT evaluations_pkey PRIMARY KEY (origin);
ALTER TABLE ONLY nightchart.first_results
    ADD CONSTRAINT first_results_pkey PRIMARY KEY (record_id, result_batch);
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
ALTER TABLE ONLY nightchart.promotions
    ADD CONSTRAINT promotions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.run_pools
    ADD CONSTRAINT run_pools_pkey PRIMARY KEY (run_id, pool);
ALTER TABLE ONLY nightchart.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY nightchart.shadow_results
    ADD CONSTRAINT shadow_results_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.users
    ADD CONSTRAINT users_name_key UNIQUE (name);
ALTER TABLE ONLY nightchart.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY nightchart.verdicts
    ADD CONSTRAINT verdicts_record_id_follows_key UNIQUE (record_id, follows);
ALTER TABLE ONLY nightchart.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (name, pool);
CREATE INDEX questionnaire_answers_response_id_idx ON emr.questionnaire_answers USING btree (response_id);
CREATE INDEX batches_of_run ON nightchart.batches USING btree (run_id);
CREATE INDEX changed_records ON nightchart.ledger USING btree (pool, changed_in) WHERE (changed_in IS NOT NULL);
CREATE INDEX deferred_records ON nightchart.ledger USING btree (pool) WHERE ((content_hash IS NULL) AND (state <> 'withdrawn'::text));
CREATE INDEX failed_records ON nightchart.ledger USING btree (pool) WHERE (failures > 0);
CREATE INDEX mappings_by_wording ON nightchart.item_mappings USING btree (content_hash, model_version);
CREATE UNIQUE INDEX one_active_model_per_pool ON nightchart.models USING btree (pool) WHERE is_active;
CREATE UNIQUE INDEX one_open_run ON nightchart.runs USING btree (state) WHERE (state = 'running'::text);
CREATE UNIQUE INDEX one_run_per_night ON nightchart.runs USING btree (night) WHERE (state <> ALL (ARRAY['failed'::text, 'superseded'::text]));
CREATE INDEX open_batches ON nightchart.batches USING btree (expires_at) WHERE (ended_at IS NULL);
CREATE INDEX queue ON nightchart.ledger USING btree (pool, priority DESC, id) WHERE (priority IS NOT NULL);
CREATE INDEX recent_accesses ON nightchart.accesses USING btree (accessed_at);
CREATE INDEX records_of_patient ON nightchart.ledger USING btree (patient_id COLLATE "C") WHERE (patient_id IS NOT NULL);
CREATE INDEX reports_by_arrival ON nightchart.ledger USING btree (arrived_in DESC, id) WHERE ((pool = 'reports'::text) AND (state <> 'pending'::text) AND (arrived_in IS NOT NULL));
CREATE INDEX reports_by_date ON nightchart.ledger USING btree (authored_at DESC NULLS LAST, id DESC) WHERE ((pool = 'reports'::text) AND (state <> 'pending'::text));
CREATE INDEX reports_for_review ON nightchart.ledger USING btree (authored_at DESC NULLS LAST, id DESC) WHERE ((pool = 'reports'::text) AND (state = ANY (ARRAY['needs_review'::text, 'quarantined'::text])));
CREATE INDEX reports_of_department ON nightchart.ledger USING btree (department, authored_at DESC NULLS LAST, id DESC) WHERE ((pool = 'reports'::text) AND (state <> 'pending'::text) AND (department IS NOT NULL));
CREATE INDEX reports_of_physician ON nightchart.ledger USING btree (physician, authored_at DESC NULLS LAST, id DESC) WHERE ((pool = 'reports'::text) AND (state <> 'pending'::text) AND (physician IS NOT NULL));
CREATE INDEX shadow_queue ON nightchart.shadow_results USING btree (id) WHERE is_waiting;
CREATE INDEX unlabelled_reports ON nightchart.ledger USING btree (state, authored_at DESC NULLS LAST, id DESC) WHERE ((pool = 'reports'::text) AND (state <> 'pending'::text) AND (state <> 'scored'::text));
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON nightchart.accesses FOR EACH STATEMENT EXECUTE FUNCTION nightchart.refuse_change();
CREATE TRIGGER append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON nightchart.answer_keys FOR EACH STATEMENT EXECUTE FUNCTION nightchart.refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON nightchart.verdicts FOR EACH STATEMENT EXECUTE FUNCTION nightchart.refuse_change();
ALTER TABLE ONLY nightchart.batches
    ADD CONSTRAINT batches_run_id_fkey FOREIGN KEY (run_id) REFERENCES nightchart.runs(id);
ALTER TABLE ONLY nightchart.comparisons
    ADD CONSTRAINT comparisons_active_fkey FOREIGN KEY (active) REFERENCES nightchart.models(version);
ALTER TABLE ONLY nightchart.comparisons
    ADD CONSTRAINT comparisons_candidate_fkey FOREIGN KEY (candidate) REFERENCES nightchart.models(version);
ALTER TABLE ONLY nightchart.run_pools
    ADD CONSTRAINT run_pools_model_version_fkey FOREIGN KEY (model_version) REFERENCES nightchart.models(version);
ALTER TABLE ONLY nightchart.run_pools
    ADD CONSTRAINT run_pools_run_id_fkey FOREIGN KEY (run_id) REFERENCES nightchart.runs(id);
ALTER TABLE ONLY nightchart.sessions
    ADD CONSTRAINT sessions_user_id_fkey FOREIGN KEY (user_id) REFERENCES nightchart.users(id) ON DELETE CASCADE;
REVOKE ALL ON FUNCTION nightchart.analyze_ledger() FROM PUBLIC;
