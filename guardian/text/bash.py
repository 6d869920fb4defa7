"""Reads a shell script as the simple commands in it. Nothing is ever executed.

The grammar nests lists, pipelines and redirections otherwise than bash does, so the tree is read flat, in the
script's own order: an operator or a redirection belongs to the statement before it.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from guardian.text.regexes import Regex

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

Operator = Literal["|", "&&", "||", ";", "&", ""]

# What lies beyond these is not read. The parser takes quadratic time to recover from errors.
MAX_CHARS = 6000
MAX_COMMANDS = 200
MAX_DEPTH = 12
_MAX_CHARS_WITH_DOCUMENTS = 200_000

_OPERATORS: dict[str, Operator] = {"|": "|", "|&": "|", "&&": "&&", "||": "||", ";": ";", "&": "&"}
_SUBSTITUTIONS = ("command_substitution", "process_substitution")
_BLOCKS = ("subshell", "compound_statement")
_STATUS_LOST = frozenset(
    "if_statement while_statement for_statement c_style_for_statement case_statement negated_command"
    " function_definition".split()
)
_PLAIN = Regex(r"[\w ./:,@%+*~-]*")
_VARIABLE = Regex(r"\$(?:(\w+)|\{(\w+)\})")
_ESCAPE = Regex(r"\\(.)", re.DOTALL)
_QUOTED_ESCAPE = Regex(r"""\\(["\\$`])""")
_DOCUMENT = Regex(
    r"""(?P<opening><<(?<!<<<)-? ?["'\\]?(?P<end>[A-Za-z_]\w{0,40}+).{0,500}+\n)"""
    r"""(?P<text>(?:.*+\n?)*?)(?=\t*(?P=end)\r?$|\Z)""",
    re.MULTILINE,
)
_VALUE_CHARS = 500


class Redirect(Struct, frozen=True):
    path: str
    appends: bool
    is_stdout: bool


class Command(Struct):
    words: list[str]
    """Without their quotes, and with the variables that the script itself has set filled in."""
    folder: str = ""
    """Where `cd` has led."""
    env: dict[str, str] = {}
    redirects: list[Redirect] = []
    stdin: str = ""
    """The text of a here-document."""
    then: Operator = ""
    hidden: bool = False
    """If it failed, the script's exit status might not show it."""
    background: bool = False


def commands(script: str, folder: str = "") -> list[Command]:
    script, documents = _without_documents(script) if len(script) > MAX_CHARS else (script, {})
    source = script[:MAX_CHARS].encode("utf-8", "replace")
    found = _Block(source, _Shell(folder), depth=0).read(_parser().parse(source).root_node)[:MAX_COMMANDS]
    for command in found:
        command.stdin = documents.get(command.stdin, command.stdin)
    return found


def _without_documents(script: str) -> tuple[str, dict[str, str]]:
    """Puts a short line in place of each here-document's text, so that the commands after it are within the limit."""
    documents: dict[str, str] = {}

    def set_aside(document: re.Match[str]) -> str:
        stand_in = f"document-{len(documents)}\n"
        documents[stand_in] = document["text"]
        return document["opening"] + stand_in

    return _DOCUMENT.sub(set_aside, script[:_MAX_CHARS_WITH_DOCUMENTS]), documents


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


class _Shell(Struct):
    """What earlier commands have set."""

    folder: str
    variables: dict[str, str] = {}
    exported: dict[str, str] = {}
    errexit: bool = False
    pipefail: bool = False

    def subshell(self) -> "_Shell":
        return _Shell(self.folder, dict(self.variables), dict(self.exported), self.errexit, self.pipefail)

    def obey(self, program: str, words: list[str]) -> None:
        if program in ("cd", "pushd"):
            self.folder = joined(self.folder, words[-1] if words else "~")
        elif program == "popd":
            self.folder = ""
        elif program == "set" and words:
            turns_on = words[0].startswith("-")
            self.errexit = turns_on if "e" in words[0] else self.errexit
            self.pipefail = turns_on if "pipefail" in words else self.pipefail


def joined(folder: str, path: str) -> str:
    """Where a path leads from a folder. Unless it begins at the root, at home or in a variable, it is relative."""
    if path == "-":
        return ""
    return path if not folder or path.startswith(("~", "$")) else posixpath.join(folder, path)


class _Block:
    """One sequence of statements. A statement is a command, or all those of a loop, a group or the like."""

    def __init__(self, source: bytes, shell: _Shell, depth: int) -> None:
        self.source, self.shell, self.depth = source, shell, depth
        self.commands: list[Command] = []
        self.statements: list[list[Command]] = []

    def read(self, parent: "Node") -> list[Command]:
        nodes = parent.children[::-1] if self.depth < MAX_DEPTH else []
        reader = Command([])  # of the here-document that comes next
        while nodes and len(self.commands) < MAX_COMMANDS:
            node = nodes.pop()
            kind = node.type
            if kind == "command":
                self._command(node)
            elif kind in _OPERATORS:
                self._last().then = _OPERATORS[kind]
            elif kind == "file_redirect":
                self._substitute(node)
                self._redirect(node, self._last())
            elif kind == "heredoc_start":
                reader = self._last()
                if node.parent and node.parent.is_error:  # it has no end, so all the rest is text
                    break
            elif kind == "heredoc_body":
                reader.stdin = self._text(node)
                self._substitute(node)
            elif kind == "variable_assignment":
                self._assign(node, exported=self.source.endswith(b"export ", 0, node.start_byte))
            elif kind == "test_command":
                self._substitute(node)
                self._add([Command(["test"], self.shell.folder)])
            elif kind == "function_definition" and not self._is_called(node):
                continue
            elif kind in _BLOCKS or kind in _STATUS_LOST:
                self._add(self._inner(node))
            elif kind in _SUBSTITUTIONS:
                self.commands += self._inner(node)
            else:
                if kind == "redirected_statement" and node.children[0].type == "file_redirect":
                    self._add([Command([":"], self.shell.folder)])
                nodes += node.children[::-1]
        self._settle()
        return self.commands

    def _is_called(self, function: "Node") -> bool:
        name = function.child_by_field_name("name")
        return name is not None and self._text(name).encode() in self.source[function.end_byte :]

    def _add(self, statement: list[Command]) -> None:
        if statement:
            self._last().then = self._last().then or ";"
            self.statements.append(statement)
            self.commands += statement

    def _last(self) -> Command:
        return self.statements[-1][-1] if self.statements else Command([])

    def _inner(self, node: "Node") -> list[Command]:
        kind = node.type
        shell = self.shell.subshell() if kind == "subshell" or kind in _SUBSTITUTIONS else self.shell
        if (name := node.child_by_field_name("variable")) and (first := node.child_by_field_name("value")):
            shell.variables[self._text(name)] = self._word(first)[:_VALUE_CHARS]  # one round stands for a whole loop
        inner = _Block(self.source, shell, self.depth + 1).read(node)
        for command in inner:
            command.hidden = command.hidden or kind not in _BLOCKS
        return inner

    def _substitute(self, parent: "Node") -> None:
        for node in _substitutions(parent):
            if len(self.commands) < MAX_COMMANDS:
                self.commands += self._inner(node)

    def _command(self, node: "Node") -> None:
        command, text = Command([], self.shell.folder, dict(self.shell.exported)), self._text(node)
        if _PLAIN.fullmatch(text):
            command.words = text.split()
        else:
            if "(" in text or "`" in text:
                self._substitute(node)
            self._read_parts(node, command)
        if command.words:
            self.shell.obey(command.words[0], command.words[1:])
            self._add([command])

    def _read_parts(self, node: "Node", command: Command) -> None:
        for part in node.children:
            kind = part.type
            if kind == "variable_assignment":
                name, command.env[name] = self._assignment(part)
            elif kind == "file_redirect":
                self._redirect(part, command)
            elif kind == "herestring_redirect":
                command.stdin = self._word(part.children[-1])
            elif kind == "subshell":  # after `time`
                self.commands += self._inner(part)
            elif not part.is_missing:
                command.words.append(self._word(part))

    def _redirect(self, node: "Node", command: Command) -> None:
        parts = node.children
        descriptor = self._text(parts.pop(0)) if parts[0].type == "file_descriptor" else "1"
        arrow, *words = map(self._word, parts)
        if len(words) > 1 and words[1] in _OPERATORS:  # the grammar misses an operator here, after a here-document
            command.then = _OPERATORS[words[1]]
            self._add([Command(words[2:], self.shell.folder)] if words[2:] else [])
        else:
            command.words += words[1:]
        if words and ">" in arrow and not (arrow == ">&" and words[0].isdigit()):
            command.redirects.append(Redirect(words[0], appends=">>" in arrow, is_stdout=descriptor == "1"))

    def _assign(self, node: "Node", exported: bool) -> None:
        self._substitute(node)
        name, value = self._assignment(node)
        self.shell.variables[name] = "/tmp/mktemp" if "mktemp" in value else value[:_VALUE_CHARS]
        if exported:
            self.shell.exported[name] = value

    def _assignment(self, node: "Node") -> tuple[str, str]:
        value = node.child_by_field_name("value")
        return self._text(node.children[0]), self._word(value) if value else ""

    def _word(self, node: "Node") -> str:
        kind = node.type
        if kind == "command_name" and node.child_count:
            return self._word(node.children[0])
        if kind == "concatenation":
            return "".join(map(self._word, node.children))
        text = self._text(node)
        if kind in ("raw_string", "ansi_c_string"):
            return text.removeprefix("$")[1:-1]
        if kind == "string":
            text = text[1:-1]
        if "\\" in text:
            text = (_QUOTED_ESCAPE if kind == "string" else _ESCAPE).sub(r"\1", text)
        if "$" in text and (known := self.shell.variables):
            text = _VARIABLE.sub(lambda name: known.get(name[1] or name[2], name[0]), text, count=8)
        return text

    def _text(self, node: "Node") -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def _settle(self) -> None:
        """Works out, from the end, whose failure would be the script's and what runs in the background."""
        if self._last().then == ";":
            self._last().then = ""
        ends_script, shown, background = True, True, False
        for statement in reversed(self.statements):
            then = statement[-1].then
            if then in (";", "&"):
                ends_script, shown, background = False, then == ";" and self.shell.errexit, then == "&"
            elif then == "||":
                ends_script = shown = False
            else:
                shown = shown and self.shell.pipefail if then == "|" else ends_script
            for command in statement:
                command.hidden |= not shown
                command.background |= background


def _substitutions(parent: "Node") -> Iterator["Node"]:
    nodes = parent.named_children[::-1]
    while nodes:
        node = nodes.pop()
        if node.type in _SUBSTITUTIONS:
            yield node
        else:
            nodes += node.named_children[::-1]
