-- Answers from REDCap's own tables, copied to Postgres or reached through mysql_fdw.
-- Adapt the project, its data table (redcap_data2 and so on), the forms and the three fields below.
CREATE VIEW emr.questionnaire_answers AS
WITH forms (form_name, instrument, informant) AS (
    VALUES ('asrs', 'asrs-v1.1', 'self'),
           ('snap_parent', 'snap-iv-26', 'parent'),
           ('snap_teacher', 'snap-iv-26', 'teacher')
), cells AS NOT MATERIALIZED (
    -- The first instance of a repeating form is stored as NULL.
    SELECT record, event_id, coalesce(instance, 1) AS instance, field_name, value
    FROM redcap.redcap_data WHERE project_id = 1
)
SELECT concat_ws('/', answer.record, answer.event_id, form_name, answer.instance) AS response_id,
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
