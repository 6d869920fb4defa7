"""How many tokens a session can hold, and how Guardian knows."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from guardian.states.client_windows import window_set_in_client
from guardian.states.tracker import View

GUESS = 200_000
_USUAL_SIZES = (128_000, 200_000, 400_000, 1_000_000, 2_000_000)
_OVERSHOOT = 1.05  # clients keep a reserve, so usage may pass a correct window by a little


class Window(NamedTuple):
    tokens: int
    source: Literal["config", "transcript", "client", "table", "guess"]

    @property
    def origin(self) -> str:
        if self.source == "guess":
            return "the window is a guess"
        return "window from the client's settings" if self.source == "client" else f"window from {self.source}"


def window_in(view: View) -> Window:
    """The best figure that measured usage has not disproved."""
    session = view.session
    listed = _listed(session.agent, session.model or "")
    if tokens := view.source.window or _entry_for(session.model or "", view.settings.states.fatigue.windows):
        return _holding(session.peak_tokens, [Window(tokens, "config"), *listed])
    if session.window:
        return _holding(session.peak_tokens, [Window(session.window, "transcript"), *listed])
    if tokens := window_set_in_client(view, _makers_size(session.model or "") or GUESS):
        return _holding(session.peak_tokens, [Window(tokens, "client"), *listed])
    return _holding(session.peak_tokens, listed)


def _holding(peak: int, windows: Sequence[Window]) -> Window:
    for window in windows:
        if peak <= window.tokens:
            return window
        if peak <= window.tokens * _OVERSHOOT and window.source != "guess":
            return Window(peak, window.source)
    return Window(next((size for size in _USUAL_SIZES if size >= peak), peak), "guess")


@lru_cache(maxsize=64)
def _listed(client: str, model: str) -> tuple[Window, ...]:
    """What the table offers, the likeliest first."""
    table = _table()
    size, larger = _makers_size(model), _entry_for(model, table["larger"])
    windows = [Window(size, "table") if size else Window(GUESS, "guess")]
    if size and not model.endswith("]"):
        if smaller := _entry_for(model, table["undecided"].get(client, {})):
            windows.insert(0, Window(smaller, "guess"))
        elif (cap := _entry_for(model, table["caps"].get(client, {}))) and cap < size:
            windows.insert(0, Window(cap, "table"))
    return (*windows, Window(larger, "guess")) if larger else tuple(windows)


@lru_cache(maxsize=64)
def _makers_size(model: str) -> int | None:
    return _entry_for(model, _table()["makers"])


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("windows.toml").read_text())


def _entry_for(model: str, windows: Mapping[str, int]) -> int | None:
    """The entry with the longest name found in the model's id; one for its suffix comes first."""
    if not windows:
        return None
    name = f"{_plain(model)}-"
    found = [key for key in windows if _plain(key) in name]
    return windows[max(found, key=lambda key: (key.startswith("["), len(key)))] if found else None


def _plain(model: str) -> str:
    return model.lower().replace(".", "-")
