"""Prometheus Alertmanager, through its v2 API."""

import socket
import time

import msgspec

from guardian.channels import http
from guardian.channels.base import reveal
from guardian.channels.message import Message
from guardian.channels.wording import title_of
from guardian.model.reports import Alert
from guardian.model.settings import Channel
from guardian.render import project_name
from guardian.text.times import MINUTE, parse_time, stamp

_PATH = "/api/v2/alerts"
_STANDS_SECONDS = 15 * MINUTE
"""Then Alertmanager resolves an alert that was not posted again. It outlasts the gaps of a run from cron."""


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
    now = time.time()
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
            "summary": title_of(alert),
            "description": Message.of([alert]).body(2000),
            "kind": alert.kind,
            "project": project_name(alert),
            "session": alert.session,
        },
        "startsAt": stamp(min(now, parse_time(alert.since or alert.ts) or now)),
        "endsAt": stamp(now if ended else now + _STANDS_SECONDS),
    }


def _host() -> dict[str, str]:
    return {"host": socket.gethostname()}
