{{- $scheme := ternary "HTTP" "HTTPS" (empty .Values.tls.secret) -}}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
  labels: {{ include "loadpred.labels" . }}
spec:
  serviceName: {{ .Release.Name }}
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{ include "loadpred.labels" . }}
  template:
    metadata:
      labels: {{ include "loadpred.labels" . }}
    spec:
      # It never calls Kubernetes.
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ include "loadpred.labels" . }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: loadpred
          image: {{ required "pass --set image=IMAGE" .Values.image | quote }}
          args:
            - serve
            - --config=/etc/loadpred/settings.toml
            - --listen=0.0.0.0:9280
            - --state=/var/lib/loadpred
            - --max-series={{ int .Values.maxSeries }}
            {{- if .Values.tls.secret }}
            - --tls-cert=/run/tls/tls.crt
            - --tls-key=/run/tls/tls.key
            {{- end }}
            {{- if .Values.tls.clientCertificates }}
            {{- $_ := required "tls.clientCertificates needs tls.secret" .Values.tls.secret }}
            - --tls-client-ca=/run/tls/ca.crt
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - { name: service, containerPort: 9280 }
          livenessProbe:
            httpGet: { path: /healthz, port: service, scheme: {{ $scheme }} }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: service, scheme: {{ $scheme }} }
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: settings, mountPath: /etc/loadpred, readOnly: true }
            - { name: state, mountPath: /var/lib/loadpred }
            {{- if .Values.tls.secret }}
            - { name: tls, mountPath: /run/tls, readOnly: true }
            {{- end }}
            {{- if .Values.prometheusSecret }}
            - { name: prometheus, mountPath: /run/prometheus, readOnly: true }
            {{- end }}
      volumes:
        - { name: settings, configMap: { name: {{ .Release.Name }} } }
        {{- with .Values.tls.secret }}
        - { name: tls, secret: { secretName: {{ quote . }} } }
        {{- end }}
        {{- with .Values.prometheusSecret }}
        - { name: prometheus, secret: { secretName: {{ quote . }} } }
        {{- end }}
  {{- if not .Values.persistence.enabled }}
        - { name: state, emptyDir: {} }
  {{- else }}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: {{ quote .Values.persistence.size }} }
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- end }}
