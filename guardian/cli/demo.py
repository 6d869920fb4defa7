import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.text import Text

from guardian.errors import UserError
from guardian.hook import lock
from guardian.model.reports import Alert
from guardian.render.terminal import Terminal
from guardian.store.logs import Log
from guardian.text.times import stamp

_CONFIG = """\
state_dir: state
discover: false
sources: [{name: demo, path: session.jsonl}]
alerts: {stalled_after: 2s}
"""
_PAUSE_SECONDS = 0.2


def arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(options: Namespace) -> int:
    with TemporaryDirectory(prefix="guardian-demo-") as name:
        folder = Path(name)
        (folder / "guardian.yaml").write_text(_CONFIG)
        command = [sys.executable, "-m", "guardian", "run", "--config", str(folder / "guardian.yaml")]
        environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")} | {"HOME": name}
        with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as daemon:
            try:
                _play(folder, Terminal())
            finally:
                daemon.terminate()
    return 0


def _play(folder: Path, out: Terminal) -> None:
    log, shown = Log(folder / "state", "alerts"), list[Alert]()

    def show_alerts() -> bool:
        for alert in list(log.records(Alert))[len(shown) :]:
            shown.append(alert)
            out.say()
            out.alert(alert)
        return bool(shown) and shown[-1].state == "stalled"

    out.say("The real daemon is watching a made-up session in a temporary folder.")
    _wait_for(lambda: lock.is_held(str(folder / "state")) and log.path.exists())
    for line in Path(__file__).with_name("demo.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        if caption := record.pop("caption", None):
            time.sleep(2 * _PAUSE_SECONDS)
            show_alerts()
            out.say()
            out.say(Text(f"> {caption}", "bold cyan"))
        with open(folder / "session.jsonl", "a", encoding="utf-8") as transcript:
            transcript.write(json.dumps({"ts": stamp(time.time()), **record}) + "\n")
        time.sleep(_PAUSE_SECONDS)
        show_alerts()
    _wait_for(show_alerts)
    out.say()
    out.say("Only the URGENT alerts would reach your phone. To watch your own agents: `guardian run`.")


def _wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            raise UserError("the demo's daemon did not answer. `guardian run` shows why.")
        time.sleep(0.05)
