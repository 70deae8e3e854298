apiVersion: v2
name: loadpred
description: Forecasts loads in Prometheus, and tells KEDA how many replicas to run
version: 0.1.0
appVersion: 0.1.0
