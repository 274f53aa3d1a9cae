# kubectl apply --kustomize deploy/kubernetes
# It needs the ConfigMap and the Secret that docs/installation.md describes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: nightchart

resources:
  [migrate.yaml, night.yaml, exporter.yaml, worklist.yaml, redis.yaml, disruption-budgets.yaml]

# With KEDA, this scales the workers to what they could claim, and to zero when idle.
# components: [autoscaling]

images:
  - name: nightchart
    newName: registry.invalid/nightchart  # Where you pushed the image.
    newTag: 0.2.0

patches:
  - {path: patches/confined.yaml, target: {kind: Deployment|Job}}
  - {path: patches/runtime.yaml, target: {labelSelector: nightchart/role=runtime}}
  - {path: patches/worker.yaml, target: {kind: Deployment, name: reports|items|answers}}
