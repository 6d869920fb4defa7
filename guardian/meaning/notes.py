"""What only looks like work: echoes, notes to self and time stamps, which differ each time and yet are nothing new."""

import re

from guardian.meaning.actions import Action
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.effects import BY_HAND, Deed, Run
from guardian.text.regexes import Regex

_NOTE_CHARS = 400
_STAMPED_CHARS = 2000
_STAMP = Cues(
    Cue(r"\b(?:iteration|round|attempt|loop|cycle)\W{1,3}\d+", "Iteration 7 of 100.", "[loop #3]"),
    Cue(r"\d\d?:\d\d:\d\d(?:\.\d+)?|(?<=-\d\d[T ])\d\d:\d\d", "It is 03:14:07 UTC.", "2026-03-02 03:14"),
    Cue(r"\b1\d{9}(?:\d{3})?\b", '{"checked": 1772421247}'),
    unlike=["Summarise ticket 104.", "Look around 5 files.", "rows[10:20]"],
)
_MAY_BE_STAMPED = Regex(r":\d\d|1\d{9}")
_DIARY = Regex(
    r"\.?(?:progress|activity|notes|journal|diary|history|heartbeat|status|scratchpad|(?:work)?log)(?:[-_]log)?"
    r"(?:\.(?:txt|md|log))?",
    re.IGNORECASE,
)
_STATE_FILE = Regex(r"(?:^|/)\.(?!env)[\w-]+(?:/[\w-]+)?(?:\.json)?$|\.(?:jsonl|ndjson)$")
"""Such as `.iteration`, `.loop/state.json` and `events.jsonl`."""
_NUMBER = Regex(r"\d+")
_ECHOING = frozenset(["echo", "printf", "true", ":", "cd", "write-output", "write-host"])
_PRINTS_A_LITERAL = Regex(r"""(?:print|console\.log)\((?:\d+|["'][^"'{}]*["'])\);?""")


def unstamped(text: str) -> str:
    """Without times and the numbers of rounds, as far as its opening goes."""
    return _STAMP.removed_from(text[:_STAMPED_CHARS]) + text[_STAMPED_CHARS:]


def only_echoes(action: Action) -> bool:
    """Whether a script can print nothing but its own words."""
    runs = action.effects.runs
    if not all(map(_echoes, runs)) or runs[-1].program == "cd":
        return False
    return not (action.effects.deeds or any(sign in action.headline for sign in "$`*"))


def work_in(action: Action) -> str | None:
    """What tells a call from others, less its notes and time stamps. None if it only keeps the books."""
    if action.kind in ("remember", "plan"):
        return None
    deeds = action.effects.deeds
    if not (notes := [deed for deed in deeds if _is_note(deed, action)]):
        return _edit_less_stamps(action) if action.kind == "edit" else action.text
    if any(deed not in notes and deed.verb != "read" for deed in deeds):
        return action.text
    noting = {deed.order for deed in notes}
    runs = [run for order, run in enumerate(action.effects.runs) if order not in noting and not _only_prints(run)]
    return " ".join(word for run in runs for word in (run.folder, run.path, *run.words, run.code)) or None


def _is_note(deed: Deed, action: Action) -> bool:
    """To keep or read a diary, to add a few lines to prose or a log, or to put on record what was done before."""
    if deed.verb in ("commit", "push", "stage"):
        return deed.verb != "stage" or deed.target == "." or not deed.is_code
    if deed.verb == "read":
        return len(action.effects.deeds) == 1 and _is_diary(deed) and not deed.is_code
    if deed.verb not in BY_HAND or not deed.target:
        return False
    if _is_diary(deed) and (deed.appends or not deed.is_code):
        return True
    rewrites = [one for one in action.effects.rewrites if one.path == deed.target] if deed.appends else []
    added = "".join(one.added.replace(one.removed, "") for one in rewrites) or action.text
    return deed.appends and len(added) < _NOTE_CHARS and (not deed.is_code or bool(_STAMP.search(added)))


def _edit_less_stamps(edit: Action) -> str:
    """In a file where a loop keeps its state, any number may be its round. Most edits are to code, and hold no time."""
    text, deeds = edit.text, edit.effects.deeds
    is_small = len(text) < _NOTE_CHARS and bool(deeds)
    if is_small and all(_STATE_FILE.search(deed.target) for deed in deeds):
        return " ".join([_NUMBER.sub("", text), *(deed.target for deed in deeds)])
    is_small_prose = is_small and not all(deed.is_code for deed in deeds)
    return unstamped(text) if is_small_prose or _MAY_BE_STAMPED.search(text, 0, _STAMPED_CHARS) else text


def _is_diary(deed: Deed) -> bool:
    return bool(_DIARY.fullmatch(deed.target.rpartition("/")[2]))


def _echoes(run: Run) -> bool:
    return run.program in _ECHOING or bool(run.code and _PRINTS_A_LITERAL.fullmatch(run.code))


def _only_prints(run: Run) -> bool:
    return run.program in _ECHOING or run.program == "date" or (run.program == "cat" and not run.operands)
