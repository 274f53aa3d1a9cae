# Merge these two sections into your own. The alerts and the dashboard expect this job's name.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: nightchart
    scrape_interval: 1m
    scrape_timeout: 40s
    static_configs:
      - targets: ["127.0.0.1:9464"]  # On Kubernetes: exporter.nightchart:9464
