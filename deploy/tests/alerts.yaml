# For `promtool test rules`. The load `good` must raise no alert, and `bad` raises each in turn.
rule_files: [../alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'loadpred_settings_valid', values: 1x130 0x50 stale }
      - { series: 'loadpred_scaler_errors_total', values: 7x130 8+1x50 }
      - { series: 'loadpred_up{load="good"}', values: 1x180 }
      - { series: 'loadpred_up{load="bad"}', values: 1x180 }
      - { series: 'loadpred_up{load="down"}', values: 1x130 0x50 }
      - { series: 'loadpred_refused_series{load="good"}', values: 0x180 }
      - { series: 'loadpred_refused_series{load="bad"}', values: 0x130 3x50 }
      - { series: 'loadpred_save_failures_total{load="good"}', values: 2x180 }
      - { series: 'loadpred_save_failures_total{load="bad"}', values: 0x130 1+1x50 }
      - { series: 'loadpred_data_age_seconds{load="good"}', values: 9x180 }
      - { series: 'loadpred_data_age_seconds{load="bad"}', values: 9x130 9+60x50 }
      - { series: 'loadpred_data_age_seconds{load="down"}', values: 9x130 9+60x50 }
      - { series: 'loadpred_replicas{load="good"}', values: 4x180 }
      - { series: 'loadpred_replicas{load="bad"}', values: 4x130 stale }
      - { series: 'loadpred_replicas{load="down"}', values: 4x130 stale }
      - { series: 'loadpred_set_by{load="good",cause="bound"}', values: 1x180 }
      - { series: 'loadpred_set_by{load="bad",cause="max"}', values: _x130 1x50 }
      - { series: 'loadpred_risk{load="good"}', values: 0.01x180 }
      - { series: 'loadpred_risk{load="bad"}', values: 0.01x180 }
      - { series: 'loadpred_bounds_total{load="good"}', values: 0+1x180 }
      - { series: 'loadpred_bounds_total{load="bad"}', values: 0+1x180 }
      - { series: 'loadpred_violations_total{load="good"}', values: 0+0.02x180 }
      - { series: 'loadpred_violations_total{load="bad"}', values: 0+0.1x180 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 130m, exp_samples: [] }
      - expr: count by (alertname, load) (ALERTS{alertstate="firing"})
        eval_time: 175m
        exp_samples:
          - { labels: '{alertname="LoadpredBehind",load="down"}', value: 1 }
          - { labels: '{alertname="LoadpredSeriesStale",load="bad"}', value: 1 }
          - { labels: '{alertname="LoadpredSeriesRefused",load="bad"}', value: 1 }
          - { labels: '{alertname="LoadpredScalerErrors"}', value: 1 }
          - { labels: '{alertname="LoadpredBoundExceeded",load="bad"}', value: 1 }
          - { labels: '{alertname="LoadpredAtMaximum",load="bad"}', value: 1 }
          - { labels: '{alertname="LoadpredSettingsRefused"}', value: 1 }
          - { labels: '{alertname="LoadpredSaveFailing",load="bad"}', value: 1 }
      - expr: count(ALERTS{alertname="LoadpredDown",alertstate="firing"})
        eval_time: 190m
        exp_samples: [{ labels: '{}', value: 1 }]
