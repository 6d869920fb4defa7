"""Texts that, repeated at length, make a careless regular expression take for ever."""

from tests.talk import Talk

HOSTILE = [
    *"a1/.-=\"'`\\<([*_@$é",
    *("1 - ", "Jan 1 ", "a b]: ", "exit "),
    *(" ", "\n", "\t", "a ", "a/", "a.", "1.", "1:", "a1", "aA1", "0f", "x=", "- ", ". ", ", ", "../"),
    *("<<a\n", "```", "`a ", "<ide_x ", "bash -c '", "sudo ", "$(", "git -C a ", "sleep 1;", "mysql ", " --a"),
    *("never ", "never run a, ", "don't edit a/", "still ", "check ", "i ", "the a ", "use a ", "please "),
    *("password ", "key is ", "token=", "://a", "sk-", "-----BEGIN ", "\x1b[", "\x1b]", "error ", "id ", "tmp"),
    *("scripts/", "/SKILL.md", "resets ", "*** Add File: ", "a::a ", "a ... "),
]


def everywhere(text):
    talk = Talk("Never run git push. Do not edit prod.yaml.").user(text).user(text[:1400]).user(text[:290])
    talk.add("skill", name=text, path=text, text=text).read(text, text).edit(text)
    for code in (0, 0, 1, 1, 1):
        talk.sh(text, text, code)
    return talk.sh("make | tail", text).compact(summary=text).add("api_error", text=text).say(text).user("yes")
