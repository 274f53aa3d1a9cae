"""Apply deploy/kubernetes to a real API server on the loopback interface. No pod is started."""

import os
import secrets
import shutil
import subprocess
from contextlib import ExitStack

import pytest
import yaml

from config.settings import POOL_NAMES
from tests.support.operations import (
    DEPLOY_DIRECTORY,
    create_certificate,
    find_free_port,
    get_command_output,
)
from tests.support.seeded_deployment import wait_until

# Without KEDA_CRD, the server knows the kind and accepts any fields.
SCHEMALESS_CRD = """
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledObject, plural: scaledobjects}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
"""


@pytest.fixture
def kubectl_command(tmp_path):
    """Start etcd and an API server, and return the command that reaches only that server."""
    client_url, peer_url = (f"http://127.0.0.1:{find_free_port()}" for _ in range(2))
    port, token = find_free_port(), secrets.token_hex()
    certificate_path = create_certificate(tmp_path, "127.0.0.1")
    (tmp_path / "tokens.csv").write_text(f"{token},trial,1,system:masters\n")
    server_commands = [
        f"""etcd --data-dir=etcd --unsafe-no-fsync --listen-client-urls={client_url}
        --advertise-client-urls={client_url} --listen-peer-urls={peer_url}
        --initial-advertise-peer-urls={peer_url} --initial-cluster=default={peer_url}""",
        f"""kube-apiserver --etcd-servers={client_url} --bind-address=127.0.0.1 --secure-port={port}
        --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
        --tls-cert-file=server.crt --tls-private-key-file=server.key --token-auth-file=tokens.csv
        --authorization-mode=RBAC --service-cluster-ip-range=10.0.0.0/24
        --service-account-issuer=trial --service-account-key-file=server.crt
        --service-account-signing-key-file=server.key""",
    ]
    command = [
        "kubectl",
        f"--kubeconfig={os.devnull}",
        f"--cache-dir={tmp_path / 'cache'}",
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={certificate_path}",
        f"--token={token}",
        "--namespace=nightchart",
    ]
    with ExitStack() as exit_stack:
        log = exit_stack.enter_context((tmp_path / "servers.log").open("wb"))
        servers = []
        for arguments in map(str.split, server_commands):
            server = subprocess.Popen(arguments, cwd=tmp_path, stdout=log, stderr=log)
            servers.append(exit_stack.enter_context(server))
            exit_stack.callback(server.kill)

        def is_ready():
            assert all(server.poll() is None for server in servers), f"See {log.name}"
            probe = subprocess.run([*command, "get", "--raw=/readyz"], capture_output=True)
            return probe.returncode == 0

        wait_until(is_ready, timeout_seconds=300)
        yield command


def test_manifests_apply_with_and_without_autoscaling(kubectl_command, tmp_path):
    def run_kubectl(*arguments, **options):
        return get_command_output(*kubectl_command, *arguments, **options)

    def apply_manifests():
        run_kubectl("apply", "--validate=strict", "--warnings-as-errors", "--kustomize", directory)

    def get_specs(kind):
        resources = yaml.safe_load(run_kubectl("get", kind, "--output=yaml"))["items"]
        return {resource["metadata"]["name"]: resource["spec"] for resource in resources}

    directory = shutil.copytree(DEPLOY_DIRECTORY / "kubernetes", tmp_path / "manifests")
    run_kubectl("create", "namespace", "nightchart")
    run_kubectl("label", "namespace", "nightchart", "pod-security.kubernetes.io/warn=restricted")
    apply_manifests()
    assert get_specs("poddisruptionbudgets").keys() == {"workers", "worklist"}

    crd_path = os.environ.get("KEDA_CRD", "-")
    run_kubectl("apply", "--server-side", "--filename", crd_path, input=SCHEMALESS_CRD)
    run_kubectl("wait", "--for=condition=Established", "crd/scaledobjects.keda.sh")
    kustomization = directory / "kustomization.yaml"
    kustomization.write_text(kustomization.read_text().replace("# components:", "components:"))
    run_kubectl("scale", "deployment", *POOL_NAMES, "--replicas=0")  # As KEDA does when idle.
    apply_manifests()

    deployments, scaled_objects = get_specs("deployments"), get_specs("scaledobjects")
    assert scaled_objects.keys() == set(POOL_NAMES)
    for pool, scaled_object in scaled_objects.items():
        deployment = deployments[scaled_object["scaleTargetRef"]["name"]]
        [container] = deployment["template"]["spec"]["containers"]
        assert deployment["replicas"] == scaled_object["minReplicaCount"] == 0
        assert container["args"] == ["worker", "--pool", pool]
        assert container["livenessProbe"]["exec"] == container["startupProbe"]["exec"]
        assert {"name": "NIGHTCHART_AUTOSCALING", "value": "true"} in container["env"]
