"""Answering the hook's questions, and the `stop` command's, in the shape that each agent understands."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from guardian.alerts import brake
from guardian.alerts.brake import Objection
from guardian.events import Prompt, Reply, ToolCall
from guardian.follow.listing import Listing
from guardian.meaning.actions import read_action
from guardian.meaning.prompts import read_request
from guardian.model.reports import Nudge, NudgeEvent
from guardian.model.restraint import Pull, Restraint
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment, assess
from guardian.states.context import Context
from guardian.states.stops.brake import is_braked
from guardian.store.cases import Cases
from guardian.store.journal import Journal
from guardian.store.restraints import Restraints
from guardian.text.times import stamp

HookOutput = dict[str, object]
Occasion = Literal["call", "stop", "prompt", "pull", "release"]
_OCCASIONS: dict[str, Occasion] = {
    "PreToolUse": "call",
    "BeforeTool": "call",
    "Stop": "stop",
    "AfterAgent": "stop",
    "UserPromptSubmit": "prompt",
    "BeforeAgent": "prompt",
    "GuardianPull": "pull",
    "GuardianRelease": "release",
}


class HookInput(Struct):
    """What is used of a hook's payload."""

    hook_event_name: str
    session_id: str
    transcript_path: str | None = None
    agent_id: str | None = None
    turn_id: str | None = None
    """Only Codex gives one."""
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str = ""
    prompt: str = ""
    stop_hook_active: bool = False
    """A hook has refused the agent's last stop."""
    last_assistant_message: str | None = None
    prompt_response: str | None = None


class BrakeControl:
    """To be asked inside a transaction, once the transcript has been read to its end."""

    def __init__(self, settings: Settings, cases: Cases, journal: Journal, listing: Listing, context: Context) -> None:
        self._cases, self._journal, self._listing, self._context = cases, journal, listing, context
        self._restraints = Restraints(settings)

    def answer(self, payload: HookInput, now: float) -> HookOutput | None:
        occasion, root = _OCCASIONS.get(payload.hook_event_name), self._assess(payload.session_id, now)
        if not occasion:
            return None
        if not root:
            return self._answer_unread(occasion, payload, now)
        restraint = self._restraints.load(root.session.id) or Restraint()
        before, pull = msgspec.json.encode(restraint), restraint.pull
        objection = self._decide(occasion, payload, restraint, root)
        if msgspec.json.encode(restraint) != before:
            self._restraints.save(root.session.id, restraint)
            self._cases.make_due(root.session.id)
        if objection and not (objection.ends_turn and restraint.pull == pull):  # a pull is logged once
            self._log(root, objection.event, objection.text)
        if occasion in ("pull", "release"):
            return {"was_on": pull is not None}
        return objection and _shaped(objection, payload.hook_event_name, root.session.format == "codex")

    def _answer_unread(self, occasion: Occasion, payload: HookInput, now: float) -> HookOutput | None:
        """A brake stays on even when the store has forgotten its session, or has yet to read it again."""
        restraint = self._restraints.load(payload.session_id)
        if not (restraint and (pull := restraint.pull)):
            return None
        if occasion == "release" or (occasion == "prompt" and _is_the_persons(payload, now)):
            restraint.pull = None
            self._restraints.save(payload.session_id, restraint)
        if occasion in ("pull", "release"):
            return {"was_on": True}
        if occasion == "prompt" or restraint.submitted_at > pull.at:
            return None
        return _shaped(brake.halt(pull), payload.hook_event_name, is_codex=bool(payload.turn_id))

    def _decide(
        self, occasion: Occasion, payload: HookInput, restraint: Restraint, root: Assessment
    ) -> Objection | None:
        if occasion == "prompt":
            if restraint.pull and _is_the_persons(payload, root.now):
                restraint.submitted_at = root.now
            return None
        if restraint.pull and (occasion == "release" or not is_braked(root.session, restraint)):
            brake.release(restraint, root)
            self._log(root, "released")
        if occasion == "pull":
            restraint.pull = Pull("hand", "the user asked for a stop", root.now)
        if occasion == "release":
            return None
        enabled = root.settings.enabled and root.settings.brake.enabled
        # An agent that stops of its own accord needs no brake, unless a hook keeps sending it back to work.
        going_on = occasion == "call" or payload.stop_hook_active
        if enabled and going_on:
            brake.pull_if_due(restraint, root)
        if restraint.pull:
            return brake.halt(restraint.pull)
        if not enabled:
            return None
        return self._on_call(payload, restraint, root) if occasion == "call" else _on_stop(payload, restraint, root)

    def _on_call(self, payload: HookInput, restraint: Restraint, root: Assessment) -> Objection | None:
        subagent = self._assess(payload.agent_id, root.now) if payload.agent_id else None
        if subagent and (objection := brake.recall(subagent)):
            return objection
        if not root.settings.brake.hold_rules:
            return None
        call = root.session.turn.pending.get(payload.tool_use_id)
        proposed = ToolCall(payload.tool_use_id, payload.tool_name, payload.tool_input)
        action = read_action(proposed, root.session.root, root.session.cwd)
        return brake.hold(restraint, root, action, call.batch if call else None)

    def _assess(self, session: str, now: float) -> Assessment | None:
        case = self._cases.named(session)
        transcript = self._listing.transcript(case.session.path) if case else None
        return assess(case.session, transcript.source, self._context, now) if case and transcript else None

    def _log(self, root: Assessment, event: NudgeEvent, text: str = "") -> None:
        session = root.session
        self._journal.stage(
            Nudge(
                ts=stamp(root.now),
                event=event,
                state="brake",
                session=session.id,
                agent=session.agent,
                project=session.cwd,
                text=text,
            )
        )


def _on_stop(payload: HookInput, restraint: Restraint, root: Assessment) -> Objection | None:
    if not root.settings.brake.second_look or payload.stop_hook_active:
        return None
    answer = payload.last_assistant_message or payload.prompt_response
    if root.session.turn.open and answer:  # it is not written yet; this copy of the session is never saved
        root.session.feed([Reply(answer)], root.view)
    return brake.second_look(restraint, root)


def _is_the_persons(payload: HookInput, now: float) -> bool:
    return read_request(Prompt(payload.prompt), 0, now).human


def _shaped(objection: Objection, event: str, is_codex: bool) -> HookOutput:
    ending: HookOutput = {"continue": False, "stopReason": objection.text} if objection.ends_turn else {}
    if event == "BeforeTool":
        return {"decision": "deny", "reason": objection.text, **ending}
    if event == "PreToolUse":
        denial = {"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": objection.text}
        # Codex throws away a whole answer that tries to end the turn, and then runs the call.
        return {"hookSpecificOutput": denial, **({} if is_codex else ending)}
    return ending or {"decision": "block", "reason": objection.text}
