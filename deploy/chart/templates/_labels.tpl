{{- define "loadpred.labels" -}}
{ app.kubernetes.io/name: loadpred, app.kubernetes.io/instance: {{ quote .Release.Name }} }
{{- end }}
