"""Whether a line of a plain log reports a failure or a success."""

import re

from guardian.formats.log_lines import LogLine
from guardian.meaning.cues import Cue, Cues

EXCEPTION = Cues(
    Cue(r"(?:Uncaught |Unhandled exception\. )?[\w.$]*(?:Error|Exception)(?: \[\w+\])?:\s", "TypeError: x is null"),
    Cue(r"Exception in thread \"", 'Exception in thread "main" java.lang.IllegalStateException'),
    Cue(r"thread '.*' (?:\(\d+\) )?panicked at", "thread 'main' panicked at src/main.rs:2:5:"),
    Cue(r"\S+:\d+:in .*\([\w:]+\)$", "job.rb:3:in 'run': undefined method 'x' for nil (NoMethodError)"),
    unlike=["    raise KeyError(name)", "Caused by: java.io.IOException: closed", "Errors: 0"],
    within="^{}",
    flags=re.NOFLAG,
)
"""How a program other than Python's begins a stack trace."""

_EXIT = r"\b(?:exit(?:ed)?(?: with)?[ _-]?(?:code|status)|return[ _]?code|rc(?==))\W{0,3}"
_FAILED = Cues(
    Cue(
        rf"{_EXIT}(?!(?:130|141|143)\b)[1-9]",  # not Ctrl-C, a closed pipe or an orderly stop
        "command exited with code 2",
        "returncode=-9",
    ),
    Cue(r"\bcode=(?:exited, status=[1-9]|dumped)", "Main process exited, code=exited, status=1/FAILURE"),
    Cue(r"\bsuccess[\"']?\s?[=:]\s?false\b", "job finished success=False", '{"success": false}'),
    Cue(r"\b(?:status|result|outcome)[\"']?\s?[=:]\s?[\"']?(?:failed|failure|error)\b", "sync status=failed"),
    Cue(r": command not found$", "job.sh: line 3: deployctl: command not found"),
    Cue(r"\bsegmentation fault\b", "job.sh: line 3: 412 Segmentation fault ./import"),
    Cue(r"^make(?:\[\d+\])?: \*\*\* ", "make: *** [Makefile:3: all] Error 1"),
    Cue(r"^\W{0,4}fail(?:ed)?(?::|\] )", "fail: Shop.Worker[0]", "[FAILED] sync", "--- FAIL: TestTotal"),
    Cue(r"^curl: \(\d+\) ", "curl: (7) Couldn't connect"),
    unlike=["exit code 0", "exited with code 143", "code=exited, status=0/SUCCESS", '"success": true', "0 failed"],
    hints=("exit", "code", "success", "fail", "error", "not found", "fault", "***", "curl", "rc="),
)
_FAILED_IN_WORDS = Cues(
    Cue(r"(?:failed|unable) to \w|could(?: not|n't) \w|can(?:not|'t) \w", "Could not connect to the database"),
    Cue(
        r"(?:(?!(?:no|none|nothing|0|if|when)\b)[\w.@/'\"#-]+:? ){1,4}(?:has )?failed"
        r"(?:[.!]?$|: (?!\d+\b)| (?:with|after|because|due|to)\b)",
        "Job failed: upstream refused",
        "job.service: Failed with result 'timeout'.",
    ),
    Cue(
        r"[\w./-]+: .*: (?:not found|permission denied|no such file or directory|no space left on device)$",
        "/bin/sh: 1: backup: not found",
    ),
    within=r"^(?:[-:] )?(?!.*(?:retry|trying|falling back|skipp|ignor|using )){}",
    hints=("fail", "unable", "not", "n't", "denied", ": no s"),
    unlike=["No jobs failed", "Jobs failed: 0", "12 passed, 0 failed", "Failed to connect, retrying", "failed jobs: 0"],
)
"""For lines without a level. One that goes on to say how the program copes is a warning."""
_SUCCEEDED = Cues(
    Cue(rf"{_EXIT}0\b", "exited with code 0"),
    Cue(r"\b(?:succe(?:ss|ssful|ssfully|eded)|completed)\b", "sync completed", "Deactivated successfully."),
    unlike=["exit code 1", "unsuccessful", "completion"],
    hints=("exit", "code", "rc=", "succe", "completed"),
)
_NOT_QUITE = Cues(
    Cue(r"(?:\bnot|n't|\bnever|\bno|\b0|\bpartial(?:ly)?)(?: be(?:en)?)? (?:succe|completed)", "0 succeeded"),
    Cue(r"(?:succe\w+|completed)[\"']?\s?[=:]\s?(?:false|no|0)\b", "succeeded=0", '"completed": false'),
    Cue(r"\bunsuccessful", "completed unsuccessfully"),
    Cue(
        r"(?<!\b0 )(?<!\bno )(?<!without )\b(?:errors?|fail(?:ed|ures?))\b"
        r"(?![\"']?\s?[=:]\s?(?:0\b|null|none|false|\[\]|\"\"))",
        "Run completed with errors",
        "98 succeeded, 2 failed",
    ),
    Cue(r"(?:completed|status\w{0,5})\W{1,3}[45]\d\d\b", "Completed 500 in 3ms", 'completed {"statusCode":503}'),
    unlike=["12 succeeded, 0 failed", "completed without errors", 'completed "error": null', "completed errors=0"],
)


def reports_failure(line: LogLine) -> bool:
    if line.level is None:
        in_words = any(cues.search(line.message) for cues in (EXCEPTION, _FAILED_IN_WORDS))
        return in_words or _has_failed(line.message) or _has_failed(line.text)
    return line.level == "error" or (line.level == "info" and _has_failed(line.text))


def _has_failed(text: str) -> bool:
    return text.startswith("FAILED ") or bool(_FAILED.search(text))


def reports_success(line: LogLine) -> bool:
    return line.level != "aside" and bool(_SUCCEEDED.search(line.text)) and not _NOT_QUITE.search(line.text)
