SET LOCAL search_path = nightchart;

-- A partition that waits to be scanned counts as 1,000 records, so that discovery starts workers
-- too. Only a few may scan at once, so at most 30 partitions count.
CREATE OR REPLACE VIEW claimable_records AS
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
  AND pool NOT IN (SELECT pool FROM claimable_pools)
UNION ALL
SELECT pool, 1000 * least(count(*), 30) FROM source_partitions
WHERE is_due AND claim IS NULL AND NOT needs_split GROUP BY pool;

CREATE INDEX responses_by_date ON ledger (instrument, authored_at DESC NULLS LAST)
    WHERE pool = 'answers';

-- The runtime role may delete no run but through this function.
CREATE FUNCTION delete_idle_runs() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$ BEGIN
    WITH idle_runs AS (
        DELETE FROM nightchart.runs AS run
        WHERE is_daytime AND started_at < now() - interval '7 days' AND state <> 'running'
          AND NOT EXISTS (SELECT FROM nightchart.batches WHERE run_id = run.id)
          AND NOT EXISTS (
              SELECT FROM nightchart.run_pools AS pools
              WHERE run_id = run.id AND pools.new + changed + withdrawn + settled > 0
          )
          -- The next discovery compares its fingerprint with each pool's latest.
          AND id NOT IN (
              SELECT max(run_id) FROM nightchart.run_pools
              WHERE reading_revision IS NOT NULL GROUP BY pool
          )
          AND id NOT IN (SELECT origin_run_id FROM nightchart.runs WHERE origin_run_id IS NOT NULL)
        RETURNING id
    )
    DELETE FROM nightchart.run_pools WHERE run_id IN (TABLE idle_runs);
END $$;
REVOKE ALL ON FUNCTION delete_idle_runs FROM PUBLIC;
