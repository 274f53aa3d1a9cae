# Scales each pool's workers between zero and a maximum. It needs KEDA 2.14 or later.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [scaled-objects.yaml]

patches:
  - {path: patches/defaults.yaml, target: {kind: ScaledObject}}
  - {path: patches/runtime.yaml, target: {labelSelector: nightchart/role=runtime}}
