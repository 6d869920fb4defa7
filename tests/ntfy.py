"""The real ntfy server on loopback, and a thumb for its buttons."""

import json
import subprocess
from contextlib import suppress

import requests
import yaml

from tests.support import free_port, program, until

TOKEN = "tk_0123456789abcdefghijklmnopqrs"
_PASSWORD_HASH = "$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C"


class Ntfy:
    """Anyone may use any topic but `locked`, which needs `TOKEN`, and `sealed-answers`, which takes no tap."""

    def __init__(self, folder):
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        settings = {
            "listen-http": f"127.0.0.1:{port}",
            "base-url": self.url,
            "auth-file": str(folder / "ntfy-users.db"),
            "auth-users": [f"owner:{_PASSWORD_HASH}:admin"],
            "auth-tokens": [f"owner:{TOKEN}"],
            "auth-access": ["*:locked:deny", "*:locked-answers:write-only", "*:sealed-answers:deny"],
            "visitor-request-limit-exempt-hosts": "127.0.0.1",
        }
        (folder / "ntfy.yml").write_text(yaml.safe_dump(settings))
        self._process = subprocess.Popen(
            [program("ntfy"), "serve", "-c", folder / "ntfy.yml"], stderr=subprocess.DEVNULL
        )

    def __enter__(self):
        until(self._is_up)
        return self

    def __exit__(self, *error):
        self._process.kill()
        self._process.wait()

    def messages(self, topic):
        """Each version of each, oldest first."""
        login = {"Authorization": f"Bearer {TOKEN}"}
        lines = requests.get(f"{self.url}/{topic}/json?poll=1", headers=login, timeout=10).content.splitlines()
        return [json.loads(line) for line in lines]

    def tap(self, message, label):
        (action,) = (action for action in message["actions"] if action["label"] == label)
        requests.post(action["url"], action["body"], timeout=10).raise_for_status()

    def _is_up(self):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/v1/health", timeout=10).ok
        return False
