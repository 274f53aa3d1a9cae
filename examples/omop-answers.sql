-- Answers from OBSERVATION in OMOP CDM 5.4. Adapt the forms, whose source values here read
-- like SNAP-P:7.
--
-- OMOP has no informant, and a person and a date do not name a response: two teachers' forms of
-- one day would merge. So your ETL must link each answer to its form through observation_event_id.
--
-- Workers read responses by response_id. Without an index on exactly the view's expression for it,
-- each batch scans the whole table. On a table that is in use, add CONCURRENTLY.
CREATE INDEX IF NOT EXISTS observation_response_id
ON cdm.observation ((obs_event_field_concept_id::text || '/' || observation_event_id::text));
ANALYZE cdm.observation;

CREATE OR REPLACE VIEW emr.questionnaire_answers AS
WITH forms (code, instrument, informant) AS (
    VALUES ('ASRS', 'asrs-v1.1', 'self'),
           ('SNAP-P', 'snap-iv-26', 'parent'),
           ('SNAP-T', 'snap-iv-26', 'teacher')
)
SELECT obs_event_field_concept_id::text || '/' || observation_event_id::text AS response_id,
       person_id::text AS patient_id,
       instrument,
       split_part(observation_source_value, ':', 2) AS item_id,
       coalesce(nullif(value_source_value, ''), value_as_string, value_as_number::text) AS value,
       informant,
       observation_date AS answered_at,
       -- Null unless the whole date of birth is known, since a guess could cross the age of 17.
       -- birth_datetime is not used: ETLs fill it with a default day where only the year is known.
       extract(year FROM age(
           observation_date, make_date(year_of_birth, month_of_birth, day_of_birth)
       ))::int AS age_years
FROM cdm.observation
JOIN cdm.person USING (person_id)
JOIN forms ON code = split_part(observation_source_value, ':', 1)
