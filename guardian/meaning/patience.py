"""Signs that doing one thing again and again is what the work needs."""

import re

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.steps import Step
from guardian.text.times import MINUTE

PACE_SECONDS = 30
"""Calls this far apart are a patient check, if there is something to wait for."""
_UNEXPLAINED_PACE_SECONDS = 4 * MINUTE  # a slow model can think for minutes before it does the same thing again
_NAP_SECONDS = 5  # a shorter sleep mends nothing that is really broken
_OPENING_CHARS = 2000
_REPETITION_ASKED = Cues(
    Cue(
        r"(?:^ ?|[.,;:!] ?|\b(?:and|then|please|to|you|now|just) )(?:poll|monitor|wait (?:for|until))\b",
        "poll the job",
        "deploy, then monitor it",
        "push and wait for ci",
    ),
    Cue(r"\bkeep (?:checking|polling|watching|an eye)", "keep an eye on the build"),
    Cue(r"\b(?:check|watch)\b.{0,80}\buntil\b", "watch the rollout until it ends"),
    Cue(r"\bevery (?:\w+ )?(?:second|minute|hour)|^/loop \d", "look every five minutes", "/loop 1m /babysit"),
    Cue(
        r"\b(?:run|rerun|repeat|try|call|print|write|say)\b.{0,60} (?:\d+|five|ten|twenty|several|many) times\b"
        r"(?! \w+er\b)",
        "run the tests 20 times",
    ),
    Cue(r"\bflak(?:y|iness)|\bintermittent", "fix the flaky upload test", "it fails intermittently"),
    hints=("poll", "keep ", "monitor", "wait ", "until", "every", " times", "/loop", "flak", "intermittent"),
    flags=re.IGNORECASE | re.MULTILINE,
    unlike=["add a monitor socket", "make it run 2 times faster", "check every file"],
)
_UNDER_WAY = Cues(
    Cue(r"refused|connect|unavailable|\b50[23]\b", "Connection refused", "HTTP 503"),
    Cue(r"timed[ _]out|not (?:yet|ready)", '{"timed_out": true}', "not ready"),
    Cue(r"pending|queued|waiting|in[ _]progress", "build pending", "status: in_progress"),
    Cue(r"\b(?:runn|start|build|process|deploy|creat|provision)ing\b", "job 7 is running", '{"state": "BUILDING"}'),
    unlike=["nothing to commit", "ImportError: no module named babel", "12 passed"],
)


def asks_for_repetition(request: str) -> bool:
    return bool(_REPETITION_ASKED.search(request[:_OPENING_CHARS]))


def is_fair_wait(step: Step) -> bool:
    """For a call that waits. If it failed, it must have slept a while, or have met something that time may mend."""
    return not step.error or step.call.wait_seconds >= _NAP_SECONDS or _is_under_way(step.error_line)


def is_patient(step: Step, last_started: float, last_ended: float, repetition_asked: bool) -> bool:
    """Whether a call, made again straight after itself, came calmly enough to be polling."""
    may_pass = _is_under_way(step.error_line or step.output)
    if may_pass and repetition_asked:
        return True
    waiting_since = last_started if may_pass else step.call.at
    if not step.error and step.at - waiting_since >= PACE_SECONDS:
        return True
    pause = PACE_SECONDS if may_pass or repetition_asked else _UNEXPLAINED_PACE_SECONDS
    return step.call.at - last_ended >= pause


def _is_under_way(output: str) -> bool:
    """Whether an answer says that time alone may change it."""
    return bool(_UNDER_WAY.search(output[:_OPENING_CHARS]))
