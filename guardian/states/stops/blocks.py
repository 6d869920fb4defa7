"""Blocked: the model's provider refuses to answer, or every write is refused."""

import math
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from guardian.events import ApiError, Reply, Resumption
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.effects import CHANGING
from guardian.meaning.happenings import CallMade
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Step
from guardian.model.advice import TAG
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.stops.whereabouts import closed_by_user, presence_of
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.regexes import Regex
from guardian.text.times import DAY, MINUTE
from guardian.text.words import checksum

_LIMIT = Cues(
    Cue("limit", "You've hit your limit · resets 9pm"),
    Cue("quota", "You exceeded your current quota"),
    Cue("credit", "Credit balance is too low"),
    Cue("billing", "Check your plan and billing details"),
    unlike=["API Error: 529 Overloaded"],
)
_LOGIN = Cues(
    Cue("log ?in", "Please run /login"),
    Cue("authenticat|unauthori[sz]ed", "authentication_error", "Unauthorized"),
    Cue("expired", "OAuth token has expired"),
    Cue("api.key", "Invalid API key"),
    unlike=["API Error: 500 Internal server error"],
)
_UNWRITABLE = Cues(
    Cue("read-only file system", "EROFS: read-only file system, open 'a.py'"),
    Cue("permission denied|operation not permitted", "EACCES: permission denied, open 'a.py'"),
    within=r"\A[^\n]*{}",  # later lines may quote the file
    unlike=["String to replace not found in file.\nString: permission denied"],
)
_RESET = Regex(r"\b(?:resets?|try again) [^.·\n\"]{2,60}", re.IGNORECASE)
_WORDS = {Kind.LOGIN: "an expired or refused login", Kind.LIMIT: "a usage limit", Kind.API_ERROR: "an API error"}
_MESSAGE_CHARS = 1000
_RESUMING_SECONDS = 5 * MINUTE
"""How late a client may be that has said when it will go on."""
_VARYING = Regex(r"\S*\d\S*")
_DENIED_WRITES, _DENIED_WRITES_AT_END = 3, 2


class Refusal(Struct, frozen=True):
    """The latest of the errors since the model last answered, of which the first was at `since`."""

    kind: Kind
    since: float
    at: float
    count: int
    clue: Clue
    gist: Excerpt
    """When the limit resets, or else the whole message."""
    trouble: str
    resumes_at: float = 0


class Denials(Struct):
    """The writes that were refused, while none has succeeded."""

    since: float
    count: int = 0
    clues: list[Clue] = []


class BlockTracker(Tracker):
    refusal: Refusal | None = None
    denials: Denials | None = None
    has_written: bool = False
    """Since the user last spoke."""

    @hears(ApiError)
    def on_api_error(self, error: ApiError, view: View) -> None:
        text, earlier = error.text[:_MESSAGE_CHARS], self.refusal
        since, count = (earlier.since, earlier.count) if earlier and view.now - earlier.at < DAY else (view.now, 0)
        kind, reset = _kind_of(error.status, text), _RESET.search(text)
        self.refusal = Refusal(
            kind=kind,
            since=since,
            at=view.now,
            count=count + 1,
            clue=Clue(view.line, Excerpt(text)),
            gist=Excerpt(reset[0] if reset else text),
            trouble=_trouble_of(error.status, text) if kind is Kind.API_ERROR else "",
        )

    @hears(Resumption)
    def on_resumption(self, resumption: Resumption, view: View) -> None:
        if self.refusal:
            self.refusal = replace(self.refusal, resumes_at=resumption.at)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if self.refusal and reply.text.strip():
            self.refusal = None

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        self.refusal = None

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if request.human:
            self.denials, self.has_written = None, False

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if self.has_written or not (step.call.kind == "edit" or (self.denials and step.call.does(*CHANGING))):
            return
        if step.call.kind == "edit" and _was_refused(step):
            self.denials = denials = self.denials or Denials(view.now)
            denials.count += 1
            keep_last(denials.clues, step.call.clue, _DENIED_WRITES)
        elif not (step.failed or step.stop):
            self.denials, self.has_written = None, True

    def findings(self, view: View) -> Iterator[Finding]:
        refusal, denials, turn = self.refusal, self.denials, view.session.turn
        if refusal and not closed_by_user(view, after=refusal.at):
            yield _refused(refusal, view)
        elif denials and denials.count >= (_DENIED_WRITES if turn.open else _DENIED_WRITES_AT_END):
            if not closed_by_user(view, after=view.session.last_at):
                yield _denied(denials, view)

    def next_change(self, view: View) -> float | None:
        return self.refusal.resumes_at + _RESUMING_SECONDS if self.refusal and self.refusal.resumes_at else None


def _was_refused(step: Step) -> bool:
    if step.stop == "denied":
        return TAG not in step.output
    return step.failed and bool(_UNWRITABLE.search(step.output[:_MESSAGE_CHARS]))


def _refused(refusal: Refusal, view: View) -> Finding:
    """Only the model's answer ends it. While a new try is under way, or the user is at hand, it is not told."""
    turn = view.session.turn
    is_held = turn.open or turn.interrupted_at > refusal.at
    is_gone = turn.exited_at or presence_of(view).alive is False
    resumes = view.now < refusal.resumes_at + _RESUMING_SECONDS and not is_gone
    return Finding(
        Kind.LIMIT_PAUSE if refusal.resumes_at and resumes else refusal.kind,
        f"{_WORDS[refusal.kind]} ended {'the turn' if refusal.count == 1 else plural(refusal.count, 'turn')}",
        subject=(refusal.gist,),
        clues=(refusal.clue,),
        trouble=refusal.trouble,
        since=refusal.since,
        due=math.inf if is_held else refusal.since + view.settings.alerts.blocked_after,
    )


def _denied(denials: Denials, view: View) -> Finding:
    return Finding(
        Kind.PERMISSIONS,
        f"all of its {denials.count} writes were refused",
        subject=(denials.clues[-1].text,),
        clues=tuple(denials.clues),
        grave=not view.session.parent,  # a subagent may be meant only to read, and tells its parent
        since=denials.since,
        due=denials.since + view.settings.alerts.blocked_after,
    )


def _trouble_of(status: int | None, text: str) -> str:
    """It is published, so it is made of redacted text."""
    words = _VARYING.sub("", str(Excerpt(text)))
    return f"{checksum(f'{status} {words}'):x}"


def _kind_of(status: int | None, text: str) -> Kind:
    if status in (401, 403) or (status != 429 and _LOGIN.search(text)):
        return Kind.LOGIN
    if status in (402, 429) or (_LIMIT.search(text) and "context" not in text):
        return Kind.LIMIT
    return Kind.API_ERROR
