# promtool test rules alerts.test.yaml
# Each case lists all alerts that fire, so that it also shows which stay silent.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a daemon that goes away is missed, and another program is not
    interval: 1m
    input_series:
      - {series: 'up{job="c", instance="a"}', values: 1x4 0x20}
      - {series: 'zeph_ready{job="c", instance="a"}', values: 1x4 stale}
      - {series: 'up{job="other", instance="b"}', values: 0x25}
    promql_expr_test:
      - {expr: &firing 'count by (alertname, instance, kind, query, reason) (ALERTS{alertstate="firing"})', eval_time: 6m}
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="ZephDown", instance="a"}', value: 1}]

  - name: a restart may take a few minutes
    interval: 1m
    input_series:
      - {series: 'zeph_ready{job="s", instance="restarts"}', values: 0x3 1x20}
      - {series: 'zeph_ready{job="s", instance="stuck"}', values: 0x24}
      - {series: 'zeph_suspended{job="c", instance="restored"}', values: 0x5 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="ZephNotReady", instance="stuck"}', value: 1}
          - {labels: '{alertname="ZephSuspended", instance="restored"}', value: 1}

  - name: a standby is not ready, which matters only if no instance is active
    interval: 1m
    input_series:
      - {series: 'zeph_ready{job="c", instance="a"}', values: 1x9 stale}
      - {series: 'zeph_standby{job="c", instance="a"}', values: 0x9 stale}
      - {series: 'zeph_ready{job="c", instance="b"}', values: 0x20}
      - {series: 'zeph_standby{job="c", instance="b"}', values: 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m}
      - expr: *firing
        eval_time: 12m
        exp_samples: [{labels: '{alertname="ZephNoneActive"}', value: 1}]

  - name: lag counts only while it is large and grows
    interval: 1m
    input_series:
      - {series: 'zeph_lag_records{job="s", instance="grows"}', values: 20000+1000x60}
      - {series: 'zeph_lag_records{job="s", instance="shrinks"}', values: 900000-1000x60}
      - {series: 'zeph_lag_records{job="s", instance="small"}', values: 0+10x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples: [{labels: '{alertname="ZephFallingBehind", instance="grows"}', value: 1}]

  - name: each kind of expiry has its own notice
    interval: 1m
    input_series:
      - {series: 'zeph_expiry_seconds{job="c", kind="issuer_certificate"}', values: 9000000-60x30}
      - {series: 'zeph_expiry_seconds{job="c", kind="service_certificate"}', values: 1000000-60x30}
      - {series: 'zeph_expiry_seconds{job="c", kind="tls_certificate"}', values: 600-60x30}
      - {series: 'zeph_expiry_seconds{job="c", kind="owner_certificate"}', values: 600-60x30}
      - {series: 'zeph_expiry_seconds{job="c", kind="revocation_list"}', values: 500000-60x30}
      - {series: 'zeph_expiry_seconds{job="c", kind="policy"}', values: 6000-60x30}
      - {series: 'zeph_expiry_seconds{job="t", kind="consent"}', values: 6000-60x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="ZephExpiresSoon", kind="service_certificate"}', value: 1}
          - {labels: '{alertname="ZephExpiresSoon", kind="tls_certificate"}', value: 1}
          - {labels: '{alertname="ZephExpiresSoon", kind="owner_certificate"}', value: 1}
          - {labels: '{alertname="ZephAboutToStop", kind="tls_certificate"}', value: 1}
          - {labels: '{alertname="ZephNotRenewed", kind="consent"}', value: 1}

  - name: a list that runs down warns, then pages, and a new one ends both
    interval: 1m
    input_series:
      - series: 'zeph_expiry_seconds{job="c", kind="revocation_list"}'
        values: 87900-60x39 604800-60x9
    alert_rule_test:
      - {eval_time: 20m, alertname: ZephAboutToStop}
      - eval_time: 20m
        alertname: ZephNotRenewed
        exp_alerts:
          - exp_labels: {job: c, kind: revocation_list, severity: warning}
            exp_annotations: {summary: "c: a revocation_list has under 3 days left."}
      - eval_time: 35m
        alertname: ZephAboutToStop
        exp_alerts:
          - exp_labels: {job: c, kind: revocation_list, severity: critical}
            exp_annotations: {summary: "c: a revocation_list has under a day left, or has expired."}
    promql_expr_test:
      - {expr: *firing, eval_time: 42m}

  - name: the first withheld window and the first loss count, for an hour
    interval: 1m
    input_series:
      - {series: 'zeph_query_windows_withheld_total{job="s", query="Q", reason="token_missing"}', values: _x70 1x80}
      - {series: 'zeph_query_windows_withheld_total{job="s", query="Q", reason="no_readings"}', values: 0+1x150}
      - {series: 'zeph_messages_lost_total{job="s", reason="records"}', values: _x70 40x80}
    promql_expr_test:
      - {expr: *firing, eval_time: 65m}
      - expr: *firing
        eval_time: 75m
        exp_samples:
          - {labels: '{alertname="ZephWindowsWithheld", query="Q", reason="token_missing"}', value: 1}
          - {labels: '{alertname="ZephMessagesLost", reason="records"}', value: 1}
      - {expr: *firing, eval_time: 140m}

  - name: dormant windows count only while they become more
    interval: 5m
    input_series:
      - {series: 'zeph_query_dormant_windows{job="s", query="Away"}', values: 0+1x24}
      - {series: 'zeph_query_dormant_windows{job="s", query="Steady"}', values: 48x24}
    promql_expr_test:
      - expr: *firing
        eval_time: 90m
        exp_samples: [{labels: '{alertname="ZephWindowsPilingUp", query="Away"}', value: 1}]

  - name: a few rejects and refused requests are normal
    interval: 1m
    input_series:
      - {series: 'zeph_records_accepted_total{job="s"}', values: 0+1000x120}
      - {series: 'zeph_records_rejected_total{job="s"}', values: 0+1x59 100+100x60}
      - {series: 'zeph_messages_forged_total{job="c", instance="a"}', values: 0x100 1x20}
      - {series: 'zeph_http_requests_total{job="c", instance="a", status="503"}', values: 0+5x120}
      - {series: 'zeph_http_requests_total{job="c", instance="a", status="500"}', values: _x100 1+1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 55m}
      - expr: *firing
        eval_time: 110m
        exp_samples:
          - {labels: '{alertname="ZephRecordsRejected"}', value: 1}
          - {labels: '{alertname="ZephForgedMessages", instance="a"}', value: 1}
          - {labels: '{alertname="ZephApiFailing", instance="a"}', value: 1}
