"""What the failure of a command that a skill prescribed says about the skill."""

import re
from collections.abc import Set

from msgspec import Struct

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.steps import Step
from guardian.text.regexes import Regex
from guardian.text.words import checksum

_END_CHARS = 2000
_NOT_INSTALLED = Cues(
    Cue(r"command not found|: not found", "bash: shipit: command not found", "sh: 1: shipit: not found"),
    Cue(r"not recognized as an", "'shipit' is not recognized as an internal or external command"),
    Cue(r"is not installed|no module named", "ModuleNotFoundError: No module named 'yaml'"),
    unlike=["release not found"],
)
_NO_FILE = Cues(
    Cue(r"no such file|file not found|does not exist", "bash: ./verify.sh: No such file or directory"),
    Cue(r"can't open file|cannot find module", "Error: Cannot find module '/srv/run.js'"),
    unlike=["No such option: --env"],
)
_WRONG_VERSION = Cues(
    Cue(
        r"(?:unknown|unrecognized|unexpected|invalid|no such) (?:option|flag|argument|(?:sub)?command|choice)",
        "unknown flag: --channel",
    ),
    Cue(r"(?:was|been) (?:removed|renamed)|no longer supported", "The option --env has been renamed."),
    Cue(
        r"requires? .{0,40}(?:version|>=)|version mismatch|unsupported .{0,20}version|incompatible",
        "requires node >= 22",
    ),
    Cue(r"missing script|no rule to make target", 'npm error Missing script: "ship"'),
    unlike=["unknown host", "3 files removed"],
)
_VERDICT = Cues(
    Cue(r"assert|^(?:--- )?fail", "AssertionError", "--- FAIL: TestTotal"),
    Cue(r"\d+ (?:failed|failing|errors?|issues?|problems?)", "Found 3 errors."),
    Cue(r"\w:\d+", "ledger.py:12: unused import"),
    Cue(r"conflict", "CONFLICT (content): in ledger.py"),
    flags=re.IGNORECASE | re.MULTILINE,
    unlike=["unknown flag: --channel"],
)
"""A test, a linter or a hook that finds fault with the work did just what the skill wanted."""
_CIRCUMSTANCE = Cues(
    Cue(
        r"\b(?:branch|remote|ref|refspec|revision|upstream|commit|pull requests?)\b.{0,80}"
        r"\b(?:not found|not exist|not match|already exists|is gone|found for|(?:was|been) (?:deleted|removed))",
        "error: branch 'vat' not found",
        "could not find 'origin' remote: remote not found",
    ),
    Cue(
        r"(?:no such|no|unknown|bad|invalid|couldn't find|not a valid) "
        r"(?:remote|upstream|branch|ref\b|reference|revision|object)",
        "fatal: couldn't find remote ref vat",
    ),
    Cue(r"did not match any file\(s\) known to git", "error: pathspec 'vat' did not match any file(s) known to git"),
    Cue(r"a git repository|not something we can merge|\[rejected\]", "fatal: not a git repository"),
    Cue(r"nothing to commit|(?:uncommitted|unstaged|local) changes", "error: You have unstaged changes."),
    Cue(r"connection (?:refused|reset)|timed out|network is unreachable|rate limit|\b50[234]\b", "Connection refused"),
    Cue(r"not logged in|auth(?:entication)? (?:failed|required|login)|unauthorized|expired", "run: gh auth login"),
    Cue(r"no space left|already in use", "bind: address already in use"),
    unlike=["git: 'ship' is not a git command", "bash: shipit: command not found", "unknown flag: --branch"],
)
"""The state of a repository, a network, a login or a machine, which no skill can foresee."""
_MISSING_PROGRAM = Regex(
    r"command not found: ([\w.+-]{1,40})$|(?<!\S)([\w.+-]{1,40}): (?:command )?not found(?!:)", re.M
)
_ON_EVERY_MACHINE = frozenset(
    "awk basename cat cut date dirname env find git grep head ls mkdir sed sort tail tr wc".split()
)
_WORD = Regex(r"[^\s'\"`:,()]{3,}")


class SkillFault(Struct, frozen=True):
    no_file: bool = False
    wrong_version: bool = False
    no_tool: bool = False
    program: str = ""
    """The one that the shell did not find."""

    @property
    def is_named(self) -> bool:
        return self.no_file or self.wrong_version or self.no_tool


def read_fault(step: Step) -> SkillFault:
    output = step.output[-_END_CHARS:]
    no_file = bool(_NO_FILE.search(output))
    no_tool = not no_file and (step.exit_code == 127 or bool(_NOT_INSTALLED.search(output)))
    missing = _MISSING_PROGRAM.search(output) if no_tool else None
    return SkillFault(
        no_file, bool(_WRONG_VERSION.search(output)), no_tool, (missing[1] or missing[2]) if missing else ""
    )


def is_circumstance(step: Step, fault: SkillFault, agents_words: Set[int]) -> bool:
    """Whether the skill is not to blame. `agents_words` are checksums of what the agent added to its command."""
    output = step.output[-_END_CHARS:]
    if fault.program:
        return fault.program in _ON_EVERY_MACHINE or checksum(fault.program) in agents_words
    if step.exit_code not in (126, 127) and (_VERDICT.search(output) or _CIRCUMSTANCE.search(output)):
        return True
    return fault.is_named and not agents_words.isdisjoint(map(checksum, _WORD.findall(step.error_line)))
