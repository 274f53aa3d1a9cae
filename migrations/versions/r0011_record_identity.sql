SET LOCAL search_path = nightchart;

ALTER TABLE ledger
    -- A key that the source reuses for another patient's record gets another ledger row.
    ADD generation    int NOT NULL DEFAULT 0,
    ADD is_superseded boolean NOT NULL DEFAULT false,  -- Another row has the key now.
    -- The text digest of the version `digested_hash`. Only records with verdicts have one.
    ADD text_digest   text,
    ADD digested_hash text,
    -- 'department:NAME' and 'physician:ID' values that the two scope columns cannot represent.
    ADD extra_scopes  text[],
    DROP CONSTRAINT ledger_key_instrument_pool_key,
    ADD UNIQUE (key, instrument, pool, generation);
CREATE INDEX superseded_records ON ledger (pool) WHERE is_superseded;
CREATE INDEX reports_with_extra_scopes ON ledger (authored_at DESC NULLS LAST, id DESC)
    WHERE pool = 'reports' AND state <> 'pending' AND extra_scopes IS NOT NULL;

-- Transitively closed: after A is merged into B and B into C, it also has (A, C).
CREATE TABLE patient_merges (
    former_patient_id text NOT NULL,
    patient_id        text NOT NULL,
    PRIMARY KEY (patient_id, former_patient_id)
);
ALTER TABLE patient_merges
    ALTER former_patient_id SET STATISTICS 0, ALTER patient_id SET STATISTICS 0;

-- Discovery fills this column for the verdicts that predate it. All others stay immutable.
ALTER TABLE verdicts ADD text_digest text;
DROP TRIGGER append_only ON verdicts;
CREATE TRIGGER append_only BEFORE TRUNCATE OR UPDATE OF
    id, record_id, follows, patient_id, content_hashes, agrees, label, note, seen_state,
    seen_reason, seen_label, model_version, username, given_at
    ON verdicts EXECUTE FUNCTION refuse_change();

-- The verdicts that were given for each record's present patient, under any of their ids.
CREATE VIEW record_verdicts AS
SELECT l.key AS report_id, l.patient_id, v.agrees, v.label, v.note, v.username, v.given_at,
       v.seen_label, v.seen_state, v.seen_reason, v.model_version, v.id AS verdict_id, v.record_id,
       l.state <> 'withdrawn' AND (
           v.content_hashes ? l.content_hash
           OR v.text_digest = l.text_digest AND l.digested_hash = l.content_hash
       ) AS has_same_text
FROM verdicts v JOIN ledger l ON l.id = v.record_id
WHERE v.patient_id IS NOT DISTINCT FROM l.patient_id OR EXISTS (
    SELECT FROM patient_merges m
    WHERE m.patient_id = l.patient_id AND m.former_patient_id = v.patient_id
);

CREATE OR REPLACE VIEW current_verdicts AS
SELECT report_id, patient_id, agrees, label, note, username, given_at, seen_label, seen_state,
       seen_reason, model_version, verdict_id, record_id
FROM record_verdicts v
WHERE has_same_text AND NOT EXISTS (
    SELECT FROM record_verdicts later
    WHERE later.record_id = v.record_id AND later.verdict_id > v.verdict_id AND later.has_same_text
    OFFSET 0
);

CREATE OR REPLACE VIEW served_results AS
SELECT DISTINCT ON (l.id) l.id AS record_id, l.key AS report_id, l.patient_id,
       l.state = 'withdrawn' AS is_withdrawn,
       coalesce(l.content_hash <> p.content_hash, false) AS is_amended,
       l.authored_at, l.department, p.model_version, p.scored_at, p.label, p.probabilities,
       p.patient_id AS scored_patient_id
FROM ledger l JOIN (
    SELECT record_id, batch_id, patient_id, content_hash, model_version, scored_at, label,
           probabilities
    FROM predictions WHERE state IN ('scored', 'needs_review') AND model_version IS NOT NULL
    UNION ALL TABLE first_results
) p ON p.record_id = l.id
WHERE p.patient_id IS NOT DISTINCT FROM l.patient_id OR EXISTS (
    SELECT FROM patient_merges m
    WHERE m.patient_id = l.patient_id AND m.former_patient_id = p.patient_id
)
ORDER BY l.id, p.batch_id;

-- The ledger id that each of `report_ids` had at the time of the access.
ALTER TABLE accesses ADD record_ids bigint[];
CREATE FUNCTION resolve_record_ids() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    NEW.record_ids := ARRAY(
        SELECT (
            SELECT id FROM nightchart.ledger
            WHERE key = report_id AND instrument = '' AND pool = 'reports' AND NOT is_superseded
        )
        FROM json_array_elements_text(NEW.report_ids) WITH ORDINALITY AS listed (report_id, index)
        ORDER BY index
    );
    RETURN NEW;
END $$;
CREATE TRIGGER resolve_record_ids BEFORE INSERT ON accesses
    FOR EACH ROW EXECUTE FUNCTION resolve_record_ids();

CREATE OR REPLACE VIEW access_log AS
SELECT id AS access_id, accessed_at, username, login, action, report_id, detail, record_id
FROM accesses LEFT JOIN ROWS FROM (json_array_elements_text(report_ids), unnest(record_ids))
    AS listed (report_id, record_id) ON true;

-- The furthest point in each source's history that a run or a purge has acted on.
CREATE TABLE source_positions (
    source_database text PRIMARY KEY,
    transaction_id  bigint NOT NULL,
    wal_bytes       bigint
);
ALTER TABLE run_pools ADD source_lag_seconds float;

ALTER TABLE users ADD is_confirmed boolean NOT NULL DEFAULT true;  -- False after a restore.

-- Properties that a restore changes. `db.restore` maintains the only row.
CREATE TABLE database_stamp (
    is_only_row    boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    database_oid   oid NOT NULL,
    timeline       text NOT NULL,
    transaction_id bigint NOT NULL,  -- Equal to the row's xmin, unless a dump recreated the row.
    stamped_at     timestamptz NOT NULL
);

CREATE VIEW database_state AS
SELECT present.*, coalesce(
    stamp.database_oid <> present.database_oid
    OR mod(stamp.transaction_id, 4294967296) <> stamp.xmin::text::bigint
    -- A failover also starts a timeline, but its server replayed commits made after it started.
    OR stamp.timeline <> present.timeline
       AND (pg_last_xact_replay_timestamp() > pg_postmaster_start_time()) IS NOT TRUE,
    false
) AS is_restored
FROM (
    SELECT oid AS database_oid,
           left(pg_walfile_name(CASE WHEN NOT pg_is_in_recovery() THEN pg_lsn '0/1' END), 8)
               AS timeline
    FROM pg_database WHERE datname = current_database()
) AS present LEFT JOIN database_stamp AS stamp ON true;
