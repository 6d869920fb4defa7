"""What agents say about their own states, one JSON object a line."""

from guardian import events
from guardian.formats.base import Events, Format, Home, Parser, Record
from guardian.formats.fields import name_of, text_of
from guardian.model.scores import STATES, Severity
from guardian.text.times import parse_time


class SelfReports(Parser):
    def read(self, record: Record) -> Events:
        self.at = parse_time(record.get("ts") or record.get("timestamp"))
        self.part = name_of(record.get("session"))[:200]
        named = name_of(record.get("state")).lower()
        state = next((state for state in STATES if state in named), None)
        if state is None:
            yield events.Unread()
            return
        severity = Severity(name_of(record["severity"]).strip().lower().replace("critical", "high"))
        yield events.SelfReport(state, severity, text_of(record.get("signal") or record.get("note")))


FORMAT = Format(
    "self-reports",
    SelfReports,
    lambda record: "state" in record and "severity" in record and "schema" not in record,
    homes=(Home("~", (), (".agent-cognitive-states.log",)),),
    hides=STATES,
)
