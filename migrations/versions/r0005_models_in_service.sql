SET LOCAL search_path = nightchart;

-- A model that is removed loses its content. Its row stays, since runs and evaluations name it.
ALTER TABLE models ADD figures json, ADD trained_on json, ALTER content DROP NOT NULL,
    ADD CHECK (content IS NOT NULL OR NOT is_active);
ALTER TABLE promotions ADD overrode text;  -- What the gates had against it.

-- What is left of a report's first result once old history is purged: nothing that quotes it.
CREATE TABLE first_results (
    record_id     bigint,
    result_batch  bigint,
    patient_id    text,
    content_hash  text NOT NULL,
    model_version text NOT NULL,
    scored_at     timestamptz NOT NULL,
    label         text,
    probabilities json,
    PRIMARY KEY (record_id, result_batch)
);
ALTER TABLE first_results ALTER patient_id SET STATISTICS 0;

-- Results are only appended, so the first can be found afterwards, and a night writes no more.
-- A record's batches follow each other, so their ids give the order whatever the clock did.
CREATE VIEW served_results AS
SELECT DISTINCT ON (l.id) l.id AS record_id, l.key AS report_id, l.patient_id,
       l.state = 'withdrawn' AS is_withdrawn,
       coalesce(l.content_hash <> p.content_hash, false) AS is_amended,
       l.authored_at, l.department, p.model_version, p.scored_at, p.label, p.probabilities
FROM ledger l JOIN (
    SELECT record_id, batch_id, patient_id, content_hash, model_version, scored_at, label,
           probabilities
    FROM predictions WHERE state <> 'skipped'
    UNION ALL TABLE first_results
) p ON p.record_id = l.id AND p.patient_id IS NOT DISTINCT FROM l.patient_id
ORDER BY l.id, p.batch_id;

-- The figures for the metrics, from the source's outcomes and from a file's. No patient data.
CREATE TABLE evaluations (
    origin       text PRIMARY KEY,
    after_run    bigint,  -- The last run after which a refresh was tried.
    evaluated_at timestamptz,
    trend        json
);

CREATE TABLE comparisons (
    id               bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    pool             text NOT NULL,
    active           text NOT NULL REFERENCES models,
    candidate        text NOT NULL REFERENCES models,
    reading_revision text NOT NULL,
    source_database  text NOT NULL,
    source_digest    text NOT NULL,
    watched_at       timestamptz,  -- Workers go on only while a command waits for them.
    problem          text,
    compared_at      timestamptz,
    paired_test      json,
    UNIQUE (active, candidate)
);

-- The latest comparison's queue and results. No view, export or metric reads them.
CREATE TABLE shadow_results (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    comparison   bigint NOT NULL,
    key          text NOT NULL,
    patient_id   text,
    content_hash text NOT NULL,
    bytes        int NOT NULL,
    is_waiting   boolean NOT NULL DEFAULT true,
    attempts     int NOT NULL DEFAULT 0,
    task         text,
    expires_at   timestamptz,
    active       json,
    candidate    json,
    evidence     json  -- Only where the two differ.
);
ALTER TABLE shadow_results ALTER key SET STATISTICS 0, ALTER patient_id SET STATISTICS 0;
CREATE INDEX shadow_queue ON shadow_results (id) WHERE is_waiting;
