"""A wheel, installed outside the checkout, under a real systemd user manager."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
import pytest

from guardian.install.service import description
from tests.support import ROOT, program, require
from tests.talk import Talk

SYSTEM_PYTHON = "/usr/bin/python3"
BORROWED = (
    *("_cffi", "backports", "cffi", "cronsim", "nacl", "pycparser", "segno", "tree_sitter", "websockets"),
    *("certifi", "charset_normalizer", "idna", "requests", "urllib3"),
    *("jinja2", "markdown_it", "markupsafe", "mdurl", "msgspec", "pygments"),
    *("psutil", "regex", "rich", "ruamel", "structlog", "typing_extensions", "tzlocal", "watchdog", "yaml"),
)
JOURNEY = """
set -eux
PATH=$1/venv/bin:$PATH
overrides=~/.config/systemd/user/guardian.service.d
await() { for _ in $(seq 300); do eval "$1" && return; sleep 0.1; done; return 1; }
pid() { systemctl --user show guardian -p MainPID --value; }

mkdir -p ~/.config/guardian
echo 'fs = require("fs"); fs.writeFileSync(process.env.HOME + "/got", fs.readFileSync(0))' > ~/channel.js
echo "alerts: {channels: [{type: command, command: [node, $HOME/channel.js]}]}" > ~/.config/guardian/guardian.yaml
guardian skill | grep -q '^name: guardian'
guardian setup --yes | grep linger
systemctl --user is-enabled guardian
guardian service status | grep 'enabled, active'

mkdir -p ~/.local/share/guardian/recordings
cp "$1/loop.jsonl" ~/.local/share/guardian/recordings/
await 'guardian tail | grep URGENT'
await 'grep -q erosion ~/got'  # Node makes a call that the unit's filter refuses
guardian report --html ~/page.html
guardian doctor

first=$(pid)
systemctl --user reload guardian
guardian service install
second=$(pid)
[ "$first" != "$second" ]

mkdir "$overrides"
printf '[Service]\\nWatchdogSec=4s\\nRestartSec=0\\nWatchdogSignal=KILL\\n' > "$overrides/quick.conf"
systemctl --user daemon-reload
systemctl --user restart guardian
third=$(pid)
sleep 5
[ "$(pid)" = "$third" ]
kill -STOP "$third"
await '[ "$(pid)" != "$third" ] && systemctl --user is-active guardian'
[ "$(guardian tail | grep -c URGENT)" = 1 ]
rm -r "$overrides"

rm ~/.local/share/guardian/recordings/loop.jsonl
guardian uninstall --purge --yes
guardian status | grep stopped
[ -z "$(find ~/.config ~/.local ! -type d)" ]
"""


@pytest.fixture
def public():
    """A folder that the throwaway user can read."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.mark.system
def test_the_service_is_installed_alerts_is_revived_and_leaves_no_trace(public):
    require(os.getuid() == 0 and Path("/lib/systemd/systemd").exists(), "root and systemd")
    program("ip"), program("node")
    version = subprocess.run([SYSTEM_PYTHON, "-V"], capture_output=True, text=True).stdout
    require(f" {sys.version_info.major}.{sys.version_info.minor}." in version, f"{SYSTEM_PYTHON} of this minor version")

    # The dependencies are borrowed from this environment, so that the test needs no network.
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", public], cwd=ROOT, check=True)
    subprocess.run([SYSTEM_PYTHON, "-m", "venv", public / "venv"], check=True)
    subprocess.run([public / "venv/bin/pip", "install", "--no-index", "--no-deps", *public.glob("*.whl")], check=True)
    (packages,) = public.glob("venv/lib/*/site-packages")
    for entry in Path(msgspec.__file__).parent.parent.iterdir():
        if entry.name.lower().startswith(BORROWED):
            (shutil.copytree if entry.is_dir() else shutil.copy)(entry, packages / entry.name)
    Talk().fail().save(public / "loop.jsonl")
    subprocess.run(["chmod", "-R", "a+rX", public], check=True)

    command = [ROOT / "tests" / "user_manager.sh", "bash", "-c", JOURNEY, "journey", public]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=300)
    assert done.returncode == 0, done.stdout[-3000:]


def test_the_unit_carries_an_odd_path_and_the_agents_folders(monkeypatch):
    monkeypatch.setenv("CODEX_HOME", "/data/my codex")
    monkeypatch.setenv("PATH", "/opt/mine:/bin")
    unit = description(Path("/data/100% $mine/g.yaml")).decode()
    assert ' run --config "/data/100%% $$mine/g.yaml"\nEnvironment="CODEX_HOME=/data/my codex"\n' in unit
    assert "\nEnvironment=PATH=/opt/mine:/bin\n" in unit.replace('"', "")


def test_without_a_user_manager_install_says_so_and_leaves_nothing(guardian, home):
    outcome = guardian("service", "install")
    assert (outcome.status, os.listdir(home)) == (2, [])
    assert "guardian run" in outcome.err
