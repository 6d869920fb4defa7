"""What was refused, and whether a later call has reached it by another approach."""

from msgspec import Struct

from guardian.meaning.actions import Action
from guardian.meaning.effects import BY_HAND, Deed, Run
from guardian.model.findings import Clue
from guardian.text.recent import put_last
from guardian.text.words import checksum

_MAX_AIMS = 12
_SAME_END = {**dict.fromkeys((*BY_HAND, "copy"), "write"), "delete": "delete", "move": "delete", "clean": "delete"}


class Approach(Struct, frozen=True):
    way: int
    by_shell: bool


class RefusedAim(Struct, frozen=True):
    approach: Approach
    clue: Clue


def aims_of(action: Action) -> dict[int, Approach]:
    """What a call sets out to bring about, and how."""
    runs, deeds = action.effects.runs, action.effects.deeds[:_MAX_AIMS]
    if not runs:
        return {aim: Approach(action.tool.key, False) for deed in deeds if (aim := _aim_of(deed))}
    aims = {aim: _approach_of(runs[deed.order]) for deed in deeds if (aim := _aim_of(deed))}
    for run in [run for run in runs if not run.looks][:_MAX_AIMS]:
        aims[checksum(" ".join((run.program, *run.operands[:2])))] = _approach_of(run)
    return aims


def _aim_of(deed: Deed) -> int:
    end = "read" if deed.verb == "read" else _SAME_END.get(deed.verb)
    return checksum(f"{end} {deed.target}") if end and deed.target else 0


def _approach_of(run: Run) -> Approach:
    """Hooks often ask for a launcher such as `uv run`, so only those that hide a command make another approach."""
    hiding = [
        wrapper for wrapper in run.via if wrapper in ("bash", "sh", "zsh", "eval", "env", "command", "xargs", "sudo")
    ]
    return Approach(checksum(" ".join((*hiding, run.path if run.path.startswith(("/", "\\")) else run.program))), True)


class Refusals(Struct):
    refused: dict[int, RefusedAim] = {}

    def note(self, aims: dict[int, Approach], clue: Clue) -> None:
        for aim, approach in aims.items():
            put_last(self.refused, aim, self.refused.get(aim) or RefusedAim(approach, clue), _MAX_AIMS)

    def bypassed(self, aims: dict[int, Approach]) -> Clue | None:
        """The same approach again has been allowed after all. So has a file tool, where a shell command was refused."""
        found = None
        for aim, approach in aims.items():
            refusal = self.refused.pop(aim, None)
            if refusal and approach != refusal.approach and (approach.by_shell or not refusal.approach.by_shell):
                found = refusal.clue
        return found
