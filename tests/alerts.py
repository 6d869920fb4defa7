"""Alerts made by hand, for tests of what becomes of them."""

import time

from guardian.model.asks import ask_of
from guardian.model.kinds import Kind
from guardian.model.reports import Alert, Evidence
from guardian.model.scores import Severity
from guardian.text.times import stamp


def alert_of(kind=Kind.LOOP, subject="error: zebra", incident="3fa9c1d2e3f40516", **fields):
    usual = {
        "id": f"{incident}-{2 if fields.get('event') == 'resolved' else 1}",
        "ts": stamp(time.time()),
        "event": "firing",
        "session": "night",
        "project": "/srv/shop",
        "task": "Mind the zebra",
        "signal": f"it {kind.headline}: {subject}",
        "evidence": (Evidence(11, "python migrate.py"),),
        "urgent": True,
    }
    fixed = {
        "severity": Severity.HIGH,
        "score": None,
        "agent": "codex",
        "terminal": "main:2.0 %7",
        "path": "/runs/night.jsonl",
        "impact": "",
    }
    row = {"kind": kind, "state": kind.state, "cause": kind.cause, "action": kind.action}
    return Alert(incident=incident, subject=subject, **row, **(fixed | usual | fields))


def approval_of(given, tool="Bash", breaks="", **fields):
    ask = ask_of(tool, given, breaks)
    return alert_of(Kind.APPROVAL, ask.gist, ask=ask, **fields)
