{{- if .Values.allowedNamespaces }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "loadpred.labels" . }}
spec:
  podSelector:
    matchLabels: {{ include "loadpred.labels" . }}
  ingress:
    - from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: {{ toJson .Values.allowedNamespaces }}
{{- end }}
