"""Tells whether two outputs, or two errors, are really the same."""

import re
from zlib import crc32

from guardian.meaning.cues import Cue, Cues
from guardian.text import ends
from guardian.text.regexes import Regex
from guardian.text.words import checksum

_NOISE = Regex(
    r"""\b(?=\w)(?:
        \d(?: \d{3}-\d\d-\d\d[t ]?[\d:.,]*z?                            # date
            | \d?:\d\d(?::\d\d)?(?:[.,]\d+)?                            # time of day
            | [\d.]{0,12}\ ?(?:[nµum]?s|secs?|seconds?|m|mins?|minutes?|h)(?![a-z])
            | x[\da-f]+ | \d{8,} )                                      # address, epoch
      | [\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}
      | (?=[a-z_]{0,12}\d{1,12}[a-z]{1,12}\d)\w{6,}                     # letters and digits mixed: an id
      | (?=[a-f]{0,7}\d{1,7}[a-f])[\da-f]{7,}\b
      | (?:tokens_?used|time_?used_?seconds|remaining_?tokens)\W{1,4}\d+ # the agent's own meter
      | load\ averages?:[\d., ]+
      | tmp\w{6,} | pytest-\d+ | localhost:\d+
      | (?:p?g?id|port|line|attempt|retry|try|process|job|request|req|duration|elapsed|time|took|seed)
        (?:_?ms)?\W{1,4}[a-f]{0,8}\d[\w.]*
    ) | _id\W{1,4}[\w-]+ | \.\w{1,5}:\d+(?::\d+)? | \[\d{3,}\]          # file:line, host:port, [pid]
      | ',\ \d{4,5}\) | /tmp/[^/\s]+(?=/)                               # ('host', port), a scratch folder
    """,
    re.VERBOSE,
)
_ERROR_WORD = Cues(
    Cue(r"err(?:or|no|!)|exception|fail|fatal|panic|segmentation|violation", "npm err!", "3 failed"),
    Cue(r"denied|refused|timed out", "permission denied"),
    Cue(r"not found|no \w+ found|no such|missing|undefined|unknown", "no such file", "no tests found"),
    Cue(r"cannot|can't|could not|unable|invalid", "cannot open a.txt"),
    Cue(r"expected|assert|mismatch|^e  ", "expected 3, got 4", "e    + where 3 = total()"),
    flags=re.NOFLAG,
    unlike=["12 passed", "compiling ledger"],
)
_BOILERPLATE = Cues(
    Cue(r"traceback \(|during handling|raise |except |file \"", "traceback (most recent call last):"),
    Cue(r"make(?:\[\d+\])?: \*\*\*", "make: *** [all] error 1"),
    Cue(r"(?:error: )?(?:command )?exit(?:ed with)? (?:code|status)|command failed", "exit code 1"),
    Cue(r"\[tool loop warning", "[tool loop warning: 3 failures]"),
    Cue(r"\W*$", "-----"),
    Cue(r"\S+(?: \(\S+\))? \.\.\. \w+$", "test_sum (t.t.test_sum) ... fail"),
    Cue(r"\S+::\S+ (?:failed|error|passed)\b|run {3}", "t.py::test_sum failed [100%]", "run   testerrors"),
    within=r"\A{}",
    flags=re.NOFLAG,
    unlike=["failed t.py::test_sum - assertionerror", "keyerror: 'cents'"],
)
"""Lines that come with any failure, and a verbose runner's progress."""
_PLAIN_FAILURE = Cues(
    Cue(r"Traceback \(most", "Traceback (most recent call last):"),
    Cue(r"[\w.]{0,60}(?:Error|Exception): ", "KeyError: 'cents'", "java.io.IOException: closed"),
    Cue(r"(?:--- )?FAIL(?:ED)?\b", "--- FAIL: TestTotal"),
    Cue(r"(?:error|fatal|panic)[:\[]", "error[E0308]: mismatched types", "fatal: bad ref", "panic: nil map"),
    Cue(r"npm (?:ERR!|error)", "npm ERR! code 1"),
    Cue(r"\S{1,200}: (?:fatal )?error\b", "a.c:3:1: error: expected ';'"),
    within="^{}",
    hints=("rror", "FAIL", "Traceback", "Exception", "fatal", "panic", "ERR!"),
    flags=re.MULTILINE,
    unlike=["0 errors", "    raise KeyError: x", "Handles the error: yes"],
)
_RESULT_CHARS, _ERROR_CHARS, _OUTLINE_CHARS = 1000, 6000, 20_000
_PASTED_CHARS = 15
_DIGITS = b"0123456789"


def outline_checksum(output: str) -> int:
    """Equal for outputs that differ only in digits. It is rough, and cheap enough for every call."""
    return crc32(output[:_OUTLINE_CHARS].encode("utf-8", "replace").translate(None, _DIGITS))


def result_checksum(output: str) -> int:
    """Equal for outputs that differ only in times, ids and addresses, at their ends.

    Searching the middle of a long output costs too much, and its ids would make it new each time. So
    only its length counts, without digits.
    """
    middle = output[_RESULT_CHARS:-_RESULT_CHARS].encode(errors="replace").translate(None, _DIGITS)
    return checksum(f"{_NOISE.sub('#', ends(output, _RESULT_CHARS).lower())}{len(middle)}")


def shows_failure(output: str) -> bool:
    """For a command whose exit status was lost in a pipe."""
    return bool(_PLAIN_FAILURE.search(output[-_RESULT_CHARS:]))


def read_error(output: str) -> tuple[int, str]:
    """A checksum of what went wrong, and the line that says it best; 0 if the output says nothing.

    The checksum covers every line that names an error, so that it changes when failures change or
    fall. Without such lines, as in another language, it covers the last lines.
    """
    lines = [line.strip(" \t\r=")[:400] for line in ends(output, _ERROR_CHARS).split("\n")]
    errors = [line for line in lines if _ERROR_WORD.search(line.lower()) and _says_something(line)]
    if not (telling := errors or [*filter(_says_something, lines[-30:])][-3:]):
        return 0, ""
    plain = [line for line in telling if _PLAIN_FAILURE.search(line) and ": " in line]
    headline = plain[-1] if plain else telling[0 if errors else -1]
    return checksum("\n".join(sorted({_NOISE.sub("#", line.lower()) for line in set(telling)}))), headline


def error_checksums(message: str) -> set[int]:
    """One for each line of a message that looks like a pasted failure. Headings, lists and sentences do not."""
    lines = [line.strip() for line in ends(message, _RESULT_CHARS).lower().split("\n")]
    pasted = [line for line in lines if len(line) >= _PASTED_CHARS and line[0] not in "#-*" and line[-1] not in ".:?"]
    errors = filter(None, map(_ERROR_WORD.search, filter(_says_something, pasted)))
    return {checksum(_NOISE.sub("#", _from_word_of(error))) for error in errors}


def _from_word_of(error: re.Match[str]) -> str:
    """Leaves out what a person typed before it, if enough remains to tell the error by."""
    rest = error.string[error.string.rfind(" ", 0, error.start()) + 1 :]
    return rest if len(rest) >= 2 * _PASTED_CHARS else error.string


def _says_something(line: str) -> bool:
    return not _BOILERPLATE.search(line.lower())
