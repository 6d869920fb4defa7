"""What a format is: a parser from records to events, and a few facts about its agent."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from guardian.events import Event
from guardian.model.scores import State
from guardian.model.settings import Patterns

Record = Mapping[str, Any]
Events = Iterable[Event]
Query = Callable[..., list[dict[str, Any]]]
"""Runs a SELECT with its parameters, and returns all the rows."""


class Place(NamedTuple):
    """Where a transcript lies. `beside` reads a file by a relative name, or gives no bytes."""

    path: PurePath
    beside: Callable[[str], bytes]
    patterns: Patterns = Patterns()
    find: Callable[[str], list[str]] = lambda pattern: []
    """The relative names that match a relative pattern."""
    lines: Callable[[str], Iterator[bytes]] = lambda name: iter(())
    """A file's lines from its start, by a relative name."""


class Parser(Struct):
    """Its fields are stored between runs, so they must hold no transcript text.

    A record with fields of the wrong type may raise: the reader then skips and counts it.
    """

    shape: ClassVar[Any] = dict[str, Any]
    """How a line is decoded. A TypedDict leaves out what is bulky and unused; `str` is plain text."""
    history_bytes: ClassVar[float] = float("inf")
    """How much of a file's past is worth reading."""
    noise: ClassVar[bytes] = b"\n\n"
    """A line that holds this near its start is bookkeeping, and not worth decoding."""
    part: str = ""
    """Where a file holds several sessions: the one that the last record belonged to."""
    line: int = 0
    """In a file of lines: the number of the one being read, which the reader sets."""
    at: float | None = None
    """The time of the last record, if it has one."""

    def begin(self, place: Place) -> Events:
        return ()

    def split(self, record: Record) -> list[Record]:
        """The records in one line, where a line may hold several sessions or moments."""
        return [record]

    def read(self, record: Record) -> Events:
        raise NotImplementedError


class Rewritten(Exception):  # noqa: N818 (not an error)
    """The rows that a parser has read are no longer the session's history."""


class TableParser(Parser):
    """Reads one session, `part`, from an agent's database."""

    @staticmethod
    def changed(query: Query, mark: int | None, since: float) -> tuple[list[str], int]:
        """The sessions written after `mark`, or without one after the time `since`, and the next mark."""
        raise NotImplementedError

    def pull(self, query: Query, place: Place) -> Iterator[tuple[int, Record]]:
        """The numbered records not yet read. Its position must be right at every yield."""
        raise NotImplementedError

    def unsettled(self) -> bool:
        """Whether rows already seen may still change in place."""
        return False


def pages(query: Query, select: str, session: str, **after: Any) -> Iterator[list[dict[str, Any]]]:
    """`after` names the columns that order the rows. `select` takes the session, and then their last values.

    A damaged database can give a row again and again, so only those that lie further on count.
    """
    position = tuple(after.values())
    while rows := query(select, session, *position):
        page = []
        for row in rows:
            if (own := tuple(row[column] for column in after)) > position:
                page.append(row)
                position = own
        if not page:
            raise ValueError("the rows are out of order")
        yield page


class Home(NamedTuple):
    """Where an agent keeps transcripts: below `default`, unless a variable in `overrides` says otherwise.

    Each override is a variable and what follows its value. Wildcards in these stand for several homes.
    """

    default: str
    overrides: tuple[tuple[str, str], ...]
    patterns: tuple[str, ...]


class Format(Struct, frozen=True):
    name: str
    parser: type[Parser] | None = None
    recognises: Callable[[Record], bool] = lambda record: False
    table_parser: type[TableParser] | None = None
    tables: frozenset[str] = frozenset()
    """A database with all of these is of this format."""
    homes: tuple[Home, ...] = ()
    side_files: tuple[str, ...] = ()
    """Parts of the names of files that lie among the transcripts, and are none."""
    companions: tuple[tuple[str, str], ...] = ()
    """A database's name, and the path from its folder to a file whose growth is news of it too."""
    subagents: str | None = None
    """Where a session's subagents lie, below the transcript's path without its suffix."""
    compacts: bool = False
    hides: tuple[State, ...] = ()
    """States that are unobserved until a transcript proves to hold material for them."""
    memory_files: tuple[str, ...] = ()
    """Patterns in which {cwd} is the project and {folder} the transcript's folder."""
    resume: str | None = None
    """A command in which {} is the session and {cwd} its project."""
    resume_options: Callable[[PurePath], list[str]] = lambda transcript: []

    def resume_command(self, session: str, cwd: str | None = None, path: str = "") -> str | None:
        """People paste it into a shell, so an id that is not plainly one gets none."""
        if not (self.resume and re.fullmatch(r"\w[\w.-]*", session, re.ASCII)):
            return None
        command = self.resume.format(session, cwd=shlex.quote(cwd or "."))
        return " ".join([command, *map(shlex.quote, self.resume_options(PurePath(path)))])
