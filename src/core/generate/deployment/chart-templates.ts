// The templates of our chart. They are the same for every contract: what a user wrote reaches them only as values.
import { BROKER_PORT, CONNECT_PORT, OUTSIDE_PORT } from './connect.js';

/** Kubernetes reads `$(NAME)` in a variable's value, and `$$` as one dollar sign. */
const CONTAINER = `{{- define "container" -}}
image: {{ toJson .image }}
securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
resources:
  requests: {cpu: {{ divf .cpus 4 | maxf 0.01 | printf "%.3f" | toJson }}, memory: {{ toJson .memory }}}
  limits: {cpu: {{ toString .cpus | toJson }}, memory: {{ toJson .memory }}}
env:
{{- range $name, $value := .env }}
  - name: {{ toJson $name }}
    value: {{ $value | toString | replace "$" "$$" | toJson }}
{{- end }}
{{- end }}
`;

const service = (name: string, port: number): string => `apiVersion: v1
kind: Service
metadata: {name: ${name}}
spec:
  selector: {app: ${name}}
  ports: [{port: ${port}}]`;

const CONNECT = `{{- with .Values.connect }}
${service('connect', CONNECT_PORT)}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: connect}
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector: {matchLabels: {app: connect}}
  template:
    metadata:
      labels: {app: connect}
      annotations: {secrets-version: {{ $.Values.secretsVersion | toString | toJson }}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: connect
          {{- include "container" . | nindent 10 }}
            {{- range $.Values.secrets }}
            - name: {{ toJson .name }}
              valueFrom: {secretKeyRef: {name: {{ toJson $.Values.secretName }}, key: {{ toJson .name }}}}
            {{- end }}
          ports: [{containerPort: ${CONNECT_PORT}}]
          readinessProbe: {httpGet: {path: /connectors, port: ${CONNECT_PORT}}, periodSeconds: 5, timeoutSeconds: 5}
{{- end }}
`;

const KAFKA = `{{- with .Values.kafka }}
${service('kafka', BROKER_PORT)}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: kafka}
spec:
  replicas: 1
  serviceName: kafka
  selector: {matchLabels: {app: kafka}}
  template:
    metadata:
      labels: {app: kafka}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext: {fsGroup: 1000}
      containers:
        - name: kafka
          {{- include "container" . | nindent 10 }}
          ports: [{containerPort: ${BROKER_PORT}}, {containerPort: ${OUTSIDE_PORT}}]
          readinessProbe: {tcpSocket: {port: ${BROKER_PORT}}, periodSeconds: 5}
          volumeMounts: [{name: data, mountPath: /var/lib/kafka/data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ toJson .storage }}}}
{{- end }}
`;

const INGRESS = `{{- if .Values.ingress.isClosed }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: ingress}
spec:
  podSelector: {{ toJson .Values.ingress.pods }}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {}}]
{{- end }}
`;

const EGRESS = `{{- with .Values.egress }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: egress}
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {}}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range .networks }}
    - to: [{ipBlock: {cidr: {{ toJson .cidr }}}}]
      {{- with .port }}
      ports: [{port: {{ int . }}, protocol: TCP}]
      {{- end }}
    {{- end }}
    {{- if .allowsApiServer }}
    {{- $api := lookup "discovery.k8s.io/v1" "EndpointSlice" "default" "kubernetes" }}
    {{- range $api.endpoints }}
    {{- range .addresses }}
    - to: [{ipBlock: {cidr: {{ printf "%s/%d" . (contains ":" . | ternary 128 32) | toJson }}}}]
      ports: [{port: {{ int (first $api.ports).port }}, protocol: TCP}]
    {{- end }}
    {{- end }}
    {{- end }}
{{- if $.Capabilities.APIVersions.Has "cilium.io/v2" }}
---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata: {name: egress}
spec:
  endpointSelector: {}
  egress:
    - toEndpoints: [{matchLabels: {"k8s:io.kubernetes.pod.namespace": kube-system, "k8s:k8s-app": kube-dns}}]
      toPorts: [{ports: [{port: "53", protocol: ANY}], rules: {dns: [{matchPattern: "*"}]}}]
    {{- range .names }}
    - toFQDNs: [{matchPattern: {{ toJson .host }}}]
      {{- with .port }}
      toPorts: [{ports: [{port: "{{ int . }}", protocol: TCP}]}]
      {{- end }}
    {{- end }}
    {{- if .allowsApiServer }}
    - toEntities: [kube-apiserver]
    {{- end }}
{{- end }}
{{- end }}
`;

export const TEMPLATES: Readonly<Record<string, string>> = {
  '_container.tpl': CONTAINER,
  'connect.yaml': CONNECT,
  'kafka.yaml': KAFKA,
  'ingress-policy.yaml': INGRESS,
  'egress-policy.yaml': EGRESS,
};
