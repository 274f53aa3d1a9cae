-- The login for NIGHTCHART_SOURCE_URL. Run as an administrator, in the EMR's database, with your
-- own names for the schema and its tables or views. It does all or nothing, and may be run again.
-- Then: \password nightchart_emr

DO $$ BEGIN
    IF to_regrole('nightchart_emr') IS NULL THEN
        CREATE ROLE nightchart_emr LOGIN;
    END IF;
    EXECUTE format('GRANT CONNECT ON DATABASE %I TO nightchart_emr', current_database());

    GRANT USAGE ON SCHEMA emr TO nightchart_emr;
    GRANT SELECT ON emr.reports TO nightchart_emr;
    IF to_regclass('emr.questionnaire_items') IS NOT NULL THEN
        GRANT SELECT ON emr.questionnaire_items TO nightchart_emr;
    END IF;
    IF to_regclass('emr.questionnaire_answers') IS NOT NULL THEN
        GRANT SELECT ON emr.questionnaire_answers TO nightchart_emr;
    END IF;
    IF to_regclass('emr.diagnoses') IS NOT NULL THEN
        GRANT SELECT ON emr.diagnoses TO nightchart_emr;
    END IF;
END $$;
