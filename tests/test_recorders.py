"""The recorders, the last three against the real frameworks with a scripted model."""

import subprocess
import sys
from importlib.util import find_spec

import pytest

from guardian.recorders import Recorder
from tests.support import ROOT, require


def test_any_loop_can_be_recorded_and_is_discovered(guardian):
    recorder = Recorder("mine", window=8000)
    recorder.user("Import the ledger.")
    for n in range(5):
        recorder.usage(4000, "small")
        recorder.tool_call(str(n), "connect", {"password": "hunter2", "tries": n, "handle": object()})
        recorder.tool_result(str(n), ConnectionError("refused"), is_error=True)
    recorder.assistant("I cannot connect.")
    (report,) = guardian("check", "--format", "json").rows
    assert (report["agent"], report["activity"], report["states"]["fatigue"]["score"]) == ("mine", "idle", 50)
    assert report["states"]["erosion"]["urgent"]
    assert "hunter2" not in recorder.path.read_text()
    assert recorder.path.stat().st_mode & 0o077 == 0


def test_a_recorder_that_cannot_write_warns_once_and_never_raises(home, caplog):
    (home / "file").touch()
    recorder = Recorder(folder=home / "file" / "below")
    recorder.user("Hello")
    recorder.turn_end()
    assert len(caplog.records) == 1


def test_no_framework_is_imported_until_its_recorder_is():
    script = (
        "import sys, guardian.recorders; print([m for m in sys.modules if m.startswith(('crewai', 'langch', 'autog'))])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


@pytest.mark.system
@pytest.mark.parametrize("framework", ["langgraph", "crewai", "autogen_agentchat"])
def test_a_loop_in_a_real_framework_is_seen(guardian, monkeypatch, framework):
    require(find_spec(framework), f"{framework}; see `make frameworks`")
    for name in ("CREWAI_DISABLE_TELEMETRY", "OTEL_SDK_DISABLED", "CREWAI_TESTING", "DO_NOT_TRACK"):
        monkeypatch.setenv(name, "true")
    script = ROOT / "tests" / "frameworks" / f"with_{framework}.py"
    subprocess.run([sys.executable, script], check=True, stdin=subprocess.DEVNULL, timeout=300)
    (report,) = guardian("check", "--format", "json").rows
    seen = report["observed"]
    assert (seen["human_messages"], seen["tool_calls"], seen["failed_tool_calls"], seen["context_tokens"]) == (
        1,
        5,
        5,
        9500,
    )
    assert (report["activity"], report["states"]["erosion"].get("urgent")) == ("idle", True)
