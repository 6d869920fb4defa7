"""Prometheus Alertmanager, through its v2 API."""

import socket
import time

import msgspec

from guardian.channels import http
from guardian.channels.base import reveal
from guardian.channels.message import Message, headline
from guardian.model.reports import Alert
from guardian.model.settings import Channel
from guardian.render import project_name
from guardian.text.times import DAY, stamp

_PATH = "/api/v2/alerts"
_STANDS_SECONDS = 7 * DAY
"""Alertmanager resolves what is not repeated within minutes, unless it is given an end."""


def send(channel: Channel, message: Message) -> None:
    posted = []
    for alert in message.alerts:
        if alert.event == "worse" and alert.urgent and channel.send == "all":
            posted.append(_posted(alert, "warning", ended=True))  # other labels make another alert
        posted.append(_posted(alert, "critical" if alert.urgent else "warning", ended=alert.event == "resolved"))
    if not message.alerts:
        notice = {"summary": message.title, "description": message.text}
        posted.append({"labels": {"alertname": "GuardianNotice", "severity": "info", **_host()}, "annotations": notice})
    url = reveal(channel.url).rstrip("/").removesuffix(_PATH) + _PATH
    http.request(url, msgspec.json.encode(posted), channel.headers, channel.timeout)


def _posted(alert: Alert, severity: str, ended: bool) -> dict[str, object]:
    return {
        "labels": {
            "alertname": f"Guardian{alert.state.title()}",
            "severity": severity,
            "state": alert.state,
            "source": alert.source or alert.agent,
            "incident": alert.incident,
            **_host(),
        },
        "annotations": {
            "summary": headline(alert),
            "description": Message.of([alert]).body(2000),
            "project": project_name(alert),
            "session": alert.session,
        },
        "endsAt": stamp(time.time() + (0 if ended else _STANDS_SECONDS)),
    }


def _host() -> dict[str, str]:
    return {"host": socket.gethostname()}
