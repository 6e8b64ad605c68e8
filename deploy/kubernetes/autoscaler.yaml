# As many workers as the queued work would keep busy. Prometheus must scrape the coordinator's
# /metrics with the reader's token (docs/cluster.md), and an adapter such as prometheus-adapter must
# publish outflank_workers_wanted as an external metric. Without them, use `kubectl scale` instead.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: outflank-worker
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: outflank-worker }
  minReplicas: 1
  maxReplicas: 100
  metrics:
    - type: External
      external:
        metric: { name: outflank_workers_wanted }
        target: { type: AverageValue, averageValue: "1" }
  behavior:
    # A proof's breadth comes and goes, and a new worker starts with an empty table.
    scaleDown: { stabilizationWindowSeconds: 600 }
