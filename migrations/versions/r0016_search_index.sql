SET LOCAL search_path = nightchart;

-- The integer keys by which the worklist finds a report or response. It needs no extension.
-- The worklist's server maintains it, so a run only appends to `search_queue`.
CREATE TABLE search_index (
    record_id    bigint PRIMARY KEY,
    content_hash text,  -- A row is ignored once the record has another hash.
    authored_at  timestamptz,
    period       int NOT NULL,  -- Ascends with the date. It is also one of `keys`.
    keys         int[] NOT NULL
);
ALTER TABLE search_index ALTER keys SET STATISTICS 0;
CREATE INDEX search_keys ON search_index USING gin (keys);
CREATE INDEX search_periods ON search_index (period);

-- Every search scans the pending list of a GIN index, and only the owner may empty it.
CREATE FUNCTION flush_search_index() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ BEGIN PERFORM gin_clean_pending_list('nightchart.search_keys'); END $$;
REVOKE ALL ON FUNCTION flush_search_index FROM PUBLIC;

-- The records whose keys are outdated. It has no unique index, on which a commit could wait.
CREATE TABLE search_queue (record_id bigint NOT NULL);
INSERT INTO search_queue SELECT id FROM ledger WHERE pool <> 'items' AND state <> 'pending';
CREATE INDEX queued_records ON search_queue (record_id);

-- The arguments name columns of the changed row. The first that is not null has the ledger id.
CREATE FUNCTION enqueue_search_update() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changed_row jsonb := to_jsonb(CASE TG_OP WHEN 'DELETE' THEN OLD ELSE NEW END);
BEGIN
    INSERT INTO nightchart.search_queue
    VALUES (coalesce(changed_row->>TG_ARGV[0], changed_row->>TG_ARGV[1])::bigint);
    RETURN NULL;
END $$;

-- The commit of a batch does not fire this. It queues its records in one cheaper statement.
CREATE TRIGGER enqueue_search_update
    AFTER UPDATE OF state, result_batch, content_hash, patient_id, authored_at, department,
        physician, extra_scopes, text_digest, digested_hash ON ledger
    FOR EACH ROW WHEN (
        NEW.pool <> 'items' AND (NEW.result_batch = OLD.lease) IS NOT TRUE
        AND (OLD.state, OLD.result_batch, OLD.content_hash, OLD.patient_id, OLD.authored_at,
             OLD.department, OLD.physician, OLD.extra_scopes, OLD.text_digest, OLD.digested_hash)
            IS DISTINCT FROM
            (NEW.state, NEW.result_batch, NEW.content_hash, NEW.patient_id, NEW.authored_at,
             NEW.department, NEW.physician, NEW.extra_scopes, NEW.text_digest, NEW.digested_hash)
    )
    EXECUTE FUNCTION enqueue_search_update('id');
CREATE TRIGGER enqueue_search_update_on_insert AFTER INSERT ON ledger
    FOR EACH ROW WHEN (NEW.pool <> 'items' AND NEW.state <> 'pending')
    EXECUTE FUNCTION enqueue_search_update('id');
CREATE TRIGGER enqueue_search_update AFTER INSERT OR DELETE ON flags
    FOR EACH ROW EXECUTE FUNCTION enqueue_search_update('report_record_id', 'response_record_id');
CREATE TRIGGER enqueue_search_update AFTER INSERT ON flag_closures
    FOR EACH ROW EXECUTE FUNCTION enqueue_search_update('record_id');
CREATE TRIGGER enqueue_search_update AFTER INSERT OR UPDATE ON verdicts
    FOR EACH ROW EXECUTE FUNCTION enqueue_search_update('record_id');
CREATE TRIGGER enqueue_search_update AFTER INSERT OR UPDATE ON corrections
    FOR EACH ROW EXECUTE FUNCTION enqueue_search_update('record_id');
