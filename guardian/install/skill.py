"""The copies of the skill that the manual has people save."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from guardian.follow.discovery import folder_of
from guardian.formats import FORMATS
from guardian.model.paths import shipped

_AGENTS = ("claude-code", "codex", "gemini-cli", "hermes", "openclaw")
_RELEASED = "7297fb422665fae9884a7edbf3a6733e4fbbfe1c8e860542a9771cf95dc95155"
"""The checksum of the skill up to 0.2.0."""


def content() -> bytes:
    return shipped("skill/SKILL.md").read_bytes()


def copies() -> Iterator[Path]:
    homes = {Path(folder_of(FORMATS[agent].homes[0])) for agent in _AGENTS} | {Path.home() / ".agents"}
    return (file for home in sorted(homes) if (file := home / "skills" / "guardian" / "SKILL.md").is_file())


def is_unchanged(copy: Path) -> bool:
    saved = copy.read_bytes()
    return saved == content() or sha256(saved).hexdigest() == _RELEASED
