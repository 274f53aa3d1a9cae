# A worker touches this file every five seconds while it consumes from Redis, whether or not
# Postgres answers. The scheduler has no such probe, because one discovery can take hours.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: main
          env: [{name: NIGHTCHART_HEARTBEAT_FILE, value: /tmp/heartbeat}]
          startupProbe:
            exec: {command: [sh, -c, "find /tmp/heartbeat -mmin -1 | grep -q ."]}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            exec: {command: [sh, -c, "find /tmp/heartbeat -mmin -1 | grep -q ."]}
            periodSeconds: 60
            timeoutSeconds: 10
            failureThreshold: 10
