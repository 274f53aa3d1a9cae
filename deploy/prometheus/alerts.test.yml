# promtool test rules alerts.test.yml
# The clock starts at 0, so a timestamp of -86400 is a day before the start.
rule_files: [alerts.yml]

tests:
  - name: each way of being blind
    interval: 1m
    input_series:
      - {series: 'up{job="nightchart"}', values: 1x9 0x9 1x19 stale}
      - {series: 'nightchart_up{job="nightchart"}', values: 1x9 stale _x9 1x8 0x9 stale}
    alert_rule_test:
      - {alertname: NightchartUnreachable, eval_time: 13m}
      - alertname: NightchartUnreachable
        eval_time: 16m
        exp_alerts: &unreachable
          - exp_labels: {severity: critical, job: nightchart}
            exp_annotations: {summary: The exporter is down or cannot read Postgres.}
      - {alertname: NightchartUnreachable, eval_time: 28m}
      - {alertname: NightchartUnreachable, eval_time: 37m, exp_alerts: *unreachable}
      - {alertname: NightchartUnreachable, eval_time: 50m, exp_alerts: *unreachable}

  - name: a lagging source and a restored database
    interval: 1m
    input_series:
      - {series: 'nightchart_source_lag_seconds{pool="reports"}', values: 60x4 7200x4}
      - {series: nightchart_restore_incomplete, values: 0x4 1x4}
    alert_rule_test:
      - {alertname: NightchartSourceLagging, eval_time: 3m}
      - {alertname: NightchartRestoreIncomplete, eval_time: 3m}
      - alertname: NightchartSourceLagging
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The source was over an hour behind its primary at the last run.}
      - alertname: NightchartRestoreIncomplete
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The database was restored, and its users are not all confirmed."}

  - name: a missed night, but not a late one or a backfill that moves
    interval: 1m
    input_series:
      - {series: 'nightchart_last_success_timestamp_seconds{instance="missed"}', values: -108000+0x60}
      - {series: 'nightchart_last_success_timestamp_seconds{instance="late"}', values: -97200+0x60}
      - {series: 'nightchart_last_success_timestamp_seconds{instance="moving"}', values: -999999+0x60}
      - {series: 'nightchart_backlog_records{instance="moving",pool="reports"}', values: 5000x60}
      - {series: 'nightchart_backlog_records{instance="missed",pool="reports"}', values: 5000x60}
      - series: nightchart_last_full_run_commit_timestamp_seconds{instance="moving",pool="reports"}
        values: -72000+0x60
      # Daytime runs go on committing.
      - series: nightchart_last_commit_timestamp_seconds{instance="missed",pool="reports"}
        values: 0+60x60
      - series: nightchart_last_full_run_commit_timestamp_seconds{instance="missed",pool="reports"}
        values: -108000+0x60
    alert_rule_test:
      - alertname: NightchartNightMissed
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: critical, instance: missed}
            exp_annotations: {summary: No full run has been done for 30 hours.}

  - name: daytime runs that stop, but not those that go on or are turned off
    interval: 1m
    input_series:
      - {series: 'nightchart_daytime_run_due_timestamp_seconds{instance="stopped"}', values: 300x70}
      - {series: 'nightchart_daytime_run_due_timestamp_seconds{instance="on"}', values: 300+60x70}
      - {series: 'nightchart_daytime_run_due_timestamp_seconds{instance="off"}', values: 0x70}
    alert_rule_test:
      - {alertname: NightchartDaytimeRunsLate, eval_time: 64m}
      - alertname: NightchartDaytimeRunsLate
        eval_time: 67m
        exp_alerts:
          - exp_labels: {severity: warning, instance: stopped}
            exp_annotations: {summary: A daytime run is over an hour late.}

  - name: a failure that the retries do not cure
    interval: 1m
    input_series:
      - {series: 'nightchart_run_problem{pool="reports"}', values: 1x70}
      - {series: 'nightchart_run_problem{pool="items"}', values: 1x45 0x25}
    alert_rule_test:
      - {alertname: NightchartRunFailed, eval_time: 44m}
      - alertname: NightchartRunFailed
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: critical, pool: reports}
            exp_annotations: {summary: The latest run failed for reports.}

  - name: one pool stalls while the other commits, until the run stops
    interval: 1m
    input_series:
      - {series: nightchart_run_open, values: 1x30 0x30}
      - {series: 'nightchart_claimable_records{pool="reports"}', values: 900x30 0x30}
      - {series: 'nightchart_leased_records{pool="reports"}', values: 500x30 0x30}
      # The items are claimed and handed back, again and again.
      - {series: 'nightchart_claimable_records{pool="items"}', values: 9x9 0x9 9x10 0x30}
      - {series: 'nightchart_leased_records{pool="items"}', values: 0x9 9x9 0x10 0x30}
      - {series: 'nightchart_last_commit_timestamp_seconds{pool="reports"}', values: 0+60x60}
      - {series: 'nightchart_last_commit_timestamp_seconds{pool="items"}', values: 0x60}
    alert_rule_test:
      - alertname: NightchartRunStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, pool: items}
            exp_annotations: {summary: "A run is open, but no items are being scored."}
      - {alertname: NightchartRunStalled, eval_time: 55m}

  - name: workers scale to zero beside a backfill that waits for the night, and back within minutes
    interval: 1m
    input_series:
      - {series: nightchart_run_open, values: 1x120}
      - {series: 'nightchart_source_records{pool="reports"}', values: 9000x120}
      - {series: 'nightchart_model_info{pool="reports",version="a"}', values: 1x120}
      - {series: 'nightchart_backlog_records{pool="reports"}', values: 5000x120}
      - {series: 'nightchart_claimable_records{pool="reports"}', values: 0x59 3x9 0x50}
      - {series: 'nightchart_leased_records{pool="reports"}', values: 0x120}
      - {series: 'nightchart_worker_processes{pool="reports",health="ready"}', values: 0x68 1x10 0x40}
      - {series: 'nightchart_last_commit_timestamp_seconds{pool="reports"}', values: 0x69 4200x50}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing",alertname!="NightchartUnreachable"}[2h])
        eval_time: 2h
    alert_rule_test:
      - {alertname: NightchartNoWorkers, eval_time: 2h}

  - name: workers are missed only in a pool that has work
    interval: 1m
    input_series:
      - {series: 'nightchart_claimable_records{pool="reports"}', values: 9x60}
      - {series: 'nightchart_claimable_records{pool="answers"}', values: 9x60}
      - {series: 'nightchart_claimable_records{pool="items"}', values: 0x60}
      - {series: 'nightchart_worker_processes{pool="answers",health="ready"}', values: 1x35 0x25}
      - {series: 'nightchart_worker_processes{pool="items",health="ready"}', values: 0x60}
      - {series: 'nightchart_worker_processes{pool="reports",health="ready"}', values: 0x60}
      - {series: 'nightchart_worker_processes{pool="reports",health="troubled"}', values: 2x35 0x25}
    alert_rule_test:
      - {alertname: NightchartNoWorkers, eval_time: 33m}
      - alertname: NightchartWorkerTroubled
        eval_time: 33m
        exp_alerts:
          - exp_labels: {severity: warning, pool: reports, health: troubled}
            exp_annotations: {summary: A worker for reports cannot work.}
      - {alertname: NightchartWorkerTroubled, eval_time: 55m}
      - alertname: NightchartNoWorkers
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, pool: reports}
            exp_annotations: {summary: No worker serves the reports pool.}
          - exp_labels: {severity: warning, pool: answers}
            exp_annotations: {summary: No worker serves the answers pool.}

  - name: flags that lack an input
    interval: 1m
    input_series:
      - {series: nightchart_flag_warnings, values: 0x4 1x4}
    alert_rule_test:
      - {alertname: NightchartFlagsIncomplete, eval_time: 3m}
      - alertname: NightchartFlagsIncomplete
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Some flags may be outdated or false. `nightchart status` says why."}

  - name: records that are left behind
    interval: 1m
    input_series:
      - {series: 'nightchart_backlog_age_seconds{pool="reports"}', values: "86400 260000"}
      - {series: 'nightchart_records{pool="items",state="skipped",reason="a"}', values: 7 7}
      - {series: 'nightchart_records{pool="reports",state="quarantined",reason="b"}', values: _ 2}
    alert_rule_test:
      - {alertname: NightchartBacklogOld, eval_time: 0m}
      - {alertname: NightchartQuarantine, eval_time: 0m}
      - alertname: NightchartBacklogOld
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, pool: reports}
            exp_annotations: {summary: Some reports have waited for three days.}
      - alertname: NightchartQuarantine
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, pool: reports, state: quarantined}
            exp_annotations: {summary: 2 reports are in quarantine.}

  - name: a dead feed, one that replays old reports, and one of drafts, but not a weekend
    interval: 1m
    input_series:
      - series: nightchart_source_last_new_timestamp_seconds{instance="dead",pool="reports"}
        values: -400000+0x40
      - series: nightchart_last_commit_timestamp_seconds{instance="dead",pool="reports"}
        values: -399000+0x40
      - series: nightchart_source_last_new_timestamp_seconds{instance="replay",pool="reports"}
        values: 0x40
      - series: nightchart_source_newest_timestamp_seconds{instance="replay",pool="reports"}
        values: -400000+0x40
      - series: nightchart_source_last_new_timestamp_seconds{instance="drafts",pool="reports"}
        values: 0x40
      - series: nightchart_last_commit_timestamp_seconds{instance="drafts",pool="reports"}
        values: -400000+0x40
      - series: nightchart_source_last_new_timestamp_seconds{instance="weekend",pool="reports"}
        values: -260000+0x40
      - series: nightchart_source_last_new_timestamp_seconds{instance="weekend",pool="items"}
        values: -9999999+0x40
    alert_rule_test:
      - alertname: NightchartFeedQuiet
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, instance: dead, pool: reports}
            exp_annotations: &quiet {summary: The source has had no new report for four days.}
          - exp_labels: {severity: warning, instance: replay, pool: reports}
            exp_annotations: *quiet
      - alertname: NightchartNothingScored
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, instance: drafts, pool: reports}
            exp_annotations: {summary: "Reports arrive, but none has been scored for four days."}

  - name: accuracy that falls, and figures that are not refreshed
    interval: 1m
    input_series:
      - {series: 'nightchart_served_accuracy_fall_ratio{origin="source"}', values: 0x9 0.04x9 0.15x9 0x9}
      - {series: 'nightchart_last_success_timestamp_seconds{instance="a"}', values: 400000x90}
      - {series: 'nightchart_evaluation_timestamp_seconds{instance="a",origin="source"}', values: 1x90}
      - {series: 'nightchart_last_success_timestamp_seconds{instance="b"}', values: 400000x90}
      - {series: 'nightchart_evaluation_timestamp_seconds{instance="b",origin="source"}', values: 400001x90}
      - {series: 'nightchart_evaluation_timestamp_seconds{instance="b",origin="file"}', values: 1x90}
    alert_rule_test:
      - {alertname: NightchartAccuracyFell, eval_time: 15m}
      - alertname: NightchartAccuracyFell
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: warning, origin: source}
            exp_annotations: {summary: Accuracy against the source's outcomes is down 15%.}
      - {alertname: NightchartAccuracyFell, eval_time: 35m}
      - alertname: NightchartAccuracyStale
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: "Nights are run, but accuracy has not been refreshed for three days."}

  - name: many skipped, and a pool that is off
    interval: 1m
    input_series:
      - {series: 'nightchart_unusual_skip_ratio{pool="reports"}', values: 0.4x30}
      - {series: 'nightchart_unusual_skip_ratio{pool="items"}', values: 0x30}
      - {series: 'nightchart_unusual_loss_ratio{pool="reports"}', values: 0.19x30}
      - {series: 'nightchart_version_misses{pool="reports"}', values: 3x30}
      - {series: 'nightchart_version_misses{pool="items"}', values: 0x30}
      - {series: 'nightchart_pool_off{pool="items"}', values: 1x30}
      - {series: 'nightchart_claimable_records{pool="items"}', values: 0x30}
      - {series: 'nightchart_worker_processes{pool="items",health="ready"}', values: 0x30}
      - {series: 'nightchart_records{pool="items",state="quarantined",reason="a"}', values: 1x30}
      - {series: 'nightchart_records{pool="answers",reason="no_key"}', values: 9x30}
      - {series: 'nightchart_records{pool="answers",reason="wording_changed"}', values: 2x30}
    alert_rule_test:
      - alertname: NightchartVersionsUnreliable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, pool: reports}
            exp_annotations:
              summary: Some reports changed without a new version, so every run hashes all.
      - alertname: NightchartFormReworded
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, pool: answers, reason: wording_changed}
            exp_annotations: {summary: 2 responses wait for a key to be approved again.}
      - alertname: NightchartManyLost
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, pool: reports}
            exp_annotations: {summary: 19% of the reports were lost in 30 days.}
      - alertname: NightchartManySkipped
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, pool: reports}
            exp_annotations: {summary: A run skipped 40% of its reports.}
      - {alertname: NightchartNoWorkers, eval_time: 25m}
      - {alertname: NightchartQuarantine, eval_time: 25m}
