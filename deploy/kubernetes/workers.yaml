# A worker has no port and needs no probe: one that hangs loses its lease, and one that fails exits.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: outflank-worker
spec:
  # The autoscaler sets the replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: outflank
      app.kubernetes.io/component: worker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: outflank
        app.kubernetes.io/component: worker
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: outflank
          args: [worker, --coordinator=outflank-coordinator:7464]
          env:
            - { name: OUTFLANK_LOG_FORMAT, value: json }
            # The threads follow the CPU limit. Keep the table well below the memory limit.
            - { name: OUTFLANK_HASH, value: 2GiB }
            # Results are stored under the machine's name, which outlasts the pod's.
            - { name: OUTFLANK_NAME, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            - { name: OUTFLANK_TOKEN, valueFrom: { secretKeyRef: { name: outflank, key: worker } } }
          resources:
            requests: { cpu: "4", memory: 3Gi }
            limits: { cpu: "4", memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
