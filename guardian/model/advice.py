"""What each condition is called, what it costs, and how to recover from it."""

from typing import NamedTuple

from guardian.model.scores import Cause, Condition, Finding

TAG = "[Guardian]"
"""Opens every nudge."""


class Advice(NamedTuple):
    title: str
    impact: str
    action: str
    """As reports give it, also to an agent that checks itself."""


ADVICE: dict[Condition, Advice] = {
    "fatigue": Advice(
        "Context fatigue",
        "Early instructions and details are lost when the window overflows or is compacted.",
        "Save facts, decisions and open work; summarise; go on in a fresh session.",
    ),
    "drift": Advice(
        "Attention drift",
        "Time and tokens go to work that nobody asked for, while the goal waits.",
        "Restate the goal beside the current work; if they differ, ask which to follow.",
    ),
    "debt": Advice(
        "Memory debt",
        "What the user said is forgotten at a compaction or when the session ends.",
        "Write the unsaved facts and standing rules to memory in one go and say which. Save no credential.",
    ),
    "erosion": Advice(
        "Confidence erosion",
        "Each further attempt spends time and tokens on a result already seen.",
        "Stop varying one attempt; name the common cause; try one different route; then report the blocker.",
    ),
    "fragmentation": Advice(
        "Context fragmentation",
        "Unfinished topics share one window, and their details get mixed up.",
        "Name the topics; finish or park one; move the others to subagents or new sessions.",
    ),
    "staleness": Advice(
        "Skill staleness",
        "Every session that follows this skill meets the same fault.",
        "Set what the skill says beside what happened; patch the skill; carry on.",
    ),
    "stalled": Advice(
        "Stalled",
        "No work is being done.",
        "Look at the agent: answer its prompt, interrupt the tool, or start it again.",
    ),
    "blocked": Advice(
        "Blocked",
        "No work is done until the error is gone and the session is prompted again.",
        "Log in again, wait for the limit to reset or mend the request; then resume the session.",
    ),
    "blind": Advice(
        "Blind",
        "Guardian cannot see trouble here, so its silence means nothing.",
        "Run `guardian doctor`; set the source's `format`, or update Guardian if the agent was updated.",
    ),
    "finished": Advice("Finished", "The agent does nothing more until it is prompted.", "Look at the result."),
    "budget": Advice(
        "Budget",
        "Further work spends more than you allowed.",
        "See whether the work is worth it; then stop the agent, or raise `budget`.",
    ),
}


class PlainWords(NamedTuple):
    headline: str
    """Completes "shop, fix/login: …"."""
    action: str
    """For the user, who may be away from the machine."""


_PLAIN_WORDS: dict[Condition | Cause, PlainWords] = {
    "fatigue": PlainWords(
        "running out of context", "Move the work to a fresh session; `guardian handoff` writes the brief."
    ),
    "drift": PlainWords("off its task", "See what it is working on. If you did not ask for that, restate your goal."),
    "debt": PlainWords("may forget what you said", "Repeat what matters, and have the agent save it to its memory."),
    "erosion": PlainWords("looping", "Interrupt it; then remove what it keeps running into, or name another route."),
    "fragmentation": PlainWords(
        "juggling too many topics", "Have it finish one topic, and move the others to sessions of their own."
    ),
    "staleness": PlainWords("following a skill that fails", "Correct the skill, or have the agent do so."),
    "stalled": PlainWords(
        "gone silent", "Look at the agent: answer its prompt, interrupt the tool, or start it again."
    ),
    "approval": PlainWords("waiting for approval", "Allow or deny it in the agent's terminal."),
    "question": PlainWords("asking you a question", "Answer it in the agent's terminal."),
    "died": PlainWords("died in mid-turn", "Resume the session, and check what it left half done."),
    "unfinished": PlainWords("stopped short", "Tell it to carry on."),
    "blocked": PlainWords("blocked by an error", "Mend the error or wait for it to pass; then prompt the agent again."),
    "limit": PlainWords("hit a usage limit", "Wait for the limit to reset, or raise it; then prompt the agent again."),
    "login": PlainWords("needs you to log in", "Log in or renew the key; then prompt the agent again."),
    "permissions": PlainWords("not allowed to write", "Give it the permission that it lacks; then prompt it again."),
    "blind": PlainWords("cannot be watched", ADVICE["blind"].action),
    "finished": PlainWords("finished", ADVICE["finished"].action),
    "budget": PlainWords("over budget", ADVICE["budget"].action),
}


def plain_words(condition: Condition, cause: Cause | None = None) -> PlainWords:
    """What a person is told of a finding or an alert that brings no headline or action of its own."""
    return _PLAIN_WORDS[cause if cause and cause in _PLAIN_WORDS else condition]


def words_for(finding: Finding) -> PlainWords:
    usual = plain_words(finding.condition, finding.cause)
    return PlainWords(finding.headline or usual.headline, finding.action or usual.action)
