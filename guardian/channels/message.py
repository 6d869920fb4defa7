"""Alerts as a message that can be acted on from a phone: who, what, the evidence, what to do."""

import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from guardian.model.advice import ADVICE
from guardian.model.reports import SCHEMA, Alert, Evidence
from guardian.render import project_name
from guardian.text import clip, plural

_TITLE_CHARS = 120


@dataclass(frozen=True)
class Message:
    title: str
    alerts: Sequence[Alert] = ()
    text: str = ""
    """For a digest, which has no alerts."""

    @classmethod
    def of(cls, alerts: Sequence[Alert]) -> "Message":
        latest = _latest(alerts)
        if len(latest) == 1:
            return cls(clip(headline(latest[0]), _TITLE_CHARS), alerts)
        kinds = list(dict.fromkeys(map(_what, latest)))
        sessions = plural(len({(alert.path, alert.session) for alert in latest}), "session")
        projects = ", ".join(dict.fromkeys(map(project_name, latest)))
        return cls(clip(f"{clip(projects, 50)} ({sessions}): {', '.join(kinds)}", _TITLE_CHARS), alerts)

    @property
    def urgent(self) -> bool:
        return any(alert.urgent and alert.event != "resolved" for alert in _latest(self.alerts))

    def defused(self, defuse: Callable[[str], str]) -> "Message":
        """With `defuse` applied to all that came from a transcript."""
        alerts = [
            replace(
                alert,
                agent=defuse(alert.agent),
                project=defuse(project_name(alert)),
                signal=defuse(alert.signal),
                evidence=tuple(Evidence(item.line, defuse(item.text)) for item in alert.evidence),
            )
            for alert in self.alerts
        ]
        return Message(defuse(self.title), alerts, defuse(self.text))

    def body(self, limit: int) -> str:
        """The fullest form that fits. Evidence goes first, so that the action and the command stay."""
        latest, host = _latest(self.alerts), f"Host: {socket.gethostname()}"
        if len(latest) == 1:
            forms = [f"{_details(latest[0], evidence)}\n{host}" for evidence in (4, 1, 0)]
        elif latest:
            whole = "\n\n".join(f"{headline(alert)}\n{_details(alert, 1)}" for alert in latest)
            counts = (len(latest), 10, 5, 3, 1)
            forms = [f"{whole}\n{host}", *(f"{_listed(latest, count)}\n{host}" for count in counts)]
        else:
            forms = [self.text]
        return next((form for form in forms if len(form) <= limit), clip(forms[-1], limit))

    def as_json(self) -> bytes:
        digest = {} if self.alerts else {"digest": {"title": self.title, "text": self.text}}
        return msgspec.json.encode({"schema": SCHEMA, "host": socket.gethostname(), "alerts": self.alerts, **digest})


def headline(alert: Alert) -> str:
    return f"{project_name(alert)} ({alert.agent}): {_what(alert)}"


def _what(alert: Alert) -> str:
    ending = {"worse": ", worse", "reminder": ", still", "resolved": " resolved"}.get(alert.event, "")
    return ADVICE[alert.state].title.lower() + (" unresolved, session over" if alert.expired else ending)


def _latest(alerts: Sequence[Alert]) -> list[Alert]:
    """The last word on each incident, what is urgent first."""
    latest = {alert.incident: alert for alert in alerts}.values()
    return sorted(latest, key=lambda alert: (alert.event == "resolved", not alert.urgent))


def _details(alert: Alert, evidence: int) -> str:
    lines = [alert.signal if evidence else clip(alert.signal, 200)]
    if alert.event != "resolved":
        shown = [item for item in alert.evidence if item.text]
        lines += [f"  line {item.line}: {item.text}" for item in shown[max(0, len(shown) - evidence) :]]
        lines += [f"Do: {alert.action}", *([f"Resume: {alert.resume}"] if alert.resume else [])]
    return "\n".join(lines)


def _listed(alerts: list[Alert], count: int) -> str:
    lines = [f"{headline(alert)}: {clip(alert.signal, 100)}" for alert in alerts[:count]]
    lines += [f"and {len(alerts) - count} more; see `guardian status`"] * (len(alerts) > count)
    return "\n".join(lines + [f"Do: {alerts[0].action}"] * (alerts[0].event != "resolved"))
