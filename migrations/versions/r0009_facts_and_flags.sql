SET LOCAL search_path = nightchart;

-- A report that was read without a model has the state `extracted` and a null model version.
ALTER TABLE ledger
    DROP CONSTRAINT ledger_state_check, DROP CONSTRAINT ledger_check1,
    ADD CONSTRAINT ledger_state_check CHECK (state IN (
        'pending', 'scored', 'needs_review', 'extracted', 'skipped', 'quarantined', 'withdrawn'
    )),
    ADD CONSTRAINT ledger_result_check
        CHECK (result_batch IS NULL OR state IN ('scored', 'needs_review', 'extracted', 'skipped'));
ALTER TABLE batches ALTER model_version DROP NOT NULL;

-- The new columns are null in older results. `flags` has only those that the text alone raises.
ALTER TABLE predictions
    ALTER model_version DROP NOT NULL, ADD diagnoses json, ADD symptoms json, ADD flags json;
ALTER TABLE predictions
    ALTER diagnoses SET STATISTICS 0, ALTER symptoms SET STATISTICS 0, ALTER flags SET STATISTICS 0;
DO $$ BEGIN
    EXECUTE 'ALTER TABLE predictions ALTER scores SET COMPRESSION lz4, '
            'ALTER diagnoses SET COMPRESSION lz4, ALTER symptoms SET COMPRESSION lz4';
EXCEPTION WHEN feature_not_supported OR syntax_error THEN
    NULL;  -- The default compression is slower, and these columns are too repetitive to go without.
END $$;

-- How many scores of each measure a purged result had. A FHIR server may still store them.
CREATE TABLE purged_score_counts (
    record_id   bigint,
    measure     text,
    score_count int NOT NULL,
    PRIMARY KEY (record_id, measure)
);

-- The flags derived from each patient's current facts. `id` is a digest of the patient, the rule
-- and the evidence. A flag rests on a report, a response or both, in the version with that hash.
CREATE TABLE flags (
    id                 text PRIMARY KEY,
    patient_id         text COLLATE "C",
    report_record_id   bigint,
    report_hash        text,
    response_record_id bigint,
    response_hash      text,
    rule               text NOT NULL,
    rule_rank          int NOT NULL,  -- The most urgent rule has the lowest rank.
    message            text NOT NULL,
    details            json NOT NULL,
    start_char         int,
    end_char           int,
    quote              text,
    raised_in          bigint NOT NULL,  -- The run that first raised it.
    raised_at          timestamptz NOT NULL DEFAULT now(),
    CHECK (report_record_id IS NOT NULL OR response_record_id IS NOT NULL)
);
ALTER TABLE flags
    ALTER patient_id SET STATISTICS 0, ALTER message SET STATISTICS 0,
    ALTER details SET STATISTICS 0, ALTER quote SET STATISTICS 0;
CREATE INDEX flags_of_patient ON flags (patient_id);
CREATE INDEX flags_of_report ON flags (report_record_id);
CREATE INDEX flags_of_response ON flags (response_record_id) WHERE response_record_id IS NOT NULL;

-- The source's diagnoses of the ledger's patients, as ids of diagnoses.toml.
CREATE TABLE coded_diagnoses (
    patient_id   text COLLATE "C" NOT NULL,
    diagnosis    text NOT NULL,
    diagnosed_at timestamptz
);
ALTER TABLE coded_diagnoses ALTER patient_id SET STATISTICS 0;
CREATE INDEX diagnoses_of_patient ON coded_diagnoses (patient_id);

-- The parameters under which flags are derived, as the latest discovery pinned them. One row.
CREATE TABLE flag_parameters (
    is_singleton    boolean PRIMARY KEY DEFAULT true CHECK (is_singleton),
    parameters      jsonb NOT NULL,
    source_warnings text[] NOT NULL
);

-- The patients whose flags are outdated. A record without a patient is queued by its own id.
-- It has no unique index, on which concurrent commits could deadlock.
CREATE TABLE flag_queue (
    patient_id text COLLATE "C",
    record_id  bigint,
    failed_in  bigint,  -- The run in which deriving these flags raised an error.
    CHECK ((patient_id IS NULL) <> (record_id IS NULL))
);
ALTER TABLE flag_queue ALTER patient_id SET STATISTICS 0;
CREATE INDEX queued_patients ON flag_queue (patient_id, record_id);

-- It runs in the transaction of the change, so no crash can lose an entry. A claim never fires it.
CREATE FUNCTION enqueue_flag_update() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF OLD.result_batch IS NOT NULL THEN
        INSERT INTO nightchart.flag_queue VALUES (
            CASE WHEN btrim(OLD.patient_id) <> '' THEN OLD.patient_id END,
            CASE WHEN btrim(OLD.patient_id) <> '' THEN NULL ELSE OLD.id END
        );
    END IF;
    IF NEW.result_batch IS NOT NULL
       AND (OLD.result_batch IS NULL OR NEW.patient_id IS DISTINCT FROM OLD.patient_id) THEN
        INSERT INTO nightchart.flag_queue VALUES (
            CASE WHEN btrim(NEW.patient_id) <> '' THEN NEW.patient_id END,
            CASE WHEN btrim(NEW.patient_id) <> '' THEN NULL ELSE NEW.id END
        );
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER enqueue_flag_update
    AFTER UPDATE OF result_batch, content_hash, patient_id, authored_at, age_years ON ledger
    FOR EACH ROW WHEN (
        NEW.pool <> 'items'
        AND (OLD.result_batch, OLD.content_hash, OLD.patient_id, OLD.authored_at, OLD.age_years)
            IS DISTINCT FROM
            (NEW.result_batch, NEW.content_hash, NEW.patient_id, NEW.authored_at, NEW.age_years)
    )
    EXECUTE FUNCTION enqueue_flag_update();
-- A purge can delete a misfiled record of another patient. It then empties its own patient's queue.
CREATE TRIGGER enqueue_flag_update_on_delete AFTER DELETE ON ledger
    FOR EACH ROW WHEN (OLD.pool <> 'items') EXECUTE FUNCTION enqueue_flag_update();

-- A flag is hidden as soon as a record that it rests on changes, before flags are derived again.
-- The ledger has no hash for a record that keeps its result while it cannot be read.
CREATE VIEW flag_results AS
SELECT l.id AS record_id, f.id AS flag_id, f.report_record_id,
       CASE l.pool WHEN 'reports' THEN l.key END AS report_id, response.key AS response_id,
       l.patient_id, f.rule, f.rule_rank, 'open'::text AS status, f.message, f.details,
       f.start_char, f.end_char, f.quote, f.raised_in, f.raised_at,
       l.state, l.authored_at, l.department, l.physician
FROM flags f
JOIN ledger l ON l.id = coalesce(f.report_record_id, f.response_record_id)
LEFT JOIN ledger response ON response.id = f.response_record_id
WHERE l.result_batch IS NOT NULL
  AND (l.content_hash = coalesce(f.report_hash, f.response_hash)) IS NOT FALSE
  AND (f.response_record_id IS NULL OR response.result_batch IS NOT NULL
       AND (response.content_hash = f.response_hash) IS NOT FALSE);

CREATE VIEW current_flags AS
SELECT report_id, patient_id, rule, status, message, start_char, end_char, quote, details::jsonb,
       response_id, flag_id, raised_at
FROM flag_results;

-- For the monitor, which may read no patient data.
CREATE VIEW flag_counts AS
SELECT rule, count(*) AS flag_count FROM flag_results GROUP BY rule, rule_rank ORDER BY rule_rank;

CREATE OR REPLACE VIEW report_results AS
SELECT l.id AS record_id, l.state <> 'withdrawn' AS is_current, l.was_judged, l.bytes, l.queued_at,
       l.result_batch, l.key AS id, l.patient_id, l.state, l.reason,
       coalesce(l.content_hash, p.content_hash) AS content_hash,
       p.model_version, p.scored_at, b.reading_revision, b.source_digest,
       p.label, p.probabilities, p.unquoted, p.unfamiliar_share,
       coalesce(p.evidence, '[]') AS evidence,
       p.fsiq, p.adaptive_score, p.impression, coalesce(p.scores, '[]') AS scores,
       l.authored_at, l.age_years, l.sex, l.department, l.physician,
       coalesce(p.diagnoses, '[]') AS diagnoses, coalesce(p.symptoms, '[]') AS symptoms,
       (SELECT coalesce(json_agg(
                   (SELECT entry FROM (SELECT rule, message, details, start_char, end_char, quote,
                                              status, response_id, flag_id) AS entry)
                   ORDER BY rule_rank, start_char, flag_id), '[]')
        FROM flag_results WHERE report_record_id = l.id) AS flags,
       coalesce(p.flags, '[]') AS text_flags,
       p.diagnoses IS NOT NULL AS has_facts  -- False until an older result is read again.
FROM ledger l
LEFT JOIN predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id)
LEFT JOIN batches b ON b.id = l.result_batch
WHERE l.pool = 'reports';

CREATE OR REPLACE VIEW current_scores AS
SELECT id AS report_id, found.*
FROM report_results, json_to_recordset(scores) AS found (
    measure text, value float, is_current boolean, start_char int, end_char int, quote text,
    instrument text, informant text, tested_on text, is_valid boolean, interpretation text
)
WHERE report_results.is_current;

CREATE VIEW current_diagnoses AS
SELECT id AS report_id, found.*
FROM report_results, json_to_recordset(diagnoses) AS found (
    diagnosis text, icd10 text, status text, severity text, presentation text, start_char int,
    end_char int, quote text
)
WHERE is_current;

CREATE VIEW current_symptoms AS
SELECT id AS report_id, found.*
FROM report_results, json_to_recordset(symptoms) AS found (
    symptom text, assertion text, informant text, setting text, confidence float, start_char int,
    end_char int, quote text
)
WHERE is_current;

-- A report's first result is the first that a model gave it.
CREATE OR REPLACE VIEW served_results AS
SELECT DISTINCT ON (l.id) l.id AS record_id, l.key AS report_id, l.patient_id,
       l.state = 'withdrawn' AS is_withdrawn,
       coalesce(l.content_hash <> p.content_hash, false) AS is_amended,
       l.authored_at, l.department, p.model_version, p.scored_at, p.label, p.probabilities
FROM ledger l JOIN (
    SELECT record_id, batch_id, patient_id, content_hash, model_version, scored_at, label,
           probabilities
    FROM predictions WHERE state IN ('scored', 'needs_review')
    UNION ALL TABLE first_results
) p ON p.record_id = l.id AND p.patient_id IS NOT DISTINCT FROM l.patient_id
ORDER BY l.id, p.batch_id;

CREATE OR REPLACE VIEW claimable_pools AS
SELECT run_id, pool, model_version, reading_revision, source_database, source_digest, source_roles
FROM run_pools JOIN runs ON runs.id = run_id
WHERE state = 'running' AND problem IS NULL AND (model_version IS NOT NULL OR pool = 'reports')
  AND (stop_at IS NULL OR now() < stop_at);
