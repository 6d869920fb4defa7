"""Options and output that several commands share."""

import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from typing import TypeVar

import msgspec

from guardian import config
from guardian.model.settings import Settings
from guardian.text.quantities import parse_duration
from guardian.text.redaction import printable, printable_with_indent
from guardian.text.times import parse_time

T = TypeVar("T")


def settings_of(options: Namespace) -> Settings:
    return config.load(config.config_path(options.config))


def typed(parse: Callable[[str], T]) -> Callable[[str], T]:
    """For argparse, which would hide a ValueError's own words."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise ArgumentTypeError(f"{printable(text)[:40]!r}: {error}") from None

    return convert


def parse_moment(text: str) -> float:
    if (moment := time.time() if text.lower() == "now" else parse_time(text)) is None:
        raise ValueError("write a time such as 2026-03-01T09:30:00Z, or `now`")
    return moment


def parse_start(text: str) -> float:
    """A time, or how long ago."""
    return parse_time(text) or time.time() - parse_duration(text)


def add_format(parser: ArgumentParser, *others: str) -> None:
    choices = ("human", "json", *others)
    parser.add_argument("--format", type=str.lower, choices=choices, default="human", help="json is one object a line")


def print_json(record: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")


def say(text: str) -> None:
    """A remark beside the output, which must stay clean for other programs."""
    print("\n".join(map(printable_with_indent, text.split("\n"))), file=sys.stderr)
