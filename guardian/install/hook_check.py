"""For `doctor`: whether each agent's hook is installed, up to date and heard from."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from guardian.errors import UserError, reason
from guardian.hook import signals
from guardian.install.clients import CLIENTS
from guardian.install.hooks import AgentSettings
from guardian.live.signs import HookSignal, read
from guardian.model.paths import state_folder
from guardian.model.settings import Settings
from guardian.text.times import span

Row = tuple[Literal["ok", "note", "FAIL"], str, str, str]
"""The verdict, the subject, the finding and the fix."""


def examine_hooks(settings: Settings, now: float) -> Iterator[Row]:
    """Of the agents that are on this machine. The hook is optional, unless the brake is on."""
    folder = state_folder(settings)
    lacking: Literal["note", "FAIL"] = "FAIL" if settings.brake.enabled else "note"
    for name, client in CLIENTS.items():
        agent, subject, install = AgentSettings(name), f"hook {name}", f"`guardian hook install {name}`"
        if not agent.path.parent.is_dir():
            continue
        try:
            installed, current = agent.has_hook(), agent.is_current(folder)
        except (UserError, OSError) as error:
            yield "note", subject, reason(error), ""
            continue
        if not installed:
            yield lacking, subject, "missing", f"{install} adds {client.adds}."
        elif not current:
            yield (
                lacking,
                subject,
                "outdated: it lacks events, or its program or state folder has moved",
                f"Run {install}.",
            )
        elif heard_at := _heard_at(folder, agent.path.parent if client.names_transcript else None):
            yield "ok", subject, f"installed, last heard from {span(now - heard_at)} ago", ""
        else:
            yield "note", subject, "installed, but never heard from", " ".join(client.then.split())


def _heard_at(folder: Path, home: Path | None) -> float:
    """A signal tells its agent only by where the transcript lies."""

    def is_its(signal: HookSignal) -> bool:
        return Path(signal.transcript or "").is_relative_to(home) if home else signal.transcript is None

    found = (read(str(file), HookSignal) for file in (folder / signals.FOLDER).glob("*.json"))
    return max((written_at for signal, written_at in found if signal and is_its(signal)), default=0)
