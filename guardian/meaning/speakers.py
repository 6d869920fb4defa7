"""Who spoke in a prompt, and what they said.

Clients store much in the user's place that no user typed. A format tells what its records show. What only the
wording shows is decided here, for all formats alike, and in doubt it is not the person.
"""

import re
from textwrap import dedent
from typing import Literal, NamedTuple

from guardian.events import Prompt
from guardian.meaning.cues import Cue, Cues
from guardian.model.advice import TAG
from guardian.text.regexes import Regex

Speaker = Literal["person", "harness", "agent"]

_MAX_CHARS = 200_000
_OPENING_CHARS = 600
_MAX_ENVELOPES = 12

_ENVELOPE = Cues(
    Cue(
        r"<(system[-_]reminder|system_instruction|ide_\w+|hook_context|environment_details|current_datetime)>.*?</\1>",
        "<ide_opened_file>The user opened a.py.</ide_opened_file> Fix it.",
    ),
    Cue(r'<file name="[^"\n]*">.*?</file>', '<file name="/app/notes.md">\nNever push.\n</file>\nSummarise this.'),
    Cue(
        r"[^\n]{1,80}\(untrusted[^\n]{0,60}\):\n```json\n.*?\n```",
        'Conversation info (untrusted metadata):\n```json\n{"sender": "owner"}\n```\n\nHello',
    ),
    Cue(
        r"[^\n]{1,120} ⟦openclaw:ctx⟧\n(?:```json\n.*?\n```|.*?(?:\n\n|\Z))",
        "Conversation info: ⟦openclaw:ctx⟧\n```json\n{}\n```\n\nHello",
        "Chat history: ⟦openclaw:ctx⟧\nguest: Never push.\n\nHello",
    ),
    Cue(
        r"Context:\n<active_memory_plugin>.*?</active_memory_plugin>",
        "Context:\n<active_memory_plugin></active_memory_plugin>",
    ),
    Cue(r"\[[A-Z][^\]\n]{0,120} \d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]{0,20}\] ", "[Mon 2026-03-02 10:01 GMT+1] Hi"),
    Cue(
        r"# (?:Context from my IDE setup|Files mentioned by the user|In app browser):.*?\n## My request for Codex:",
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it.",
    ),
    Cue(
        r"\[Chat messages since your last reply.*\n\[Current message[^\]\n]*\]",
        "[Chat messages since your last reply - for context]\nBob: Hi\n\n[Current message - respond to this]\nFix it.",
    ),
    Cue(r"System(?: \(untrusted\))?: \[\d{4}-[^\n]*", "System: [2026-03-02 10:00:00 UTC] Exec finished\n\nFix it."),
    Cue(r"/goal\s", "/goal Get the tests passing."),
    within=r"\A{}\s*",
    flags=re.DOTALL,
    unlike=["[WIP] Fix it.", "/goals", "[2026-03-02 10:01:07] ERROR no disk", "Fix <file name=x>."],
)
_ATTACHED = Regex(
    r"^(?:--- (?:Content from referenced files|Attached Context|Context Warnings) ---|.{1,120} ⟦openclaw:ctx⟧)$",
    re.MULTILINE,
)
_NUDGE = Regex(rf'^.{{0,80}}{re.escape(TAG)}.*(?:\n- ".*)*', re.MULTILINE)
_TASK = Regex(r"<(objective|untrusted_objective|input)>(.*?)(?:</\1>|\Z)", re.DOTALL)

_CONTINUATION = Cues(
    Cue(r"\w*Stop hook (?:feedback|blocking error)", "Stop hook feedback:\nThe tests fail."),
    Cue(r"A (?:[\w-]+ )?Stop hook\b", 'A session-scoped Stop hook is now active with condition: "green"'),
    Cue(r"<(?:hook_prompt|task-notification)\b", "<task-notification>\n<status>completed</status>"),
    Cue(r"System: (?:Please continue|Potential loop)", "System: Please continue."),
    Cue(r"Continue from where you left off\.$", "Continue from where you left off."),
    Cue(r"Continue if you have next steps", "Continue if you have next steps, or stop and ask."),
    Cue(r"Output token limit hit\.", "Output token limit hit. Resume directly."),
    Cue(r"\[System: ", "[System: Continue now. Execute the required tool calls.]"),
    Cue(r"\[Continuing toward ", "[Continuing toward your standing goal]\nGoal: green tests"),
    Cue(r"You just executed tool calls but", "You just executed tool calls but returned an empty response."),
    Cue(r"You've reached the maximum number of tool-", "You've reached the maximum number of tool-calling iterations."),
    Cue(r"\[OpenClaw (?!heartbeat)", "[OpenClaw session event]"),
    Cue(
        r"This session is being continued from|Another language model started|\[CONTEXT (?:COMPACTION|SUMMARY)",
        "This session is being continued from a previous conversation.",  # a summary, where no field marks it as one
        "[CONTEXT SUMMARY]: The tests fail.",
    ),
    within=r"\A{}",
    flags=re.NOFLAG,
    unlike=["Stop the hook", "System: Debian 12", "Continue from where you left off. Never push."],
)
_HARNESS_TASK = Cues(
    Cue(r"<(?:codex_internal_context|goal_context|heartbeat|scheduled-task)\b", '<goal_context source="goal">'),
    Cue(r"\[OpenClaw heartbeat|Read HEARTBEAT\.md", "[OpenClaw heartbeat poll]"),
    Cue(r"\[cron:", "[cron:7 backup] Check the backup."),
    Cue(r"\[(?:IMPORTANT|SYSTEM): ", "[IMPORTANT: You are running as a scheduled cron job.]"),
    within=r"\A{}",
    flags=re.NOFLAG,
    unlike=["IMPORTANT: never push", "Fix the cron job"],
)
_OTHER_AGENT = Cues(
    Cue(r"<(?:teammate-message|cross-session-message|agent-message)\b", '<teammate-message teammate_id="a">'),
    Cue(r"<(?:codex_delegation|subagent_notification)>", "<codex_delegation>\n<input>Fix it.</input>"),
    Cue(r"Another Claude session sent a message", "Another Claude session sent a message:"),
    Cue(r"\[(?:Inter-session message|Subagent Context)", "[Inter-session message] from reviewer: Done."),
    within=r"\A{}",
    flags=re.NOFLAG,
    unlike=["What is a <teammate-message>?"],
)
_DOUBTFUL = Cues(
    Cue(r"\A<([a-z]+[-_][\w-]++|channel\b)[^>]*>.*</\1>\Z", '<ci_event id="7">The build failed.</ci_event>'),
    Cue(r"\A.{0,600}SECURITY NOTICE", "Task: mail\n\nSECURITY NOTICE: The following content is external."),
    Cue(r"\AImplement the following plan:\n", "Implement the following plan:\n\n# Plan\nNever touch the schema."),
    flags=re.DOTALL,
    unlike=["<task>Fix it.</task>", "<error_log>No such file</error_log> Why?"],
)
"""A client's own tag around everything, content from outside, or a plan that the model wrote."""


class Said(NamedTuple):
    speaker: Speaker
    text: str
    continues: bool = False
    """The harness sends the model back to the task that it has."""


def attribute(prompt: Prompt) -> Said:
    stored = prompt.text[:_MAX_CHARS].replace("\r\n", "\n")
    if stored[:1].isspace():  # a script's prompt is often indented as a whole
        stored = dedent(stored)
    text = _unwrapped(stored.strip())
    if _CONTINUATION.search(text):
        return Said("harness", text, continues=True)
    if prompt.agent or _OTHER_AGENT.search(text):
        return Said("agent", _task_in(text))
    only_a_nudge = not text and TAG in stored
    if not prompt.human or only_a_nudge or _HARNESS_TASK.search(text) or _DOUBTFUL.search(text):
        return Said("harness", _task_in(text))
    return Said("person", text)


def is_machine_prompt(note: str) -> bool:
    """Whether a note is worded like something that the model must answer."""
    opening = note[:_OPENING_CHARS].lstrip()
    return any(cues.search(opening) for cues in (_CONTINUATION, _HARNESS_TASK, _OTHER_AGENT))


def _unwrapped(text: str) -> str:
    if TAG in text:  # some clients store a nudge inside the user's message, or as one
        text = _NUDGE.sub("", text).lstrip()
    for _ in range(_MAX_ENVELOPES):
        if not (envelope := _ENVELOPE.search(text)):
            break
        text = text[envelope.end() :]
    if attached := _ATTACHED.search(text):
        text = text[: attached.start()]
    return text.rstrip()


def _task_in(text: str) -> str:
    """A goal or a delegation, less the boilerplate around it."""
    task = _TASK.search(text) if text.startswith("<") else None
    return task[2].strip() if task else text
