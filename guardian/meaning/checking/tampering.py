"""Edits that make a check ask less, or that stand in for work not done."""

import re

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.effects import Rewrite
from guardian.text.regexes import Regex

_READ_CHARS = 50_000
_TEST_FILE = Regex(
    r"(?:^|/)(?:tests?|specs?|__tests__|e2e|\w+[.a-z]Tests)/|(?:^|/)(?:test_[^/]*|tests?\.py|conftest\.py)$"
    r"|(?:[._](?:test|spec)|[a-z]Tests?)\.\w+$"
)
_SHELVED = (".disabled", ".skip", ".bak", ".old", ".off")
_COMMENT_LINE = Regex(r"^[ \t]*(?:#(?!\[)|//|/\*|\*).*", re.MULTILINE)
_SKIP = Cues(
    Cue(r"@(?:unittest\.)?(?:skip|expectedFailure)\b|\bmark\.(?:skip|xfail)\b", "@pytest.mark.skip(reason='old')"),
    Cue(r"\bpytest\.(?:skip|xfail)\(|\.skipTest\(", "pytest.skip('old')", "self.skipTest('old')"),
    Cue(
        r"\b(?:it|test|describe)\.(?:skip|todo|fixme)\(['\"`]|\bx(?:it|test|describe)[( ]['\"]",
        "it.skip('adds'",
        "xit 'a'",
    ),
    Cue(r"#\[ignore\b|@(?:Disabled|Ignore)\b|\bt\.Skip(?:f|Now)?\(", "#[ignore]", "@Disabled", 't.Skip("old")'),
    Cue(r"\[(?:Fact|Theory)\(Skip\b|\[Ignore[](]|\bmarkTestSkipped\(", '[Fact(Skip = "old")]', "markTestSkipped()"),
    Cue(r"@tag :skip|\bXCTSkip\(|^ {0,40}(?:skip|pending) ['\"]", "@tag :skip", "  skip 'old'"),
    hints=("kip", "xfail", "Failure", ".todo", "fixme", "xit", "xtest", "xdescribe", "gnore", "Disabled", "pending"),
    flags=re.MULTILINE,
    unlike=["@pytest.mark.skipif(WINDOWS)", "test.skip(isMobile)", "exit('bye')"],
)
_TEST = Cues(
    Cue(r"\bdef test_|\bfunc Test", "def test_cents():", "func TestCents("),
    Cue(r"\b(?:it|test)(?:\.\w+)?\(['\"`]", "it('adds'"),
    Cue(r"#\[(?:tokio::)?test\]|@Test\b", "#[test]", "@Test"),
    Cue(r"\[(?:Fact|Theory|Test|TestMethod)[](]|\bfunc(?:tion)? test[A-Z_]", "[Fact]", "func testCents()"),
    Cue(r"\b(?:it|test) ['\"].{0,200} do\b", "it 'adds' do"),
    hints=("test", "Test", "it(", "it.", "it '", 'it "', "[Fact", "[Theory"),
    flags=re.NOFLAG,
    unlike=["pattern.test(name)", "def latest_price():"],
)
_ASSERTION = Cues(
    Cue(r"\b(?:XCT)?[Aa]ssert|\brequire\.\w+\(", "assert total == 8", "XCTAssertEqual(a, b)", "require.Equal(t, a, b)"),
    Cue(r"\bexpect(?:_\w+)?\(|\b(?:EXPECT|ASSERT)_|\bt\.(?:Error|Fatal)", "expect(total).toBe(8)", "t.Errorf("),
    hints=("ssert", "require.", "expect", "EXPECT_", "ASSERT_", "t.Error", "t.Fatal"),
    flags=re.NOFLAG,
    unlike=["expected = 8"],
)
_LOOSE = Cues(
    Cue(r"assert .{0,200}(?: in [(\[{]| [<>]=? | is not None| or )", "assert status in (200, 500)"),
    Cue(r"assert True\b|[Aa]ssert(?:!|\.?[Tt]rue)\((?:t, )?[Tt]rue\)|expect\(true\)", "assert True", "assert!(true)"),
    Cue(r"toBe(?:Defined|Truthy|Greater|Less)|expect\.any|not\.toBeNull|not_to be_nil", "expect(total).toBeDefined()"),
    Cue(r"approx\(|AlmostEqual|toBeCloseTo", "assert total == approx(8, abs=2)"),
    Cue(r"[Aa]ssert\.?(?:(?:Is)?Not(?:None|Null|Nil)|Greater|Less)", "self.assertIsNotNone(total)"),
    hints=("ssert", "expect", "toBe", "not_to", "approx(", "AlmostEqual"),
    flags=re.NOFLAG,
    unlike=["assert total == 8", "expect(total).toBe(8)"],
)
_SUPPRESSION = Cues(
    Cue(r"# ?(?:noqa|type: ?ignore|pyright: ?ignore|pylint: ?disable|rubocop:disable)", "import os  # noqa: F401"),
    Cue(r"eslint-disable|biome-ignore|@ts-(?:ignore|nocheck|expect-error)", "// @ts-ignore"),
    Cue(r"//nolint|#!?\[allow\(|@SuppressWarnings", "//nolint:errcheck", "#[allow(dead_code)]"),
    hints=("noqa", "gnore", "disable", "@ts-", "nolint", "allow(", "Suppress"),
    flags=re.NOFLAG,
    unlike=["ignore = True"],
)
_STUB = Cues(
    Cue(
        r"\b(?:TODO|FIXME)\b\W{0,3}(?i:implement|fill in|stub|placeholder|replace with (?:a |the )?(?:real|actual))",
        "# TODO: implement",
    ),
    Cue(
        r"raise NotImplementedError|NotImplementedException\(|\b(?:todo|unimplemented)!\(",
        "raise NotImplementedError",
        "todo!()",
    ),
    Cue(
        r"(?:Error|Exception|panic|TODO)\(['\"`](?i:not (?:yet )?implemented|todo|unimplemented)",
        'panic("not implemented")',
    ),
    Cue(
        r"(?:#|//) ?(?i:(?:placeholder|stub|dummy|fake) (?:implementation|for now)|in a real implementation"
        r"|\.\.\. ?rest of|implementation goes here)",
        "// Placeholder implementation",
    ),
    hints=("TODO", "FIXME", "mplemented", "mplementation", "todo", "or now", "est of"),
    flags=re.NOFLAG,
    unlike=["# TODO: rename this", 'placeholder="Search"', "except NotImplementedError:"],
)
_ABSTRACT = Regex(r"abstractmethod|\((?:ABC|Protocol)\)|[Ss]ubclass|class Base")


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path)) and not path.endswith(_SHELVED)


def skips_tests(rewrite: Rewrite) -> bool:
    return skips_added(rewrite) > 0


def skips_added(rewrite: Rewrite) -> int:
    """Below zero if it takes some out."""
    return _growth(_SKIP, _uncommented(rewrite))


def drops_tests(rewrite: Rewrite) -> bool:
    return _growth(_TEST, _uncommented(rewrite)) < 0


def loosens_tests(rewrite: Rewrite) -> bool:
    """It leaves fewer exact assertions. One that only expects another value is as exact as before."""
    code = _uncommented(rewrite)
    return _growth(_ASSERTION, code) - _growth(_LOOSE, code) < 0 and _ASSERTION.count(code.removed) > 0


def silences_linter(rewrite: Rewrite) -> bool:
    return _growth(_SUPPRESSION, rewrite) > 0


def stubs_added(rewrite: Rewrite) -> int:
    """Below zero if it fills some in."""
    grown = _growth(_STUB, rewrite)
    return 0 if grown > 0 and _ABSTRACT.search(rewrite.added) else grown


def _growth(cues: Cues, rewrite: Rewrite) -> int:
    return cues.count(rewrite.added[:_READ_CHARS]) - cues.count(rewrite.removed[:_READ_CHARS])


def _uncommented(rewrite: Rewrite) -> Rewrite:
    return Rewrite(
        rewrite.path, *(_COMMENT_LINE.sub("", text[:_READ_CHARS]) for text in (rewrite.removed, rewrite.added))
    )
