"""Alerts as a message that can be acted on from a phone: who, what, the evidence, what to do."""

import socket
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from guardian.model.reports import SCHEMA, Alert, Evidence
from guardian.render import project_name
from guardian.render.reports import headline_of
from guardian.text import clip, plural
from guardian.text.times import MINUTE, local, parse_time

_TITLE_CHARS = 120
_NAME_CHARS = 35
_LATE_SECONDS = 10 * MINUTE


@dataclass(frozen=True)
class Message:
    title: str
    alerts: Sequence[Alert] = ()
    text: str = ""
    """For a digest or a notice, which has no alerts."""

    @classmethod
    def of(cls, alerts: Sequence[Alert]) -> "Message":
        latest = _latest(alerts)
        if len(latest) == 1:
            return cls(clip(title_of(latest[0]), _TITLE_CHARS), alerts)
        kinds = "; ".join(dict.fromkeys(map(_what, latest)))
        sessions = plural(len({(alert.path, alert.session) for alert in latest}), "session")
        projects = ", ".join(dict.fromkeys(map(project_name, latest)))
        return cls(clip(f"{clip(projects, 50)} ({sessions}): {kinds}", _TITLE_CHARS), alerts)

    @property
    def urgent(self) -> bool:
        return any(alert.urgent and alert.event != "resolved" for alert in _latest(self.alerts))

    @property
    def all_clear(self) -> bool:
        return bool(self.alerts) and all(alert.event == "resolved" for alert in _latest(self.alerts))

    def without_text(self) -> "Message":
        return Message(self.title, [alert.without_text() for alert in self.alerts], self.text)

    def defused(self, defuse: Callable[[str], str]) -> "Message":
        """With `defuse` applied to all that came from a transcript."""
        alerts = [
            replace(
                alert,
                agent=defuse(alert.agent),
                project=defuse(project_name(alert)),
                task=alert.task and defuse(alert.task),
                branch=alert.branch and defuse(alert.branch),
                terminal=alert.terminal and defuse(alert.terminal),
                subject=alert.subject and defuse(alert.subject),
                signal=defuse(alert.signal),
                evidence=tuple(Evidence(item.line, defuse(item.text)) for item in alert.evidence),
            )
            for alert in self.alerts
        ]
        return Message(defuse(self.title), alerts, defuse(self.text))

    def body(self, limit: int) -> str:
        """The fullest form that fits. Evidence goes first, so that the action and the command stay."""
        latest = _latest(self.alerts)
        if len(latest) == 1:
            forms = [_details(latest[0], evidence) for evidence in (4, 1, 0)]
        elif latest:
            whole = "\n\n".join(f"{title_of(alert)}\n{_details(alert, 1)}" for alert in latest)
            counts = (len(latest), 10, 5, 3, 1)
            forms = [whole, *(_listed(latest, count) for count in counts)]
        else:
            forms = [self.text]
        return next((form for form in forms if len(form) <= limit), clip(forms[-1], limit))

    def as_json(self) -> bytes:
        digest = {} if self.alerts else {"digest": {"title": self.title, "text": self.text}}
        return msgspec.json.encode({"schema": SCHEMA, "host": socket.gethostname(), "alerts": self.alerts, **digest})


def title_of(alert: Alert) -> str:
    """Such as "shop, fix/login: waiting for approval"."""
    where = ", ".join(clip(name, _NAME_CHARS) for name in (project_name(alert), alert.branch) if name)
    return f"{where}: {_what(alert)}"


def _what(alert: Alert) -> str:
    what = headline_of(alert)
    if alert.event == "resolved":
        return f"{'session over' if alert.expired else 'all clear'} (was: {what})"
    return f"{what} (reminder)" if alert.event == "reminder" else what


def _latest(alerts: Sequence[Alert]) -> list[Alert]:
    """The last word on each incident, what is urgent first."""
    latest = {alert.incident: alert for alert in alerts}.values()
    return sorted(latest, key=lambda alert: (alert.event == "resolved", not alert.urgent))


def _details(alert: Alert, evidence: int) -> str:
    lines = [alert.signal if evidence else clip(alert.signal, 200)]
    if alert.event != "resolved":
        shown = [item for item in alert.evidence if item.text and item.text != alert.subject]
        lines += [f"  line {item.line}: {item.text}" for item in shown[max(0, len(shown) - evidence) :]]
        lines.append(f"Do: {alert.action}")
        if alert.resume and alert.cause == "died":  # beside a live agent, it would start a second one
            lines.append(f"Resume: {alert.resume}")
    if alert.task and evidence:
        lines.append(f"Task: {alert.task}")
    terminal = f" in {alert.terminal}" if alert.terminal else ""
    lines.append(f"Where: {alert.agent}{terminal} on {socket.gethostname()}")
    if (raised_at := parse_time(alert.ts)) and time.time() - raised_at > _LATE_SECONDS:
        lines.append(f"When: {local(raised_at)}")
    return "\n".join(lines)


def _listed(alerts: list[Alert], count: int) -> str:
    lines = [f"{title_of(alert)}: {clip(alert.signal, 100)}" for alert in alerts[:count]]
    if len(alerts) > count:
        lines.append(f"and {len(alerts) - count} more; see `guardian status`")
    if alerts[0].event != "resolved":
        lines.append(f"Do: {alerts[0].action}")
    return "\n".join([*lines, f"Host: {socket.gethostname()}"])
