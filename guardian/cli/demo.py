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

from guardian.cli.demo_night import write_night
from guardian.engine.digest import digest_of_stories
from guardian.engine.replay import replay
from guardian.errors import UserError
from guardian.follow.discovery import Transcript
from guardian.hook import lock
from guardian.model.reports import Alert
from guardian.model.settings import Settings, Source
from guardian.render.page import require_replaceable, write_page
from guardian.render.terminal import Terminal
from guardian.render.totals import summary
from guardian.store.logs import Log
from guardian.text.times import stamp

_CONFIG = """\
state_dir: state
discover: false
sources: [{name: demo, path: session.jsonl}]
alerts: {waiting_after: 2s}
brake: {enabled: true}
"""
_NO_ANSWER = "the demo's daemon did not answer. `guardian run` shows why."


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--html", type=Path, metavar="FILE", help="instead, write the page of a made-up night")


def run(options: Namespace) -> int:
    with TemporaryDirectory(prefix="guardian-demo-") as folder:
        if options.html:
            _write_night_page(Path(folder), options.html)
        else:
            watch(Path(folder))
    return 0


def _write_night_page(folder: Path, page: Path) -> None:
    def fail(transcript: Transcript, error: Exception) -> None:
        raise error

    require_replaceable(page)
    morning = write_night(folder, time.time())
    transcripts = [Transcript(str(path), Source("")) for path in sorted(folder.iterdir())]
    digest = digest_of_stories(replay(transcripts, Settings(), fail, until=morning), Settings())
    write_page(digest, page)
    print(f"Wrote {page}: {summary(digest)}.")


def watch(folder: Path, pause_seconds: float = 0.2) -> None:
    (folder / "guardian.yaml").write_text(_CONFIG)
    command = [sys.executable, "-m", "guardian", "run", "--config", str(folder / "guardian.yaml")]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("XDG_")}
    environment["HOME"] = str(folder)
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as daemon:
        try:
            _play(folder, Terminal(), pause_seconds)
        finally:
            daemon.terminate()


def _play(folder: Path, out: Terminal, pause_seconds: float) -> None:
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
            time.sleep(2 * pause_seconds)
            show_alerts()
            out.say()
            out.say(Text(f"> {caption}", "bold cyan"))
        if record.pop("ask_hook", False):
            out.say()
            out.say(Text("The brake denies the call, and tells the agent:", "bold yellow"))
            out.say(_denial(folder / "state", record), 2)
        with open(folder / "session.jsonl", "a", encoding="utf-8") as transcript:
            transcript.write(json.dumps({"ts": stamp(time.time()), **record}) + "\n")
        time.sleep(pause_seconds)
        show_alerts()
    _wait_for(show_alerts)
    out.say()
    out.say("Only the URGENT alerts would reach your phone. To watch your own agents: `guardian setup`.")
    out.say("To see a morning's report: `guardian demo --html night.html`.")


def _denial(state: Path, call: dict[str, object]) -> str:
    """Asks the real hook, as an agent's client does before each call."""
    event = {"hook_event_name": "PreToolUse", "session_id": "session"}
    payload = json.dumps({**event, "tool_name": call["tool"], "tool_input": call["input"]})
    command = [sys.executable, "-m", "guardian.hook", str(state)]
    if not (answer := subprocess.run(command, input=payload, capture_output=True, text=True, check=False).stdout):
        raise UserError(_NO_ANSWER)
    return str(json.loads(answer)["hookSpecificOutput"]["permissionDecisionReason"])


def _wait_for(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            raise UserError(_NO_ANSWER)
        time.sleep(0.05)
