"""Real processes, servers and files for the tests."""

import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml

from guardian import config
from guardian.engine.family import Family
from guardian.engine.monitor import Monitor
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.states.context import Context
from guardian.store.database import Store
from guardian.store.folder import claim
from guardian.store.logs import Log
from guardian.store.seal import Seal

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"
SCRIPTS = Path(sys.executable).parent


def require(present, what):
    """CI sets REQUIRE_ALL, so that nothing there is skipped unseen."""
    if not present:
        (pytest.fail if os.environ.get("REQUIRE_ALL") else pytest.skip)(f"needs {what}")


def program(name):
    require(shutil.which(name), f"the program {name}")
    return shutil.which(name)


def until(condition, seconds=30, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def unpack(sample, home):
    shutil.copytree(SAMPLES / sample, home, dirs_exist_ok=True, copy_function=shutil.copy)
    for script in list(home.rglob("*.sql")):
        with closing(sqlite3.connect(script.with_suffix(""))) as database:
            database.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {script.read_text()} COMMIT;")
        script.unlink()


def configure(home, **settings):
    """Unless told otherwise, the transcripts in ~/runs are watched."""
    path = home / ".config" / "guardian" / "guardian.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    (home / "runs").mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump({"sources": [{"name": "runs", "path": "~/runs"}], **settings}))
    return config.load(path)


def bare_context(settings=None):
    """No relatives and no disk."""
    return Context(settings or Settings(), Family())


def logged(home, name="alerts"):
    return list(Log(home / ".local" / "state" / "guardian", name).records(dict))


def story_of(alerts):
    return [(alert["state"], alert["event"]) for alert in alerts]


def stored_bytes(home):
    """Every file of the state folder, and what its store holds under the key."""
    folder = home / ".local/state/guardian"
    files = [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    with closing(sqlite3.connect(folder / "store.sqlite")) as store:
        tables = [name for (name,) in store.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        values = [value for table in tables for row in store.execute(f"SELECT * FROM {table}") for value in row]
    seal = Seal.load(folder)
    return b"".join(files + [seal.open(value) or b"" for value in values if isinstance(value, bytes)])


class Watch:
    """The daemon's worker without its threads, on a clock that the test moves."""

    def __init__(self, home, now=None, **settings):
        self.home, self.settings, self.now = home, configure(home, **settings), now or time.time()
        claim(self.settings)
        self.store, self.woken = None, []
        self.restart()

    def restart(self, awake_at=0):
        if self.store:
            self.store.close()
        self.store = Store(state_folder(self.settings), for_daemon=True)
        self.monitor = Monitor(self.settings, self.store, lambda alert: None, self.woken.append, awake_at)
        self.monitor.start(self.now)
        return self.step()

    def step(self, seconds=0):
        self.now += seconds
        self.monitor.listing.scan(self.now)
        while self.monitor.step(self.now):
            pass
        return story_of(logged(self.home))


class Daemon:
    """The installed `guardian run`, as a process."""

    def __init__(self, home):
        self.home, self.process, self._log = home, None, home.parent / f"{home.name}.log"
        self._log.touch()

    @property
    def output(self):
        return self._log.read_text()

    def start(self, ready="watching|No agent|disabled", command=(SCRIPTS / "guardian", "run")):
        seen = len(self.output)
        with open(self._log, "a") as log:
            environment = {**os.environ, "HOME": str(self.home)}
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        until(lambda: any(word in self.output[seen:] for word in ready.split("|")))

    def reconfigure(self, **settings):
        reloads = self.output.count("config_reloaded")
        configure(self.home, **settings)
        self.process.send_signal(signal.SIGHUP)
        until(lambda: self.output.count("config_reloaded") > reloads)

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


class Receiver(ThreadingHTTPServer):
    """Answers with the statuses in `script`, then with 200. The status 0 hangs."""

    daemon_threads, block_on_close = True, False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.extra_headers, self.tries, self.taken = [], {}, [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *error):
        self.closing.set()
        self.shutdown()
        super().__exit__(*error)

    def handle_error(self, *arguments):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(*arguments)

    @property
    def alerts(self):
        return [alert for request in self.taken for alert in json.loads(request.body)["alerts"]]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(length)
        if len(self.body) < length:  # its sender was killed
            return
        status = self.server.script.pop(0) if self.server.script else 200
        self.server.tries.append(self)
        if not status:
            self.server.closing.wait()
            return
        if status == 200:
            self.server.taken.append(self)
        self.send_response(status)
        for name, value in {"Content-Length": "2", **self.server.extra_headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"{}")

    def do_GET(self):
        self.do_POST()

    def log_message(self, *arguments):
        pass
