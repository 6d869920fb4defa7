"""A message, and how it is fitted to a service's limit."""

import socket
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec

from guardian.channels import wording
from guardian.channels.wording import Trouble, title_of
from guardian.model.answers import Button
from guardian.model.kinds import Kind
from guardian.model.reports import SCHEMA, Alert
from guardian.render import project_name
from guardian.text import clip, plural

_TITLE_CHARS = 120
_LISTED_CHARS = 160
_CUT = " [… cut …] "

Priority = Literal["low", "usual", "high"]
Size = Callable[[str], int]
"""How a service measures a text."""


class _Form(NamedTuple):
    told: list[str]
    """Lines that may hold transcript text."""
    closing: list[str]
    """Guardian's notes and commands, which are not defused, and are the last to be cut."""


@dataclass(frozen=True)
class Message:
    title: str
    alerts: Sequence[Alert] = ()
    text: str = ""
    """For a digest or a notice, which has no alerts."""
    bare: tuple[str, str] | None = None
    """The title and text without transcript text, if they hold any."""
    buttons: tuple[Button, ...] = ()
    notes: tuple[str, ...] = ()
    replaces: str | None = None
    """The service's id of an earlier message, which this one rewrites without a sound."""

    @classmethod
    def of(cls, alerts: Sequence[Alert]) -> "Message":
        firsts = [trouble[0] for trouble in wording.troubles_of(alerts)]
        if len(firsts) == 1:
            return cls(clip(title_of(firsts[0]), _TITLE_CHARS), alerts)
        kinds = "; ".join(dict.fromkeys(map(wording.headline_of, firsts)))
        sessions = plural(len({(alert.path, alert.session) for alert in firsts}), "session")
        projects = ", ".join(dict.fromkeys(map(project_name, firsts)))
        return cls(clip(f"{clip(projects, 50)} ({sessions}): {kinds}", _TITLE_CHARS), alerts)

    @cached_property
    def troubles(self) -> list[Trouble]:
        return wording.troubles_of(self.alerts)

    @property
    def urgent(self) -> bool:
        return any(alert.urgent and not _is_good_news(alert) for trouble in self.troubles for alert in trouble)

    @property
    def good_news(self) -> bool:
        return bool(self.alerts) and all(_is_good_news(alert) for trouble in self.troubles for alert in trouble)

    @property
    def priority(self) -> Priority:
        if self.good_news:
            return "low"
        return "high" if self.urgent else "usual"

    def without_text(self) -> "Message":
        """And without the buttons that would allow a call unseen, or quote an option."""
        title, text = self.bare or (self.title, self.text)
        asks = any(alert.ask for alert in self.alerts)
        buttons = tuple(button for button in self.buttons if not (asks and button.grants))
        alerts = [alert.without_text() for alert in self.alerts]
        return replace(self, title=title, text=text, alerts=alerts, buttons=buttons)

    def body(self, limit: int, size: Size = len, defuse: Callable[[str], str] = str) -> str:
        """The fullest form that fits. `defuse` is applied to all that may have come from a transcript."""
        forms = [_Form([defuse("\n".join(form.told))], form.closing) for form in self._forms()]
        texts = ("\n".join([*form.told, *form.closing]) for form in forms)
        return next((text for text in texts if size(text) <= limit), None) or self._cut(forms[-1], limit, size)

    def as_json(self) -> bytes:
        digest = {} if self.alerts else {"digest": {"title": self.title, "text": self.text}}
        return msgspec.json.encode({"schema": SCHEMA, "host": socket.gethostname(), "alerts": self.alerts, **digest})

    def _cut(self, form: _Form, limit: int, size: Size) -> str:
        told, closing = "\n".join(form.told), "".join(f"\n{line}" for line in form.closing)
        if self.buttons and size(f"{told}\n…") <= limit:  # a call that may be allowed is never cut for a note
            return told + fitted(closing, limit - size(told), size)
        if 2 * size(closing) > limit:
            closing = ""
        return fitted(told, limit - size(closing), size, keep_end=bool(self.alerts)) + closing

    def _forms(self) -> Iterator[_Form]:
        """From the fullest to the shortest."""
        if not self.troubles:
            yield from self._forms_of_text()
        elif len(self.troubles) == 1:
            yield from self._forms_of_one(self.troubles[0])
        else:
            yield from self._forms_of_several()

    def _forms_of_text(self) -> Iterator[_Form]:
        """A digest has a paragraph for each session, and the worst first."""
        paragraphs = self.text.split("\n\n")
        for count in range(len(paragraphs), 0, -1):
            left_out = sum(len(paragraph.splitlines()) for paragraph in paragraphs[count:])
            more = [f"… {plural(left_out, 'more line')}; see `guardian report`"] if left_out else []
            yield _Form(["\n\n".join(paragraphs[:count])], [*more, *self.notes])

    def _forms_of_one(self, trouble: Trouble) -> Iterator[_Form]:
        """Evidence is left out first, and what there is to decide on never."""
        commands = self._commands(trouble)
        for evidence in (4, 1, 0):
            yield _Form(self._details(trouble, evidence), [*self.notes, *commands])
        advice = [] if trouble[0].ask else self._advice(trouble[0])
        yield _Form([*wording.facts(trouble), *advice], [*self.notes, *commands[-1:]])

    def _forms_of_several(self) -> Iterator[_Form]:
        firsts, host = [trouble[0] for trouble in self.troubles], f"Host: {socket.gethostname()}"
        closing = [*self.notes, *([] if self.good_news else ["See: guardian status"])]
        paragraphs = []
        for trouble in self.troubles:
            details = self._details(trouble, evidence=1)
            paragraphs.append("\n".join([title_of(trouble[0]), *details, *wording.mute_commands(trouble), ""]))
        yield _Form(paragraphs, closing)
        for count in (len(firsts), 10, 5, 3, 1):
            more = [f"and {len(firsts) - count} more"] if len(firsts) > count else []
            yield _Form([*map(_listed, self.troubles[:count]), *more, *self._advice(firsts[0]), host], closing)

    def _details(self, trouble: Trouble, evidence: int) -> list[str]:
        """With so many lines of evidence. The task goes with the last of them."""
        alert = trouble[0]
        clues = wording.evidence(trouble)[-evidence:] if evidence else []
        task = [f"Task: {alert.task}"] if alert.task and evidence else []
        return [*wording.facts(trouble), *clues, *self._advice(alert), *task, *wording.whereabouts(alert)]

    def _advice(self, alert: Alert) -> list[str]:
        """Where buttons answer a wait, the advice to go to the terminal would mislead."""
        is_answerable = bool(self.buttons) and alert.kind.awaits_answer
        return [] if is_answerable or alert.event == "resolved" else [f"Do: {alert.action}"]

    def _commands(self, trouble: Trouble) -> list[str]:
        if not self.buttons:
            return wording.commands(trouble)
        has_button = len(trouble) == 1 and any(button.label == "Mute" for button in self.buttons)
        return [] if has_button else wording.mute_commands(trouble)


def bytes_in(text: str) -> int:
    return len(text.encode(errors="replace"))


def fitted(text: str, limit: int, size: Size, keep_end: bool = False) -> str:
    """With the cut marked. What is dangerous in a command often stands at its end."""
    shown, kept = text, min(len(text), limit)
    while size(shown) > limit and kept > 0:
        shown = f"{text[: kept // 2]}{_CUT}{text[len(text) - kept // 2 :]}" if keep_end else f"{text[:kept]}…"
        kept -= max(1, (size(shown) - limit) // 4)
    return shown


def _is_good_news(alert: Alert) -> bool:
    return alert.event == "resolved" or (alert.kind is Kind.FINISHED and alert.proof == "passed" and not alert.flags)


def _listed(trouble: Trouble) -> str:
    signal = fitted(trouble[0].signal, _LISTED_CHARS, len, keep_end=True)
    return "\n  ".join([f"{title_of(trouble[0])}: {signal}", *wording.mute_commands(trouble)])
