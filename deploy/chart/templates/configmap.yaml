apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "loadpred.labels" . }}
data:
  settings.toml: {{ required "pass --set-file settings=FILE" .Values.settings | toJson }}
  {{- with .Values.events }}
  events: {{ toJson . }}
  {{- end }}
