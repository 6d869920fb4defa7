"""A call with its result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from guardian.events import ToolResult
from guardian.meaning.calls import Call
from guardian.meaning.denials import Stop, stop_of
from guardian.meaning.effects import BY_HAND, Trace
from guardian.meaning.output import outline_checksum, read_error, result_checksum, shows_failure
from guardian.meaning.shipping import SHIPPING, Shipped, shipped_by
from guardian.model.findings import Clue
from guardian.text.excerpt import Excerpt
from guardian.text.words import checksum

if TYPE_CHECKING:
    from guardian.meaning.checking.ledger import CheckRun

Gain = Literal["edited", "changed", "learned", "noted", "nothing"]
"""What a step brought: a new edit, some other new deed, a new sight, a note, or what it had brought before."""

_CREATED = ("File created", "Successfully created")
_BRIEF_OUTPUT_CHARS = 80  # so short an output is compared closely at once


class Step(Struct):
    """It holds raw output, so it is read at once and never kept."""

    call: Call
    line: int
    at: float
    output: str
    exit_code: int | None
    stop: Stop | None = None
    """It never ran, or was cut short. That is no failure."""
    failed: bool = False
    """As the agent's client saw it, less refusals and harmless exits."""
    unfinished: bool = False
    """Its process runs on, under no handle by which its end could be known."""
    result: int = 0
    """A checksum of the output less its times and ids, or of the error."""
    outlined: bool = False
    """`result` is only a rough checksum, as it is for the first long output of a command."""
    error: int = 0
    """Also set when the output shows a failure that the exit status hid."""
    error_line: str = ""
    deeds: Sequence[Trace] = ()
    """Those that it may have done. A script that fails has often made its edits first, but a failed edit has not."""
    shipped: Shipped | None = None
    checks: Sequence["CheckRun"] = ()
    gain: Gain = "nothing"

    @property
    def error_clue(self) -> Clue:
        """An error may repeat a secret of its call, where nothing else shows it to be one."""
        return Clue(self.line, Excerpt(self.error_line, mask=self.call.secrets.mask))

    def creates(self, deed: Trace) -> bool:
        """Whether the file was not there before."""
        return deed.verb == "create" or (deed.verb in BY_HAND and self.output.startswith(_CREATED))


def end_call(call: Call, result: ToolResult, line: int, at: float) -> Step:
    output, code, script = result.output, result.exit_code, call.script
    step = Step(call, line, at, output, code, stop_of(result))
    if step.stop:
        return step
    step.failed = (result.is_error or bool(code)) and not _is_answer(call, result)
    step.unfinished = call.detaches and not call.polls and code is None and not step.failed
    if step.failed or ((step.unfinished or (script and script.hides_status)) and shows_failure(output)):
        error, error_line = read_error(output)
        # A tool's stock refusal is one error per file, and a silent failure is one per command.
        step.result = step.error = checksum(f"{error or call.identity or call.tool.key} {call.target}")
        step.error_line = error_line or f"exit {code or 1}"
    elif call.target and call.kind in ("look", "edit"):  # a file holds no clock, so every character counts
        step.result = checksum(output)
    elif len(output) > _BRIEF_OUTPUT_CHARS and not call.echoes:
        step.result, step.outlined = outline_checksum(output), True
    elif not call.echoes:
        step.result = result_checksum(output)

    if call.deeds and not (step.failed and call.kind == "edit"):
        step.deeds = call.deeds
        if script and call.does(*SHIPPING):
            step.shipped = shipped_by(call.deeds, output, went_well=not step.error)
    return step


def _is_answer(call: Call, result: ToolResult) -> bool:
    """Whether status 1 came from a command that answers so, and not from another in the same script."""
    if not (call.script and call.script.status_is_answer and result.exit_code in (1, None)):
        return False
    return call.kind == "look" or result.output.strip() in ("", "(empty)", "(no output)")
