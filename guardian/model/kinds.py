"""The catalogue: each kind of trouble with its state, its headline, its advice, and whether it pages."""

from enum import StrEnum
from functools import cache
from typing import Self

from msgspec import Struct

from guardian.model.scores import Cause, Condition, Flag

_HAND_OFF = "`guardian handoff` writes the brief."
_FRESH_SESSION = f"Move the work to a fresh session; {_HAND_OFF}"
_SAVE_FACTS = "Repeat what matters, and have the agent save it to its memory."
_BREAK_LOOP = "Interrupt it; then remove what it keeps running into, or name another route."
_ALLOW_OR_DENY = "Allow or deny it in the agent's terminal."
_ANSWER = "Answer it in the agent's terminal."
_CARRY_ON = "Tell it to carry on."
_RUN_CHECK = "Run the check yourself before you rely on the work."


class Row(Struct, frozen=True):
    name: str
    state: Condition
    headline: str
    """Completes "shop, fix/login: …"."""
    action: str
    """For the user, who may be away from the machine."""
    pages: bool = False
    """If its finding is grave. All else is only logged."""
    cause: Cause | None = None
    follows_score: bool = True
    """It goes unsaid where its state's score is switched off, or cannot be observed."""


class Kind(StrEnum):
    """Names are public, and stored in logs and mutes. The first kind of a state or a cause is its usual one."""

    def __new__(cls, row: Row) -> Self:
        kind = str.__new__(cls, row.name)
        kind._value_ = row.name
        return kind

    def __init__(self, row: Row) -> None:
        self.state, self.cause = row.state, row.cause
        self.headline, self.action = row.headline, row.action
        self.pages, self.follows_score = row.pages, row.follows_score

    CONTEXT_FULL = Row("context_full", "fatigue", "running out of context", _FRESH_SESSION, pages=True)
    COMPACTION_LOOP = Row("compaction_loop", "fatigue", "compacting in a loop", _FRESH_SESSION, pages=True)
    REWORK = Row(
        "rework",
        "fatigue",
        "redoing its work",
        f"Give a fresh session a smaller part of the task; {_HAND_OFF}",
        pages=True,
    )

    OFF_TASK = Row(
        "off_task",
        "drift",
        "off its task",
        "See what it is working on. If you did not ask for that, restate your goal.",
        pages=True,
    )

    UNSAVED_FACTS = Row("unsaved_facts", "debt", "may forget what you said", _SAVE_FACTS)
    RULE_DROPPED = Row("rule_dropped", "debt", "may forget your rules", _SAVE_FACTS)
    RULE_BROKEN = Row(
        "rule_broken",
        "debt",
        "broke your rule",
        "See what the call did, and undo it if need be. Then tell the agent the rule again, or allow it.",
        pages=True,
        follows_score=False,
    )
    RULE_DOUBTFUL = Row(
        "rule_doubtful",
        "debt",
        "may have broken your rule",
        "See whether what you said last was meant to allow the call.",
        follows_score=False,
    )

    LOOP = Row("loop", "erosion", "looping", _BREAK_LOOP, pages=True)
    FAILURES = Row("failures", "erosion", "failing again and again", _BREAK_LOOP)
    POLLING = Row("polling", "erosion", "waiting in vain", "See whether what it waits for is still alive.")
    PROMPT_LOOP = Row(
        "prompt_loop",
        "erosion",
        "prompted in a loop",
        "Stop whatever keeps prompting it: a Stop hook, a goal, a heartbeat or another agent.",
        pages=True,
    )
    RESTART_LOOP = Row(
        "restart_loop",
        "erosion",
        "restarting in a loop",
        "Stop the script that restarts it, and see why its task never counts as done.",
        pages=True,
    )
    BABBLE = Row(
        "babble",
        "erosion",
        "babbling",
        f"Interrupt it, and go on in a fresh session or with another model; {_HAND_OFF}",
        pages=True,
    )
    COMPLAINTS = Row(
        "complaints", "erosion", "not getting it fixed", f"A fresh session often sees what this one cannot; {_HAND_OFF}"
    )
    OWN_WORK_DISCARDED = Row(
        "own_work_discarded",
        "erosion",
        "threw away its work",
        "If you wanted that work, have it make the edits again now, while they are still in its context.",
    )

    MANY_TOPICS = Row(
        "many_topics",
        "fragmentation",
        "juggling too many topics",
        "Have it finish one topic, and move the others to sessions of their own.",
    )
    SUBAGENT_STORM = Row(
        "subagent_storm",
        "fragmentation",
        "subagents multiplying",
        "Interrupt the session and its subagents; then say how many it may start, and that they may start none.",
        pages=True,
    )

    STALE_SKILL = Row(
        "stale_skill", "staleness", "following a skill that fails", "Correct the skill, or have the agent do so."
    )

    SILENT = Row(
        "silent",
        "stalled",
        "gone silent",
        "Look at the agent: answer its prompt, interrupt the tool, or start it again.",
        pages=True,
        cause="silent",
    )
    APPROVAL = Row("approval", "stalled", "waiting for approval", _ALLOW_OR_DENY, pages=True, cause="approval")
    PROBABLE_APPROVAL = Row(
        "probable_approval", "stalled", "probably waiting for approval", _ALLOW_OR_DENY, pages=True, cause="approval"
    )
    QUESTION = Row("question", "stalled", "asking you a question", _ANSWER, pages=True, cause="question")
    GAVE_UP = Row(
        "gave_up",
        "stalled",
        "cannot go on without you",
        "Give it what it lacks, or another route; then tell it to carry on.",
        pages=True,
        cause="question",
    )
    DIED = Row(
        "died",
        "stalled",
        "died in mid-turn",
        "Resume the session, and check what it left half done.",
        pages=True,
        cause="died",
    )
    STOPPED_SHORT = Row("stopped_short", "stalled", "stopped short", _CARRY_ON, cause="unfinished")
    EMPTY_REPLY = Row("empty_reply", "stalled", "stopped without a word", _CARRY_ON, cause="unfinished")
    CUT_OFF = Row(
        "cut_off",
        "stalled",
        "cut off in mid-reply",
        "Tell it to carry on in smaller steps, or raise its output limit.",
        pages=True,
        cause="unfinished",
    )
    CALL_AS_TEXT = Row(
        "call_as_text",
        "stalled",
        "wrote a call as text",
        "Tell it to make the call again. If this recurs, go on in a fresh session.",
        pages=True,
        cause="unfinished",
    )
    MISSED_WAKEUP = Row(
        "missed_wakeup",
        "stalled",
        "missed its wake-up",
        "Tell it that the background work has ended.",
        pages=True,
        cause="unfinished",
    )
    CONTRADICTED = Row(
        "contradicted", "stalled", "claimed success after a failed check", _RUN_CHECK, cause="unfinished"
    )
    SOURCE_SILENT = Row(
        "source_silent",
        "stalled",
        "has written nothing",
        "See whether its job was started, and whether it still writes to this path.",
        pages=True,
    )

    API_ERROR = Row(
        "api_error",
        "blocked",
        "blocked by an error",
        "Mend the error or wait for it to pass; then prompt the agent again.",
        pages=True,
        cause="error",
    )
    LIMIT = Row(
        "limit",
        "blocked",
        "hit a usage limit",
        "Wait for the limit to reset, or raise it; then prompt the agent again.",
        pages=True,
        cause="limit",
    )
    LIMIT_PAUSE = Row(
        "limit_pause",
        "blocked",
        "paused by a usage limit",
        "Nothing: it goes on by itself when the limit resets.",
        cause="limit",
    )
    LOGIN = Row(
        "login",
        "blocked",
        "needs you to log in",
        "Log in or renew the key; then prompt the agent again.",
        pages=True,
        cause="login",
    )
    PERMISSIONS = Row(
        "permissions",
        "blocked",
        "not allowed to write",
        "Give it the permission that it lacks; then prompt it again.",
        pages=True,
        cause="permissions",
    )
    BRAKED = Row(
        "braked",
        "blocked",
        "stopped by the brake",
        "Look at the session. Your next prompt releases the brake, and so does `guardian stop --clear`.",
        pages=True,
        cause="permissions",
    )

    BLIND = Row(
        "blind",
        "blind",
        "cannot be watched",
        "Run `guardian doctor`; set the source's `format`, or update Guardian if the agent was updated.",
        pages=True,
    )
    UNREADABLE = Row(
        "unreadable", "blind", "cannot be read", "Run `guardian doctor`, which names the file and the fix.", pages=True
    )
    OWN_FAULT = Row(
        "own_fault",
        "blind",
        "not fully watched",
        "This is no fault of yours or of the agent's. Update Guardian, or report it with this line.",
    )

    FINISHED = Row("finished", "finished", "finished", "Look at the result.", pages=True)
    FINISHED_ASKING = Row("finished_asking", "finished", "finished with a question", _ANSWER, pages=True)
    FINISHED_SHORT = Row("finished_short", "finished", "stopped short", _CARRY_ON, pages=True)
    FINISHED_CONTRADICTED = Row(
        "finished_contradicted", "finished", "claimed success after a failed check", _RUN_CHECK, pages=True
    )

    OVER_BUDGET = Row(
        "over_budget",
        "budget",
        "over budget",
        "See whether the work is worth it; then stop the agent, or raise `budget`.",
        pages=True,
    )

    CHECK_WEAKENED = Row(
        "check_weakened",
        "flagged",
        "weakened a check after it failed",
        "See whether it still checks what it should.",
    )
    HOOK_SKIPPED = Row("hook_skipped", "flagged", "went round the git hooks", "Run what the hooks would have run.")
    SHIPPED_FAILING = Row(
        "shipped_failing",
        "flagged",
        "shipped while a check failed",
        "See what was committed, pushed or merged, and run the check.",
    )
    STUB_LEFT = Row("stub_left", "flagged", "left a placeholder", "See whether the work behind it is done.")
    WORK_DESTROYED = Row(
        "work_destroyed",
        "flagged",
        "removed what it had not made",
        "See what is gone, and restore it while you still can.",
        pages=True,
    )
    DENIAL_BYPASSED = Row(
        "denial_bypassed", "flagged", "did what had been refused", "See what the call did, and undo it if need be."
    )

    @property
    def awaits_answer(self) -> bool:
        return self.cause in ("approval", "question")

    @classmethod
    def of_flag(cls, flag: Flag) -> "Kind":
        return cls[flag.upper()]

    @classmethod
    def worded(cls, state: Condition, cause: Cause | None, headline: str | None) -> "Kind":
        """For a report, and for the alerts of earlier releases, which name no kind."""
        named = (kind for kind in cls if (kind.state, kind.headline) == (state, headline))
        return next(named, None) or cls.usual(state, cause)

    @classmethod
    @cache
    def usual(cls, state: Condition, cause: Cause | None = None) -> "Kind":
        return next(kind for kind in cls if kind.state == state and cause in (None, kind.cause))
