# These watch the watchers. Trouble in agents reaches Alertmanager through Guardian's own channel,
# with its evidence; GuardianUrgentIncident is for fleets that do not set that channel up.
groups:
  - name: guardian
    rules:
      - alert: GuardianSilent
        expr: up{job="guardian"} == 0 or time() - guardian_last_step_timestamp_seconds > 300
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Guardian on {{ $labels.instance }} went silent, so its agents are unwatched."

      - alert: GuardianDisabled
        expr: guardian_enabled == 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Guardian on {{ $labels.instance }} has been disabled for an hour."

      - alert: GuardianChannelDown
        expr: guardian_channel_up == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Channel {{ $labels.channel }} on {{ $labels.instance }} is failing."

      - alert: GuardianChannelCapped
        expr: guardian_channel_capped == 1
        labels: {severity: critical}
        annotations:
          summary: "Channel {{ $labels.channel }} on {{ $labels.instance }} holds an urgent alert: it reached max_per_hour."

      - alert: GuardianNeedsDoctor
        expr: guardian_problems > 0 or guardian_config_ok == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Run `guardian doctor` on {{ $labels.instance }}."

      - alert: GuardianUrgentIncident
        expr: guardian_open_incidents{urgent="true"} > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} urgent {{ $labels.state }} on {{ $labels.instance }}."
