apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: any}
spec:
  minReplicaCount: 0  # With daytime runs, 1 saves each report the start of a pod.
  pollingInterval: 15
  cooldownPeriod: 900  # Longer than a lease, and than the usual interval of daytime runs.
