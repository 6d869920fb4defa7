"""What a transcript shows of the prompts that are open, and of the calls that they may be for."""

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from guardian.events import Approval
from guardian.hook.signals import mark_of
from guardian.meaning.calls import Call
from guardian.meaning.conversation import Conversation
from guardian.meaning.happenings import CallMade
from guardian.meaning.turn import Turn
from guardian.model.asks import Draft
from guardian.model.kinds import Kind
from guardian.states.tracker import View
from guardian.states.work import ECHO_SECONDS, OpenCall, Underway, Wait, likeliest
from guardian.text.recent import put_last

_MAX_KEPT = 20

AtStake = Callable[[str], str]
"""The rule that a call would break, by the call's id."""


class KeptCall(Struct, frozen=True):
    mark: int
    draft: Draft


class RecordedPrompt(Struct, frozen=True):
    kind: Kind
    at: float
    line: int
    draft: Draft | None = None
    """The prompt's own words, where the transcript has no call that fits them."""


class Waits(Struct):
    calls: dict[str, KeptCall] = {}
    """Those without a result, by id."""
    ended: dict[int, float] = {}
    """When the latest call with each mark had its result."""
    prompts: dict[str, RecordedPrompt] = {}
    """By their call's id. One whose call is unknown has the empty id, and any later event ends it."""
    script_at: float = 0
    """When the latest script began whose calls are named only as they end."""

    def on_call(self, made: CallMade, view: View) -> None:
        action, call = made.action, made.call
        given = action.fields or action.text or None
        if given or call.id not in self.calls:  # a plan's text may have come before its call
            kept = KeptCall(mark_of(action.name, given), Draft(action.name, given))
            put_last(self.calls, call.id, kept, _MAX_KEPT)
        if call.tool.asks:
            kind = Kind.QUESTION if call.tool.asks == "question" else Kind.APPROVAL
            put_last(self.prompts, call.id, RecordedPrompt(kind, view.now, view.line), _MAX_KEPT)

    def on_plan(self, call: str, text: str) -> None:
        put_last(self.calls, call, KeptCall(0, Draft("ExitPlanMode", {"plan": text})), _MAX_KEPT)

    def on_return(self, call: Call, now: float) -> None:
        self.prompts.pop(call.id, None)
        if kept := self.calls.pop(call.id, None):
            put_last(self.ended, kept.mark, now, _MAX_KEPT)

    def on_prompt(self, approval: Approval, view: View) -> None:
        pending = view.session.turn.pending
        call, draft = approval.call or self._call_with(approval.text), None
        if call not in pending and (call or approval.text):
            draft = Draft("", {"command": approval.text})
        if not call and len(pending) == 1:
            call = next(iter(pending))
        if not call or call not in self.prompts:
            put_last(self.prompts, call, RecordedPrompt(Kind.APPROVAL, view.now, view.line, draft), _MAX_KEPT)

    def on_answer(self, call: str) -> None:
        """An answer that names no call ends every prompt."""
        self.prompts = {key: prompt for key, prompt in self.prompts.items() if call and key not in (call, "")}

    def tidy(self, turn: Turn) -> None:
        """A turn that is cut short leaves calls without results."""
        self.calls = {key: kept for key, kept in self.calls.items() if key in turn.pending}
        self.prompts = {key: prompt for key, prompt in self.prompts.items() if prompt.at >= turn.changed_at}

    def work(self, session: Conversation, quoting: bool = True, at_stake: AtStake = lambda call: "") -> Underway:
        pending = islice(session.turn.pending.values(), _MAX_KEPT)
        calls = [self._open_call(call, quoting, at_stake(call.id)) for call in pending]
        if session.turn.busy:
            calls.append(OpenCall("", self.script_at))
        since = min((call.at for call in calls), default=session.last_at) - ECHO_SECONDS
        return Underway(tuple(calls), {mark: at for mark, at in self.ended.items() if at >= since})

    def recorded(self, session: Conversation, quoting: bool) -> Iterator[Wait]:
        turn = session.turn
        for key, prompt in self.prompts.items() if turn.open else ():
            is_current = prompt.at >= (turn.changed_at if key else session.last_at)
            call: OpenCall | None
            if is_current and prompt.draft:
                call = OpenCall(key, prompt.at, ask=prompt.draft.ask())
            elif is_current and not key:
                call = likeliest(self.work(session).calls)
            elif key in turn.pending:
                call = self._open_call(turn.pending[key], quoting)
            else:
                continue
            yield Wait(prompt.kind, prompt.at, call, "transcript", line=prompt.line)

    def _call_with(self, text: str) -> str:
        return next((key for key, kept in self.calls.items() if text and kept.mark == mark_of("", text)), "")

    def _open_call(self, call: Call, quoting: bool, breaks: str = "") -> OpenCall:
        kept = self.calls.get(call.id)
        if ask := kept.draft.ask() if kept and quoting else None:
            ask = replace(ask, call=call.id, breaks=breaks)
        seldom_asks = call.kind == "look" or call.tool.delegates
        return OpenCall(call.id, call.at, kept.mark if kept else 0, bool(call.script), seldom_asks, ask)
