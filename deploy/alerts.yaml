# Prometheus rules. For the Prometheus Operator, this file is a PrometheusRule's `spec`.
groups:
  - name: loadpred
    rules:
      - alert: LoadpredDown
        expr: absent(loadpred_settings_valid)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica of loadpred is being scraped, so workloads may not be scaling down or ahead.
      - alert: LoadpredBehind
        expr: min by (load) (loadpred_up) == 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The query of {{ $labels.load }} fails, or its history is still being read.
      - alert: LoadpredSeriesStale
        expr: count by (load) (loadpred_data_age_seconds unless loadpred_replicas) and on (load) loadpred_up == 1
        for: 15m
        labels: { severity: info }
        annotations:
          summary: Series of {{ $labels.load }} have stopped having readings.
      - alert: LoadpredSeriesRefused
        expr: max by (load) (loadpred_refused_series) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Series of {{ $labels.load }} are past the limit, or have bad readings or terms.
      - alert: LoadpredScalerErrors
        expr: sum(rate(loadpred_scaler_errors_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: KEDA asks for a decision that loadpred can't give. The ScaledObject's events say why.
      - alert: LoadpredBoundExceeded
        expr: increase(loadpred_violations_total[1d]) / (increase(loadpred_bounds_total[1d]) > 100) > 5 * loadpred_risk
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: A series of {{ $labels.load }} exceeds its bound five times as often as its risk allows.
      - alert: LoadpredAtMaximum
        expr: loadpred_set_by{cause="max"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: A series of {{ $labels.load }} needs more than its max.
      - alert: LoadpredSettingsRefused
        expr: min(loadpred_settings_valid) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A change of the settings was refused, and a pod that restarts may fail on it.
      - alert: LoadpredSaveFailing
        expr: sum by (load) (increase(loadpred_save_failures_total[30m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The state of {{ $labels.load }} can't be saved.
