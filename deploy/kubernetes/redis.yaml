# It only wakes workers, so it keeps nothing on disk.
apiVersion: apps/v1
kind: Deployment
metadata: {name: redis}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: redis}}
  template:
    metadata: {labels: {app: redis}}
    spec:
      containers:
        - name: main
          image: redis:7-alpine
          # Redis takes an empty password as none, so the shell refuses it.
          command: [sh, -c, 'exec redis-server --save "" --requirepass "${REDIS_PASSWORD:?}"']
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: nightchart, key: REDIS_PASSWORD}}
          ports: [{name: redis, containerPort: 6379}]
          readinessProbe: {tcpSocket: {port: redis}}
          livenessProbe: {tcpSocket: {port: redis}, initialDelaySeconds: 30}
          resources: {requests: {cpu: 50m, memory: 64Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: redis}
spec:
  selector: {app: redis}
  ports: [{name: redis, port: 6379}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: redis}
spec:
  podSelector: {matchLabels: {app: redis}}
  ingress:
    - from: [{podSelector: {}}]  # This namespace only.
