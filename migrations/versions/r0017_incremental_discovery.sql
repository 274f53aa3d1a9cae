SET LOCAL search_path = nightchart;

-- What discovery remembers of the source. For each key in `source_buckets`, the rows in
-- `staged_records`, or else its ledger row, describe the source's record at the stored version.
-- Deleting a row of `source_scans` loses nothing: the next run then hashes the whole pool.
CREATE TABLE source_scans (
    pool               text PRIMARY KEY,
    signature          text NOT NULL,
    version_method     text NOT NULL DEFAULT 'hash',
    version_seed       int NOT NULL DEFAULT 0,
    server_starts      text[] NOT NULL DEFAULT '{}',  -- Start times of the source's servers.
    min_transaction_id bigint NOT NULL DEFAULT 0,  -- A standby that is behind this scans nothing.
    is_verifying       boolean NOT NULL DEFAULT false,
    verification_count int NOT NULL DEFAULT 0,  -- Selects the buckets that are verified next.
    is_rebuilding      boolean NOT NULL DEFAULT true,  -- The ledger may have keys that no bucket had.
    miss_count         bigint NOT NULL DEFAULT 0  -- Records that changed while their version did not.
);

CREATE TABLE source_partitions (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    pool             text NOT NULL REFERENCES source_scans ON DELETE CASCADE,
    lower_key        text,
    upper_key        text,
    row_limit        bigint,  -- Null if the source cannot be partitioned.
    row_count        bigint NOT NULL DEFAULT 0,
    record_count     bigint NOT NULL DEFAULT 0,
    newest_authored  float,
    checksums        jsonb NOT NULL DEFAULT '{}',  -- By bucket. A null forces a comparison.
    is_due           boolean NOT NULL DEFAULT true,
    needs_split      boolean NOT NULL DEFAULT false,
    claim            text,
    claim_expires_at timestamptz
);

-- The next three tables have no foreign key, which would be checked for each row.
CREATE TABLE source_buckets (
    partition_id bigint,
    bucket       int,
    instruments  text[],
    keys         text[],
    versions     numeric[],
    PRIMARY KEY (partition_id, bucket)
);

-- Source rows that differ from the ledger, and wait for the guard.
CREATE TABLE staged_records (
    partition_id bigint NOT NULL,
    instrument   text NOT NULL,
    key          text NOT NULL,
    patient_id   text COLLATE "C",
    content_hash text COLLATE "C",
    bytes        int,
    reason       text COLLATE "C",
    authored     float,
    details_hash bigint,
    age_years    text COLLATE "C",
    sex          text COLLATE "C",
    department   text COLLATE "C",
    physician    text COLLATE "C"
);
CREATE INDEX staged_records_of_partition ON staged_records (partition_id);

-- Keys that left a bucket. Each is gone from the source, unless a bucket has it again.
CREATE TABLE missing_keys (
    pool       text NOT NULL,
    bucket     int NOT NULL,
    instrument text NOT NULL,
    key        text NOT NULL
);

-- Keys whose ledger row was rehashed or deleted outside discovery, so their version is void.
CREATE TABLE stale_keys (pool text NOT NULL, instrument text NOT NULL, key text NOT NULL);

-- Statistics hold sample values, which would outlive a purge.
ALTER TABLE source_partitions ALTER lower_key SET STATISTICS 0, ALTER upper_key SET STATISTICS 0;
ALTER TABLE source_buckets ALTER keys SET STATISTICS 0, ALTER versions SET STATISTICS 0;
ALTER TABLE staged_records ALTER key SET STATISTICS 0, ALTER patient_id SET STATISTICS 0,
    ALTER content_hash SET STATISTICS 0;
ALTER TABLE missing_keys ALTER key SET STATISTICS 0;
ALTER TABLE stale_keys ALTER key SET STATISTICS 0;

CREATE FUNCTION delete_partition_rows() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM nightchart.source_buckets WHERE partition_id = OLD.id;
    DELETE FROM nightchart.staged_records WHERE partition_id = OLD.id;
    RETURN NULL;
END $$;
CREATE TRIGGER delete_partition_rows AFTER DELETE ON source_partitions
    FOR EACH ROW EXECUTE FUNCTION delete_partition_rows();

-- It only appends, so a worker's commit never waits for a scan.
CREATE FUNCTION record_stale_key() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO nightchart.stale_keys VALUES (OLD.pool, OLD.instrument, OLD.key);
    RETURN NULL;
END $$;
CREATE TRIGGER record_stale_key AFTER UPDATE OF content_hash, details_hash ON ledger
    FOR EACH ROW WHEN (
        (OLD.content_hash, OLD.details_hash) IS DISTINCT FROM (NEW.content_hash, NEW.details_hash)
        AND current_setting('nightchart.is_applying_scan', true) IS DISTINCT FROM 'on'
    )
    EXECUTE FUNCTION record_stale_key();
CREATE TRIGGER record_stale_key_on_delete AFTER DELETE ON ledger
    FOR EACH ROW EXECUTE FUNCTION record_stale_key();

-- The ledger's rows by state, as increments to be summed. Writers only append, so they never wait
-- for each other, and each discovery folds the increments.
CREATE TABLE ledger_counts (
    pool         text NOT NULL,
    instrument   text NOT NULL,
    state        text NOT NULL,
    reason       text,
    record_count bigint NOT NULL
);

CREATE FUNCTION count_ledger_changes() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'UPDATE' THEN
        INSERT INTO nightchart.ledger_counts
        SELECT pool, instrument, state, reason, sum(increment) FROM (
            SELECT pool, instrument, state, reason, 1 AS increment FROM new_rows
            UNION ALL SELECT pool, instrument, state, reason, -1 FROM old_rows
        ) AS changes
        GROUP BY 1, 2, 3, 4 HAVING sum(increment) <> 0;
    ELSE
        INSERT INTO nightchart.ledger_counts
        SELECT pool, instrument, state, reason,
               CASE TG_OP WHEN 'INSERT' THEN count(*) ELSE -count(*) END
        FROM changed_rows GROUP BY 1, 2, 3, 4;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER count_inserts AFTER INSERT ON ledger REFERENCING NEW TABLE AS changed_rows
    FOR EACH STATEMENT EXECUTE FUNCTION count_ledger_changes();
CREATE TRIGGER count_updates AFTER UPDATE ON ledger
    REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
    FOR EACH STATEMENT EXECUTE FUNCTION count_ledger_changes();
CREATE TRIGGER count_deletes AFTER DELETE ON ledger REFERENCING OLD TABLE AS changed_rows
    FOR EACH STATEMENT EXECUTE FUNCTION count_ledger_changes();

-- The triggers' lock on the ledger keeps writers out until this count is committed.
INSERT INTO ledger_counts
SELECT pool, instrument, state, reason, count(*) FROM ledger GROUP BY 1, 2, 3, 4;

CREATE FUNCTION reset_ledger_summaries() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM nightchart.ledger_counts;
    DELETE FROM nightchart.source_scans;
    RETURN NULL;
END $$;
CREATE TRIGGER reset_ledger_summaries AFTER TRUNCATE ON ledger
    FOR EACH STATEMENT EXECUTE FUNCTION reset_ledger_summaries();
