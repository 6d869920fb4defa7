# Each host runs its own Guardian with `metrics: {listen: ADDRESS:9464}`.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

scrape_configs:
  - job_name: guardian
    static_configs:
      - targets: ["host-a:9464", "host-b:9464"]

rule_files: [guardian.rules.yml]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]
