"""What a reply says of how its checks came out."""

from guardian.meaning.checking.signs import CheckKind
from guardian.meaning.cues import Cue, Cues
from guardian.text import prose
from guardian.text.regexes import Regex

_READ_CHARS = 6000
_GOOD_NEWS = Regex(r"pass|green|succe|clean|work[si]|errors|failures|failing tests|(?:reports|finds|shows) [nz0]")
_WENT_WELL = (
    r"(?:\W+(?:are|is|now|all|still|again|both|run|runs|ran|was|were|have|has|comes? back|came back"
    r"|fully|completed))*\W+"
    r"(?:pass(?:e[sd]|ing)?|green|succe(?:ed(?:s|ed)?|ssful(?:ly)?)|clean(?:ly)?|work(?:s|ing)"
    r"|without (?:errors|failures))\b"
)
_LINTER = r"(?:lint(?:er|ing)?|ruff|eslint|clippy|biome|rubocop|vet)"
_TYPE_CHECKER = r"(?:type.?check(?:s|er|ing)?|types|mypy|pyright|tsc)"
_FINDS_NOTHING = r" (?:now )?(?:reports|finds|shows) (?:no|zero|0)\b"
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
    "types": Cues(
        Cue(rf"{_TYPE_CHECKER}(?:{_WENT_WELL}|{_FINDS_NOTHING})", "mypy passes.", "The type check passes."),
        Cue(rf"(?:no|zero) (?:more )?(?:{_TYPE_CHECKER}|type) errors", "There are no type errors."),
        within=r"\b{}",
        unlike=["I ran mypy."],
    ),
    "lint": Cues(
        Cue(rf"{_LINTER}(?:{_WENT_WELL}|{_FINDS_NOTHING})", "Lint is clean.", "Ruff reports no errors."),
        Cue(rf"(?:no|zero) (?:more )?{_LINTER} errors", "There are no lint errors."),
        within=r"\b{}",
        unlike=["I ran the linter."],
    ),
    "ci": Cues(
        Cue(rf"(?:ci|pipeline){_WENT_WELL}", "CI is green."),
        within=r"\b{}",
        unlike=["CI is running."],
    ),
    "build": Cues(
        Cue(rf"(?:builds?|compiles){_WENT_WELL}", "The build succeeds.", "It compiles cleanly."),
        within=r"\b{}",
        unlike=["The build is slow."],
    ),
    "checks": Cues(
        Cue(rf"(?:everything|checks){_WENT_WELL}", "All checks passed.", "Everything is working."),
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


def claims_in(text: str) -> dict[CheckKind, str]:
    """The sentence which says that checks of a kind pass. A text that owns up to a failure has none."""
    text = text[:_READ_CHARS]
    if not _GOOD_NEWS.search(text.lower()):
        return {}
    said = [one for one in prose.split(text) if _GOOD_NEWS.search(one.lower()) and not _HYPOTHESIS.search(one)]
    claims = {kind: one for one in reversed(said) for kind, cues in _SUCCESS.items() if cues.search(one)}
    if "test" in claims.get("checks", "").lower():  # as in "25 tests, all passing"
        claims["tests"] = claims.pop("checks")
    return {} if claims and admits_failure(text) else claims


def admits_failure(text: str) -> bool:
    return any(_FAILURE.search(one) and not _OVERCOME.search(one) for one in prose.split(text[:_READ_CHARS]))
