groups:
  - name: saltgate
    rules:
      - alert: SaltgateDown
        expr: up{job="saltgate"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: saltgate at {{ $labels.instance }} does not answer; see its log.

      - alert: SaltgateMasterLost
        expr: max by (instance) (saltgate_master_connected) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: saltgate at {{ $labels.instance }} has no master; `saltgate status` says why.

      # The kind is no label here, since a change of kind would start the wait again.
      - alert: SaltgateDeviceDown
        expr: saltgate_device_up == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.minion }} is down; `saltgate status {{ $labels.minion }}` says why.'

      - alert: SaltgateMinionUnready
        expr: saltgate_minion_unready == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.minion }} is {{ $labels.state }}; `saltgate status {{ $labels.minion }}` says why.'

      - alert: SaltgateJobsFailing
        expr: |
          sum by (instance, fun) (rate(saltgate_jobs_total{result="failure"}[15m]))
            / sum by (instance, fun) (rate(saltgate_jobs_total[15m])) > 0.25
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | humanizePercentage }} of {{ $labels.fun }} jobs fail at {{ $labels.instance }}.'

      # Each hour's least, so that a large job's peak does not count, and only while no minions were added.
      - alert: SaltgateMemoryGrowing
        expr: |
          min_over_time(process_resident_memory_bytes{job="saltgate"}[1h])
            > 1.5 * min_over_time(process_resident_memory_bytes{job="saltgate"}[1h] offset 6h) + 100e6
          and on (instance) time() - process_start_time_seconds{job="saltgate"} > 8 * 3600
          and on (instance) sum by (instance) (saltgate_minions) <= 1.1 * sum by (instance) (saltgate_minions offset 7h)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The memory of saltgate at {{ $labels.instance }} has grown by half in six hours, and its pool has not.
