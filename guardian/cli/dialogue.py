"""What `setup` and `uninstall` say and ask."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from rich.text import Text

from guardian.errors import UserError, reason
from guardian.render.terminal import Terminal

_YES, _NO = ("y", "yes"), ("n", "no")


class Dialogue:
    def __init__(self, asks: bool) -> None:
        self.out, self.asks = Terminal(), asks
        self.failed = False

    def heading(self, title: str) -> None:
        self.out.say()
        self.out.say(Text(title, "bold"))

    def say(self, text: str, indent: int = 2) -> None:
        for line in text.splitlines():
            self.out.say(line, indent)

    def fail(self, why: str) -> None:
        self.failed = True
        self.say(why)

    @contextmanager
    def going_on(self, if_it_fails: str = "") -> Iterator[None]:
        """Around one step, whose failure is told and does not keep the others from being done."""
        try:
            yield
        except (UserError, OSError) as error:
            named = f"{error.filename}: " if isinstance(error, OSError) and error.filename else ""
            self.fail(f"{if_it_fails}{named}{reason(error)}")

    def ask(self, prompt: str) -> str | None:
        """None with --yes, or once a pipe has no answers left."""
        if not self.asks:
            return None
        try:
            answer = input(f"  {prompt} ").strip()
        except EOFError:
            print()
            if sys.stdin.isatty():
                raise KeyboardInterrupt from None
            self.asks = False
            return None
        if not sys.stdin.isatty():
            print()
        return answer

    def agrees(self, question: str, usually: bool) -> bool:
        """`usually` is what Enter means. Where nobody answers, nothing is agreed to."""
        if self.asks:
            self.say(question)
        while (answer := self.ask("[Y/n]" if usually else "[y/N]")) and answer.lower() not in _YES + _NO:
            self.say("Answer y or n.")
        return usually if answer == "" else (answer or "").lower() in _YES
