apiVersion: apps/v1
kind: Deployment
metadata: {name: exporter}
spec:
  selector: {matchLabels: {app: exporter}}
  template:
    metadata: {labels: {app: exporter}}
    spec:
      containers:
        - name: main
          image: nightchart
          args: [metrics, --serve, --host, 0.0.0.0]
          env:
            - name: NIGHTCHART_DATABASE_URL
              valueFrom: {secretKeyRef: {name: nightchart, key: MONITOR_URL}}
          ports: [{name: metrics, containerPort: 9464}]
          readinessProbe: {tcpSocket: {port: metrics}}  # A GET would query Postgres.
          livenessProbe: {tcpSocket: {port: metrics}, initialDelaySeconds: 60}
          resources: {requests: {cpu: 50m, memory: 128Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: exporter}
spec:
  selector: {app: exporter}
  ports: [{name: metrics, port: 9464}]
