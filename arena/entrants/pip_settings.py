"""Telling uv what pip's configuration says. install.py imports this before any library is there."""

import ast
import os
import re
import subprocess
import sys
from collections.abc import Mapping

UV_VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "find-links": "UV_FIND_LINKS",
    "constraint": "UV_CONSTRAINT",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
    "proxy": "ALL_PROXY",
    "default-timeout": "UV_HTTP_TIMEOUT",
    "timeout": "UV_HTTP_TIMEOUT",
    "retries": "UV_HTTP_RETRIES",
}
"""By pip's name for the same setting."""
YES = ("1", "true", "yes", "on")


def pip_settings() -> dict[str, str]:
    """From its files and its variables. There are none where pip is not installed."""
    command = [sys.executable, "-P", "-m", "pip", "config", "list"]
    listed = subprocess.run(command, cwd="/", capture_output=True, text=True, check=False).stdout
    return {
        key: ast.literal_eval(value)
        for section in ("global", "install", ":env:")
        for key, value in re.findall(rf"^{section}\.([\w-]+)=(['\"].*)$", listed, re.MULTILINE)
    }


def uv_environment(settings: Mapping[str, str]) -> dict[str, str]:
    """This process's own, with pip's `settings` wherever no variable of uv's own says otherwise."""
    environment = {"UV_INDEX_STRATEGY": "unsafe-best-match"}  # pip's way: the best version on any of the indexes
    environment |= os.environ
    for setting, variable in UV_VARIABLES.items():
        is_overruled = variable.startswith("UV_") and variable in os.environ
        if (value := settings.get(setting)) and not is_overruled:
            environment[variable] = ("," if setting == "find-links" else " ").join(value.split())
    return environment
