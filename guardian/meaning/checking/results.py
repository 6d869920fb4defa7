"""How each check of a call came out. Where that is in doubt, it has not passed."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from guardian.meaning.checking import signs
from guardian.meaning.checking.probes import Probe
from guardian.meaning.checking.signs import CheckKind, Sign, last_sign, signs_in

Status = Literal["succeeded", "failed", "unknown"]
"""Of the call as a whole. It is unknown in a log, and for a call that is still running or was killed."""

_ECHOED_STATUS = re.compile(
    r"^(?:.{0,40}(?:exit|status|code|rc|result)[\w ]{0,12}[=: ]+)?(\d{1,3})\W{0,5}$", re.IGNORECASE | re.MULTILINE
)
_COUNT = re.compile(r"^\s*(\d{1,9})\s*\Z", re.MULTILINE)
_REFUSAL_CHARS, _SUMMARY_CHARS = 1500, 1500
_JOB_STATE = re.compile(r"^[✓X*] |\t.*")
_GO_FILE = re.compile(r"^\S+\.go$", re.MULTILINE)


class Result(NamedTuple):
    probe: Probe
    kind: CheckKind
    passed: bool
    line: str = ""
    """Of the output, which says so."""


def read_results(probes: Sequence[Probe], output: str, status: Status) -> list[Result]:
    results = [result for probe in probes if probe.kind == "ci" and (result := _of_ci(probe, output, status))]
    if local := [probe for probe in probes if probe.kind != "ci"]:
        may_be_anything = not any(probe.kind or probe.hook for probe in local)
        results += _Reading(local, output[-_SUMMARY_CHARS:] if may_be_anything else output, status).results()
    return results


def _of_ci(probe: Probe, output: str, status: Status) -> Result | None:
    # A watch prints every job again and again, and only its last line counts.
    text = "\n".join({_JOB_STATE.sub("", line): line for line in signs.readable(output).split("\n")}.values())
    if sign := last_sign(signs.CI_FAILURE, text):
        return Result(probe, "ci", False, sign.line)
    if last_sign(signs.CI_PENDING, text):
        return None
    if sign := last_sign(signs.CI_PASS, text):
        return Result(probe, "ci", True, sign.line)
    is_notice = not (text.strip() or probe.hidden or probe.lookup) and status != "unknown"
    return Result(probe, "ci", status == "succeeded") if is_notice else None


class _Reading:
    """One output, which all of a call's checks share."""

    def __init__(self, probes: list[Probe], output: str, status: Status) -> None:
        self.text, self.status = signs.readable(output), status
        self.named = [probe for probe in probes if probe.kind]
        self.unnamed = [probe for probe in probes if not probe.kind]
        self.failures, self.passes = signs_in(signs.FAILURES, self.text), signs_in(signs.PASSES, self.text)

    def results(self) -> Iterator[Result]:
        yield from filter(None, map(self._of, self.named))
        yield from self._unclaimed()

    def _of(self, probe: Probe) -> Result | None:
        kind = probe.kind or "checks"
        status, failure, passed = self._status_of(probe), self.failures.get(kind), self.passes.get(kind)
        if failure and not (status == "succeeded" and passed and passed > failure):  # a passing test may log anything
            return Result(probe, kind, False, failure.line)
        if status == "succeeded":
            ran = passed or kind != "tests" or not signs.NOTHING_RAN.search(self.text)
            return Result(probe, kind, True, passed.line if passed else "") if ran else None
        if not passed and self._never_ran(kind):
            return None
        if kind == "checks" and self.failures:  # the part that failed is told instead
            return None
        if self._is_cleared(probe):
            return Result(probe, kind, True, passed.line if passed else "")
        if sign := self._blame(probe, status, bool(passed)):
            return Result(probe, kind, False, sign.line)
        has_run = self.status == "succeeded" or (self.status == "failed" and probe.ends_in_search)
        is_quiet = kind != "tests" and has_run and not probe.muffled
        passed = passed or last_sign(signs.TASK_PASSED, self.text)
        return Result(probe, kind, True, passed.line if passed else "") if passed or is_quiet else None

    def _status_of(self, probe: Probe) -> Status:
        """Of the check itself, as far as the call shows it."""
        if probe.counted and (count := _COUNT.search(self.text)):
            return "failed" if int(count[1]) else "succeeded"
        if probe.tool == "gofmt -l" and _GO_FILE.search(self.text):  # it lists what is wrong, and succeeds
            return "failed"
        if probe.echoed:
            echoing = [one for one in self.named if one.echoed]
            if len(codes := _ECHOED_STATUS.findall(self.text)) >= len(echoing):
                return "failed" if int(codes[echoing.index(probe) - len(echoing)]) else "succeeded"
        # Tests that pass say so, but most other checks are silent.
        may_have_passed = probe.kind != "tests" or probe.muffled or "tests" in self.passes
        if probe.hidden or (self.status == "failed" and probe.shares_status and may_have_passed):
            return "unknown"
        return self.status

    def _never_ran(self, kind: CheckKind) -> bool:
        if self.failures:
            return False
        refused = len(self.text) < _REFUSAL_CHARS and signs.NEVER_STARTED.search(self.text)
        return bool(refused or (kind == "tests" and signs.NOTHING_RAN.search(self.text)))

    def _is_cleared(self, probe: Probe) -> bool:
        """Whether a later check answers for the failure, and this one must have passed for that to run."""
        later = [one for one in self.named if one.order > probe.order]
        went_on = any(one.kind in self.failures or one.kind in self.passes for one in later)
        return went_on and not probe.hidden

    def _blame(self, probe: Probe, status: Status, says_it_passed: bool) -> Sign | None:
        """What shows that it failed, though nothing in its own kind's words does."""
        others = [one for one in self.named if one is not probe]
        if any(one.kind in self.failures for one in others) and not probe.echoed:
            return None
        strays = [] if says_it_passed else [*self.failures.values()]
        sign = next(iter(strays), None) or last_sign(signs.TASK_FAILED, self.text)
        if says_it_passed and (
            any(one.kind not in self.passes for one in others) or (self.unnamed and probe.shares_status)
        ):
            return None
        if not sign and (status == "failed" or not says_it_passed):
            sign = last_sign(signs.TROUBLE, self.text)
        return sign or (Sign(0, self.text.rstrip().rpartition("\n")[2]) if status == "failed" else None)

    def _unclaimed(self) -> Iterator[Result]:
        """What the output shows of a kind that no command was known to be: a script's parts, or a hook's."""
        scripts = [probe for probe in self.named if probe.kind == "checks"] + self.unnamed
        if not scripts:
            return
        probe, claimed = scripts[0] if scripts[0].kind else scripts[-1], {probe.kind for probe in self.named}
        for kind in signs.FAILURES:
            failure, passed = self.failures.get(kind), self.passes.get(kind)
            if kind in claimed:
                continue
            if failure and not (self._status_of(probe) == "succeeded" and (probe.kind or probe.hook) and not passed):
                yield Result(probe, kind, False, failure.line)
            elif passed and not failure and (probe.kind or probe.hook or self._status_of(probe) != "failed"):
                yield Result(probe, kind, True, passed.line)
        if probe.hook and self.status == "failed" and not (self.failures or self.named):
            if sign := last_sign(signs.TASK_FAILED, self.text):
                yield Result(probe, "checks", False, sign.line)
