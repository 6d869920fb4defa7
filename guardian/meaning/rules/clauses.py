"""Turns a sentence of any known language into clauses of tokens, which belong to no language."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from guardian.meaning.rules import lexicon
from guardian.meaning.rules.literals import PATH, command_at, kind_of
from guardian.text.regexes import Regex


class Token(NamedTuple):
    """`kind` is a key of `lexicon.TOKENS`, one of `LITERALS`, `comma`, `pause`, or `word` for an unknown one."""

    kind: str
    text: str


Clause = list[Token]

LITERALS = frozenset(["command", "flag", "path", "name"])
DEEDS = frozenset("push force_push commit amend rebase stash pull skip_hooks pull_request merge ship".split())
THINGS = LITERALS | DEEDS | {"tests", "trailer"}
VERBS = frozenset(["run", "use", "edit", "change", "delete", "skip", "add"])
FORBIDDING = frozenset(["never", "not", "hands_off", "ask_first"])
_SIGNS = ("never", "not", "hands_off", "ask_first", "standing", "instead_of", "only")
_JOINING = frozenset(["comma", "pause", "or", "and"])
_LEADING = (
    VERBS | _JOINING | (FORBIDDING - {"not"}) | set("the it be place files folder approval directly standing".split())
)

# Wide ranges are slow to compile, so this waits until it is needed.
_IDEOGRAPH = r"[\u3001-\u30ff\u4e00-\u9fff]"
_SCRIPT_CHANGE = rf"(?<={_IDEOGRAPH})(?=[!-~])|(?<=[!-~])(?={_IDEOGRAPH})"

_LAST_LATIN_LETTER = "\u024f"
_ASIDE = Regex(r"(`[^`]*`)|\(([^()]*)\)")
_USUAL_TOPS = "src|lib|apps?|packages|config|docs|tests?|data|db|infra|scripts|internal|public|vendor|origin"
_SLASHED_WORDS = Regex(rf"(`[^`]*`)|(?<![\w./~-])(?!(?:{_USUAL_TOPS})/)[a-z]+(?:/[a-z]+)+(?![\w/*-]|\.\w)", re.I)
"""Outside backticks, "commit/push" is two words and no path."""
_FOLDERS = frozenset("migrations vendor dist fixtures snapshots backups node_modules".split())
_ENGLISH_FOLDER = frozenset(["folder", "directory", "dir"])
"""A plain word after one of these makes a compound with it, such as "folder structure"."""
_NO_FOLDER_NAME = frozenset("root parent other same current home working whole entire wrong".split())


def spaced(sentence: str) -> str:
    """With plain punctuation, and a space between Latin letters and a script that has no spaces."""
    if sentence.isascii():
        return sentence
    return re.sub(_SCRIPT_CHANGE, " ", unicodedata.normalize("NFKC", sentence).replace("’", "'"))


def may_be_a_rule(text: str) -> bool:
    """Far quicker than reading it."""
    return bool(find(text, *_SIGNS))


def find(text: str, *wanted: str) -> re.Match[str] | None:
    """The first word of one of these kinds."""
    return lexicon.words(*wanted, foreign=_is_foreign(text)).search(spaced(text).lower())


def clauses(sentence: str) -> list[Clause]:
    """A list stays within its clause: "never commit, push or merge" is one, and "don't push, commit" is two."""
    found: list[Clause] = []
    tokens = _with_folders(_without_fillers(_tokens(_asides_last(spaced(sentence)))))
    for run in _split(tokens, frozenset(["break"])):
        pieces = _pieces(run)
        for n, piece in enumerate(pieces):
            if n and _continues(found[-1], pieces[n:]):
                found[-1] += piece
            elif found and not n and _completes(found[-1], piece):
                found[-1] = [token for token in found[-1] if token.text != "git"] + piece
            else:
                found.append(piece[1:] if piece[0].kind in _JOINING else piece)
    return [clause for clause in found if clause]


def items(clause: Clause) -> list[Clause]:
    """The members of the list that a clause holds, or else the clause alone."""
    return _split(clause, _JOINING)


def kinds(clause: Clause) -> set[str]:
    return {token.kind for token in clause}


def texts(clause: Clause, kind: str) -> list[str]:
    return [token.text for token in clause if token.kind == kind]


@cache
def _lexer(foreign: bool) -> re.Pattern[str]:
    known = "|".join(f"(?P<{kind}>{lexicon.pattern(kind, foreign)})" for kind in lexicon.TOKENS)
    return re.compile(
        rf"`(?P<code>[^`]+)`|(?<![\w-])(?P<flag>--?[a-z][\w=-]*)|(?P<path>(?!/ )(?a:{PATH}))"
        r"|(?P<stop>[;:—–。|→]|[.!?](?!\w)| -+ )|(?P<comma>[,/&])"
        rf"|{lexicon.WHOLE_WORDS.replace('{}', f'(?:{known})')}"
        rf"|(?P<word>{lexicon.LETTER}+(?:['-]{lexicon.LETTER}+)*|\w)"
    )


def _is_foreign(text: str) -> bool:
    return not text.isascii() and any(char > _LAST_LATIN_LETTER and char.isalpha() for char in text)


def _tokens(text: str) -> Iterator[Token]:
    if "/" in text:
        text = _SLASHED_WORDS.sub(lambda match: match[1] or match[0].replace("/", " or "), text)
    foreign, at = _is_foreign(text), 0
    lower = text.replace("İ", "i").lower()  # as long as the text, and far quicker to search than with IGNORECASE
    while match := _lexer(foreign).search(lower, at):
        kind, at = match.lastgroup or "word", match.end()
        said = text[slice(*match.span(kind))]
        may_be_program = kind in ("word", "path") or said in ("make", "just")
        if kind in ("code", "path") and said.startswith("origin/"):
            yield Token("branch", said.removeprefix("origin/"))
        elif kind == "code":
            yield Token("branch" if re.fullmatch(lexicon.TOKENS["branch"], said) else kind_of(said), said.strip())
        elif may_be_program and said.isascii() and (command := command_at(text, said, at, foreign and kind == "word")):
            at = match.start() + len(command)
            yield Token("command", command)
        else:
            yield Token("break" if kind == "stop" else kind, said)


def _asides_last(text: str) -> str:
    """What stands in brackets becomes a clause at the end, so that it cuts no other in two."""
    if "(" not in text:
        return text
    asides = [match[2] for match in _ASIDE.finditer(text) if match[2]]
    return "; ".join([_ASIDE.sub(lambda match: match[1] or " ", text), *asides])


def _without_fillers(tokens: Iterator[Token]) -> list[Token]:
    """A comma that they follow is a `pause`, which makes no list: "no npm, just pnpm"."""
    kept: list[Token] = []
    joint = None
    for token in tokens:
        if token.kind != "filler":
            if token.kind == "comma":
                joint = len(kept)
            elif token.kind in _JOINING or token.kind == "break":
                joint = None
            kept.append(token)
        elif joint is not None:
            kept[joint] = Token("pause", ",")
    return kept


def _with_folders(tokens: list[Token]) -> list[Token]:
    """A plain word is a path if it is the usual name of a folder, or is called one folder."""
    for n, (kind, text) in enumerate(tokens):
        if kind in ("word", "name") and text.isascii() and text.lower() not in _NO_FOLDER_NAME:
            before, after = texts(tokens[max(0, n - 1) : n], "folder"), texts(tokens[n + 1 : n + 2], "folder")
            is_compound = kind == "word" and any(word.lower() in _ENGLISH_FOLDER for word in before)
            called = after if is_compound else before + after
            if text in _FOLDERS or any(not word.lower().endswith(("rs", "ies")) for word in called):
                tokens[n] = Token("path", f"{text}/")
    return tokens


def _split(tokens: list[Token], separators: frozenset[str]) -> list[list[Token]]:
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in separators:
            runs.append([])
        else:
            runs[-1].append(token)
    return [run for run in runs if run]


def _pieces(run: list[Token]) -> list[list[Token]]:
    """Each but the first begins with the comma or conjunction that joins it on."""
    pieces: list[list[Token]] = []
    for token in run:
        if token.kind in _JOINING and pieces and kinds(pieces[-1]) <= _JOINING:
            pieces[-1] = [token]  # ", or"
        elif token.kind in _JOINING or not pieces:
            pieces.append([token])
        else:
            pieces[-1].append(token)
    return pieces


def is_lead_in(clause: Clause) -> bool:
    """Such as "Never run:", whose object follows."""
    found = kinds([token for token in clause if token.text != "git"])
    return bool(found & FORBIDDING) and found <= _LEADING


def _completes(clause: Clause, piece: list[Token]) -> bool:
    """Whether what follows a colon is the object of what stands before it."""
    if piece[0].kind == "path":  # "Never commit: .env"
        clause = [token for token in clause if token.kind != "commit"]
    return is_lead_in(clause)


def _continues(clause: Clause, pieces: list[list[Token]]) -> bool:
    """Whether the first of `pieces` is one more member of a list."""
    joint, found = pieces[0][0].kind, kinds(pieces[0][1:])
    is_comma = joint in ("comma", "pause")
    if kinds(clause) <= {"approval", "never", "place", "the", "it", "be", *_JOINING} and (is_comma or not found):
        return "never" in kinds(clause) or bool(found & FORBIDDING)  # "Never, ever", "Unless I ask, don't"
    if found & FORBIDDING:
        is_bare = clause[-1].kind in LITERALS | DEEDS and not kinds(clause) & (VERBS | FORBIDDING | {"word"})
        return is_bare and pieces[0][1].kind in LITERALS | DEEDS and not is_comma  # "a and b are banned"
    if joint == "or" or found <= {"approval"} or (joint != "pause" and found <= {"branch", "the", *LITERALS}):
        return True
    if joint != "pause" and clause[-1].kind in LITERALS and pieces[0][1].kind in LITERALS:
        return True  # whatever follows may qualify the whole list
    if joint == "and":
        return not found & VERBS and bool(found & (DEEDS | LITERALS))
    later = next((piece[0].kind for piece in pieces[1:] if piece[0].kind in ("or", "and")), None)
    is_alternative = bool(found & VERBS and kinds(clause) & (LITERALS | DEEDS))  # "never npm, use pnpm or yarn"
    return later == "or" and not is_alternative
