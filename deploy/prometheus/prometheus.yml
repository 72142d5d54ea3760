# The alerts and the dashboard expect the job name saltgate for the gateways.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: saltgate
    static_configs:
      - targets: ['127.0.0.1:9459']
  - job_name: saltgate-exporter
    static_configs:
      - targets: ['127.0.0.1:9460']
