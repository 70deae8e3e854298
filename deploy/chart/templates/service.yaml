apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "loadpred.labels" . }}
spec:
  selector: {{ include "loadpred.labels" . }}
  ports:
    - { name: service, port: 9280, targetPort: service }
