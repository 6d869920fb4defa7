"""How each check of a call came out. Where that is in doubt, it has not passed."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from guardian.meaning.checking import signs
from guardian.meaning.checking.probes import Probe
from guardian.meaning.checking.signs import CheckKind, telltales_in
from guardian.text.regexes import Regex

CallStatus = Literal["succeeded", "failed", "unknown"]
"""Of the call as a whole. It is unknown in a log, and for a call that is still running or was killed."""

_ECHOED_STATUS = Regex(
    r"^(?:.{0,40}(?:exit|status|code|rc|result)[\w ]{0,12}[=: ]+)?(\d{1,3})\W{0,5}$", re.IGNORECASE | re.MULTILINE
)
_COUNT = Regex(r"^ *(\d{1,9})\s*\Z", re.MULTILINE)
_REFUSAL_CHARS, _SUMMARY_CHARS = 1500, 1500
_JOB_STATE = Regex(r"^[✓X*] |\t.*")
_GO_FILE = Regex(r"^\S+\.go$", re.MULTILINE)


class Reading(NamedTuple):
    probe: Probe
    kind: CheckKind
    passed: bool
    line: str = ""
    """Of the output, which says so."""


def read_results(probes: Sequence[Probe], output: str, status: CallStatus) -> list[Reading]:
    readings = [reading for probe in probes if probe.kind == "ci" and (reading := _of_ci(probe, output, status))]
    if local := [probe for probe in probes if probe.kind != "ci"]:
        may_be_anything = not any(probe.kind or probe.hook for probe in local)
        readings += _Output(local, output[-_SUMMARY_CHARS:] if may_be_anything else output, status).readings()
    return readings


def _of_ci(probe: Probe, output: str, status: CallStatus) -> Reading | None:
    # A watch prints every job again and again, and only its last line counts.
    text = "\n".join({_JOB_STATE.sub("", line): line for line in signs.readable(output).split("\n")}.values())
    if found := signs.CI_FAILURE.last_line(text):
        return Reading(probe, "ci", False, found.text)
    if signs.CI_PENDING.last_line(text):
        return None
    if found := signs.CI_PASS.last_line(text):
        return Reading(probe, "ci", True, found.text)
    is_notice = not (text.strip() or probe.wiring.hidden or probe.lookup) and status != "unknown"
    return Reading(probe, "ci", status == "succeeded") if is_notice else None


def _is_total(line: str) -> bool:
    """Whether it sums up a whole run. Some runners count their passes apart from their failures."""
    return "0 fail" in line or " passed in " in line


class _Output:
    """One output, which all of a call's checks share."""

    def __init__(self, probes: list[Probe], output: str, status: CallStatus) -> None:
        self.text, self.status = signs.readable(output), status
        self.named = [probe for probe in probes if probe.kind]
        self.unnamed = [probe for probe in probes if not probe.kind]
        self.echoing = sorted({probe.order for probe in probes if probe.wiring.echoed})
        is_plain = status == "succeeded" and not any(
            one.wiring.hidden or one.kind in (None, "checks") for one in probes
        )
        kinds = {probe.kind for probe in probes} if is_plain else signs.FAILURES
        self.failures = telltales_in(self.text, signs.FAILURES, kinds)
        self.passes = telltales_in(self.text, signs.PASSES, kinds)

    def readings(self) -> Iterator[Reading]:
        for probe in self.named:
            if probe.kind and (reading := self._read(probe, probe.kind)):
                yield reading
        yield from self._of_unnamed_parts()

    def _read(self, probe: Probe, kind: CheckKind) -> Reading | None:
        """A summary of its own kind counts first, then its exit status, and then whatever else the output shows."""
        status, red, green = self._status_of(probe), self.failures.get(kind), self.passes.get(kind)
        was_only_logged = status == "succeeded" and red and green and green.place > red.place and _is_total(green.text)
        if red and not was_only_logged:
            return Reading(probe, kind, False, red.text)
        if not green and self._never_ran(kind, status):
            return None
        is_sure = (status == "succeeded" and not probe.is_script) or self._next_one_ran(probe)
        if not is_sure:
            if kind == "checks" and self.failures:  # the part that failed is told instead
                return None
            if not self._may_be_anothers_failure(probe, bool(green)) and (line := self._complaint(status, bool(green))):
                return Reading(probe, kind, False, line)
        if is_sure or green or status == "succeeded" or self._passed_quietly(probe):
            return Reading(probe, kind, True, green.text if green else "")
        return None

    def _passed_quietly(self, probe: Probe) -> bool:
        """Tests that pass say so, but most other checks are silent."""
        if signs.TASK_PASSED.last_line(self.text):
            return True
        has_run = self.status == "succeeded" or (self.status == "failed" and probe.wiring.ends_in_search)
        return has_run and not (probe.kind == "tests" or probe.is_script or probe.wiring.muffled)

    def _status_of(self, probe: Probe) -> CallStatus:
        """Of the check itself, as far as the call shows it."""
        if probe.wiring.counted and (count := _COUNT.search(self.text)):
            return "failed" if int(count[1]) else "succeeded"
        if probe.tool == "gofmt -l" and _GO_FILE.search(self.text):  # it lists what is wrong, and succeeds
            return "failed"
        if probe.wiring.echoed:
            codes = _ECHOED_STATUS.findall(self.text)[-len(self.echoing) :]
            if len(codes) == len(self.echoing):
                return "failed" if int(codes[self.echoing.index(probe.order)]) else "succeeded"
        may_have_passed = probe.kind != "tests" or probe.wiring.muffled or "tests" in self.passes
        if probe.wiring.hidden or (self.status == "failed" and probe.wiring.shares_status and may_have_passed):
            return "unknown"
        return self.status

    def _never_ran(self, kind: CheckKind, status: CallStatus) -> bool:
        if self.failures and status != "succeeded":
            return False
        may_be_refusal = status != "succeeded" and len(self.text) < _REFUSAL_CHARS
        if may_be_refusal and signs.NEVER_STARTED.search(self.text):
            return True
        return kind == "tests" and bool(signs.NOTHING_RAN.search(self.text))

    def _next_one_ran(self, probe: Probe) -> bool:
        """After `&&`, that shows that this one passed."""
        later = (one.kind for one in self.named if one.order > probe.order)
        return not probe.wiring.hidden and any(kind in self.failures or kind in self.passes for kind in later)

    def _may_be_anothers_failure(self, probe: Probe, says_it_passed: bool) -> bool:
        others = [one for one in self.named if one is not probe]
        if any(one.kind in self.failures for one in others):
            return not probe.wiring.echoed
        in_doubt = any(one.kind not in self.passes and not self._next_one_ran(one) for one in others)
        return says_it_passed and (in_doubt or (bool(self.unnamed) and probe.wiring.shares_status))

    def _complaint(self, status: CallStatus, says_it_passed: bool) -> str:
        """What shows a failure, though not in the words of the check's own kind. Tests that pass may log errors."""
        found = None if says_it_passed else next(iter(self.failures.values()), None)
        found = found or signs.TASK_FAILED.last_line(self.text)
        if status == "failed" or not says_it_passed:
            found = found or signs.TROUBLE.last_line(self.text)
        if not found and status == "failed":
            return self.text.rstrip().rpartition("\n")[2] or "an exit status other than 0"
        return found.text if found else ""

    def _of_unnamed_parts(self) -> Iterator[Reading]:
        """What the output shows of a kind that no command was known to be: the parts of a script, or of a hook."""
        scripts = [*self.unnamed, *(probe for probe in self.named if probe.kind == "checks")]
        if not scripts:
            return
        probe = scripts[-1]
        status, is_a_gate = self._status_of(probe), bool(probe.kind or probe.hook)
        for kind in [kind for kind in signs.FAILURES if all(one.kind != kind for one in self.named)]:
            red, green = self.failures.get(kind), self.passes.get(kind)
            if red and (green or not (is_a_gate and status == "succeeded")):
                yield Reading(probe, kind, False, red.text)
            elif green and (is_a_gate or status != "failed"):
                yield Reading(probe, kind, True, green.text)
        is_unexplained = probe.hook and self.status == "failed" and not (self.failures or self.named)
        if is_unexplained and (found := signs.TASK_FAILED.last_line(self.text)):
            yield Reading(probe, "checks", False, found.text)
