SET LOCAL search_path = nightchart;

-- Only ever appended to. It has no foreign key, so that it outlives a model.
CREATE TABLE promotions (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    pool        text NOT NULL,
    version     text NOT NULL,
    promoted_at timestamptz NOT NULL DEFAULT now(),
    login       text DEFAULT session_user,  -- Who, by Postgres's word,
    account     text,  -- and as user@host, by the client's. Earlier releases kept neither.
    reason      text
);
INSERT INTO promotions (pool, version, promoted_at, login)
SELECT pool, version, promoted_at, NULL FROM models ORDER BY promoted_at, is_active;

-- That of its latest promotion, and null for a model that has only been stored.
ALTER TABLE models ALTER promoted_at DROP NOT NULL, ALTER promoted_at DROP DEFAULT;

-- Every record that the ledger knows, with the result that it names: never "the newest".
-- The current_* views, the exports and the pages all read these two.
CREATE VIEW report_results AS
SELECT l.id AS record_id, l.state <> 'withdrawn' AS is_current, l.was_judged, l.bytes, l.queued_at,
       l.result_batch, l.key AS id, l.patient_id, l.state, l.reason,
       coalesce(l.content_hash, p.content_hash) AS content_hash,
       p.model_version, p.scored_at, b.reading_revision, b.source_digest,
       p.label, p.probabilities, p.unquoted, p.unfamiliar_share,
       coalesce(p.evidence, '[]') AS evidence
FROM ledger l
LEFT JOIN predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id)
LEFT JOIN batches b ON b.id = l.result_batch
WHERE l.pool = 'reports';

CREATE VIEW item_results AS
SELECT l.id AS record_id, l.state <> 'withdrawn' AS is_current,
       l.key AS id, l.instrument, l.state, l.reason,
       m.model_version, b.reading_revision, b.source_digest,
       m.domain, m.symptom, m.confidence, m.reverse_worded, m.lexical, m.syntactic, m.semantic
FROM ledger l
LEFT JOIN item_mappings m ON (m.batch_id, m.record_id) = (l.result_batch, l.id)
LEFT JOIN batches b ON b.id = l.result_batch
WHERE l.pool = 'items';

CREATE OR REPLACE VIEW current_predictions AS
SELECT id AS report_id, patient_id, state, reason, label, probabilities::jsonb, unquoted,
       content_hash, model_version, scored_at, unfamiliar_share, reading_revision, source_digest
FROM report_results WHERE is_current;

CREATE OR REPLACE VIEW current_evidence AS
SELECT id AS report_id, quotes.*
FROM report_results, json_to_recordset(evidence) AS quotes (
    rank int, supports text, contribution float, ngram text, start_char int, end_char int,
    quote text, sentence text, assertion text
)
WHERE is_current;

CREATE OR REPLACE VIEW current_item_mappings AS
SELECT id AS item_id, instrument, state, reason, domain, symptom, confidence, reverse_worded,
       lexical, syntactic, semantic, model_version, reading_revision, source_digest
FROM item_results WHERE is_current;
