-- Answers from REDCap's own tables, copied to Postgres.
-- Adapt the project, its data table (redcap_data2 and so on), the forms and the three fields below.
-- Each field's name must begin with its form's, as in snap_teacher_7. The answers to any other
-- field get no response_id, and are skipped as bad_key.
--
-- Workers read responses by response_id. Without an index on exactly the view's expression for it,
-- each batch scans the whole table. After changing the forms, drop the first index and make it anew.
CREATE INDEX IF NOT EXISTS redcap_data_response_id ON redcap.redcap_data ((
    record || '/' || event_id::text || '/'
    || substring(field_name FROM '^(asrs|snap_parent|snap_teacher)_') || '/'
    || coalesce(instance, 1)::text
)) WHERE project_id = 1;
CREATE INDEX IF NOT EXISTS redcap_data_record ON redcap.redcap_data (project_id, record);
ANALYZE redcap.redcap_data;

CREATE OR REPLACE VIEW emr.questionnaire_answers AS
WITH forms (form_name, instrument, informant) AS (
    VALUES ('asrs', 'asrs-v1.1', 'self'),
           ('snap_parent', 'snap-iv-26', 'parent'),
           ('snap_teacher', 'snap-iv-26', 'teacher')
), cells AS NOT MATERIALIZED (
    -- The first instance of a repeating form is stored as NULL.
    SELECT record, event_id, coalesce(instance, 1) AS instance, field_name, value
    FROM redcap.redcap_data WHERE project_id = 1
)
SELECT answer.record || '/' || answer.event_id::text || '/'
       || substring(answer.field_name FROM '^(asrs|snap_parent|snap_teacher)_') || '/'
       || answer.instance::text AS response_id,
       (SELECT min(value) FROM cells
        WHERE record = answer.record AND field_name = 'mrn') AS patient_id,
       instrument,
       -- Field names are unique in a project, as in snap_teacher_7. A key knows this one as 7.
       regexp_replace(answer.field_name, '^' || form_name || '_', '') AS item_id,
       answer.value,
       informant,
       details.answered_at,
       details.age_years,
       CASE details.complete WHEN '2' THEN 'final' ELSE 'preliminary' END AS status
FROM cells AS answer
JOIN redcap.redcap_metadata AS field ON field.project_id = 1 AND field.field_name = answer.field_name
JOIN forms USING (form_name)
CROSS JOIN LATERAL (
    -- REDCap keeps every value as text, and one that failed a cast would fail the whole view.
    SELECT min(value) FILTER (WHERE field_name = form_name || '_complete') AS complete,
           min(value) FILTER (WHERE field_name = form_name || '_date') AS answered_at,
           min(value) FILTER (WHERE field_name = form_name || '_age') AS age_years
    FROM cells
    WHERE (record, event_id, instance) = (answer.record, answer.event_id, answer.instance)
) AS details
WHERE element_type IN ('radio', 'select', 'yesno', 'truefalse')
  AND answer.field_name <> form_name || '_complete'
