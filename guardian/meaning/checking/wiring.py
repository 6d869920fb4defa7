"""What a script does with the output and the exit status of one of its runs."""

import re
from collections.abc import Container, Sequence

from msgspec import Struct

from guardian.meaning.effects import Effects, Run
from guardian.text.regexes import Regex
from guardian.text.words import checksum

_SEARCHES = ("grep", "egrep", "rg")
_FILTERS = (*_SEARCHES, "awk", "wc", "jq")
_HARDLY_FAILING = frozenset("cd echo printf true export set source tail head cat tee sleep mkdir".split())
_VERDICT_WORD = Regex(r"fail|error|passed", re.IGNORECASE)


class Wiring(Struct, frozen=True, omit_defaults=True):
    hidden: bool = False
    """The call's exit status is not this run's, as in `pytest | tail`."""
    shares_status: bool = False
    """The call may have failed for something that is no check, as in `tsc && git commit`."""
    echoed: bool = False
    """As in `pytest; echo $?`."""
    muffled: bool = False
    """Its complaints might not reach the call's output, as in `tsc > log`."""
    filtered: bool = False
    """Only some of its complaints get through, as in `eslint | grep cart`."""
    counted: bool = False
    """Only the number of its complaints is printed, as in `tsc | grep -c error`."""
    ends_in_search: bool = False
    """It is piped into grep, so a failure of the call may only mean that nothing was found."""
    log: int = 0
    """The checksum of the file that takes its output."""


def wiring_of(effects: Effects, order: int, checks: Container[int]) -> Wiring:
    """`checks` are the orders of the runs that are known to be checks."""
    runs = effects.runs
    run, pipe = runs[order], _piped_into(runs, order)
    end = order + 1 + len(pipe)
    filters = [one for one in pipe if one.program in _FILTERS]
    counts = any(one.program == "wc" or "-c" in one.flags for one in filters)
    filtered = not all(map(_lets_complaints_through, filters))
    others = [one for n, one in enumerate(runs) if n not in checks and not one.hidden]
    files = [deed.target for deed in effects.deeds if deed.verb in ("copy", "write") and order <= deed.order < end]
    return Wiring(
        hidden=run.hidden,
        shares_status=any(one.program not in _HARDLY_FAILING for one in others),
        echoed=end < len(runs) and _prints(runs[end], "PIPESTATUS" if pipe else "$?"),
        muffled=counts or run.background or any(one.output for one in (run, *pipe)),
        filtered=filtered,
        counted=counts and not filtered and any(one.program != "wc" for one in filters),
        ends_in_search=bool(pipe) and pipe[-1].program in _SEARCHES,
        log=checksum(files[0]) if files else 0,
    )


def _piped_into(runs: Sequence[Run], order: int) -> Sequence[Run]:
    last = order
    while runs[last].then == "|" and last + 1 < len(runs):
        last += 1
    return runs[order + 1 : last + 1]


def _prints(run: Run, variable: str) -> bool:
    return run.program in ("echo", "printf") and variable in " ".join(run.words)


def _lets_complaints_through(run: Run) -> bool:
    seeks_them = bool(_VERDICT_WORD.search(" ".join(run.words)))
    return run.program == "wc" or seeks_them != ("-v" in run.flags)
