-- Run as nightchart_owner after every `nightchart migrate`. roles.sql creates the roles.

BEGIN;
SET LOCAL search_path = nightchart;

REVOKE ALL ON ALL TABLES IN SCHEMA nightchart
    FROM nightchart_runtime, nightchart_monitor, nightchart_reader;
GRANT USAGE ON SCHEMA nightchart TO nightchart_runtime, nightchart_monitor, nightchart_reader;

GRANT SELECT ON ALL TABLES IN SCHEMA nightchart TO nightchart_runtime;
GRANT INSERT, UPDATE ON models, runs, run_pools, batches TO nightchart_runtime;
GRANT EXECUTE ON FUNCTION delete_idle_runs TO nightchart_runtime;
GRANT INSERT, UPDATE, DELETE ON daytime_changes TO nightchart_runtime;
GRANT INSERT, UPDATE ON evaluations, comparisons TO nightchart_runtime;
GRANT INSERT, UPDATE, DELETE ON shadow_results TO nightchart_runtime;
GRANT INSERT, DELETE ON first_results TO nightchart_runtime;
GRANT INSERT, UPDATE, DELETE ON ledger, workers, refused_changes TO nightchart_runtime;
GRANT INSERT, UPDATE, DELETE ON flags, flag_queue, flag_parameters, purged_score_counts
    TO nightchart_runtime;
GRANT INSERT, DELETE ON coded_diagnoses TO nightchart_runtime;
GRANT INSERT ON promotions TO nightchart_runtime;
GRANT INSERT (
    folded_instrument, instrument, key, key_version, approved_by, approved_at, wording, content,
    applies_from
) ON answer_keys TO nightchart_runtime;
GRANT INSERT, DELETE ON patient_merges, database_stamp TO nightchart_runtime;
GRANT INSERT, UPDATE ON source_positions TO nightchart_runtime;
GRANT INSERT, UPDATE, DELETE ON source_scans, source_partitions, source_buckets
    TO nightchart_runtime;
GRANT INSERT, DELETE ON staged_records, missing_keys, stale_keys, ledger_counts
    TO nightchart_runtime;
GRANT UPDATE ON SEQUENCE ledger_id_seq TO nightchart_runtime;
GRANT EXECUTE ON FUNCTION analyze_ledger TO nightchart_runtime;

-- No key, patient, quote or vocabulary.
GRANT SELECT ON alembic_version, runs, run_pools, batches, workers TO nightchart_monitor;
GRANT SELECT ON evaluations, promotions, flag_counts, flag_parameters TO nightchart_monitor;
GRANT SELECT ON claimable_records TO nightchart_monitor;
GRANT SELECT (pool, miss_count) ON source_scans TO nightchart_monitor;
GRANT SELECT (pool, state, reason, record_count) ON ledger_counts TO nightchart_monitor;
GRANT SELECT (failed_in) ON flag_queue TO nightchart_monitor;
GRANT SELECT (version, pool, summary, is_active, promoted_at, figures, is_removed) ON models
    TO nightchart_monitor;
GRANT SELECT (active, candidate, compared_at, paired_test) ON comparisons TO nightchart_monitor;
GRANT SELECT (pool, state, reason, priority, queued_at, lease, result_batch, loss, changed_in)
    ON ledger TO nightchart_monitor;

-- The worklist. It cannot widen a scope, and no one can choose the time or login that is recorded.
REVOKE ALL ON ALL TABLES IN SCHEMA nightchart FROM nightchart_worklist;
GRANT USAGE ON SCHEMA nightchart TO nightchart_worklist;
GRANT SELECT ON alembic_version, models, runs, run_pools, ledger, predictions, report_results,
    answer_results, answer_keys, users, verdicts, current_verdicts, flag_results
    TO nightchart_worklist;
GRANT SELECT ON record_verdicts, database_state TO nightchart_worklist;
-- It derives a patient's flags again after a correction. The next run repeats that from the queue.
GRANT SELECT, INSERT, UPDATE, DELETE ON flags TO nightchart_worklist;
GRANT SELECT ON record_corrections, flag_parameters, coded_diagnoses, patient_merges
    TO nightchart_worklist;
GRANT INSERT ON flag_queue TO nightchart_worklist;
GRANT SELECT (flag_id) ON flag_closures TO nightchart_worklist;
GRANT SELECT, INSERT, UPDATE ON search_index TO nightchart_worklist;
GRANT SELECT, INSERT, DELETE ON search_queue TO nightchart_worklist, nightchart_runtime;
GRANT DELETE ON search_index TO nightchart_runtime;
GRANT EXECUTE ON FUNCTION flush_search_index TO nightchart_worklist;
GRANT SELECT (id, record_id), INSERT (
    record_id, follows, supersedes, patient_id, content_hashes, text_digest, fact, action,
    original, original_pattern, replacement, replacement_pattern, note, username
) ON corrections TO nightchart_worklist;
GRANT SELECT (flag_id, record_id, patient_id, evidence_digest),
    INSERT (flag_id, record_id, patient_id, evidence_digest, reason, username) ON flag_closures
    TO nightchart_worklist;
GRANT DELETE ON flag_closures TO nightchart_runtime;
GRANT UPDATE (looked_at, looked_run, new_since, new_after) ON users TO nightchart_worklist;
GRANT SELECT, INSERT, UPDATE (used_at), DELETE ON sessions TO nightchart_worklist;
GRANT INSERT (
    record_id, follows, patient_id, content_hashes, agrees, label, note, seen_state, seen_reason,
    seen_label, model_version, username, text_digest
) ON verdicts TO nightchart_worklist;
GRANT INSERT (username, action, detail, report_ids) ON accesses
    TO nightchart_worklist, nightchart_runtime;
GRANT INSERT, UPDATE, DELETE ON users TO nightchart_runtime;
GRANT INSERT, DELETE ON sessions TO nightchart_runtime;
GRANT UPDATE (text_digest), DELETE ON verdicts, corrections TO nightchart_runtime;
GRANT SELECT (id, is_confirmed) ON users TO nightchart_monitor;
GRANT SELECT ON database_state TO nightchart_monitor;
GRANT SELECT (accessed_at, action) ON accesses TO nightchart_monitor;
GRANT SELECT (given_at, agrees) ON verdicts TO nightchart_monitor;

-- Each pool's tables and views are known by their form, so that none can be left out.
DO $$ DECLARE object record; BEGIN
    -- A table of results has batch_id and record_id.
    FOR object IN
        SELECT relname, string_agg(quote_ident(attname), ', ') FILTER (WHERE attname IN (
            'batch_id', 'scored_at', 'state', 'label', 'domain', 'unfamiliar_share'
        )) AS monitored
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'nightchart'::regnamespace AND relkind = 'r'
        GROUP BY relname HAVING array_agg(attname::text) @> '{batch_id, record_id}'
    LOOP
        -- A result is written once, and later perhaps purged. It is never edited.
        EXECUTE format('GRANT INSERT, DELETE ON %I TO nightchart_runtime', object.relname);
        EXECUTE format(
            'GRANT SELECT (%s) ON %I TO nightchart_monitor', object.monitored, object.relname
        );
    END LOOP;

    FOR object IN
        SELECT viewname FROM pg_views WHERE schemaname = 'nightchart' AND viewname ~ '^current_'
    LOOP
        EXECUTE format('GRANT SELECT ON %I TO nightchart_reader', object.viewname);
    END LOOP;
END $$;

COMMIT;
