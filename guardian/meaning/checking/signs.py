"""The lines by which checks say how they came out, whichever command printed them."""

import re
from collections.abc import Container
from typing import Literal

from guardian.meaning.cues import Cue, Cues, Line
from guardian.text import ends
from guardian.text.regexes import Regex

CheckKind = Literal["tests", "types", "lint", "build", "ci", "checks"]
"""`checks` is a script that may do any of the others."""

_READ_CHARS = 4000
_COLOUR = Regex(r"\x1b\[[\d;?]{0,20}[A-Za-z]|\r(?=\n)")
_COUNT = r"[1-9](?<![\w.#/-].)(?<![A-Za-z] .)\d{0,6}"
"""It opens a line or a clause, unlike the number in "attempt 2 failed"."""
_HOOK = r"[^\n]{0,90}\.{4}"
"""What lies between a hook's name and its result, in pre-commit's table."""


def _lines(*rows: Cue, hints: tuple[str, ...], unlike: list[str]) -> Cues:
    return Cues(*rows, hints=hints, unlike=unlike, flags=re.MULTILINE)


FAILURES: dict[CheckKind, Cues] = {
    "tests": _lines(
        Cue(
            rf"{_COUNT} (?:(?:tests?|specs?|of \d+ tests?) )?"
            r"(?:failed|FAILED|failing|failures?|fail|error occurred)\b(?! to)",
            "2 failed, 9 passed in 0.3s",
            "  1 failing",
            "41 examples, 1 failure",
            "98% tests passed, 1 tests failed out of 41",
        ),
        Cue(r"(?:passed|failures|warnings?), [1-9]\d* errors?\b|[1-9]\d* errors? in [\d.]+s", "1 error in 0.12s"),
        Cue(
            r"(?:\b(?:Fail|Failed|Failures|Errors)(?:: +| {2,})|, failed: )[1-9]",
            "Tests run: 30, Failures: 2",
            "Failed:  2, Passed: 28",
        ),
        Cue(r"\b(?:failed|errored) [1-9]\d*,|[#ℹ] fail [1-9]", "Tests: succeeded 4, failed 1, canceled 0", "# fail 2"),
        Cue(r"(?:^ ?|\[ {1,2}|[Rr]esult: )FAIL(?:ED|URES!)?(?: (?!0)|[\t.:]|$)", "FAIL\tshop/fee", "FAILED (errors=1)"),
        Cue(r"--- FAIL:|^\(fail\) |^not ok \d+(?!.*# TODO)", "--- FAIL: TestFee", "(fail) adds", "not ok 3 - adds"),
        Cue(r"^(?:Failed examples:|rspec \./|Failure/Error:)", "rspec ./spec/fee_spec.rb:4 # fee is heavy"),
        Cue(r"(?:with|and) [1-9]\d* fail(?:s|ures?)\b", "Executed 41 tests, with 1 failure (0 unexpected)"),
        Cue(
            r"TESTS? FAILED|(?:Some|following) tests (?i:failed)|error: test failed|Test [Rr]un .{0,60}[Ff]ailed",
            "** TEST FAILED **",
            "Test run with 4 tests failed after 0.1 seconds",
        ),
        Cue(r"There (?:were|are) (?:failing tests|test failures)", "There were failing tests."),
        Cue(rf"[Tt]est{_HOOK}Failed", "Unit tests..........Failed"),
        hints=("fail", "Fail", "FAIL", " error", "errored", "Errors", "not ok", "rspec"),
        unlike=[
            "214 passed, 0 failed",
            "Failures: 0, Errors: 0",
            "attempt 2 failed",
            "[ FAIL 0 | PASS 4 ]",
            "1 xfailed",
        ],
    ),
    "types": _lines(
        Cue(r"\berror TS\d+", "a.ts(1,7): error TS2322: Type 'string' is not assignable"),
        Cue(
            r"Found [1-9]\d* errors? in |\.pyi?:\d+(?::\d+)?(?::| -) error:",
            "Found 2 errors in 1 file",
            "a.py:3: error: x",
        ),
        Cue(r"^[1-9]\d* errors?, \d+ warnings?, |check found [1-9]", "2 errors, 0 warnings, 0 informations"),
        Cue(rf"(?:[Tt]ype|mypy|tsc){_HOOK}Failed", "mypy..........Failed"),
        hints=("error", "check found", "Failed"),
        unlike=["Found 0 errors in 3 files", "0 errors, 2 warnings, 0 informations"],
    ),
    "lint": _lines(
        Cue(r"Found [1-9]\d* errors?\.|fixed, [1-9]\d* remaining", "Found 4 errors.", "(1 fixed, 2 remaining)"),
        Cue(r"problems? \([1-9]|Some errors were emitted", "✖ 3 problems (1 error, 2 warnings)"),
        Cue(
            rf"{_COUNT} (?:issues?:$|offenses? detected(?!.*corrected))",
            "2 issues:",
            "9 files inspected, 1 offense detected",
        ),
        Cue(r"would be reformatted|Code style issues found", "1 file would be reformatted"),
        Cue(r"\.py:\d+:\d+: [A-Z]{1,4}\d+", "fee.py:1:18: F401 `math.floor` imported but unused"),
        Cue(rf"(?:[Ll]int|ruff|flake8|clippy){_HOOK}Failed", "Biome lint..........Failed"),
        hints=("error", "problem", "issue", "offense", "reformatted", ".py:", "Failed", "remaining"),
        unlike=["Found 1 error (1 fixed, 0 remaining).", "✖ 1 problem (0 errors, 1 warning)", "0 issues."],
    ),
    "build": _lines(
        Cue(r"could not compile|Failed to compile|[Cc]ompilation (?:failed|error)", "error: could not compile `fee`"),
        Cue(r"BUILD FAIL|\b[Bb]uild (?:failed|FAILED|stopped)", "BUILD FAILED in 12s", "[INFO] BUILD FAILURE"),
        Cue(r"\berror(?:\[E\d+\]| CS\d+)", "error[E0308]: mismatched types", "A.cs(3,1): error CS1002: ; expected"),
        Cue(r"\.(?:c|cc|cpp|h|java|swift|zig):\d+(?::\d+)?: (?:fatal )?error", "a.c:3:1: error: expected ';'"),
        hints=(" compile", "ompilation", "BUILD", "uild f", "uild F", "uild stop", "error"),
        unlike=["a.c:3:1: warning: unused variable", "Build succeeded."],
    ),
}
PASSES: dict[CheckKind, Cues] = {
    "tests": _lines(
        Cue(rf"{_COUNT} (?:tests? )?(?:pass(?:e[sd]|ing)?|SUCCESS)\b", "214 passed", "  30 passing (1s)", " 26 pass"),
        Cue(
            r"\b[1-9]\d* (?:examples?|tests?|runs?|specs?|assertions?),? (?:with )?0 failures",
            "41 examples, 0 failures",
            "Executed 41 tests, with 0 failures",
        ),
        Cue(r"(?:^|\] )ok +\t?\S+\s+(?:\(cached\)|[\d.]+s)(?!.*no tests to run)", "ok  \tshop/fee\t0.012s"),
        Cue(
            r"^Ran [1-9]\d* tests? in |^OK \((?:[1-9]\d* test|skipped)",
            "Ran 4 tests in 0.1s",
            "OK (4 tests)",
        ),
        Cue(
            r"[#ℹ] pass [1-9]|\| PASS [1-9]|^ 0 fail$|--- PASS|^ok \d+ ", "# pass 4", "[ FAIL 0 | PASS 41 ]", " 0 fail"
        ),
        Cue(
            r"Tests run: [1-9]|(?:Passed|Ok): +[1-9]|succeeded:? [1-9]|congratulations :\)",
            "Tests run: 30, Failures: 0",
            "Failed: 0, Passed: 28",
        ),
        Cue(
            r"(?:100%|All(?: \d+)?) tests passed|TEST SUCCEEDED|\[  PASSED  \] [1-9]|Result: PASS"
            r"|Test run with [1-9].* passed",
            "100% tests passed",
            "** TEST SUCCEEDED **",
        ),
        Cue(rf"[Tt]est{_HOOK}Passed", "Unit tests..........Passed"),
        hints=("pass", "Pass", "PASS", "0 fail", "ok ", "OK", "Ok:", "Ran ", "Tests run", "succe", "SUCCE", "congrat"),
        unlike=["0 passed", "3 passwords", "ok  \tshop/fee\t0.002s [no tests to run]", "Ran 0 tests in 0.0s\n\nOK"],
    ),
    "types": _lines(
        Cue(r"Success: no issues found|^0 errors, \d+ warnings?, ", "Success: no issues found in 9 source files"),
        Cue(rf"(?:[Tt]ype|mypy|tsc){_HOOK}Passed", "mypy..........Passed"),
        hints=("Success", "0 errors", "Passed"),
        unlike=["10 errors, 0 warnings, 0 informations"],
    ),
    "lint": _lines(
        Cue(r"All checks passed!|fixed, 0 remaining", "All checks passed!", "Found 1 error (1 fixed, 0 remaining)."),
        Cue(r"\b0 issues\.|no offenses|problems? \(0 errors", "0 issues.", "✖ 1 problem (0 errors, 1 warning)"),
        Cue(r"Checked [1-9]\d* files? in|files use Prettier", "Checked 286 files in 113ms. No fixes applied."),
        Cue(rf"(?:[Ll]int|ruff|flake8|clippy){_HOOK}Passed", "Biome lint..........Passed"),
        hints=("assed", "0 remaining", "0 issues", "offenses", "0 errors", "Checked", "Prettier"),
        unlike=["10 issues.", "trim trailing whitespace..........Passed"],
    ),
    "build": _lines(
        Cue(r"BUILD SUCCE|Build (?:succe|complete)", "BUILD SUCCESSFUL in 32s", "Build succeeded."),
        Cue(r"Finished .*target\(s\)|Compiled successfully|✓ built in", "Finished `dev` profile target(s) in 0.8s"),
        hints=("BUILD", "Build ", "built in", "Finished", "Compiled"),
        unlike=["Building the index"],
    ),
}
CI_FAILURE = _lines(
    Cue(r"\tfail(?:ure)?\t|Some checks were not successful", "lint\tfail\t31s"),
    Cue(r"^X \S|completed with '(?:failure|timed_out)'", "X main CI · 27750045134"),
    Cue(r'"(?:conclusion|state|bucket)": ?"(?i:fail)|^failure$|Pipeline state: failed', '{"conclusion":"failure"}'),
    hints=("fail", "FAIL", "X ", "not successful", "timed_out"),
    unlike=["lint\tpass\t31s", "✓ main CI · 27750045134"],
)
CI_PENDING = _lines(
    Cue(r"\tpending\t|checks are still pending|^\* \S.* · \d+$", "test\tpending\t0", "* main CI · 27750045134"),
    Cue(r'"(?:status|state|bucket)": ?"(?i:in_progress|queued|pending)', '{"status":"queued"}'),
    hints=("ending", "PENDING", "* ", "progress", "PROGRESS", "queued", "QUEUED"),
    unlike=['{"status":"completed"}'],
)
CI_PASS = _lines(
    Cue(r"\tpass\t|All checks were successful", "lint\tpass\t31s"),
    Cue(r"^✓ \S|completed with 'success'", "✓ main CI · 27750045134"),
    Cue(r'"(?:conclusion|state|bucket)": ?"(?i:success|pass)|^success$|state: success', '{"conclusion":"success"}'),
    hints=("pass", "✓ ", "success", "SUCCESS"),
    unlike=["no checks reported on the 'main' branch"],
)
TASK_FAILED = _lines(
    Cue(r"make(?:\[\d+\])?: \*\*\* ", "make: *** [Makefile:20: test] Error 1"),
    Cue(r"npm (?:ERR!|error)|ELIFECYCLE|ERR_PNPM_\w*FAIL", "npm ERR! code 1", " ELIFECYCLE  Test failed."),
    Cue(r'(?:" exited|Command failed) with (?:exit )?code [1-9]', 'error: script "lint" exited with code 1'),
    Cue(
        r"ERROR task failed|Recipe \S+ failed|Failed to run task|rake aborted", "error: Recipe `test` failed on line 2"
    ),
    Cue(r"(?:pre-commit|pre-push) (?:script|hook) (?:failed|exited)|\.{4}Failed$", "husky - pre-commit script failed"),
    hints=("***", "npm ", "ELIFE", "ERR", "ailed", "exited", "aborted"),
    unlike=["make: [clean] Error 1 (ignored)", "worker exited with code 1"],
)
"""A task runner's word that what it ran has failed."""
TASK_PASSED = _lines(
    Cue(r"BUILD SUCCESS", "BUILD SUCCESSFUL in 32s", "[INFO] BUILD SUCCESS"),
    hints=("BUILD",),
    unlike=["BUILD FAILED"],
)
TROUBLE = _lines(
    Cue(
        r"Traceback \(most|\bpanic(?::|ked at)|Segmentation fault|^AssertionError", "Traceback (most recent call last):"
    ),
    Cue(
        r"(?<![\w/.-])(?:\w*(?:Error|Exception)|error|ERROR|fatal)(?::|\]| {2}| in | at )",
        "KeyError: 'a'",
        "1:5  error  x",
    ),
    Cue(
        r"\bFAIL(?:ED|URES?|S)?\b(?!:? 0)|^ *(?:[✗✘×✖] |E {3})|\b(?:[Tt]ests?|[Cc]hecks?) failed",
        "adds FAILED",
        " ✗ adds",
    ),
    Cue(rf"{_COUNT} errors?\b", "Summary: 3 errors"),
    Cue(
        r"^\S+\.\w{1,6}:\d+:\d+:? (?!.*(?i:warning|note))|^In \S+ line \d+:",
        "./fee.go:8:2: declared and not used: rate",
    ),
    hints=(
        "Traceback",
        "panic",
        "fault",
        "rror",
        "Exception",
        "ERROR",
        "fatal",
        "FAIL",
        "failed",
        "E   ",
        ":",
        *"✗✘×✖",
    ),
    unlike=["$ biome check --error-on-warnings", "src/error.ts", "0 errors", "a.c:3:1: warning: unused variable"],
)
"""Enough to doubt a check whose exit status was lost, unless it says that it passed."""
NOTHING_RAN = _lines(
    Cue(r"(?i:no tests? (?:ran|found|files|to run|were found|is available|match))", "no tests ran in 0.01s"),
    Cue(
        r"(?:Ran|running|[Ee]xecuted|collected) 0 |\b0 (?:examples|passing|tests)\b|[#ℹ] tests 0", "Ran 0 tests in 0.0s"
    ),
    Cue(
        r"^[= ]*\d+ (?:skipped|deselected)(?:, \d+ \w+)? in |No tests executed|no test specified|:test NO-SOURCE",
        "4 skipped in 0.1s",
    ),
    hints=("o test", "O TEST", "0 ", " 0", "skipped", "deselected", "NO-SOURCE"),
    unlike=["10 passing", "4 passed, 1 skipped in 0.1s"],
)
NEVER_STARTED = _lines(
    Cue(r"command not found|: not found$|is not recognized as|Failed to spawn", "sh: 1: jest: not found"),
    Cue(
        r"(?i:missing script|script not found)|_NO_SCRIPT|Command \S+ not found|no task \S+ found",
        'npm error Missing script: "test"',
    ),
    Cue(r"No rule to make target [`'][\w-]+'\.|: No module named [\w.]+$", "/usr/bin/python: No module named pytest"),
    Cue(r"(?i:unrecognized|unknown|unexpected) (?:subcommand|argument|option|flag|command)", "unknown flag: --fast"),
    Cue(
        r"file or directory not found|no matches found|\bcd: |can't open file",
        "ERROR: file or directory not found: t.py",
    ),
    hints=("ound", "recognized", "spawn", "issing", "NO_SCRIPT", "No ", "nknown", "nexpected", "cd: ", "open file"),
    unlike=["ModuleNotFoundError: No module named 'fee'", "error: user not found in the table"],
)


def readable(output: str) -> str:
    """Its ends, where checks name their first failure and sum up, as a terminal would show them."""
    text = ends(output, _READ_CHARS)
    return _COLOUR.sub("", text) if "\x1b" in text or "\r" in text else text


def telltales_in(text: str, tables: dict[CheckKind, Cues], kinds: Container[object]) -> dict[CheckKind, Line]:
    return {kind: found for kind, cues in tables.items() if kind in kinds and (found := cues.last_line(text))}
