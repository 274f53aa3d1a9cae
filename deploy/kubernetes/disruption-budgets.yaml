# A budget is a maximum, not a minimum, so that a single replica never blocks a node's drain.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: workers}
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchExpressions: [{key: app, operator: In, values: [reports, items, answers]}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: worklist}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app: worklist}}
