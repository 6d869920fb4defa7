"""What Hermes keeps beside its database: the window in its settings, and prompt sizes and API errors in its log."""

import re
from typing import NamedTuple

from guardian.events import ApiError
from guardian.formats.base import Place
from guardian.text.regexes import Regex

LOG = "logs/agent.log"
_WINDOW = re.compile(rb"^model:\s*\n(?:[ \t].*\n)*?[ \t]+context_length:\s*(\d+)", re.MULTILINE)
_PROMPT_TOKENS = re.compile(rb" in=(\d+)")
_GAVE_UP = (b"Non-retryable client error: ", b"API call failed after ")
_WENT_ON = (b"API call #", b"conversation turn: ")
_STATUS = Regex(r"(?:Error code:|HTTP) (\d{3})\b")


class LoggedError(NamedTuple):
    line: str
    error: ApiError


def window(place: Place, model: str) -> int:
    """The size that the user set, or else the one that Hermes learnt from the provider."""
    learnt = re.compile(rb"^\s+'?%b@.*: (\d+)\s*$" % re.escape(model.encode(errors="replace")), re.MULTILINE)
    found = _WINDOW.search(place.beside("config.yaml")) or learnt.search(place.beside("context_length_cache.yaml"))
    return int(found[1]) if found else 0


def prompt_tokens(place: Place, session: str) -> int:
    found = _PROMPT_TOKENS.search(_last_line(place.beside(LOG), session, (b"API call #",)))
    return int(found[1]) if found else 0


def api_error(place: Place, session: str) -> LoggedError | None:
    """Why Hermes gave up on the session's last turn, if it did."""
    line = _last_line(place.beside(LOG), session, (*_GAVE_UP, *_WENT_ON))
    message = line.partition(b": ")[2]
    if not message.startswith(_GAVE_UP):
        return None
    text = message.partition(b" | provider=")[0].decode(errors="replace")
    status = _STATUS.search(text)
    return LoggedError(line.decode(errors="replace"), ApiError(text, int(status[1]) if status else None))


def _last_line(log: bytes, session: str, openings: tuple[bytes, ...]) -> bytes:
    """The session's latest line with one of these messages."""
    mark, end = f" [{session}] ".encode(), len(log)
    while (end := log.rfind(mark, 0, end)) >= 0:
        start, stop = log.rfind(b"\n", 0, end) + 1, log.find(b"\n", end)
        if stop >= 0 and log[end:stop].partition(b": ")[2].startswith(openings):
            return log[start:stop]
    return b""
