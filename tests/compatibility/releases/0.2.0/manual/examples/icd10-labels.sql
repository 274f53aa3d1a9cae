-- Training rows from an OMOP database whose condition_source_value holds ICD-10 or KCD codes.
-- The night scores everyone who is tested, so those with neither diagnosis are labelled `other`.
-- Adapt the note titles, the 180 days, and the way that your site marks a doubtful diagnosis.
WITH diagnoses AS (
    SELECT person_id, condition_start_date,
           upper(regexp_replace(condition_source_value, '[. ]', '', 'g')) AS code,
           CASE WHEN condition_status_source_value ~* 'ruled[ _-]?out|배제' THEN 'excluded'
                WHEN condition_status_source_value ~* 'rule[ _-]?out|r/o|의증' THEN 'suspected'
                ELSE 'confirmed' END AS status
    FROM cdm.condition_occurrence
), patients AS (
    SELECT person_id, max(condition_start_date) AS last_coded_on,
           min(condition_start_date)
               FILTER (WHERE status = 'confirmed' AND code ~ '^F(90|7[0-9])') AS diagnosed_on,
           bool_or(status = 'confirmed' AND code ~ '^F90') AS has_adhd,
           bool_or(status = 'confirmed' AND code ~ '^F7[0-9]') AS has_disability,
           bool_or(status = 'suspected' AND code ~ '^F(90|7[0-9])') AS is_suspected
    FROM diagnoses
    GROUP BY person_id
), horizon AS (
    -- An OMOP copy lags behind the EMR, so time is counted to its newest diagnosis.
    SELECT max(last_coded_on) AS known_until FROM patients WHERE last_coded_on <= current_date
)
SELECT note_id AS id, person_id AS patient_id, note_text AS text,
       CASE WHEN has_adhd AND has_disability THEN 'both'
            WHEN has_adhd THEN 'ADHD'
            WHEN has_disability THEN 'intellectual disability'
            ELSE 'other' END AS label,
       -- A birthday that is not recorded is taken to be 1 July.
       extract(year FROM age(note_date, make_date(
           person.year_of_birth, coalesce(month_of_birth, 7), coalesce(day_of_birth, 1)
       )))::int AS age_years,
       CASE person.gender_concept_id WHEN 8507 THEN 'M' WHEN 8532 THEN 'F' END AS sex,
       care_site_name AS department
FROM cdm.note
JOIN patients USING (person_id)
LEFT JOIN cdm.person USING (person_id)
LEFT JOIN cdm.provider ON provider.provider_id = note.provider_id
LEFT JOIN cdm.care_site ON care_site.care_site_id = provider.care_site_id
CROSS JOIN horizon
WHERE note_title IN ('Psychological evaluation', '심리평가보고서')
  AND CASE
      -- A later report repeats the diagnosis, and would teach the model to copy it.
      WHEN diagnosed_on IS NOT NULL THEN note_date < diagnosed_on
      -- No diagnosis means `other` only if the patient was seen after the report, neither
      -- diagnosis is suspected, and there has been time to make one.
      ELSE last_coded_on > note_date AND is_suspected IS NOT TRUE AND note_date <= known_until - 180
  END
ORDER BY note_id
