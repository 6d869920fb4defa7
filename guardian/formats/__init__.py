"""The transcript formats, one module each. Detection tries them in the order of this table."""

from guardian.events import Unread
from guardian.formats import (
    autogen,
    claude_code,
    codex,
    copilot_cli,
    crewai,
    gemini_cli,
    hermes,
    kilo,
    langchain,
    messages,
    native,
    openclaw,
    opencode,
    otel,
    pi,
    qwen_code,
    self_reports,
    text_log,
)
from guardian.formats.base import Events, Format, Parser, Record
from guardian.model.scores import STATES

KNOWN = (
    qwen_code.FORMAT,
    claude_code.FORMAT,
    codex.FORMAT,
    gemini_cli.FORMAT,
    copilot_cli.FORMAT,
    opencode.FORMAT,
    kilo.FORMAT,
    openclaw.FORMAT,
    hermes.FORMAT,
    pi.FORMAT,
    otel.FORMAT,
    crewai.FORMAT,
    autogen.FORMAT,
    langchain.FORMAT,
    messages.FORMAT,
    native.FORMAT,
    self_reports.FORMAT,
    text_log.FORMAT,
)
DISCOVERABLE = tuple(format for format in KNOWN if format.homes)


class Unknown(Parser):
    def read(self, record: Record) -> Events:
        yield Unread()


UNKNOWN = Format("unknown", Unknown, hides=STATES)
"""A watched file that no format recognises. If it keeps growing, Guardian says that it is blind."""

FORMATS = {format.name: format for format in (*KNOWN, UNKNOWN)}
