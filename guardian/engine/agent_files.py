"""What the disk says about a session's memory files and skills. It only lists, stats and reads."""

import os
from contextlib import suppress
from functools import lru_cache
from glob import escape, glob

from guardian.formats import FORMATS
from guardian.meaning import skills
from guardian.session.session import Session
from guardian.states.staleness import SkillFiles
from guardian.text.words import Words, keywords

_MAX_FILES, _MAX_LINES = 30, 500


def memory_lines(session: Session) -> list[Words]:
    if not (session.debt.facts or session.debt.rules):
        return []
    folder = os.path.dirname(session.path)
    patterns = [
        os.path.normpath(pattern.format(cwd=escape(session.cwd or ""), folder=escape(folder)))
        for pattern in FORMATS[session.format].memory_files
        if session.cwd or "{cwd}" not in pattern
    ]
    lines: list[Words] = []
    for path in [path for pattern in patterns for path in sorted(glob(pattern))[-_MAX_FILES:]]:
        with suppress(OSError):
            lines += _keywords_by_line(path, os.path.getmtime(path))
    return lines


def skill_files(session: Session) -> dict[str, SkillFiles]:
    """A skill that is not on this disk is left out: the transcript may come from another machine."""
    found = {}
    for skill in session.staleness.skills:
        if skill.path and (session.cwd or skill.path.startswith(("/", "~"))):
            path = os.path.join(session.cwd or "/", os.path.expanduser(skill.path))
            with suppress(OSError):
                modified = os.path.getmtime(path)
                homes = [os.path.dirname(path), *filter(None, [session.cwd])]
                missing = [name for name in _needed(path, modified) if not _exists(name, homes)]
                found[skill.path] = SkillFiles(modified, missing)
    return found


def _exists(name: str, homes: list[str]) -> bool:
    return any(os.path.exists(os.path.join(home, os.path.expanduser(name))) for home in homes)


@lru_cache(maxsize=64)
def _keywords_by_line(path: str, modified: float) -> list[Words]:
    return [words for line in _text(path).splitlines()[:_MAX_LINES] if (words := keywords(line))]


@lru_cache(maxsize=64)
def _needed(path: str, modified: float) -> list[str]:
    return skills.needed_files(_text(path))


def _text(path: str) -> str:
    if not os.path.isfile(path):  # opening a FIFO would wait for ever
        return ""
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(skills.MAX_CHARS)
