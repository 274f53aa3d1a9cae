SET LOCAL search_path = nightchart;

ALTER TABLE predictions
    ADD fsiq float, ADD adaptive_score float, ADD impression text, ADD scores json;
ALTER TABLE predictions ALTER impression SET STATISTICS 0, ALTER scores SET STATISTICS 0;

-- What the source says of a record besides its content. Discovery keeps these up to date, and a
-- change to them costs no result.
ALTER TABLE ledger
    ADD authored_at timestamptz, ADD age_years float, ADD sex text, ADD department text,
    ADD physician text, ADD details_hash bigint NOT NULL DEFAULT 0;

CREATE OR REPLACE VIEW report_results AS
SELECT l.id AS record_id, l.state <> 'withdrawn' AS is_current, l.was_judged, l.bytes, l.queued_at,
       l.result_batch, l.key AS id, l.patient_id, l.state, l.reason,
       coalesce(l.content_hash, p.content_hash) AS content_hash,
       p.model_version, p.scored_at, b.reading_revision, b.source_digest,
       p.label, p.probabilities, p.unquoted, p.unfamiliar_share,
       coalesce(p.evidence, '[]') AS evidence,
       p.fsiq, p.adaptive_score, p.impression, coalesce(p.scores, '[]') AS scores,
       l.authored_at, l.age_years, l.sex, l.department, l.physician
FROM ledger l
LEFT JOIN predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id)
LEFT JOIN batches b ON b.id = l.result_batch
WHERE l.pool = 'reports';

CREATE OR REPLACE VIEW current_predictions AS
SELECT id AS report_id, patient_id, state, reason, label, probabilities::jsonb, unquoted,
       content_hash, model_version, scored_at, unfamiliar_share, reading_revision, source_digest,
       fsiq, adaptive_score, impression, authored_at, age_years, sex, department
FROM report_results WHERE is_current;

CREATE OR REPLACE VIEW current_evidence AS
SELECT id AS report_id, quotes.*
FROM report_results, json_to_recordset(evidence) AS quotes (
    rank int, supports text, contribution float, ngram text, start_char int, end_char int,
    quote text, sentence text, assertion text, sentence_start int, sentence_end int, section text,
    bearing text
)
WHERE is_current;

CREATE VIEW current_scores AS
SELECT id AS report_id, found.*
FROM report_results, json_to_recordset(scores) AS found (
    measure text, value float, is_current boolean, start_char int, end_char int, quote text
)
WHERE report_results.is_current;
