"""What answering from the phone costs, against a stand-in for Telegram on loopback."""

import json
import time
from contextlib import ExitStack, contextmanager
from statistics import median, quantiles

from benchmarks.daemon import cpu_seconds, mebibytes, running
from tests.answerable import HookedClaude
from tests.support import until
from tests.telegram import Telegram

TAPS = 60
IDLE_SECONDS = 300
WAITING_AGENTS = 3


@contextmanager
def listening(home):
    (home / ".claude/projects/shop").mkdir(parents=True)
    with Telegram() as telegram:
        channel = telegram.channel | {"answers": True, "max_per_hour": 1000}
        with running(home, alerts={"waiting_after": "0s", "group_wait": "0s", "channels": [channel]}) as daemon:
            yield telegram, daemon


def taps(home, corpus):
    """From a tap on Allow until the real hook has given Claude Code its answer."""
    waits = []
    with listening(home) as (telegram, _), ExitStack() as stack:
        stack.callback((agent := HookedClaude(home)).kill)
        agent.says("busy")
        for n in range(TAPS):
            hook = agent.asks(f"make deploy-{n}")
            message = telegram.message_with("Allow")
            started = time.monotonic()
            telegram.tap("Allow", message)
            answer = hook.stdout.read()
            waits.append(1000 * (time.monotonic() - started))
            assert json.loads(answer)["hookSpecificOutput"]["decision"] == {"behavior": "allow"}
            hook.wait()
            agent.goes_on()
            until(lambda: telegram.texts[-1].endswith("Allowed."))
    print(f"  {TAPS} taps: median {median(waits):.0f} ms, 95th percentile {quantiles(waits, n=20)[-1]:.0f} ms")


def listens(home, corpus):
    """A daemon that listens for five minutes, with three prompts open on the phone."""
    with listening(home) as (telegram, daemon), ExitStack() as stack:
        for n in range(WAITING_AGENTS):
            stack.callback((agent := HookedClaude(home)).kill)
            stack.callback(agent.says("busy").asks(f"make deploy-{n}").kill)
        until(lambda: len(telegram.texts) == WAITING_AGENTS)
        time.sleep(5)
        before = cpu_seconds(daemon)
        time.sleep(IDLE_SECONDS)
        print(f"  {(cpu_seconds(daemon) - before) / IDLE_SECONDS:.3%} of a core, {mebibytes(daemon):.0f} MiB")
        assert all("Allow" in telegram.buttons(message) for message in telegram.messages.values())
