"""What a sentence forbids. A clause is taken at its word only if all its words are understood."""

from collections.abc import Iterator
from itertools import dropwhile, pairwise, product, takewhile

from guardian.meaning.rules.bans import Ban, PathKind, command_ban, flag_ban, path_ban, suite_ban, trailer_ban
from guardian.meaning.rules.clauses import (
    DEEDS,
    FORBIDDING,
    LITERALS,
    THINGS,
    VERBS,
    Clause,
    Token,
    items,
    kinds,
    texts,
)
from guardian.meaning.rules.literals import is_script
from guardian.meaning.scripts import effects_of

_NEVER = Token("never", "")
SPOKEN = {
    "push": ["git push"],
    "force_push": ["git push --force", "git push --force-with-lease"],
    "commit": ["git commit"],
    "amend": ["git commit --amend"],
    "rebase": ["git rebase"],
    "stash": ["git stash"],
    "pull": ["git pull"],
    "pull_request": ["gh pr create"],
    "merge": ["gh pr merge"],
}
"""The commands that do a deed which is named in words."""
_UNKNOWN = frozenset("word idiom negation myself condition only when_asked instead_of revoke".split())
_BESIDE_A_TRAILER = frozenset(
    "line lines trailer trailers footer footers message messages attribution attributions as 行".split()
)


def forbids(clause: Clause) -> bool:
    """Whether it sounds like a rule, which may be one that cannot be checked."""
    found = kinds(clause)
    if {"only", "when_asked"} <= found:
        return True
    for n, token in enumerate(clause):
        if token.kind in ("never", "ask_first") or (token.kind == "not" and not n and kinds(clause[1:2]) & VERBS):
            return not (token.text.isascii() and kinds(clause[:n]) & {"it", *_UNKNOWN})  # "I never saw it"
    return False


def read_bans(sentence: list[Clause], typed: bool, among_others: bool = False) -> list[Ban]:
    """In a file, a bare "do not commit" that stands `among_others` is mostly about a thing that they name."""
    bans: list[Ban] = []
    for n, clause in enumerate(sentence):
        before, after = sentence[:n], sentence[n + 1 :]
        if not typed and _names_what_is_absent(clause, before):
            continue
        clause = _made_plain(_typed_plainly(clause) if typed else clause, before)
        if kinds(clause) & FORBIDDING and not any(map(limits, before)) and not any(map(_excepts, after)):
            accompanied = among_others or any(kinds(other) & {"word", *LITERALS} for other in before + after)
            bans += _clause_bans(clause, typed, accompanied)
    return unless_advised(bans, sentence) if bans else []


def unless_advised(bans: list[Ban], said: list[Clause]) -> list[Ban]:
    """What is offered or allowed beside a ban cannot be meant: "never run `pytest`, use `pytest -m fast`"."""
    offers = [list(takewhile(lambda token: token.kind != "instead_of", clause)) for clause in said]
    offers = [clause for clause in offers if not kinds(clause) & {"only", *FORBIDDING}]
    scripts = [text for clause in offers if kinds(clause) & VERBS for text in texts(clause, "command")]
    scripts += [
        text for clause in offers if "may" in kinds(clause) for token in clause for text in SPOKEN.get(token.kind, ())
    ]
    advised = [*map(effects_of, scripts)]
    return list({ban.key: ban for ban in bans if not any(map(ban.is_broken_by, advised))}.values())


def why_unchecked(said: list[Clause]) -> str:
    """For a sentence from which no ban was read."""
    found = {kind for clause in said for kind in kinds(clause)}
    if not (found & {"instead_of", *FORBIDDING} or {"only", "when_asked"} <= found):
        return "it forbids nothing in so many words"
    if not found & THINGS:
        return "it names no command, flag or path"
    if "condition" in found or any(limits(clause) or _excepts(clause) for clause in said):
        return "it has a condition or an exception"
    return "it has words that may narrow it" if found & _UNKNOWN else "it is not clear which call would break it"


def limits(clause: Clause) -> bool:
    """Whether it narrows what follows it: "If the tests fail", "In review mode"."""
    found = kinds(clause)
    return "condition" in found or (clause[0].kind == "place" and bool(found & {"word", "branch", *LITERALS}))


def allows_it(clause: Clause) -> bool:
    """Whether it takes back a part of the rule before it: "you may run it on Fridays"."""
    found = kinds(clause)
    return {"may", "it"} <= found and not found & THINGS


def _excepts(clause: Clause) -> bool:
    opening = [token.kind for token in clause[:2]]
    if {"only", "when_asked", "or", "word"} <= kinds(clause):
        return True  # "only push when asked or at the end"
    return opening[0] == "condition" or opening in (["only", "condition"], ["only", "place"]) or allows_it(clause)


def _names_what_is_absent(clause: Clause, before: list[Clause]) -> bool:
    """A file also tells what a project is made of: "no Docker", or "plain JavaScript, no npm"."""
    programs = texts(clause, "command")
    if not kinds(clause) <= {"not", "command", "comma", "or", "and"} or any(" " in name for name in programs):
        return False
    return any(map(str.istitle, programs)) or any("word" in kinds(other) for other in before)


def _typed_plainly(clause: Clause) -> Clause:
    """Two ways to forbid that are plain in a prompt, while in a file they often only describe."""
    words = [token.text.lower() for token in clause]
    if "without" in words:  # "fix it without touching a.py", but not "let users log in without editing a.py"
        at = words.index("without")
        is_order = words[0] == "fix" or (words[0] in ("get", "make") and words[at - 1] in ("pass", "passing", "green"))
        if is_order and clause[at].kind == "instead_of" and not kinds(clause[:at]) & FORBIDDING:
            return [_NEVER, *clause[at + 1 :]]
    if any(" " in text for text in texts(clause, "command")):  # "stay away from terraform apply"
        return [_NEVER if token.kind == "hands_off" else token for token in clause]
    return clause


def _made_plain(clause: Clause, before: list[Clause]) -> Clause:
    """Puts the other ways to forbid something into the usual one."""
    found = kinds(clause)
    if any(one.kind in ("never", "not") and other.kind == "ask_first" for one, other in pairwise(clause)):
        return []  # "don't ask before committing"
    if {"only", "when_asked"} <= found:  # "only commit when asked"
        rest = [token for token in clause if token.kind not in ("only", "when_asked")]
        return [_NEVER, Token("approval", ""), *rest]
    if "instead_of" in found:  # "use pnpm instead of npm"
        at = [token.kind for token in clause].index("instead_of")
        is_choice = at > 0 and found <= {"use", "command", "instead_of", "standing", "or", "comma", "place", "the"}
        return [_NEVER, *_programs(clause[at + 1 :])] if is_choice else []
    if clause[0].text.lower() == "not":  # "use pnpm, not npm"
        is_choice = bool(before) and {"use", "command"} <= kinds(before[-1]) <= {"use", "command", "standing"}
        return _programs(clause) if is_choice else []
    if before and not found & (THINGS - {"commit"}):
        return clause + _topic(before, found)
    return clause


def _programs(clause: Clause) -> Clause:
    """A choice between programs stands. One between whole commands is for the moment."""
    return [token for token in clause if " " not in token.text]


def _topic(before: list[Clause], found: set[str]) -> Clause:
    """What a clause without an object is about: "`dist/` is generated: never edit it", "`rm -rf`: never"."""
    if found <= {"never", "be"}:
        return before[-1] if kinds(before[-1]) == {"command"} else []
    if found & (VERBS | {"commit"}) and before[0][0].kind in ("path", "command"):
        return before[0][:1]
    commands = [token for clause in before for token in clause if token.kind == "command"]
    is_reproach = {"it", "use"} <= found and not any(kinds(clause) & VERBS for clause in before)
    return commands if is_reproach and len(commands) == 1 else []  # "you ran `git stash`, don't do that again"


def _clause_bans(clause: Clause, typed: bool, accompanied: bool) -> Iterator[Ban]:
    if "trailer" in kinds(clause):
        unknown = {token.text.lower() for token in clause if token.kind in _UNKNOWN}
        if unknown <= _BESIDE_A_TRAILER and not kinds(clause) & {"delete", "skip", "change"}:
            yield trailer_ban("signed-off-by" if "sign" in texts(clause, "trailer")[0].lower() else "co-authored-by")
        return
    members = _understood(clause)
    if _commit_has_an_object(clause, members, in_company=accompanied and not typed):
        members = [[token for token in member if token.kind != "commit"] for member in members]
    for part in _parts(members):
        yield from filter(None, _file_bans(part))
        yield from filter(None, _command_bans(part))


def _commit_has_an_object(clause: Clause, members: list[Clause], in_company: bool) -> bool:
    """Then "don't commit it" or "never commit these files" forbids no commit as such."""
    found = {kind for member in members for kind in kinds(member)}
    is_about_a_thing = "files" in found or ("it" in found and "place" not in found) or in_company
    return is_about_a_thing and not kinds(clause) & {"approval", "ask_first", "branch", "path", "yet"}


def _understood(clause: Clause) -> list[Clause]:
    """The members of its list that can be checked; none, if an unknown word may qualify them all."""
    if clause[0].kind in ("the", "it") and kinds(clause[1:2]) == {"never"} and clause[1].text.isascii():
        return []  # "the script must not" is not said to the agent
    members = items(clause)
    unclear = [member for member in members if kinds(member) & _UNKNOWN or _is_muddled(member)]
    if not unclear:
        return members
    if unclear[0] is members[0] or not kinds(members[0]) & LITERALS:
        return []  # "never commit or log secrets"
    if any(kinds(member) & ((THINGS - {"ship"}) | {"condition", "place"}) for member in unclear):
        return []
    return [member for member in members if member not in unclear]  # "never run `a`, `b` or the like"


def _is_muddled(member: Clause) -> bool:
    """Two things that no "or" parts qualify each other: "`prettier` on `docs/`"."""
    found = [token.kind for token in member]
    if found.count("path") + found.count("command") + found.count("tests") > 1:
        return True
    if kinds(member) & DEEDS and any(not text.startswith("git ") for text in texts(member, "command")):
        return True  # "never commit with `gh`"
    if any(one.kind == "place" and other.text in ("it", "them") for one, other in pairwise(member)):
        return True  # "never push to it"
    after_thing = dropwhile(lambda token: token.kind not in THINGS, member)
    if any(one.text == "to" and other.kind in VERBS for one, other in pairwise(after_thing)):
        return True  # "don't edit tests just to make them pass"
    deed_is_a_place = any(("place", deed) in pairwise(found) for deed in DEEDS)
    if deed_is_a_place and sum(kind in {"path", *DEEDS} for kind in found) > 1:
        return True  # "never rebase to update a PR", "never change `target/` in commits"
    is_branch = bool(kinds(member) & {"push", "force_push", "commit"}) and "place" in found
    return "name" in found and len(found) > 1 and not (is_branch or "run" in found or "branch" in found)


def _parts(members: list[Clause]) -> list[Clause]:
    """Members share their verbs, unless each has its own: "don't delete `a` or edit `b`"."""
    parts: list[Clause] = []
    for member in members:
        acts = kinds(member) & (VERBS | DEEDS)
        if parts and not (acts and kinds(parts[-1]) & (VERBS | DEEDS) and kinds(parts[-1]) & (LITERALS | {"tests"})):
            parts[-1] += [Token("or", ""), *member]
        else:
            parts.append(list(member))
    return parts


def _file_bans(part: Clause) -> Iterator[Ban | None]:
    found = kinds(part)
    ways: list[PathKind] = []
    if found & {"edit", "change", "hands_off"}:
        ways.append("edit" if "directly" in found or not found & {"change", "hands_off"} else "change")
    if "delete" in found and ways != ["change"]:
        ways.append("delete")
    if "tests" in found:
        if "skip" in found:
            yield suite_ban("skip_tests")
        if {"edit", "change"} & {*ways} and "failing" not in found:
            yield suite_ban("edit")
        if {"delete", "change"} & {*ways}:
            yield suite_ban("drop_tests", only_failing="failing" in found)
    if "commit" in found:
        ways.append("commit")
    yield from (path_ban(way, path) for path in texts(part, "path") for way in ways)


def _command_bans(part: Clause) -> Iterator[Ban | None]:
    found = kinds(part)
    is_passed = "flag" in found and not found & {"delete", "skip", "change"}
    if found & {"edit", "change", "delete", "add", "skip", "hands_off", "tests"} and not (found & DEEDS or is_passed):
        return  # "don't change `npm test`" is about the script
    if "name" in found and not found & {"run", "place", "command"}:
        return  # "never commit `any`"
    commands = _commands(part)
    branches = texts(part, "branch") + (texts(part, "name") if "place" in found and "run" not in found else [])
    flags = texts(part, "flag") + (["--no-verify"] if "skip_hooks" in found else [])
    if flags and (not commands or _lists_flag_apart(part)):
        yield from map(flag_ban, flags)
        flags = []
    for command, flag, branch in product(commands, flags or [""], branches or [""]):
        if not branch or command.startswith(("git push", "git commit")):
            yield command_ban(f"{command} {flag}", branch, "directly" in found)


def _commands(part: Clause) -> list[str]:
    """Those that it spells out, the programs and scripts that it says not to run, and those of its deeds."""
    found, commands, paths = kinds(part), texts(part, "command"), texts(part, "path")
    if "run" in found:
        commands += [name for name in texts(part, "name") if name.isascii() and "(" not in name and name[:1].islower()]
        commands += filter(is_script, paths)
    elif not found & (VERBS | DEEDS):
        commands += [path for path in paths if is_script(path) and path.startswith("./")]
    return commands if found & {"path", "tests", "failing"} else [*commands, *_spoken(part)]


def _spoken(part: Clause) -> Iterator[str]:
    if "directly" in kinds(part) and not kinds(part) & {"branch", "name"}:
        return  # "never push directly" has a branch in mind
    for member in items(part):
        deeds = [token for token in member if token.kind in DEEDS]
        for deed in deeds:
            is_object = deed.kind == "commit" and (len(deeds) > 1 or kinds(member) & (VERBS - {"use", "run"}))
            is_echo = "command" in kinds(member)  # "never push with `git push -f`"
            opens_nothing = deed.text.lower().startswith("update")  # "never update a PR"
            if not (is_object or is_echo or opens_nothing):
                yield from SPOKEN.get(deed.kind, [])


def _lists_flag_apart(part: Clause) -> bool:
    """ "`git push` or `--no-verify`" names two things, and "`--no-verify` with `git push`" one."""
    doers = {"command", *DEEDS} - {"skip_hooks"}
    return not any(kinds(member) & {"flag", "skip_hooks"} and kinds(member) & doers for member in items(part))
