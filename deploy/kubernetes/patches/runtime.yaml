# For the scheduler and the workers.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 100  # Longer than a lease, so the batch in hand is committed.
      containers:
        - name: main
          env:
            - name: NIGHTCHART_CONFIG
              value: /etc/nightchart/nightchart.toml
            - name: NIGHTCHART_DATABASE_URL
              valueFrom: {secretKeyRef: {name: nightchart, key: RUNTIME_URL}}
            - name: NIGHTCHART_SOURCE_URL
              valueFrom: {secretKeyRef: {name: nightchart, key: EMR_URL}}
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: nightchart, key: REDIS_PASSWORD}}
            - name: NIGHTCHART_BROKER_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
            # `check` contacts the identity provider.
            - name: REQUESTS_CA_BUNDLE
              valueFrom:
                configMapKeyRef: {name: nightchart-tls, key: REQUESTS_CA_BUNDLE, optional: true}
          volumeMounts:
            - {name: config, mountPath: /etc/nightchart, readOnly: true}
      volumes:
        - {name: config, configMap: {name: nightchart}}
