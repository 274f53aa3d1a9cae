apiVersion: batch/v1
kind: Job
metadata: {name: migrate}
spec:
  ttlSecondsAfterFinished: 600  # A Job cannot be changed, so it makes way for the next version's.
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          image: nightchart
          args: [migrate]
          env:
            - name: NIGHTCHART_DATABASE_URL
              valueFrom: {secretKeyRef: {name: nightchart, key: OWNER_URL}}
