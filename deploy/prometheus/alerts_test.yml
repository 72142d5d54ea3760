# Run with `promtool test rules`.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a gateway or its master is away
    interval: 1m
    input_series:
      - {series: 'up{job="saltgate", instance="a"}', values: 1 0 0 0 0}
      - {series: 'up{job="node", instance="b"}', values: 0x4}
      - {series: 'saltgate_master_connected{instance="lost", master="m1"}', values: 1 0 0 0 0}
      - {series: 'saltgate_master_connected{instance="failed-over", master="m1"}', values: 1 0 0 0 0}
      - {series: 'saltgate_master_connected{instance="failed-over", master="m2"}', values: 0 1 1 1 1}
    alert_rule_test:
      - {alertname: SaltgateDown, eval_time: 2m}
      - alertname: SaltgateDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, job: saltgate, instance: a}
            exp_annotations: {summary: saltgate at a does not answer; see its log.}
      - {alertname: SaltgateMasterLost, eval_time: 2m}
      - alertname: SaltgateMasterLost
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: critical, instance: lost}
            exp_annotations: {summary: saltgate at lost has no master; `saltgate status` says why.}

  - name: a device is down for longer than a reboot, and a key is forgotten
    interval: 1m
    input_series:
      - {series: 'saltgate_device_up{minion="dead"}', values: 1 0x40}
      - {series: 'saltgate_device_up{minion="rebooted"}', values: 1x5 0x7 1x30}
      - {series: 'saltgate_minion_unready{minion="new", state="pending"}', values: 1x40}
    alert_rule_test:
      - alertname: SaltgateDeviceDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, minion: dead}
            exp_annotations: {summary: dead is down; `saltgate status dead` says why.}
      - {alertname: SaltgateMinionUnready, eval_time: 20m}
      - alertname: SaltgateMinionUnready
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, minion: new, state: pending}
            exp_annotations: {summary: new is pending; `saltgate status new` says why.}

  - name: jobs keep failing, as against a few or one bad run
    interval: 1m
    input_series:
      - {series: 'saltgate_jobs_total{instance="a", fun="state.apply", result="failure"}', values: 0+5x40}
      - {series: 'saltgate_jobs_total{instance="a", fun="state.apply", result="success"}', values: 0+5x40}
      - {series: 'saltgate_jobs_total{instance="a", fun="net.cli", result="failure"}', values: 0+1x40}
      - {series: 'saltgate_jobs_total{instance="a", fun="net.cli", result="success"}', values: 0+99x40}
      - {series: 'saltgate_jobs_total{instance="a", fun="net.arp", result="failure"}', values: 0x15 500x25}
    alert_rule_test:
      - alertname: SaltgateJobsFailing
        eval_time: 28m
        exp_alerts: &failing
          - exp_labels: {severity: warning, instance: a, fun: state.apply}
            exp_annotations: {summary: 50% of state.apply jobs fail at a.}
      - {alertname: SaltgateJobsFailing, eval_time: 38m, exp_alerts: *failing}

  - name: memory leaks, as against a peak, a larger pool or a fresh start
    interval: 5m
    input_series:
      - {series: 'process_resident_memory_bytes{job="saltgate", instance="leak"}', values: 200000000+10000000x120}
      - {series: 'process_resident_memory_bytes{job="saltgate", instance="peak"}', values: 200000000x111 900000000x8}
      - {series: 'process_resident_memory_bytes{job="saltgate", instance="grown"}', values: 200000000+10000000x120}
      - {series: 'process_resident_memory_bytes{job="saltgate", instance="fresh"}', values: 20000000x47 900000000x72}
      - {series: 'process_start_time_seconds{job="saltgate", instance="leak"}', values: 0x120}
      - {series: 'process_start_time_seconds{job="saltgate", instance="peak"}', values: 0x120}
      - {series: 'process_start_time_seconds{job="saltgate", instance="grown"}', values: 0x120}
      - {series: 'process_start_time_seconds{job="saltgate", instance="fresh"}', values: 0x46 14000x73}
      - {series: 'saltgate_minions{instance="leak", state="ready"}', values: 1000x120}
      - {series: 'saltgate_minions{instance="peak", state="ready"}', values: 1000x120}
      - {series: 'saltgate_minions{instance="grown", state="ready"}', values: 1000+50x120}
      - {series: 'saltgate_minions{instance="fresh", state="ready"}', values: 1000x120}
    alert_rule_test:
      - alertname: SaltgateMemoryGrowing
        eval_time: 10h
        exp_alerts:
          - exp_labels: {severity: warning, job: saltgate, instance: leak}
            exp_annotations: {summary: 'The memory of saltgate at leak has grown by half in six hours, and its pool has not.'}
