# docs/reference/monitoring.md says what to do about each. The *.test.yml files test them.
groups:
  - name: nightchart
    interval: 1m
    rules:
      - alert: NightchartUnreachable
        expr: up{job="nightchart"} == 0 or nightchart_up == 0 or absent(up{job="nightchart"})
        for: 5m
        labels: {severity: critical}
        annotations: {summary: The exporter is down or cannot read Postgres.}

      # A backfill that is spread over several nights is not done, but it is moving. Daytime
      # runs count neither as a success nor as that progress.
      - alert: NightchartNightMissed
        expr: |
          time() - nightchart_last_success_timestamp_seconds > 30 * 3600
          unless on (job, instance) (
            nightchart_backlog_records > 0
            and time() - nightchart_last_full_run_commit_timestamp_seconds < 26 * 3600
          )
        for: 30m
        labels: {severity: critical}
        annotations: {summary: No full run has been done for 30 hours.}

      - alert: NightchartDaytimeRunsLate
        expr: time() - (nightchart_daytime_run_due_timestamp_seconds > 0) > 3600
        labels: {severity: warning}
        annotations: {summary: A daytime run is over an hour late.}

      # By then the scheduler has tried again three times. No daytime run clears a failed night.
      - alert: NightchartRunFailed
        expr: nightchart_run_problem == 1
        for: 1h
        labels: {severity: critical}
        annotations: {summary: "The latest run failed for {{ $labels.pool }}."}

      # A comparison's records are claimable too, but only while no run is open.
      - alert: NightchartRunStalled
        expr: |
          nightchart_claimable_records + nightchart_leased_records > 0
          and time() - nightchart_last_commit_timestamp_seconds > 5 * 60
          and on (job, instance) nightchart_run_open == 1
        for: 15m
        labels: {severity: critical}
        annotations: {summary: "A run is open, but no {{ $labels.pool }} are being scored."}

      # Idle workers may be scaled to zero, so they are missed only when there is work.
      - alert: NightchartNoWorkers
        expr: |
          sum without (health) (nightchart_worker_processes) == 0
          and nightchart_claimable_records > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "No worker serves the {{ $labels.pool }} pool."}

      - alert: NightchartWorkerTroubled
        expr: nightchart_worker_processes{health="troubled"} > 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "A worker for {{ $labels.pool }} cannot work."}

      - alert: NightchartBacklogOld
        expr: nightchart_backlog_age_seconds > 3 * 86400
        labels: {severity: warning}
        annotations: {summary: "Some {{ $labels.pool }} have waited for three days."}

      - alert: NightchartQuarantine
        expr: |
          sum without (reason) (nightchart_records{state="quarantined"}) > 0
          unless ignoring (state) nightchart_pool_off == 1
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} {{ $labels.pool }} are in quarantine."}

      - alert: NightchartManySkipped
        expr: nightchart_unusual_skip_ratio > 0
        labels: {severity: warning}
        annotations:
          summary: "A run skipped {{ $value | humanizePercentage }} of its {{ $labels.pool }}."

      - alert: NightchartManyLost
        expr: nightchart_unusual_loss_ratio > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the {{ $labels.pool }} were lost in 30 days."

      - alert: NightchartVersionsUnreliable
        expr: nightchart_version_misses > 0
        labels: {severity: warning}
        annotations:
          summary: "Some {{ $labels.pool }} changed without a new version, so every run hashes all."

      - alert: NightchartFormReworded
        expr: |
          nightchart_records{reason="wording_changed"} > 0
          unless ignoring (state, reason) nightchart_pool_off == 1
        labels: {severity: warning}
        annotations: {summary: "{{ $value }} responses wait for a key to be approved again."}

      - alert: NightchartFlagsIncomplete
        expr: nightchart_flag_warnings > 0
        labels: {severity: warning}
        annotations: {summary: "Some flags may be outdated or false. `nightchart status` says why."}

      # Four days outlast a long weekend. Questionnaires rarely change, so only reports count.
      - alert: NightchartFeedQuiet
        expr: |
          time() - nightchart_source_last_new_timestamp_seconds{pool="reports"} > 4 * 86400
          or time() - nightchart_source_newest_timestamp_seconds{pool="reports"} > 4 * 86400
        for: 30m
        labels: {severity: warning}
        annotations: {summary: The source has had no new report for four days.}

      - alert: NightchartSourceLagging
        expr: max without (pool) (max_over_time(nightchart_source_lag_seconds[30m])) > 3600
        labels: {severity: warning}
        annotations: {summary: The source was over an hour behind its primary at the last run.}

      - alert: NightchartRestoreIncomplete
        expr: nightchart_restore_incomplete == 1
        labels: {severity: warning}
        annotations: {summary: "The database was restored, and its users are not all confirmed."}

      - alert: NightchartNothingScored
        expr: |
          nightchart_source_last_new_timestamp_seconds{pool="reports"}
          - nightchart_last_commit_timestamp_seconds > 4 * 86400
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "Reports arrive, but none has been scored for four days."}

      # A share of fewer than 100 results is mostly chance. A result without a model has no label.
      - record: nightchart:recent_results:share
        expr: |
          nightchart_recent_results{state!="extracted"} / ignoring (state, label) group_left ()
          (sum without (state, label) (nightchart_recent_results{state!="extracted"}) >= 100)

      # When one share falls another rises, perhaps from nothing.
      - alert: NightchartMixShifted
        expr: |
          nightchart:recent_results:share{pool="reports"}
          - (nightchart:recent_results:share offset 7d or 0 * nightchart:recent_results:share) > 0.2
          and ignoring (state, label) nightchart:recent_results:share offset 7d
        for: 1h
        labels: {severity: warning}
        annotations: {summary: The mix of results differs from last week's.}

      # The metric is 0 unless the fall is beyond chance.
      - alert: NightchartAccuracyFell
        expr: nightchart_served_accuracy_fall_ratio > 0.05
        labels: {severity: warning}
        annotations:
          summary: "Accuracy against the {{ $labels.origin }}'s outcomes is down {{ $value | humanizePercentage }}."

      - alert: NightchartAccuracyStale
        expr: |
          nightchart_last_success_timestamp_seconds - ignoring (origin)
          (nightchart_evaluation_timestamp_seconds{origin="source"} > 0) > 3 * 86400
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Nights are run, but accuracy has not been refreshed for three days."}

      - alert: NightchartWordsUnfamiliar
        expr: |
          nightchart_recent_unfamiliar_word_ratio
          - nightchart_recent_unfamiliar_word_ratio offset 7d > 0.1
        for: 1h
        labels: {severity: warning}
        annotations: {summary: Reports have more words that the model does not know.}
