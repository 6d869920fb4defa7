"""The window that a user has set in an agent's own settings. They are read as they stand now."""

from collections.abc import Callable
from functools import lru_cache
from os.path import join
from typing import Any

from guardian.formats.fields import blocks_of, embedded
from guardian.states.tracker import View

_STANDARD, _LARGE = 200_000, 1_000_000
_SMALLEST = 1000


def window_set_in_client(view: View, largest: int) -> int | None:
    """`largest` is the size that the model's maker states."""
    read = _CLIENTS.get(view.session.format)
    size = read(view, largest) if read and view.session.model else None
    return size if size and size >= _SMALLEST else None


def _claude_code(view: View, largest: int) -> int | None:
    session = view.session
    files = [settings for path in _claude_files(session.path, session.cwd) if (settings := _json_at(path, view))]
    if not files:
        return None
    settings = {key: value for file in files for key, value in file.items()}
    env = {key: value for file in files for key, value in _at(file, "env").items()}
    model = session.model or ""
    if "claude" not in model:
        return _size(env.get("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    if str(env.get("CLAUDE_CODE_DISABLE_1M_CONTEXT")).lower() in ("1", "true"):
        return _STANDARD
    chosen = str(settings.get("model"))
    is_large = chosen.endswith("[1m]") and chosen.removesuffix("[1m]") in model
    if compacts_at := _size(env.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")) or _size(settings.get("autoCompactWindow")):
        return min(compacts_at, _LARGE if is_large else largest)
    return _LARGE if is_large else None


@lru_cache(maxsize=64)
def _claude_files(transcript: str, cwd: str | None) -> list[str]:
    users = join(transcript.rpartition("/projects/")[0] or "~/.claude", "settings.json")
    return [users, *(join(cwd, ".claude", name) for name in ("settings.json", "settings.local.json") if cwd)]


def _pi(view: View, largest: int) -> int | None:
    folder = view.session.path.rpartition("/sessions/")[0] or "~/.pi/agent"
    providers = _at(_json_at(join(folder, "models.json"), view), "providers")
    models = [model for name in providers for model in blocks_of(_at(providers, name).get("models"))]
    return next((_size(model.get("contextWindow")) for model in models if model.get("id") == view.session.model), None)


def _opencode(view: View, largest: int) -> int | None:
    paths = [join(view.session.cwd or "~", "opencode.json"), "~/.config/opencode/opencode.json"]
    providers = [_at(_json_at(path, view), "provider") for path in paths]
    limits = (_at(named, name, "models", view.session.model or "", "limit") for named in providers for name in named)
    return next((_size(limit.get("context")) for limit in limits if limit), None)


_CLIENTS: dict[str, Callable[[View, int], int | None]] = {"claude-code": _claude_code, "pi": _pi, "opencode": _opencode}


def _json_at(path: str, view: View) -> dict[str, Any]:
    text = view.context.disk.text(path)
    return _decoded(text) if text else {}


@lru_cache(maxsize=32)
def _decoded(text: str) -> dict[str, Any]:
    return _at(embedded(text.lstrip()))


def _at(value: object, *keys: str) -> dict[str, Any]:
    """The object under these keys, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _size(value: object) -> int | None:
    """A number, perhaps written as `400k` or `1m`."""
    digits = str(value).lower().replace("k", "000").replace("m", "000000")
    return int(digits) if digits.isdecimal() and len(digits) < 10 else None
