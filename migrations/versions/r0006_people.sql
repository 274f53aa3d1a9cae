SET LOCAL search_path = nightchart;

CREATE TABLE users (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name        text NOT NULL UNIQUE,
    departments text[] NOT NULL,
    physician   text,
    sees_all    boolean NOT NULL,
    added_at    timestamptz NOT NULL DEFAULT now(),
    -- The last look at the list, and the last run that had ended by then.
    looked_at   timestamptz,
    looked_run  bigint NOT NULL DEFAULT 0,
    -- The same for the last look before that run ended. What came later is new.
    new_since   timestamptz,
    new_after   bigint NOT NULL DEFAULT 0
);

-- A link is a session that is good only for starting another. Neither's secret is stored.
CREATE TABLE sessions (
    digest     bytea PRIMARY KEY,
    user_id    bigint NOT NULL REFERENCES users ON DELETE CASCADE,
    is_link    boolean NOT NULL,
    used_at    timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);

CREATE TABLE verdicts (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    record_id      bigint NOT NULL,
    follows        bigint NOT NULL,  -- The record's last verdict when the page was shown, or 0.
    patient_id     text,
    content_hashes jsonb NOT NULL,  -- Of this text and patient, under each final status.
    agrees         boolean NOT NULL,
    label          text NOT NULL,
    note           text NOT NULL,
    seen_state     text NOT NULL,
    seen_reason    text,
    seen_label     text,
    model_version  text,
    username       text NOT NULL,
    given_at       timestamptz NOT NULL DEFAULT now(),
    UNIQUE (record_id, follows),  -- Of two verdicts given at once, one is refused.
    CHECK (agrees = (label IS NOT DISTINCT FROM seen_label))
);
ALTER TABLE verdicts
    ALTER patient_id SET STATISTICS 0, ALTER label SET STATISTICS 0, ALTER note SET STATISTICS 0;

CREATE TABLE accesses (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    accessed_at timestamptz NOT NULL DEFAULT now(),
    login       text NOT NULL DEFAULT session_user,
    username    text NOT NULL,
    action      text NOT NULL,
    detail      text,
    report_ids  json NOT NULL
);
ALTER TABLE accesses ALTER report_ids SET STATISTICS 0;
CREATE INDEX recent_accesses ON accesses (accessed_at);

-- Grants do not bind an owner, and on one machine the owner is the only login.
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    RAISE insufficient_privilege USING MESSAGE = TG_TABLE_NAME || ' is only ever appended to';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON accesses
    EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON verdicts  -- A purge deletes.
    EXECUTE FUNCTION refuse_change();

CREATE VIEW access_log AS
SELECT id AS access_id, accessed_at, username, login, action, report_id, detail
FROM accesses LEFT JOIN json_array_elements_text(report_ids) AS report_id ON true;

-- A report's last verdict on the text and patient that it has now.
CREATE VIEW current_verdicts AS
SELECT l.key AS report_id, v.patient_id, v.agrees, v.label, v.note, v.username, v.given_at,
       v.seen_label, v.seen_state, v.seen_reason, v.model_version, v.id AS verdict_id, v.record_id
FROM verdicts v JOIN ledger l ON l.id = v.record_id
WHERE l.state <> 'withdrawn' AND v.content_hashes ? l.content_hash AND NOT EXISTS (
    SELECT FROM verdicts later
    WHERE later.record_id = v.record_id AND later.id > v.id
      AND later.content_hashes ? l.content_hash
);

-- The run that found the record's present version. A rescore leaves it alone.
ALTER TABLE ledger ADD arrived_in bigint;

-- None of these has `lease`, so a claim still touches no index. All but the first leave out the
-- records that wait, so that a night writes to them once for each record, and not twice.
CREATE INDEX records_of_patient ON ledger (patient_id COLLATE "C") WHERE patient_id IS NOT NULL;
CREATE INDEX reports_by_arrival ON ledger (arrived_in DESC, id)
    WHERE pool = 'reports' AND state <> 'pending' AND arrived_in IS NOT NULL;
CREATE INDEX reports_by_date ON ledger (authored_at DESC NULLS LAST, id DESC)
    WHERE pool = 'reports' AND state <> 'pending';
CREATE INDEX reports_of_department ON ledger (department, authored_at DESC NULLS LAST, id DESC)
    WHERE pool = 'reports' AND state <> 'pending' AND department IS NOT NULL;
CREATE INDEX reports_of_physician ON ledger (physician, authored_at DESC NULLS LAST, id DESC)
    WHERE pool = 'reports' AND state <> 'pending' AND physician IS NOT NULL;
CREATE INDEX reports_for_review ON ledger (authored_at DESC NULLS LAST, id DESC)
    WHERE pool = 'reports' AND state IN ('needs_review', 'quarantined');
CREATE INDEX unlabelled_reports ON ledger (state, authored_at DESC NULLS LAST, id DESC)
    WHERE pool = 'reports' AND state <> 'pending' AND state <> 'scored';
