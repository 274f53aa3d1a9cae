SET LOCAL search_path = nightchart;

-- A flag's id covers its evidence, so new evidence raises a flag that is open.
CREATE TABLE flag_closures (
    flag_id    text PRIMARY KEY,
    record_id  bigint NOT NULL,  -- The record that the flag rests on. A purge deletes by it.
    patient_id text,  -- A purge deletes by this too, since the record may move to another patient.
    reason     text NOT NULL,
    username   text NOT NULL,
    closed_at  timestamptz NOT NULL DEFAULT now()
);
ALTER TABLE flag_closures ALTER patient_id SET STATISTICS 0, ALTER reason SET STATISTICS 0;
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON flag_closures
    EXECUTE FUNCTION refuse_change();

CREATE OR REPLACE VIEW flag_results AS
SELECT l.id AS record_id, f.id AS flag_id, f.report_record_id,
       CASE l.pool WHEN 'reports' THEN l.key END AS report_id, response.key AS response_id,
       l.patient_id, f.rule, f.rule_rank,
       CASE WHEN closure.flag_id IS NULL THEN 'open' ELSE 'closed' END AS status,
       f.message, f.details, f.start_char, f.end_char, f.quote, f.raised_in, f.raised_at,
       l.state, l.authored_at, l.department, l.physician,
       closure.username AS closed_by, closure.closed_at, closure.reason AS close_reason
FROM flags f
JOIN ledger l ON l.id = coalesce(f.report_record_id, f.response_record_id)
LEFT JOIN ledger response ON response.id = f.response_record_id
LEFT JOIN flag_closures closure ON closure.flag_id = f.id
WHERE l.result_batch IS NOT NULL
  AND (l.content_hash = coalesce(f.report_hash, f.response_hash)) IS NOT FALSE
  AND (f.response_record_id IS NULL OR response.result_batch IS NOT NULL
       AND (response.content_hash = f.response_hash) IS NOT FALSE);

CREATE OR REPLACE VIEW current_flags AS
SELECT report_id, patient_id, rule, status, message, start_char, end_char, quote, details::jsonb,
       response_id, flag_id, raised_at, closed_by, closed_at, close_reason
FROM flag_results;

CREATE OR REPLACE VIEW flag_counts AS
SELECT rule, count(*) AS flag_count FROM flag_results WHERE status = 'open'
GROUP BY rule, rule_rank ORDER BY rule_rank;
