"""Blocked: the model's provider refused, and the client gave up."""

import re
from collections.abc import Iterator

from msgspec import Struct

from guardian.events import ApiError
from guardian.meaning.cues import Cue, Cues
from guardian.model.scores import Cause, Clue, Finding
from guardian.states.tracker import Tracker, View, hears
from guardian.text.excerpt import Excerpt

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
_RESET = re.compile(r"\b(?:resets?|try again) [^.·\n\"]{2,60}", re.IGNORECASE)
_WORDS: dict[Cause, str] = {"login": "an expired or refused login", "limit": "a usage limit", "error": "an API error"}


class Refusal(Struct, frozen=True):
    cause: Cause
    at: float
    clue: Clue
    reset: Excerpt


class BlockTracker(Tracker):
    refusal: Refusal | None = None

    @hears(ApiError)
    def on_api_error(self, error: ApiError, view: View) -> None:
        text = error.text[:1000]
        reset = _RESET.search(text)
        clue = Clue(view.line, Excerpt(text))
        self.refusal = Refusal(_cause(error.status, text), view.now, clue, Excerpt(reset[0] if reset else ""))

    def findings(self, view: View) -> Iterator[Finding]:
        refusal, turn = self.refusal, view.session.turn
        if refusal and not turn.open and turn.changed_at <= refusal.at:
            yield Finding(
                "blocked",
                f"{_WORDS[refusal.cause]} ended the turn",
                subject=(refusal.reset or refusal.clue.text,),
                clues=(refusal.clue,),
                urgent=True,
                cause=refusal.cause,
                since=refusal.at,
                due=refusal.at + view.settings.alerts.blocked_after,
            )


def _cause(status: int | None, text: str) -> Cause:
    if status in (401, 403) or (status != 429 and _LOGIN.search(text)):
        return "login"
    if status in (402, 429) or (_LIMIT.search(text) and "context" not in text):
        return "limit"
    return "error"
