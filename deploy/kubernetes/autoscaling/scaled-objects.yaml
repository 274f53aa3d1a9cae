# KEDA asks the exporter for one metric, so it needs neither Prometheus nor a database login.
# targetValue is the number of claimable records for each replica. The metric stops at 100,000.
# Each replica holds a connection to the EMR, so agree on maxReplicaCount with its administrator.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: reports}
spec:
  scaleTargetRef: {name: reports}
  maxReplicaCount: 8
  triggers:
    - type: metrics-api
      metadata:
        url: http://exporter.nightchart.svc:9464/metrics?name%5B%5D=nightchart_claimable_records
        format: prometheus
        valueLocation: nightchart_claimable_records{pool="reports"}
        targetValue: "10000"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: items}
spec:
  scaleTargetRef: {name: items}
  maxReplicaCount: 2
  triggers:
    - type: metrics-api
      metadata:
        url: http://exporter.nightchart.svc:9464/metrics?name%5B%5D=nightchart_claimable_records
        format: prometheus
        valueLocation: nightchart_claimable_records{pool="items"}
        targetValue: "2000"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: answers}
spec:
  scaleTargetRef: {name: answers}
  maxReplicaCount: 2
  triggers:
    - type: metrics-api
      metadata:
        url: http://exporter.nightchart.svc:9464/metrics?name%5B%5D=nightchart_claimable_records
        format: prometheus
        valueLocation: nightchart_claimable_records{pool="answers"}
        targetValue: "50000"
