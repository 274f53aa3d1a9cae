SET LOCAL search_path = nightchart;

ALTER TABLE runs
    ADD is_daytime boolean NOT NULL DEFAULT false,
    ADD interval_minutes int,  -- Of daytime runs, as configured when this run started.
    ADD discovered_at timestamptz,  -- When the run's latest discovery ended.
    -- Set if this daytime run took over an open run: the first run of that sequence.
    ADD origin_run_id bigint;
CREATE INDEX full_runs ON runs (id) WHERE NOT is_daytime;
CREATE INDEX runs_of_night ON runs (night) WHERE night IS NOT NULL;
CREATE INDEX runs_by_start ON runs (started_at);

-- The lowest priority that a daytime run claims after stop_at. Null for any other run.
ALTER TABLE run_pools ADD daytime_priority bigint;

CREATE VIEW priority_limits AS
SELECT run_id, pool,
       CASE WHEN stop_at <= now() THEN daytime_priority ELSE 0 END AS min_priority
FROM run_pools JOIN runs ON runs.id = run_id;

CREATE OR REPLACE VIEW claimable_pools AS
SELECT run_id, pool, model_version, reading_revision, source_database, source_digest, source_roles,
       min_priority
FROM run_pools JOIN runs ON runs.id = run_id JOIN priority_limits USING (run_id, pool)
WHERE state = 'running' AND problem IS NULL AND (model_version IS NOT NULL OR pool = 'reports')
  AND min_priority IS NOT NULL;

-- Each count stops at 100,000, so its cost does not depend on the size of the ledger or the queue.
CREATE VIEW claimable_records AS
SELECT pool, (
    SELECT count(*) FROM (
        SELECT FROM ledger
        WHERE pool = claimable_pools.pool AND priority >= min_priority AND lease IS NULL
        ORDER BY priority DESC, id LIMIT 100000
    ) AS head
) AS record_count
FROM claimable_pools
UNION ALL
SELECT pool, (
    SELECT count(*) FROM (
        SELECT FROM shadow_results WHERE is_waiting AND (expires_at > now()) IS NOT TRUE
        ORDER BY id LIMIT 100000
    ) AS head
)
FROM comparisons
WHERE watched_at > now() - interval '30 seconds'
  AND pool NOT IN (SELECT pool FROM claimable_pools);

-- What the guard has let daytime runs change since the last full run.
CREATE TABLE daytime_changes (
    pool         text,
    cause        text,
    department   text,  -- Empty unless the cause is that records left it.
    record_count bigint NOT NULL,
    PRIMARY KEY (pool, cause, department)
);
