"""Install into this interpreter's environment with uv, configured as the user's pip is.

Usage: `install_packages.py ARGUMENT...`, with arguments that both installers accept. uv works in
parallel and leaves bytecode to the first import, but does not read pip's configuration. If that has
a setting that cannot be translated, or if uv fails, pip does the installation.
"""

import ast
import os
import subprocess
import sys

PIP_COMMAND = [sys.executable, "-m", "pip"]
# In ascending precedence. `:env:` holds the PIP_* variables.
PIP_SECTIONS = ("global", "install", ":env:")
# Environment variables keep the credentials in an index URL out of the process list.
UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "timeout": "UV_HTTP_TIMEOUT",
    "default-timeout": "UV_HTTP_TIMEOUT",
}
# These do not affect what is installed, or from where.
IGNORED_SETTINGS = {
    "break-system-packages",
    "cache-dir",
    "config-file",
    "disable-pip-version-check",
    "no-cache-dir",
    "progress-bar",
    "require-virtualenv",
    "retries",
    "root-user-action",
}


def read_pip_settings() -> dict[str, str]:
    """Return the settings that `pip install` would use."""
    output = subprocess.check_output([*PIP_COMMAND, "config", "list"], text=True)
    entries = [line.partition("=") for line in output.splitlines()]
    return {
        key.removeprefix(f"{section}."): ast.literal_eval(value)
        for section in PIP_SECTIONS
        for key, _, value in entries
        if key.startswith(f"{section}.")
    }


def translate_pip_settings(settings: dict[str, str]) -> dict[str, str] | None:
    """Return the environment variables that make uv follow `settings`, or None if none do."""
    if settings.keys() - UV_VARIABLES.keys() - IGNORED_SETTINGS:
        return None
    variables = {
        UV_VARIABLES[name]: value if name == "cert" else " ".join(value.split())
        for name, value in settings.items()
        if name in UV_VARIABLES
    }
    if "UV_FIND_LINKS" in variables:
        variables["UV_FIND_LINKS"] = variables["UV_FIND_LINKS"].replace(" ", ",")
    # Like pip, take the best version of all indexes and trust the system's certificates.
    return variables | {"UV_INDEX_STRATEGY": "unsafe-best-match", "UV_SYSTEM_CERTS": "true"}


def install_with_uv(arguments: list[str]) -> bool:
    """Return whether uv installed `arguments`."""
    if (variables := translate_pip_settings(read_pip_settings())) is None:
        return False
    if subprocess.run([*PIP_COMMAND, "install", "--quiet", "--quiet", "uv"]).returncode:
        return False
    command = [sys.executable, "-m", "uv", "pip", "install", "--no-config"]
    quiet_option = [] if sys.stderr.isatty() else ["--quiet"]  # A terminal shows progress bars.
    process = subprocess.run([*command, *quiet_option, *arguments], env=os.environ | variables)
    return process.returncode == 0


if __name__ == "__main__":
    print("Installing Python packages...", flush=True)
    if not install_with_uv(sys.argv[1:]):
        print("uv cannot install them here, so pip does.", flush=True)
        sys.exit(subprocess.run([*PIP_COMMAND, "install", *sys.argv[1:]]).returncode)
