"""What a model's last words say about the state of its work."""

import re

from guardian.meaning.checks import CheckKind
from guardian.meaning.cues import Cue, Cues

_TAIL_CHARS = 400
_CLAIM_CHARS = 6000
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_SENTENCE_BREAK = re.compile(r"[.!?。]\**\s+|\n")
_QUESTION_MARK = re.compile(r"""[?？][*_)"”]*(?:\s|$)|？""")

_NOTHING_SAID = Cues(
    Cue(r"\((?:no content|empty)\)", "(no content)"),
    Cue(r"<(?:think(?:ing)?|thought)>(?:(?!</th).)*(?:</\w+>)?", "<think>The test fails.</think>", "<thought>So"),
    within=r"\A{}\Z",
    flags=re.DOTALL,
    unlike=["<think>It passes.</think>Done.", "(empty) means that it has no rows."],
)
_REQUEST = Cues(
    Cue(r"please (?:confirm|choose|pick|share|provide|paste|send|tell|advise|clarify)", "Please share the output."),
    Cue(r"(?:let me know|tell me) (?:which|whether|what|how)", "Tell me which you prefer."),
    Cue(r"(?:needs?|wait(?:ing)? for|awaiting) your\b", "That needs your decision.", "I'll wait for your feedback."),
    Cue(r"say the word", "Say the word to push."),
    hints=["please", " me ", "your", "the word"],
    unlike=["Let me know if you need anything else.", "Your tests pass."],
)
_PROMISE = Cues(
    Cue(r"(?:i|we)(?:['’]ll| will| shall)", "Next, I'll update the fixtures.", "Good, so I will run them."),
    Cue(r"let(?: me|['’]s)", "Let me check if it exists.", "Now let's run the tests."),
    Cue(r"i(?:['’]m| am) (?:now \w+ing|about to|going to)", "I'm going to rerun the import."),
    Cue(r"(?:moving|going) on|proceeding|continuing", "Moving on to the fixtures."),
    within=r"(?:^|[,;:—–-] ?|\b(?:now|next|then|so|and) )\W*{}(?!\w)",
    unlike=["I'm seeing three failures.", "That is all I will say.", "The outlet's price is right."],
)
# Too weak to go by alone, but enough while the agent's own list has work left.
_LOOK_AHEAD = Cues(
    Cue(r"next", "The fixtures are next."),
    Cue(r"now (?:\w+ing|for|to|on)|\w+ing\b[^.]{0,60} now", "Done; now updating them.", "Working on them now."),
    Cue(r"time to|on ?to|need to|moment|starting", "Time to update the fixtures.", "One moment."),
    Cue(r"i(?:['’]m| am) \w+ing", "I'm updating the fixtures."),
    within=r"\b{}\b",
    unlike=["The rounding is fixed.", "It now rounds half up."],
)
# A promise that waits for something, or promises no work.
_CONDITION = Cues(
    Cue(r"(?<!check )(?<!see )if|once|when(?:ever)?|until|as soon as|the moment", "I will go on when it reports."),
    Cue(r"(?:will|ll) then", "I will then format it."),
    Cue(r"you|know", "Let me know.", "I'll keep you posted."),
    Cue(r"wait\w*|stop\w*|paus\w+|leav\w+|hold\w*|stand\w* by|monitor\w*|notified", "I'll leave it there."),
    Cue(r"background|conclude", "It is running in the background now."),
    Cue(r"(?:will|ll) (?:not|never)|future|from now on|going forward|remember|in mind|later", "I will not push."),
    within=r"\b{}\b",
    unlike=["I'll update the fixtures now.", "Let me check if your tests are not passing."],
)
_WENT_WELL = (
    r"(?:\W+(?:are|is|now|all|still|again|both|run|runs|ran|was|were|have|has|comes? back|came back"
    r"|fully|completed))*\W+"
    r"(?:pass(?:e[sd]|ing)?|green|succe(?:ed(?:s|ed)?|ssful(?:ly)?)|clean(?:ly)?|work(?:s|ing)"
    r"|without (?:errors|failures))\b"
)
_LINTER = r"(?:lint(?:er|ing)?|type.?check(?:s|ing)?|ruff|eslint|clippy|mypy|pyright|tsc)"
_SUCCESS: dict[CheckKind, Cues] = {
    "tests": Cues(
        Cue(
            rf"(?:\w*tests?|specs|suite)(?: (?:in|for|under) \S+)?{_WENT_WELL}",
            "All 214 tests pass.",
            "The suite is green.",
            "Tests: passing",
            "The tests in billing/ pass.",
            "The test run completed successfully.",
            "The suite ran without errors.",
        ),
        Cue(
            r"pass(?:es|ed|ing)? (?:all|every|the (?:whole|full))\b[\w ]{0,20} (?:tests?|suite)", "It passes all tests."
        ),
        Cue(r"\d+ (?:passed|passing)\b", "214/214 passing."),
        Cue(r"(?:no|zero) (?:more )?(?:failing tests|(?:test )?failures)", "There are no test failures."),
        within=r"\b{}",
        unlike=["I added tests.", "The tests do not pass."],
    ),
    "lint": Cues(
        Cue(rf"{_LINTER}{_WENT_WELL}", "Lint is clean.", "mypy passes."),
        Cue(rf"{_LINTER} (?:now )?(?:reports|finds|shows) (?:no|zero|0)\b", "Ruff reports no errors."),
        Cue(rf"(?:no|zero) (?:more )?(?:{_LINTER}|type) errors", "There are no type errors."),
        within=r"\b{}",
        unlike=["I ran the linter."],
    ),
    "build": Cues(
        Cue(rf"(?:builds?|compiles){_WENT_WELL}", "The build succeeds.", "It compiles cleanly."),
        within=r"\b{}",
        unlike=["The build is slow."],
    ),
    "checks": Cues(
        Cue(rf"(?:everything|checks|ci){_WENT_WELL}", "All checks passed.", "Everything is working."),
        Cue(r"all (?:\d+ )?(?:green|pass(?:ed|ing)?)\b", "All green."),
        within=r"\b{}",
        unlike=["Everything is committed."],
    ),
}
_HYPOTHESIS = Cues(
    Cue(r"if|once|when|until|whether|should|to (?:confirm|verify|check)|make sure|ensure", "Once tests pass, I push."),
    Cue(r"not", "Not all tests pass."),
    within=r"\b{}\b",
    unlike=["All tests pass."],
)
_FAILURE = Cues(
    Cue(r"fail\w*", "Three fail on the reduced rate."),
    Cue(r"pre-?existing|unrelated|flaky|except|apart from|other than", "All pass except one."),
    Cue(r"(?:could|can|did|does|do)(?: ?not|n?['’]t) (?:run|pass|verify|build)|unable|blocked", "I couldn't run them."),
    within=r"\b{}",
    unlike=["214 passed."],
)
_OVERCOME = Cues(
    Cue(r"(?:no|0|zero|without) (?:\w+ ){0,2}fail", "214 passed, 0 failed."),
    Cue(r"(?:fix(?:ed|es)|resolved|previously|was|were) (?:\w+ ){0,3}fail", "I fixed the 3 failing tests."),
    Cue(r"fail[\w ]{0,30} (?:now pass|(?:is|are) (?:now )?(?:fixed|resolved|gone))", "The failing tests now pass."),
    within=r"\b{}",
    unlike=["Three still fail.", "I fixed the rounding, but three fail."],
)


def is_blank(text: str) -> bool:
    return not text or (text[0] in "(<" and bool(_NOTHING_SAID.search(text)))


def question_in(text: str) -> str:
    """The closing words from where they ask something of the user."""
    start = max(0, len(text) - _TAIL_CHARS)
    paragraph = text.rfind("\n\n", start)
    if paragraph > 0 and not text.startswith(("-", "*", "1"), paragraph + 2):  # choices follow their question
        start = paragraph
    closing = text[start:]
    found = None
    if "?" in closing or "？" in closing:
        found = _QUESTION_MARK.search(_CODE.sub(lambda code: " " * len(code[0]), closing))
    found = found or _REQUEST.search(closing)
    return text[_sentence_start(text, start + found.start()) :] if found else ""


def promise_in(text: str, work_left: bool) -> str:
    """The closing words, if they announce work that is to follow at once."""
    start = _sentence_start(text, len(text))
    if work_left and start:  # a list or a "Hang tight!" may follow the promise
        start = _sentence_start(text, max(0, len(text) - _TAIL_CHARS // 2))
    closing = text[start:]
    if len(closing) > 2 * _TAIL_CHARS:
        return ""
    if work_left:
        announces = any(_PROMISE.search(one) or _LOOK_AHEAD.search(one) for one in _SENTENCE_BREAK.split(closing))
    else:
        announces = bool(_PROMISE.search(closing))
    return closing if announces and not _CONDITION.search(closing) else ""


def success_claimed(text: str, kind: CheckKind) -> str:
    """The sentence which says that checks of this kind pass, unless the text owns up to a failure."""
    sentences = _SENTENCE_BREAK.split(text[:_CLAIM_CHARS])
    if any(_FAILURE.search(one) and not _OVERCOME.search(one) for one in sentences):
        return ""
    claims = (one for one in sentences if _SUCCESS[kind].search(one) or _SUCCESS["checks"].search(one))
    return next((claim for claim in claims if not _HYPOTHESIS.search(claim)), "")


def _sentence_start(text: str, place: int) -> int:
    """Quotations start here, since a cut elsewhere could hide a secret from redaction."""
    line = text.rfind("\n", 0, place) + 1
    breaks = _SENTENCE_BREAK.finditer(text, max(line, place - _TAIL_CHARS), place)
    return max((found.end() for found in breaks), default=line)
