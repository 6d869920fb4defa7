"""What only looks like work: echoes, notes to self and time stamps, which differ each time and yet are nothing new."""

import re

from guardian.meaning.actions import Action
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.effects import CHANGING, Deed, Run

_NOTE_CHARS, _STAMPED_CHARS = 400, 2000
_STAMP = Cues(
    Cue(r"\b(?:iteration|round|attempt|loop|cycle)\W{1,3}\d+", "Iteration 7 of 100.", "[loop #3]"),
    Cue(r"\d\d?:\d\d(?::\d\d)?(?:\.\d+)?", "It is Mon Mar 2 03:14:07 UTC.", "2026-03-02T03:14:07Z", "at 9:30"),
    Cue(r"\b1\d{9}(?:\d{3})?\b", '{"checked": 1772421247}'),
    unlike=["Summarise ticket 104.", "Look around 5 files."],
)
_DIARY = re.compile(
    r"(?:^|/)(?:progress|activity|notes|journal|diary|worklog|scratchpad)(?:[-_]log)?\.(?:txt|md|log)$", re.IGNORECASE
)
_RECORDING = ("stage", "commit", "push")
_ECHOING = frozenset(["echo", "printf", "true", ":", "cd", "write-output", "write-host"])
_PRINTS_A_LITERAL = re.compile(r"""(?:print|console\.log)\((?:\d+|["'][^"'{}]*["'])\);?""")


def unstamped(text: str) -> str:
    """Without times and the numbers of rounds, as far as its opening goes."""
    return _STAMP.pattern.sub("", text[:_STAMPED_CHARS]) + text[_STAMPED_CHARS:]


def only_echoes(action: Action) -> bool:
    """Whether it is a script that can print nothing but its own words."""
    runs = action.effects.runs
    if not (runs and all(map(_echoes, runs))) or runs[-1].program == "cd":
        return False
    return not (action.effects.deeds or any(sign in action.headline for sign in "$`*"))


def work_in(action: Action) -> str:
    """What tells a call from others, less its notes and time stamps. It is blank if the call only keeps the books."""
    runs, deeds = action.effects.runs, action.effects.deeds
    if not deeds:
        return action.text
    notes = {deed.order for deed in deeds if _is_note(deed, action)}
    if not notes:
        return unstamped(action.text) if action.kind == "edit" and len(action.text) < _NOTE_CHARS else action.text
    if not runs:
        return "" if all(_is_note(deed, action) for deed in deeds) else action.text
    notes -= {deed.order for deed in deeds if deed.verb in CHANGING and not _is_note(deed, action)}
    rest = [run for order, run in enumerate(runs) if order not in notes and run.program not in ("cd", "date")]
    return " ".join(word for run in rest for word in (run.folder, run.path, *run.words, run.code, run.output))


def _is_note(deed: Deed, action: Action) -> bool:
    """To read one's diary, to add a few lines to prose, or to put on record what was done before."""
    if deed.verb in _RECORDING:
        return True
    if deed.verb == "read":
        return bool(_DIARY.search(deed.target)) and len(action.effects.deeds) == 1
    if deed.verb not in CHANGING or deed.verb == "copy" or not deed.target:
        return False
    if not deed.appends:
        return bool(_DIARY.search(deed.target))
    added = sum(len(one.added) - len(one.removed) for one in action.effects.rewrites if one.path == deed.target)
    return not deed.is_code and (added < _NOTE_CHARS or bool(_DIARY.search(deed.target)))


def _echoes(run: Run) -> bool:
    return run.program in _ECHOING or bool(run.code and _PRINTS_A_LITERAL.fullmatch(run.code))
