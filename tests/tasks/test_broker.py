"""Test the broker connection against a Redis server with TLS and ACLs."""

import pytest

from config.settings import Settings
from db.local.installer import install_packages
from db.local.server import PACKAGES
from nightchart.errors import NightchartError
from tasks.broker import REQUIRED_ACL_RULES, check_broker
from tests.support.operations import (
    create_certificate,
    find_free_port,
    wait_until_listening,
)


def test_night_runs_through_redis_with_tls_and_acl(deployment):
    port, certificate = find_free_port(), create_certificate(deployment.directory, "127.0.0.1")
    options = f"""
        --port 0 --bind 127.0.0.1 --tls-port {port} --tls-auth-clients no
        --tls-cert-file server.crt --tls-key-file server.key
        --user complete on >secret {REQUIRED_ACL_RULES}
        --user missing_keys on >secret ~nightchart.* +@all
        --user missing_brpop on >secret ~* +@all -brpop
    """
    program = install_packages(PACKAGES) / "redis-server"
    wait_until_listening(deployment.start_process(*options.split(), command=[program]))
    url = f"rediss://complete:secret@127.0.0.1:{port}/0"
    url_with_ca = f"{url}?ssl_ca_certs={certificate}"

    for rejected_url, expected_message in {
        url: "ssl_ca_certs",
        url_with_ca.replace("127.0.0.1", "localhost"): "mismatch",
        f"{url}?ssl_cert_reqs=yes": "not a Redis URL",
        url_with_ca.replace("complete", "missing_keys"): "ACL.*~_kombu",
        url_with_ca.replace("complete", "missing_brpop"): "ACL.*brpop",
    }.items():
        with pytest.raises(NightchartError, match=expected_message):
            check_broker(Settings(broker_url=rejected_url))
    check_broker(Settings(broker_url=f"{url}?ssl_cert_reqs=none"))
    check_broker(Settings(broker_url=url_with_ca))

    deployment.add_reports(2)
    unreachable_url = f"redis+socket://{deployment.directory}/missing"
    deployment.env.update(NIGHTCHART_BROKER_URL=url_with_ca, NIGHTCHART_PATIENCE_SECONDS="30")
    deployment.env.update(CELERY_BROKER_URL=unreachable_url, CELERY_BROKER_READ_URL=unreachable_url)
    deployment.run_command("run", "--workers", 1)
    assert all(row.probabilities for row in deployment.get_predictions().values())
