# Off until nightchart.toml has worklist.url, and an Ingress with TLS leads to this Service.
# Then set replicas to 2.
apiVersion: apps/v1
kind: Deployment
metadata: {name: worklist}
spec:
  replicas: 0
  selector: {matchLabels: {app: worklist}}
  template:
    metadata: {labels: {app: worklist}}
    spec:
      containers:
        - name: main
          image: nightchart
          args: [serve, --host, 0.0.0.0]
          env:
            - name: NIGHTCHART_CONFIG
              value: /etc/nightchart/nightchart.toml
            - name: NIGHTCHART_DATABASE_URL
              valueFrom: {secretKeyRef: {name: nightchart, key: WORKLIST_URL}}
            - name: NIGHTCHART_SOURCE_URL
              valueFrom: {secretKeyRef: {name: nightchart, key: EMR_URL}}
            - name: NIGHTCHART_WORKLIST__CLIENT_SECRET
              valueFrom: {secretKeyRef: {name: nightchart, key: CLIENT_SECRET, optional: true}}
            # The path of the authority that signed the identity provider's certificate.
            - name: REQUESTS_CA_BUNDLE
              valueFrom:
                configMapKeyRef: {name: nightchart-tls, key: REQUESTS_CA_BUNDLE, optional: true}
          ports: [{name: http, containerPort: 8460}]
          readinessProbe: {httpGet: {path: /health, port: http}}
          # A restart would not cure an outage of Postgres, which fails /health.
          livenessProbe: {tcpSocket: {port: http}, initialDelaySeconds: 60}
          resources: {requests: {cpu: 100m, memory: 256Mi}}
          volumeMounts:
            - {name: config, mountPath: /etc/nightchart, readOnly: true}
      volumes:
        - {name: config, configMap: {name: nightchart}}
---
apiVersion: v1
kind: Service
metadata: {name: worklist}
spec:
  selector: {app: worklist}
  ports: [{name: http, port: 8460}]
