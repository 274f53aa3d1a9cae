SET LOCAL search_path = nightchart;

-- What the guard last showed for a stopped pool: record counts by cause.
CREATE TABLE refused_changes (
    pool   text PRIMARY KEY,
    counts jsonb NOT NULL
);

ALTER TABLE answer_keys ADD applies_from date;  -- Null for responses of any date.

-- Every run queues these records again.
CREATE INDEX records_out_of_memory ON ledger (pool) WHERE reason = 'out_of_memory';
