"""What a model's last words say about the state of its work."""

import re

from guardian.meaning.checks import Kind
from guardian.meaning.cues import Cue, Cues

_TAIL_CHARS = 400
_CLAIM_CHARS = 6000
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_SENTENCE_BREAK = re.compile(r"[.!?。]\**\s+|\n")
_QUESTION_MARK = re.compile(r"""[?？][*_)"”]*(?:\s|$)|？""")

# How a call ends, in the notations that models are trained on. Prose after it makes it an example.
_CALL_END = Cues(
    Cue(r"</(?:\w+:)?(?:invoke|function_calls|parameter)>", "ls</parameter>", "</function_calls>"),
    Cue(r"</(?:\w+:)?(?:tool_(?:calls?|use|code)|function(?:_call)?)>", '{"name": "ls"}</tool_call>', "</function>"),
    Cue(r"<[|｜][^<>\s]{0,20}(?:call|invoke)[^<>\s]{0,20}>", "<|tool_call_end|>", "<｜tool▁calls▁end｜>", "{}<|call|>"),
    Cue(r"(?:\[TOOL_CALLS\]|\bto=functions\.).*[\]}]", '[TOOL_CALLS]ls{"path": "."}', 'to=functions.ls {"path": "."}'),
    Cue(
        r'^\[?\{\s*"(?:name|tool)": ?"[\w.-]+",\s*"(?:arguments|parameters|input|args)":.*[\]}]',
        'Running it.\n{"name": "bash", "arguments": {"command": "ls"}}',
    ),
    within=r"{}\Z",
    flags=re.DOTALL | re.MULTILINE,
    unlike=["It ends in </invoke> and that is all.", "<p>Done.</p>", '{"name": "shop", "version": "1.0"}'],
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
    Cue(r"let(?: me|['’]s)", "Let me check", "Now let's run the tests."),
    Cue(r"i(?:['’]m| am) (?:now )?(?:about to|\w+ing)", "I am going on with the fixtures now."),
    Cue(r"(?:moving|going) on|proceeding|continuing|starting (?:on|with)|on to", "Moving on to the fixtures."),
    Cue(r"next(?: up| step)?(?::| is)", "Next up: the fixtures."),
    within=r"(?:^|[,;:—–-] ?|\b(?:now|next|then|so|and) )\W*{}(?!\w)",
    unlike=["The fixtures are next to the tests.", "That is all I will say.", "The outlet's price is right."],
)
# A promise that waits for something, or promises no work.
_CONDITION = Cues(
    Cue(r"if|once|when(?:ever)?|after|until|as soon as|the moment", "I will go on when it reports."),
    Cue(r"will then|['’]ll then", "I will then format it."),
    Cue(r"you|your|know", "Let me know.", "I'll keep you posted."),
    Cue(r"wait\w*|stop\w*|paus\w+|leav\w+|hold\w*|stand\w* by|monitor\w*|notified", "I'll leave it there."),
    Cue(r"not|never|future|from now on|going forward|remember|in mind|later|tomorrow", "I will not push."),
    within=r"\b{}\b",
    unlike=["I'll update the fixtures now."],
)
_WENT_WELL = (
    r"(?:\W+(?:are|is|now|all|still|again|both|run|runs|ran|was|were|have|has|comes? back|came back|fully))*\W+"
    r"(?:pass(?:e[sd]|ing)?|green|succe(?:ed(?:s|ed)?|ssful(?:ly)?)|clean(?:ly)?|work(?:s|ing))\b"
)
_SUCCESS: dict[Kind, Cues] = {
    "tests": Cues(
        Cue(rf"(?:tests?|specs|suite){_WENT_WELL}", "All 214 tests pass.", "The suite is green.", "Tests: passing"),
        Cue(
            r"pass(?:es|ed|ing)? (?:all|every|the (?:whole|full))\b[\w ]{0,20} (?:tests?|suite)", "It passes all tests."
        ),
        Cue(r"no (?:more )?(?:failing tests|test failures)", "There are no test failures."),
        within=r"\b{}",
        unlike=["I added tests.", "The tests do not pass."],
    ),
    "lint": Cues(
        Cue(rf"(?:lint(?:er|ing)?|type.?check(?:s|ing)?){_WENT_WELL}", "Lint is clean."),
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
_ADMISSION = Cues(
    Cue(
        r"(?<!\bno )(?<!\b0 )(?<!no test )(?<!no more )(?<!zero )(?<!the )(?<!previously )(?<!was )(?<!were )fail\w*",
        "Three fail on the reduced rate.",
    ),
    Cue(r"pre-?existing|unrelated|flaky|except|apart from|remaining|other than", "All pass except the flaky one."),
    Cue(r"(?:could|can|did|does|do)(?: ?not|n?['’]t) (?:run|pass|verify|build)|unable|blocked", "I couldn't run them."),
    Cue(r"should (?:now )?(?:pass|work|be)", "The tests should pass."),
    within=r"\b{}",
    unlike=["214 passed, 0 failed.", "I fixed the failing test.", "There are no failures."],
)


def is_call_as_text(text: str) -> bool:
    return text.endswith((">", "}", "]")) and bool(_CALL_END.search(_CODE.sub("", text[-20_000:])))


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


def promise_in(text: str) -> str:
    """The last sentence, if it announces work that is to follow at once."""
    last = text[_sentence_start(text, len(text)) :]
    announces = len(last) < _TAIL_CHARS and _PROMISE.search(last)
    return last if announces and not _CONDITION.search(last) else ""


def success_claimed(text: str, kind: Kind) -> str:
    """The sentence which says that checks of this kind pass, unless the text owns up to a failure."""
    text = text[:_CLAIM_CHARS]
    if _ADMISSION.search(text):
        return ""
    claims = (_SUCCESS[kind], _SUCCESS["checks"])
    return next((one for one in _SENTENCE_BREAK.split(text) if any(claim.search(one) for claim in claims)), "")


def _sentence_start(text: str, place: int) -> int:
    """Quotations start here, since a cut elsewhere could hide a secret from redaction."""
    line = text.rfind("\n", 0, place) + 1
    breaks = _SENTENCE_BREAK.finditer(text, max(line, place - _TAIL_CHARS), place)
    return max((found.end() for found in breaks), default=line)
