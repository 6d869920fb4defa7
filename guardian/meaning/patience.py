"""Signs that doing one thing again and again is what the work needs."""

from functools import lru_cache

from guardian.meaning.cues import Cue, Cues

_OPENING_CHARS = 2000
_REPETITION_ASKED = Cues(
    Cue(
        r"(?:^|[.,;:!\n] ?|\b(?:and|then|please|to|you|now|just) )(?:poll|monitor|wait (?:for|until))\b",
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
    unlike=["add a monitor socket", "make it run 2 times faster", "check every file"],
)
_UNDER_WAY = Cues(
    Cue(r"refused|connect|unavailable|\b50[23]\b", "Connection refused", "HTTP 503"),
    Cue(r"timed[ _]out|not (?:yet|ready)", '{"timed_out": true}', "not ready"),
    Cue(r"pending|queued|waiting|in[ _]progress", "build pending", "status: in_progress"),
    Cue(r"\b(?:runn|start|build|process|deploy|creat|provision)ing\b", "job 7 is running", '{"state": "BUILDING"}'),
    unlike=["nothing to commit", "ImportError: no module named babel", "12 passed"],
)


@lru_cache(maxsize=1)  # several trackers ask it of each prompt
def asks_for_repetition(request: str) -> bool:
    return bool(_REPETITION_ASKED.search(request[:_OPENING_CHARS]))


def is_under_way(output: str) -> bool:
    """Whether an answer says that time alone may change it."""
    return bool(_UNDER_WAY.search(output[:_OPENING_CHARS]))
