-- Run in the database that will hold schema nightchart, as a superuser or as that database's owner
-- with CREATEROLE. It does all or nothing, and may be run again.
-- No role has a password until you set one, with \password ROLE in psql.

DO $$
DECLARE
    role record;
    was_member boolean;
BEGIN
    -- For anyone else, GRANT may only warn that it has done nothing.
    IF NOT has_database_privilege(current_database(), 'CONNECT WITH GRANT OPTION') THEN
        RAISE 'Run this as a superuser, or as the owner of database %.', current_database();
    END IF;

    FOR role IN VALUES
        ('nightchart_owner', 'LOGIN'),    -- Migrates. No long-running service uses it.
        ('nightchart_runtime', 'LOGIN'),  -- The scheduler, the workers and the operator's commands.
        ('nightchart_monitor', 'LOGIN'),  -- The exporter. It sees no patient data.
        ('nightchart_worklist', 'LOGIN'), -- `serve`.
        ('nightchart_reader', 'NOLOGIN')  -- Grant it to the logins that may read results.
    LOOP
        IF to_regrole(role.column1) IS NULL THEN
            EXECUTE format('CREATE ROLE %I %s', role.column1, role.column2);
        END IF;
        EXECUTE format('GRANT CONNECT ON DATABASE %I TO %I', current_database(), role.column1);
    END LOOP;
    -- Discovery compares the source with the ledger in temporary tables.
    EXECUTE format('GRANT TEMPORARY ON DATABASE %I TO nightchart_runtime', current_database());
    -- The worklist passes ids through one, to keep them out of its statements.
    EXECUTE format('GRANT TEMPORARY ON DATABASE %I TO nightchart_worklist', current_database());

    -- Only a member of a role can give it a schema. The administrator does not stay one.
    was_member := pg_has_role('nightchart_owner', 'USAGE');
    IF NOT was_member THEN
        EXECUTE format('GRANT nightchart_owner TO %I', current_user);
    END IF;
    CREATE SCHEMA IF NOT EXISTS nightchart AUTHORIZATION nightchart_owner;
    IF NOT was_member THEN
        EXECUTE format('REVOKE nightchart_owner FROM %I', current_user);
    END IF;
END $$;
