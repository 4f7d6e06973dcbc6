# Prometheus alert rules for Zeph's daemons. docs/monitoring.md says what to do about each.
# They assume no job names. Give each party a job of its own, with all of its instances.
groups:
  - name: zeph-health
    rules:
      - alert: ZephDown
        expr: up == 0 and on (job, instance) last_over_time(zeph_ready[1d]) >= 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: ZephNotReady
        expr: zeph_ready == 0 unless on (job, instance) zeph_standby == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot work. Its log and /health/ready say why."
      - alert: ZephNoneActive
        expr: min by (job) (zeph_standby) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "All instances of {{ $labels.job }} are standbys."
      - alert: ZephSuspended
        expr: zeph_suspended == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has lost commits, and waits for a confirmation."
      - alert: ZephFallingBehind
        expr: min_over_time(zeph_lag_records[15m]) > 10000 and delta(zeph_lag_records[15m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} reads its topics more slowly than they grow."

  - name: zeph-expiries
    rules:
      - alert: ZephExpiresSoon
        expr: >-
          min by (job, kind, name) (zeph_expiry_seconds{kind!~"revocation_list|consent|policy"})
          < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }}: a {{ $labels.kind }} has under 14 days left."
      # These two last only a week, and are renewed long before this.
      - alert: ZephNotRenewed
        expr: min by (job, kind) (zeph_expiry_seconds{kind=~"revocation_list|consent"}) < 3 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }}: a {{ $labels.kind }} has under 3 days left."
      # One owner's certificate or consent stops nobody else.
      - alert: ZephAboutToStop
        expr: >-
          min by (job, kind, name) (zeph_expiry_seconds{kind!~"owner_certificate|consent|policy"})
          < 86400
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }}: a {{ $labels.kind }} has under a day left, or has expired."

  - name: zeph-queries
    rules:
      # increase() would miss the first of each reason, whose series starts at 1.
      - alert: ZephWindowsWithheld
        expr: >-
          sum by (job, query, reason) (
            clamp_min(
              zeph_query_windows_withheld_total{reason!~"no_readings|query_terminated"}
              - (zeph_query_windows_withheld_total offset 1h or zeph_query_windows_withheld_total * 0),
            0)
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.query }} withheld windows in the last hour: {{ $labels.reason }}."
      - alert: ZephWindowsPilingUp
        expr: sum by (job, query) (delta(zeph_query_dormant_windows[6h])) > 3
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "More and more windows of {{ $labels.query }} wait for devices or a controller."
      - alert: ZephMessagesLost
        expr: >-
          sum by (job, reason) (
            clamp_min(
              zeph_messages_lost_total
              - (zeph_messages_lost_total offset 1h or zeph_messages_lost_total * 0),
            0)
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: "Kafka deleted messages of {{ $labels.reason }} before they were read."
      - alert: ZephRecordsRejected
        expr: >-
          sum by (job) (rate(zeph_records_rejected_total[15m]))
          > 0.01 * sum by (job) (rate(zeph_records_accepted_total[15m]))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} rejects over one message for every hundred that it accepts."
      - alert: ZephForgedMessages
        expr: increase(zeph_messages_forged_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} got messages with a wrong signature or tag."
      - alert: ZephApiFailing
        expr: increase(zeph_http_requests_total{status="500"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} answers requests with internal errors."
