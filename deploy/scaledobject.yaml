# Scales one Deployment to the higher of the forecast and the present load.
#
# It has no `fallback`, on purpose. While a trigger fails, the HPA scales up on the other and never
# down, and a fallback would replace that with a number of its own.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: checkout
spec:
  scaleTargetRef:
    name: checkout
  # With 0, the Deployment stops while no load is expected, and starts before it returns.
  minReplicaCount: 1
  maxReplicaCount: 100
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # By default an HPA at most doubles in 15 seconds, which would eat into the lead.
        scaleUp:
          policies:
            - { type: Pods, value: 100, periodSeconds: 15 }
        # loadpred has its own hold, so this is only for the reactive trigger.
        scaleDown:
          stabilizationWindowSeconds: 60
  triggers:
    - type: external
      metricType: AverageValue
      metadata:
        scalerAddress: loadpred.loadpred.svc:9280
        load: requests
        series: '{service="checkout"}'
    # This one catches what no forecast saw coming. Its threshold is the `unit` of the settings.
    - type: prometheus
      metricType: AverageValue
      metadata:
        serverAddress: http://prometheus.monitoring.svc:9090
        query: sum(rate(http_requests_total{service="checkout"}[2m]))
        threshold: "200"
        # Otherwise a missing metric counts as no load.
        ignoreNullValues: "false"
