"""What `setup` and `uninstall` say and ask."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path

from rich.table import Column, Table
from rich.text import Text

from guardian.errors import UserError, reason
from guardian.render.terminal import Terminal, plain

_YES, _NO = ("y", "yes"), ("n", "no")


class Interview:
    def __init__(self, asks: bool) -> None:
        self.out, self.asks = Terminal(), asks
        self.is_terminal = sys.stdin is not None and sys.stdin.isatty()
        self.failed = False

    def heading(self, title: str) -> None:
        self.out.say()
        self.out.say(Text(title, "bold"))

    def say(self, text: str, indent: int = 2) -> None:
        shown = text.replace(f" {Path.home()}/", " ~/") if self.out.is_terminal else text
        for line in shown.splitlines():
            self.out.say(line, indent)

    def bullets(self, items: Iterable[str]) -> None:
        grid = Table.grid(Column(no_wrap=True), Column(), padding=(0, 1))
        for item in items:
            grid.add_row("  -", plain(item))
        self.out.print(grid)

    def fail(self, why: str) -> None:
        self.failed = True
        self.say(why)

    @contextmanager
    def step(self, if_it_fails: str = "") -> Iterator[None]:
        """Around one step, whose failure is told and does not keep the others from being done."""
        try:
            yield
        except (UserError, OSError) as error:
            named = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
            self.fail(capitalised(f"{if_it_fails}{named}{reason(error)}"))

    def ask(self, prompt: str, secret: bool = False, needed: bool = False) -> str | None:
        """None once a pipe has no answers left, and with --yes unless the answer is `needed`."""
        if not (self.asks or needed):
            return None
        try:
            answer = (getpass if secret and self.is_terminal else input)(f"  {prompt} ").strip()
        except EOFError:
            print()
            if self.is_terminal:
                raise KeyboardInterrupt from None
            self.asks = False
            return None
        if not self.is_terminal:
            print()
        return answer

    def agrees(self, question: str, usually: bool) -> bool:
        """`usually` is what Enter means. Where nobody answers, nothing is agreed to."""
        if self.asks:
            self.say(question)
        while (answer := self.ask("[Y/n]" if usually else "[y/N]")) and answer.lower() not in _YES + _NO:
            self.say("Answer y or n.")
        return usually if answer == "" else (answer or "").lower() in _YES


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
