SET LOCAL search_path = nightchart;

ALTER TABLE runs ADD pools_off text[] NOT NULL DEFAULT '{}';

ALTER TABLE run_pools
    -- The pin. It is null unless the ledger was brought in line with the source.
    ADD reading_revision text,
    ADD source_database  text,
    ADD source_digest    text,  -- Of that database and the mapping.
    ADD source_roles     text[],  -- Those for which the source had a column.
    ADD is_confirmed     boolean NOT NULL DEFAULT false,  -- Losses up to here were accepted.
    ADD settled          bigint NOT NULL DEFAULT 0,  -- Final records that were given an outcome,
    ADD skipped          bigint NOT NULL DEFAULT 0;  -- and those of them that were skipped.

-- What earlier runs show of the source's columns, so that the first night misses none of them.
UPDATE run_pools SET reading_revision = '1', source_roles = array_remove(ARRAY[
    CASE WHEN newest_authored IS NOT NULL THEN 'authored_at' END,
    (SELECT 'status' FROM ledger
     WHERE pool = run_pools.pool
       AND (reason = 'not_final' OR state = 'withdrawn' AND content_hash IS NOT NULL) LIMIT 1)
], NULL)
WHERE (run_id, pool) IN (
    SELECT max(run_id), pool FROM run_pools WHERE source_records IS NOT NULL GROUP BY pool
);

-- No worker can match a run that pinned no source. A failed night is tried again.
UPDATE run_pools
SET problem = 'nightchart was upgraded during this run. The next run takes over its queue.'
WHERE problem IS NULL AND run_id IN (SELECT id FROM runs WHERE state = 'running');
UPDATE runs SET state = 'failed', finished_at = now() WHERE state = 'running';

ALTER TABLE batches ADD reading_revision text NOT NULL DEFAULT '1', ADD source_digest text;
ALTER TABLE batches ALTER reading_revision DROP DEFAULT;

ALTER TABLE ledger
    ADD changed_in bigint,  -- The run that last changed it while it had, or awaited, a result,
    ADD loss       text;  -- and how that took its result or its patient, until it is back.
CREATE INDEX changed_records ON ledger (pool, changed_in) WHERE changed_in IS NOT NULL;

-- Statistics hold sample values, which would outlive a purge. Giving a column its own type again
-- drops them and rewrites nothing, but no view may be using it. Dropping the views would lose
-- their grants, and fail where a site has built on them, so they are emptied for the moment.
DO $$ DECLARE emptied record; BEGIN
    FOR emptied IN
        SELECT attrelid::regclass AS name, string_agg(
            'NULL::' || format_type(atttypid, atttypmod) || ' AS ' || quote_ident(attname),
            ', ' ORDER BY attnum) AS columns
        FROM pg_attribute WHERE attrelid IN (
            'current_predictions'::regclass, 'current_evidence'::regclass,
            'current_item_mappings'::regclass
        ) GROUP BY attrelid
    LOOP
        EXECUTE 'CREATE OR REPLACE VIEW ' || emptied.name || ' AS SELECT ' || emptied.columns;
    END LOOP;
END $$;

ALTER TABLE ledger ALTER key TYPE text, ALTER patient_id TYPE text;
ALTER TABLE ledger ALTER key SET STATISTICS 0, ALTER patient_id SET STATISTICS 0;
ALTER TABLE predictions ALTER patient_id TYPE text;
-- Postgres keeps no sample values of json, so there are none to drop.
ALTER TABLE predictions ALTER patient_id SET STATISTICS 0, ALTER evidence SET STATISTICS 0;
ALTER TABLE item_mappings ALTER patient_id SET STATISTICS 0;

CREATE OR REPLACE VIEW current_predictions AS
SELECT l.key AS report_id, l.patient_id, l.state, l.reason, p.label,
       p.probabilities::jsonb, p.unquoted, coalesce(l.content_hash, p.content_hash) AS content_hash,
       p.model_version, p.scored_at, p.unfamiliar_share, b.reading_revision, b.source_digest
FROM ledger l
LEFT JOIN predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id)
LEFT JOIN batches b ON b.id = l.result_batch
WHERE l.pool = 'reports' AND l.state <> 'withdrawn';

CREATE OR REPLACE VIEW current_evidence AS
SELECT l.key AS report_id, quotes.*
FROM ledger l
JOIN predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id),
json_to_recordset(p.evidence) AS quotes (
    rank int, supports text, contribution float, ngram text, start_char int, end_char int,
    quote text, sentence text, assertion text
)
WHERE l.pool = 'reports';

CREATE OR REPLACE VIEW current_item_mappings AS
SELECT l.key AS item_id, l.instrument, l.state,
       l.reason, m.domain, m.symptom, m.confidence, m.reverse_worded, m.lexical, m.syntactic,
       m.semantic, m.model_version, b.reading_revision, b.source_digest
FROM ledger l
LEFT JOIN item_mappings m ON (m.batch_id, m.record_id) = (l.result_batch, l.id)
LEFT JOIN batches b ON b.id = l.result_batch
WHERE l.pool = 'items' AND l.state <> 'withdrawn';

CREATE OR REPLACE VIEW claimable_pools AS
SELECT run_id, pool, model_version, reading_revision, source_database, source_digest, source_roles
FROM run_pools JOIN runs ON runs.id = run_id
WHERE state = 'running' AND problem IS NULL AND model_version IS NOT NULL
  AND (stop_at IS NULL OR now() < stop_at);
