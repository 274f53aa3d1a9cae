-- Training rows from an OMOP database whose condition_source_value holds ICD-10 or KCD codes.
-- Adapt the note titles, and the way that your site marks a ruled-out diagnosis.
WITH diagnoses AS (
    SELECT person_id, condition_start_date,
           upper(regexp_replace(condition_source_value, '[. ]', '', 'g')) AS code
    FROM cdm.condition_occurrence
    WHERE coalesce(condition_status_source_value, '') !~* 'ruled?[ _-]?out|r/o|배제|의증'
), patients AS (
    SELECT person_id, min(condition_start_date) AS diagnosed_on,
           CASE WHEN bool_and(code LIKE 'F90%') THEN 'ADHD'
                WHEN bool_or(code LIKE 'F90%') THEN 'both'
                ELSE 'intellectual disability' END AS label
    FROM diagnoses WHERE code ~ '^F(90|7[0-9])'
    GROUP BY person_id
)
SELECT note_id AS id, person_id AS patient_id, note_text AS text, label
FROM cdm.note JOIN patients USING (person_id)
WHERE note_title IN ('Psychological evaluation', '심리평가보고서')
  -- A later report repeats the diagnosis, and would teach the model to copy it.
  AND note_date < diagnosed_on
ORDER BY note_id
