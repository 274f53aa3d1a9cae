# `nightchart run` and `models compare` wait this long for a first worker, and its node, to start.
apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    spec:
      containers:
        - name: main
          env:
            - {name: NIGHTCHART_AUTOSCALING, value: "true"}
            - {name: NIGHTCHART_PATIENCE_SECONDS, value: "600"}
