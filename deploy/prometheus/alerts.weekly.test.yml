# promtool test rules alerts.weekly.test.yml
# These cases span a week, so they have a longer evaluation interval than those in alerts.test.yml.
rule_files: [alerts.yml]
evaluation_interval: 15m

tests:
  - name: drift in the second week, but not in the first or among a few results
    interval: 5m  # 2,016 steps are a week.
    input_series:
      - series: nightchart_recent_results{instance="big",pool="reports",state="scored",label="ADHD"}
        values: 200x2016 120x24
      - series: nightchart_recent_results{instance="big",pool="reports",state="needs_review"}
        values: _x2017 80x24
      - series: nightchart_recent_results{instance="few",pool="reports",state="scored",label="ADHD"}
        values: 20x2016 2x24
      - series: nightchart_recent_results{instance="few",pool="reports",state="needs_review"}
        values: _x2017 8x24
      - {series: 'nightchart_recent_unfamiliar_word_ratio{instance="a"}', values: 0.1x2016 0.3x24}
      - {series: 'nightchart_recent_unfamiliar_word_ratio{instance="b"}', values: 0.3x2016 0.35x24}
    alert_rule_test:
      - {alertname: NightchartMixShifted, eval_time: 3d}
      - alertname: NightchartMixShifted
        eval_time: 7d90m
        exp_alerts:
          - exp_labels: {severity: warning, instance: big, pool: reports, state: needs_review}
            exp_annotations: {summary: The mix of results differs from last week's.}
      - alertname: NightchartWordsUnfamiliar
        eval_time: 7d90m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations: {summary: Reports have more words that the model does not know.}
