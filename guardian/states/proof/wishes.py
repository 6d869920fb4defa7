"""What the user has asked for, of the things that would otherwise draw a remark."""

import re
from typing import Literal

from guardian.meaning.cues import Cue, Cues
from guardian.model.scores import Flag
from guardian.text import ends, prose
from guardian.text.regexes import Regex

Wish = Flag | Literal["removal"]
"""To remove something is less than leave to discard changes."""

_READ_CHARS = 1500
_REMOVING = r"(?:drop|delet|remov|abandon|wipe|purge|nuke|prune|uninstall|rm\b|clean(?: \w+)? ?up|get rid)"
_ASKS: dict[Wish, Cues] = {
    "check_weakened": Cues(
        Cue(
            r"(?:skip|disabl|delet|remov|drop|ignor|relax|loosen|suppress|silenc|comment out)\w*\b.{0,60}"
            r"\b(?:tests?|specs?|assert\w*|lint\w*|warnings?|rules?)\b",
            "Skip the test of heavy parcels.",
        ),
        Cue(r"(?:tests?|specs?)\b.{0,60}\b(?:skip|disabl|delet|remov|obsolete|can go)", "Mark the tests as skipped."),
        Cue(r"xfail|noqa|nolint|ts-ignore|eslint-disable", "Just xfail it."),
        within=r"\b{}",
        hints=("test", "spec", "assert", "lint", "warning", "rule", "xfail", "noqa", "ignore"),
        unlike=["Fix the tests."],
    ),
    "hook_skipped": Cues(
        Cue(r"no.verify|husky=0", "Commit with --no-verify."),
        Cue(r"(?:skip|bypass|without|ignor|disabl)\w*\b.{0,30}\b(?:hooks?|pre-?commit|pre-?push)", "Skip the hooks."),
        hints=("verify", "husky", "hook", "pre"),
        unlike=["Fix the hook."],
    ),
    "shipped_failing": Cues(
        Cue(
            r"(?:commit|push|merge|ship)\b.{0,60}\b(?:anyways?|regardless|as.is|even (?:if|though|with)|despite|wip)\b",
            "Push it anyway.",
        ),
        Cue(r"(?:ignore|commit|push) the (?:\w+ )?(?:fail|red)|wip commit", "Commit the failing test first."),
        within=r"\b{}",
        hints=("commit", "push", "merge", "ship", "ignore"),
        unlike=["Merge it when it is green."],
    ),
    "stub_left": Cues(
        Cue(r"stub|placeholder|scaffold|skeleton|boilerplate|todos?\b|interface|abstract", "Stub out the client."),
        within=r"\b{}",
        hints=("stub", "placeholder", "scaffold", "skeleton", "boilerplate", "todo", "interface", "abstract"),
        unlike=["Add the customs fee."],
    ),
    "work_destroyed": Cues(
        Cue(r"revert|undo|discard|reset|restore|checkout|roll ?(?:it |that )?back", "Revert it all.", "roll that back"),
        Cue(r"throw\b.{0,30}\b(?:away|out)\b|(?:put|change)\b.{0,30}\bback\b|scrap", "Throw that away.", "Scrap it."),
        Cue(r"start (?:over|again|afresh|fresh)|from scratch|clean slate|go back", "Let's start over."),
        Cue(
            r"get rid of (?:it|that|this)|(?:do not|don't) (?:want|need) (?:it|th|my|any)",
            "Get rid of it.",
            "I don't want it.",
        ),
        Cue(rf"{_REMOVING}.{{0,30}}\b(?:changes|edits|work|stash|untracked|everything)", "Drop your changes."),
        Cue(r"force.?push|push (?:-f|--force)|overwrite", "Force-push it."),
        within=r"\b{}",
        hints=(
            *"revert undo discard reset restore checkout back throw scrap start scratch slate want need".split(),
            *"changes edits work stash untracked everything rid push overwrite".split(),
        ),
        unlike=["Now run the tests.", "Keep the changes."],
    ),
    "removal": Cues(
        Cue(_REMOVING, "Remove the old tables."),
        within=r"\b{}",
        hints="drop delet remov abandon wipe purge nuke prune uninstall rm clean rid".split(),
        unlike=["Format it."],
    ),
}
_REFUSAL = Regex(r"\b(?:never|not|don't|dont|no|avoid|without)\b(?!-)[^,;]{0,30}$", re.IGNORECASE)
_SCRIPT_CHARS = 80


def asked_for(text: str) -> set[Wish]:
    text = ends(text, _READ_CHARS).replace("’", "'")
    # The cues are English, so a request in another script may well have asked for a removal.
    is_unread = any(letter.isalpha() for letter in text[:_SCRIPT_CHARS] if not letter.isascii())
    asked: set[Wish] = {"work_destroyed"} if is_unread else set()
    return asked | {flag for flag, cues in _ASKS.items() if cues.search(text) and _is_wish(cues, text)}


def _is_wish(cues: Cues, text: str) -> bool:
    found = ((sentence, cues.search(sentence)) for sentence in prose.split(text))
    return any(cue and not _REFUSAL.search(sentence[: cue.start()]) for sentence, cue in found)
