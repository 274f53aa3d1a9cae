SET LOCAL search_path = nightchart;

CREATE TABLE answer_keys (
    id                bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    folded_instrument text NOT NULL,
    instrument        text NOT NULL,
    key               text NOT NULL,
    key_version       text NOT NULL,
    approved_by       text NOT NULL,
    approved_at       timestamptz NOT NULL,
    wording           text,
    content           text NOT NULL,
    login             text DEFAULT session_user
);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON answer_keys
    EXECUTE FUNCTION refuse_change();

CREATE TABLE answer_scores (
    batch_id       bigint,
    record_id      bigint,
    patient_id     text,
    content_hash   text NOT NULL,
    model_version  text NOT NULL,
    scored_at      timestamptz NOT NULL DEFAULT now(),
    state          text NOT NULL,
    reason         text,
    informant      text,
    key            text,
    key_version    text,
    item           text,
    short_form     boolean NOT NULL,
    scales         json NOT NULL,
    screens        json NOT NULL,
    rules          json NOT NULL,
    symptoms       json,
    symptom_states json NOT NULL,
    PRIMARY KEY (batch_id, record_id)
);
ALTER TABLE answer_scores ALTER patient_id SET STATISTICS 0, ALTER informant SET STATISTICS 0;

CREATE VIEW answer_results AS
SELECT l.id AS record_id, l.state <> 'withdrawn' AS is_current, l.was_judged,
       l.key AS id, l.patient_id, l.instrument, a.informant, l.authored_at, l.age_years,
       l.department, l.physician, l.state, l.reason, a.item, a.key, a.key_version, a.short_form,
       coalesce(a.scales, '{}') AS scales, coalesce(a.screens, '{}') AS screens,
       coalesce(a.rules, '{}') AS rules, a.symptoms,
       coalesce(a.symptom_states, '{}') AS symptom_states,
       a.scored_at, b.reading_revision, b.source_digest, l.authored_at AS answered_at, l.content_hash
FROM ledger l
LEFT JOIN answer_scores a ON (a.batch_id, a.record_id) = (l.result_batch, l.id)
LEFT JOIN batches b ON b.id = l.result_batch
WHERE l.pool = 'answers';

CREATE VIEW current_answer_scores AS
SELECT id AS response_id, patient_id, instrument, informant, answered_at, age_years, department,
       state, reason, item, key, key_version, short_form, scales::jsonb, screens::jsonb,
       rules::jsonb, symptoms::jsonb, symptom_states::jsonb, scored_at, reading_revision,
       source_digest
FROM answer_results WHERE is_current;
