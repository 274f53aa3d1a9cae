"""Run Debian's Glewlwyd, an OpenID Connect provider, and the worklist behind nginx with HTTPS."""

import base64
import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import requests
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from joserfc.jwk import RSAKey

from tests.support.operations import find_free_port, get_command_output, wait_until_listening

CLIENT_ID, CLIENT_SECRET, PASSWORD = "nightchart", "client-secret", "user-password"
_SCHEMA_PATH = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
_DEFAULT_ADMIN = {"username": "admin", "password": "password"}  # Created by that schema.


class HttpsProvider:
    """The provider and the proxy, as processes of `deployment` that listen only on loopback.

    The provider's host is `localhost` and the worklist's is 127.0.0.1, so they share no cookies.
    """

    def __init__(self, deployment):
        self.deployment, self.directory = deployment, deployment.directory
        self.provider_port, self.worklist_port = find_free_port(), find_free_port()
        self._proxy_ports = {
            self.provider_port: find_free_port(),
            self.worklist_port: find_free_port(),
        }
        self.provider_url = f"https://localhost:{self._proxy_ports[self.provider_port]}"
        self.worklist_url = f"https://127.0.0.1:{self._proxy_ports[self.worklist_port]}"
        self.issuer = f"{self.provider_url}/api/oidc"
        self.ca_path = self.directory / "ca.crt"
        self._create_certificates()
        self.process = self._start_provider()
        for process in (self._start_proxy(), self.process):
            assert {host for host, _ in wait_until_listening(process)} == {"127.0.0.1"}
        self._admin_session = self._open_session(_DEFAULT_ADMIN)
        self._register_client()

    def add_user(self, username):
        """Add a user with PASSWORD, who has already granted the client its scopes."""
        credentials = {"username": username, "password": PASSWORD}
        attributes = {"email": f"{username}@hospital.example", "scope": ["openid", "g_profile"]}
        self._call_api("POST", "user/", credentials | attributes | {"name": username})
        self._call_api(
            "PUT", f"auth/grant/{CLIENT_ID}", {"scope": "openid"}, self._open_session(credentials)
        )

    def set_client_secret(self, secret):
        self._call_api("PUT", f"client/{CLIENT_ID}", self._client | {"password": secret})

    def compute_spki_digest(self):
        """Return the digest of the proxy's public key, by which Chromium can trust it alone."""
        certificate = x509.load_pem_x509_certificate((self.directory / "proxy.crt").read_bytes())
        spki = certificate.public_key().public_bytes(
            Encoding.DER, PublicFormat.SubjectPublicKeyInfo
        )
        return base64.b64encode(hashlib.sha256(spki).digest()).decode()

    def _create_certificates(self):
        for arguments in (
            "-subj /CN=ca -keyout ca.key -out ca.crt -addext keyUsage=critical,keyCertSign",
            "-subj /CN=proxy -keyout proxy.key -out proxy.crt -CA ca.crt -CAkey ca.key -addext "
            "subjectAltName=DNS:localhost,IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        ):
            command = "openssl req -x509 -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
            get_command_output(*command.split(), *arguments.split(), cwd=self.directory)

    def _start_provider(self):
        assert shutil.which("glewlwyd"), "Install glewlwyd, as .ci/run does."
        with closing(sqlite3.connect(self.directory / "glewlwyd.db")) as connection:
            connection.executescript(_SCHEMA_PATH.read_text())
        (self.directory / "glewlwyd.conf").write_text(f"""
            port = {self.provider_port}
            bind_address = "127.0.0.1"
            external_url = "{self.provider_url}"
            api_prefix = "api"
            login_url = "login.html"
            log_mode = "console"
            log_level = "INFO"
            cookie_secure = 0
            user_module_path = "/usr/lib/glewlwyd/user"
            user_middleware_module_path = "{self.directory}"
            client_module_path = "/usr/lib/glewlwyd/client"
            user_auth_scheme_module_path = "/usr/lib/glewlwyd/scheme"
            plugin_module_path = "/usr/lib/glewlwyd/plugin"
            database = {{ type = "sqlite3"; path = "{self.directory}/glewlwyd.db" }}
        """)
        return self.deployment.start_process("--config-file=glewlwyd.conf", command=["glewlwyd"])

    def _start_proxy(self):
        temporary_paths = "".join(
            f"{name}_temp_path nginx-{name};"
            for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (self.directory / "nginx.conf").write_text(f"""
            daemon off; master_process off; pid nginx.pid; events {{}}
            http {{
                include /etc/nginx/mime.types; access_log off; {temporary_paths}
                ssl_certificate proxy.crt; ssl_certificate_key proxy.key;
                server {{
                    listen 127.0.0.1:{self._proxy_ports[self.worklist_port]} ssl;
                    location / {{ proxy_pass http://127.0.0.1:{self.worklist_port}; }}
                }}
                server {{
                    listen 127.0.0.1:{self._proxy_ports[self.provider_port]} ssl;
                    root /usr/share/glewlwyd/webapp;
                    location = /config.json {{ root /usr/share/glewlwyd/templates; }}
                    location ~ ^/(api/|config/?$) {{
                        proxy_pass http://127.0.0.1:{self.provider_port};
                    }}
                }}
            }}
        """)
        return self.deployment.start_process(
            "-p", self.directory, "-c", "nginx.conf", "-e", "stderr", command=["/usr/sbin/nginx"]
        )

    def _register_client(self):
        key = RSAKey.generate_key(2048, {"alg": "RS256", "kid": "test"})
        parameters = {
            "iss": self.issuer,
            "jwks-private": json.dumps({"keys": [key.as_dict(private=True)]}),
            "jwks-show": True,
            "auth-type-code-enabled": True,
            "pkce-allowed": True,
            "subject-type": "public",
            "allowed-scope": ["openid"],
            "email-claim": "mandatory",
            "session-management-allowed": True,
            "front-channel-logout-allowed": True,  # Its sign-out page fails without these two.
            "back-channel-logout-allowed": True,
            "session-cookie-name": "OIDC_SESSION",
            "session-cookie-expiration": 3600,
        }
        plugin = {"module": "oidc", "name": "oidc", "display_name": "", "parameters": parameters}
        self._call_api("POST", "mod/plugin/", plugin)
        self._client = {
            "client_id": CLIENT_ID,
            "name": "nightchart",
            "confidential": True,
            "password": CLIENT_SECRET,
            "redirect_uri": [f"{self.worklist_url}/sign-in/callback"],
            "post_logout_redirect_uri": f"{self.worklist_url}/",
            "authorization_type": ["code"],
            "token_endpoint_auth_method": ["client_secret_basic"],
            "scope": [],
        }
        self._call_api("POST", "client/", self._client)

    def _open_session(self, credentials):
        session = requests.Session()
        session.trust_env, session.verify = False, str(self.ca_path)
        self._call_api("POST", "auth/", credentials, session)
        return session

    def _call_api(self, method, path, body, session=None):
        url = f"{self.provider_url}/api/{path}"
        response = (session or self._admin_session).request(method, url, json=body, timeout=60)
        assert response.ok, (
            path,
            response.status_code,
            response.text,
            self.process.log.read_text(),
        )
