SET LOCAL search_path = nightchart;

CREATE TABLE models (
    version     text PRIMARY KEY,
    pool        text NOT NULL,
    summary     text NOT NULL,
    content     bytea NOT NULL,
    is_active   boolean NOT NULL DEFAULT false,
    promoted_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX one_active_model_per_pool ON models (pool) WHERE is_active;

CREATE TABLE runs (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    night         date,  -- The local date of a scheduled run; null for one started by hand.
    state         text NOT NULL DEFAULT 'running'
                  CHECK (state IN ('running', 'done', 'failed', 'stopped', 'superseded')),
    discoveries   int NOT NULL DEFAULT 0,
    stop_at       timestamptz,
    started_at    timestamptz NOT NULL DEFAULT now(),
    finished_at   timestamptz,
    CHECK ((state = 'running') = (finished_at IS NULL))
);
CREATE UNIQUE INDEX one_open_run ON runs (state) WHERE state = 'running';
CREATE UNIQUE INDEX one_run_per_night ON runs (night) WHERE state NOT IN ('failed', 'superseded');

CREATE TABLE run_pools (
    run_id            bigint REFERENCES runs,
    pool              text,
    model_version     text REFERENCES models,
    problem           text,  -- Why the pool claims nothing in this run.
    source_records    bigint,
    newest_authored   timestamptz,
    new               bigint NOT NULL DEFAULT 0,
    changed           bigint NOT NULL DEFAULT 0,
    withdrawn         bigint NOT NULL DEFAULT 0,
    queued            bigint NOT NULL DEFAULT 0,
    discovery_seconds float NOT NULL DEFAULT 0,
    PRIMARY KEY (run_id, pool)
);

-- A batch's id is the token of its lease, and then the name of its results.
CREATE TABLE batches (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id         bigint NOT NULL REFERENCES runs,
    pool           text NOT NULL,
    model_version  text NOT NULL,
    task           text NOT NULL,
    is_scoring     boolean NOT NULL DEFAULT false,  -- Only from then on can a record be to blame.
    is_lost        boolean NOT NULL DEFAULT false,
    finished       int NOT NULL DEFAULT 0,
    claimed_at     timestamptz NOT NULL DEFAULT now(),
    expires_at     timestamptz NOT NULL,
    ended_at       timestamptz,
    read_seconds   float,
    score_seconds  float,
    commit_seconds float
);
CREATE INDEX batches_of_run ON batches (run_id);
CREATE INDEX open_batches ON batches (expires_at) WHERE ended_at IS NULL;

-- One row per source record. The spare room lets a claim update a row without touching an index.
CREATE TABLE ledger (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    pool          text NOT NULL,
    instrument    text NOT NULL,  -- Empty for a report.
    key           text NOT NULL,
    patient_id    text,
    content_hash  text,
    bytes         int NOT NULL,
    state         text NOT NULL CHECK (state IN
                  ('pending', 'scored', 'needs_review', 'skipped', 'quarantined', 'withdrawn')),
    reason        text,
    priority      bigint,  -- Set while the record is in the queue; the highest goes first.
    queued_at     timestamptz,
    lease         bigint,
    failures      int NOT NULL DEFAULT 0,
    failed_model  text,
    result_batch  bigint,
    was_judged    boolean NOT NULL DEFAULT false,  -- If so, another system may hold a result.
    UNIQUE (key, instrument, pool),
    CHECK (lease IS NULL OR priority IS NOT NULL),
    CHECK (result_batch IS NULL OR state IN ('scored', 'needs_review', 'skipped'))
) WITH (fillfactor = 70);
CREATE INDEX queue ON ledger (pool, priority DESC, id) WHERE priority IS NOT NULL;
CREATE INDEX deferred_records ON ledger (pool) WHERE content_hash IS NULL AND state <> 'withdrawn';
CREATE INDEX failed_records ON ledger (pool) WHERE failures > 0;

-- Results are only ever appended. They have no foreign keys, which would triple a commit's cost.
CREATE TABLE predictions (
    batch_id         bigint,
    record_id        bigint,
    patient_id       text,
    content_hash     text NOT NULL,
    model_version    text NOT NULL,
    scored_at        timestamptz NOT NULL DEFAULT now(),
    state            text NOT NULL,
    reason           text,
    label            text,
    probabilities    json,
    unquoted         float,
    unfamiliar_share float,
    evidence         json NOT NULL,
    PRIMARY KEY (batch_id, record_id),
    CHECK ((state = 'scored') = (label IS NOT NULL))
);
-- Postgres's default compression would take longer than scoring does.
DO $$ BEGIN
    EXECUTE 'ALTER TABLE predictions ALTER evidence SET COMPRESSION lz4';
EXCEPTION WHEN feature_not_supported OR syntax_error THEN
    ALTER TABLE predictions ALTER evidence SET STORAGE EXTERNAL;
END $$;

CREATE TABLE item_mappings (
    batch_id       bigint,
    record_id      bigint,
    patient_id     text CHECK (patient_id IS NULL),  -- Both kinds of result begin alike.
    content_hash   text NOT NULL,
    model_version  text NOT NULL,
    scored_at      timestamptz NOT NULL DEFAULT now(),
    state          text NOT NULL,
    reason         text,
    domain         text,
    symptom        text,
    confidence     float,
    reverse_worded boolean,
    lexical        float,
    syntactic      float,
    semantic       float,
    PRIMARY KEY (batch_id, record_id)
);
CREATE INDEX mappings_by_wording ON item_mappings (content_hash, model_version);

CREATE TABLE workers (
    name       text,
    pool       text,
    processes  int NOT NULL,
    seen_at    timestamptz NOT NULL DEFAULT now(),
    problem    text,
    problem_at timestamptz,
    is_outage  boolean,
    PRIMARY KEY (name, pool)
);

CREATE VIEW current_predictions AS
SELECT l.key AS report_id, l.patient_id, l.state, l.reason, p.label,
       p.probabilities::jsonb, p.unquoted, coalesce(l.content_hash, p.content_hash) AS content_hash,
       p.model_version, p.scored_at, p.unfamiliar_share
FROM ledger l
LEFT JOIN predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id)
WHERE l.pool = 'reports' AND l.state <> 'withdrawn';

CREATE VIEW current_evidence AS
SELECT l.key AS report_id, quotes.*
FROM ledger l
JOIN predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id),
json_to_recordset(p.evidence) AS quotes (
    rank int, supports text, contribution float, ngram text, start_char int, end_char int,
    quote text, sentence text, assertion text
)
WHERE l.pool = 'reports';

CREATE VIEW current_item_mappings AS
SELECT l.key AS item_id, l.instrument, l.state,
       l.reason, m.domain, m.symptom, m.confidence, m.reverse_worded, m.lexical, m.syntactic,
       m.semantic, m.model_version
FROM ledger l
LEFT JOIN item_mappings m ON (m.batch_id, m.record_id) = (l.result_batch, l.id)
WHERE l.pool = 'items' AND l.state <> 'withdrawn';

-- The queue is empty by day, so its statistics are stale by night. Only an owner may renew them.
CREATE FUNCTION analyze_ledger() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
SET default_statistics_target = 10
AS $$ BEGIN ANALYZE nightchart.ledger; END $$;
REVOKE ALL ON FUNCTION analyze_ledger FROM PUBLIC;

CREATE VIEW claimable_pools AS
SELECT run_id, pool, model_version
FROM run_pools JOIN runs ON runs.id = run_id
WHERE state = 'running' AND problem IS NULL AND model_version IS NOT NULL
  AND (stop_at IS NULL OR now() < stop_at);
