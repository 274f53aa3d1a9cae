# No replicas are given, so that applying this again does not undo KEDA or `kubectl scale`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: scheduler
  labels: {nightchart/role: runtime}
spec:
  selector: {matchLabels: {app: scheduler}}
  template:
    metadata: {labels: {app: scheduler}}
    spec:
      containers:
        - name: main
          image: nightchart
          args: [scheduler]
          resources: {requests: {cpu: 100m, memory: 1536Mi}}  # It may build the items model.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
  labels: {nightchart/role: runtime}
spec:
  selector: {matchLabels: {app: reports}}
  template:
    metadata: {labels: {app: reports}}
    spec:
      containers:
        - name: main
          image: nightchart
          args: [worker, --pool, reports]
          resources: {requests: {cpu: "1", memory: 1Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: items
  labels: {nightchart/role: runtime}
spec:
  selector: {matchLabels: {app: items}}
  template:
    metadata: {labels: {app: items}}
    spec:
      containers:
        - name: main
          image: nightchart
          args: [worker, --pool, items]
          resources: {requests: {cpu: 500m, memory: 2Gi}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: answers
  labels: {nightchart/role: runtime}
spec:
  selector: {matchLabels: {app: answers}}
  template:
    metadata: {labels: {app: answers}}
    spec:
      containers:
        - name: main
          image: nightchart
          args: [worker, --pool, answers]
          resources: {requests: {cpu: 100m, memory: 512Mi}}
