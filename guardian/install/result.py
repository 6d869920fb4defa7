"""One line of `doctor`."""

from typing import Literal, NamedTuple


class Result(NamedTuple):
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    finding: str
    fix: str = ""
