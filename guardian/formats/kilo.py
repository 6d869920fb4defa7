"""Kilo CLI: a fork of OpenCode, with the same tables."""

from msgspec.structs import replace

from guardian.formats import opencode
from guardian.formats.base import Home

FORMAT = replace(
    opencode.FORMAT,
    name="kilo",
    homes=(
        Home("~/.local/share", (("XDG_DATA_HOME", ""),), ("kilo/kilo*.db",)),
        Home("", (("KILO_DB", ""),), ("",)),
    ),
    resume="kilo --session {}",
)
