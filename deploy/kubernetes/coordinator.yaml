apiVersion: v1
kind: Service
metadata:
  name: outflank-coordinator
spec:
  selector:
    app.kubernetes.io/name: outflank
    app.kubernetes.io/component: coordinator
  ports:
    - { name: grpc, port: 7464, targetPort: grpc }
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: outflank-coordinator
spec:
  # A database has one writer.
  replicas: 1
  serviceName: outflank-coordinator
  selector:
    matchLabels:
      app.kubernetes.io/name: outflank
      app.kubernetes.io/component: coordinator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: outflank
        app.kubernetes.io/component: coordinator
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: coordinator
          image: outflank
          args: [coordinator, --listen=0.0.0.0:7464, --http=0.0.0.0:8080]
          workingDir: /data
          env:
            - { name: OUTFLANK_LOG_FORMAT, value: json }
            - { name: ADMIN, valueFrom: { secretKeyRef: { name: outflank, key: admin } } }
            - { name: WORKER, valueFrom: { secretKeyRef: { name: outflank, key: worker } } }
            - { name: SUBMITTER, valueFrom: { secretKeyRef: { name: outflank, key: submitter } } }
            - { name: READER, valueFrom: { secretKeyRef: { name: outflank, key: reader } } }
            - name: OUTFLANK_TOKEN
              value: |
                admin $(ADMIN)
                worker $(WORKER)
                submitter $(SUBMITTER)
                reader $(READER)
          ports:
            - { name: grpc, containerPort: 7464 }
            - { name: http, containerPort: 8080 }
          startupProbe:
            grpc: { port: 7464 }
            periodSeconds: 5
            failureThreshold: 120
          readinessProbe:
            grpc: { port: 7464 }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { cpu: "2", memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # Large jobs wait here while they are received.
        - { name: tmp, emptyDir: {} }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 100Gi }
