apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "loadpred.labels" . }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ include "loadpred.labels" . }}
