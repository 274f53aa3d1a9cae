SET LOCAL search_path = nightchart;

-- A physician's corrections of a report's facts. Like a verdict, each is bound to one text and one
-- patient. A pattern is a subset of an entry's fields, so it also matches after a rescore.
CREATE TABLE corrections (
    id                  bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    record_id           bigint NOT NULL,
    follows             bigint NOT NULL,  -- The record's last correction on the page, or 0.
    supersedes          bigint,  -- The correction that this one edits or withdraws.
    patient_id          text,
    content_hashes      jsonb NOT NULL,
    text_digest         text,
    fact                text NOT NULL CHECK (fact IN ('score', 'diagnosis', 'symptom')),
    action              text NOT NULL CHECK (action IN ('change', 'remove', 'add', 'withdraw')),
    original            jsonb,  -- The extracted entry, without its offsets.
    original_pattern    jsonb,
    replacement         jsonb,  -- The physician's entry, without offsets or a quote.
    replacement_pattern jsonb,
    note                text NOT NULL,
    username            text NOT NULL,
    given_at            timestamptz NOT NULL DEFAULT now(),
    UNIQUE (record_id, follows),  -- Of two concurrent corrections, one is refused.
    CHECK ((original IS NOT NULL) = (action IN ('change', 'remove'))),
    CHECK ((replacement IS NOT NULL) = (action IN ('change', 'add'))),
    CHECK (action <> 'withdraw' OR supersedes IS NOT NULL)
);
ALTER TABLE corrections
    ALTER patient_id SET STATISTICS 0, ALTER note SET STATISTICS 0,
    ALTER original SET STATISTICS 0, ALTER original_pattern SET STATISTICS 0,
    ALTER replacement SET STATISTICS 0, ALTER replacement_pattern SET STATISTICS 0;
-- Discovery updates `text_digest`, and a purge deletes.
CREATE TRIGGER append_only BEFORE TRUNCATE OR UPDATE OF
    id, record_id, follows, supersedes, patient_id, content_hashes, fact, action, original,
    original_pattern, replacement, replacement_pattern, note, username, given_at
    ON corrections EXECUTE FUNCTION refuse_change();

CREATE FUNCTION enqueue_corrected_patient() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO nightchart.flag_queue (patient_id, record_id)
    SELECT CASE WHEN btrim(patient_id) <> '' THEN patient_id END,
           CASE WHEN btrim(patient_id) <> '' THEN NULL ELSE id END
    FROM nightchart.ledger WHERE id = NEW.record_id;
    RETURN NULL;
END $$;
CREATE TRIGGER enqueue_flag_update AFTER INSERT ON corrections
    FOR EACH ROW EXECUTE FUNCTION enqueue_corrected_patient();

-- A digest of what a flag says, which a merge or a rescore does not change. Null in older rows.
ALTER TABLE flags ADD evidence_digest text;
ALTER TABLE flag_closures ADD evidence_digest text;
CREATE INDEX closures_of_record ON flag_closures (record_id);

-- The corrections that were made for each record's present patient, under any of their ids.
-- OFFSET 0 makes the planner start from `corrections`, which has no row for most records.
CREATE VIEW record_corrections AS
SELECT l.key AS report_id, l.patient_id, c.fact, c.action, c.original, c.replacement, c.note,
       c.username, c.given_at, c.id AS correction_id, c.record_id, c.supersedes,
       c.original_pattern, c.replacement_pattern,
       c.action <> 'withdraw' AND l.state IN ('scored', 'needs_review', 'extracted') AND (
           c.content_hashes ? l.content_hash
           OR c.text_digest = l.text_digest AND l.digested_hash = l.content_hash
       ) IS TRUE AND NOT EXISTS (
           SELECT FROM corrections later
           WHERE later.record_id = c.record_id AND later.supersedes = c.id OFFSET 0
       ) AS is_current
FROM corrections c, LATERAL (
    SELECT key, patient_id, state, content_hash, text_digest, digested_hash FROM ledger
    WHERE id = c.record_id OFFSET 0
) AS l
WHERE c.patient_id IS NOT DISTINCT FROM l.patient_id OR EXISTS (
    SELECT FROM patient_merges m
    WHERE m.patient_id = l.patient_id AND m.former_patient_id = c.patient_id
);

CREATE VIEW current_corrections AS
SELECT report_id, patient_id, fact, action, original, replacement, note, username, given_at,
       correction_id, record_id
FROM record_corrections WHERE is_current;

-- Return the list `entries` without those that a correction of `fact_name` matches, and with the
-- replacements. A replacement takes the position and the quote of the entry that it matches.
CREATE FUNCTION apply_corrections(entries json, fact_name text, corrections jsonb) RETURNS json
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE AS $$ BEGIN RETURN (
    WITH extracted AS (
        SELECT entry, index
        FROM jsonb_array_elements(entries::jsonb) WITH ORDINALITY AS listed (entry, index)
    ), applied AS (
        SELECT * FROM jsonb_to_recordset(corrections) AS correction (
            correction_id bigint, fact text, username text, original jsonb, replacement jsonb,
            original_pattern jsonb, replacement_pattern jsonb
        ) WHERE fact = fact_name
    )
    SELECT coalesce(json_agg(entry ORDER BY index, correction_id), '[]') FROM (
        SELECT entry, index, NULL::bigint AS correction_id FROM extracted WHERE NOT EXISTS (
            SELECT FROM applied WHERE entry @> original_pattern OR entry @> replacement_pattern
        )
        UNION ALL
        SELECT replacement || jsonb_build_object(
            'start_char', coalesce(entry->'start_char', '0'),
            'end_char', coalesce(entry->'end_char', '0'), 'quote', coalesce(entry->'quote', '""'),
            'corrected_by', username, 'correction_id', correction_id
        ), index, correction_id
        FROM applied LEFT JOIN LATERAL (
            SELECT * FROM extracted WHERE entry @> original_pattern OR entry @> replacement_pattern
            ORDER BY entry->'quote' IS DISTINCT FROM original->'quote', index LIMIT 1
        ) AS matched ON true
        WHERE replacement IS NOT NULL
    ) AS corrected
); END $$;

-- Return `fsiq` or `adaptive_score` after corrections. It is `extracted_value` unless one concerns
-- `measures`, and then the value of the first measure whose valid, current scores agree.
CREATE FUNCTION correct_summary_score(
    extracted_value float, measures text[], scores json, corrections jsonb
) RETURNS float LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$ BEGIN
    IF NOT EXISTS (
        SELECT FROM jsonb_to_recordset(corrections) AS correction (original jsonb, replacement jsonb)
        WHERE ARRAY[original->>'measure', replacement->>'measure'] && measures
    ) THEN
        RETURN extracted_value;
    END IF;
    RETURN (
        SELECT CASE WHEN max(value) - min(value) < 1 THEN min(value) END
        FROM json_to_recordset(nightchart.apply_corrections(scores, 'score', corrections))
            AS score (measure text, value float, is_current bool, is_valid bool, correction_id int8)
        WHERE measure = ANY(measures) AND is_valid IS NOT FALSE AND CASE
            WHEN correction_id IS NOT NULL THEN is_current
            -- A nonverbal index is the IQ only if the extraction found a nonverbal battery.
            ELSE value = extracted_value OR is_current AND measure <> 'nviq' END
        GROUP BY measure, correction_id IS NULL
        ORDER BY array_position(measures, measure), correction_id IS NULL LIMIT 1
    );
END $$;

-- This is the only query that applies corrections. `predictions` keeps what was extracted.
CREATE OR REPLACE VIEW report_results AS
SELECT l.id AS record_id, l.state <> 'withdrawn' AS is_current, l.was_judged, l.bytes, l.queued_at,
       l.result_batch, l.key AS id, l.patient_id, l.state, l.reason,
       coalesce(l.content_hash, p.content_hash) AS content_hash,
       p.model_version, p.scored_at, b.reading_revision, b.source_digest,
       p.label, p.probabilities, p.unquoted, p.unfamiliar_share,
       coalesce(p.evidence, '[]') AS evidence,
       CASE WHEN c.applied IS NULL THEN p.fsiq
            ELSE correct_summary_score(p.fsiq, '{fsiq,nviq}', p.scores, c.applied) END AS fsiq,
       CASE WHEN c.applied IS NULL THEN p.adaptive_score
            ELSE correct_summary_score(
                p.adaptive_score, '{adaptive_composite,sq}', p.scores, c.applied
            ) END AS adaptive_score,
       p.impression,
       coalesce(apply_corrections(p.scores, 'score', c.applied), p.scores, '[]') AS scores,
       l.authored_at, l.age_years, l.sex, l.department, l.physician,
       coalesce(apply_corrections(p.diagnoses, 'diagnosis', c.applied), p.diagnoses, '[]')
           AS diagnoses,
       coalesce(apply_corrections(p.symptoms, 'symptom', c.applied), p.symptoms, '[]') AS symptoms,
       (SELECT coalesce(json_agg(
                   (SELECT entry FROM (SELECT rule, message, details, start_char, end_char, quote,
                                              status, response_id, flag_id) AS entry)
                   ORDER BY rule_rank, start_char, flag_id), '[]')
        FROM flag_results WHERE report_record_id = l.id) AS flags,
       coalesce(p.flags, '[]') AS text_flags,
       p.diagnoses IS NOT NULL AS has_facts,  -- False until an older result is read again.
       coalesce(c.listed, '[]') AS corrections
FROM ledger l
LEFT JOIN predictions p ON (p.batch_id, p.record_id) = (l.result_batch, l.id)
LEFT JOIN batches b ON b.id = l.result_batch
LEFT JOIN LATERAL (
    SELECT jsonb_agg(correction) AS applied, json_agg(json_build_object(
        'correction_id', correction_id, 'fact', fact, 'action', action, 'original', original,
        'replacement', replacement, 'note', note, 'username', username, 'given_at', given_at
    ) ORDER BY correction_id) AS listed
    FROM record_corrections AS correction WHERE record_id = l.id AND is_current
) AS c ON true
WHERE l.pool = 'reports';

CREATE OR REPLACE VIEW current_scores AS
SELECT id AS report_id, found.*
FROM report_results, json_to_recordset(scores) AS found (
    measure text, value float, is_current boolean, start_char int, end_char int, quote text,
    instrument text, informant text, tested_on text, is_valid boolean, interpretation text,
    corrected_by text, correction_id bigint
)
WHERE report_results.is_current;

CREATE OR REPLACE VIEW current_diagnoses AS
SELECT id AS report_id, found.*
FROM report_results, json_to_recordset(diagnoses) AS found (
    diagnosis text, icd10 text, status text, severity text, presentation text, start_char int,
    end_char int, quote text, corrected_by text, correction_id bigint
)
WHERE is_current;

CREATE OR REPLACE VIEW current_symptoms AS
SELECT id AS report_id, found.*
FROM report_results, json_to_recordset(symptoms) AS found (
    symptom text, assertion text, informant text, setting text, confidence float, start_char int,
    end_char int, quote text, corrected_by text, correction_id bigint
)
WHERE is_current;
