# For every pod.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: main
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: tls, mountPath: /etc/ssl/nightchart, readOnly: true}
      volumes:
        # The authority that signed Postgres's certificate. See .env.example.
        - {name: tls, configMap: {name: nightchart-tls, optional: true}}
        # In memory, because discovery spools patient ids here.
        - {name: tmp, emptyDir: {medium: Memory}}
