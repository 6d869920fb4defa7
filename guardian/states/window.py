"""How many tokens a session can hold, and how Guardian knows."""

import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from guardian.states.tracker import View

GUESS = 200_000
_USUAL_SIZES = (128_000, 200_000, 400_000, 1_000_000, 2_000_000)
_OVERSHOOT = 1.05  # clients keep a reserve, so usage may pass a correct window by a little


class Window(NamedTuple):
    tokens: int
    source: Literal["config", "transcript", "table", "guess"]


def window_in(view: View) -> Window:
    session = view.session
    configured = view.source.window or window_of(session.model, view.settings.states.fatigue.windows)
    return usable_window(configured, session.window, session.model, session.peak_tokens)


def usable_window(configured: int | None, stated: int | None, model: str | None, peak: int) -> Window:
    """The best figure at hand. One that measured usage has disproved gives way to a guess."""
    if configured:
        window = Window(configured, "config")
    elif stated:
        window = Window(stated, "transcript")
    elif listed := _listed(model):
        window = Window(listed, "table")
    else:
        window = Window(GUESS, "guess")
    if peak > window.tokens * _OVERSHOOT:
        return Window(next((size for size in _USUAL_SIZES if size >= peak), peak), "guess")
    return window


def window_of(model: str | None, windows: dict[str, int]) -> int | None:
    """The entry with the longest name found in the model's id; one for its suffix comes first."""
    name = _plain(model or "")
    found = [key for key in windows if _plain(key) in name]
    return windows[max(found, key=lambda key: (key.startswith("["), len(key)))] if found else None


@lru_cache(maxsize=64)
def _listed(model: str | None) -> int | None:
    return window_of(model, tomllib.loads(Path(__file__).with_name("windows.toml").read_text())["windows"])


def _plain(model: str) -> str:
    return model.lower().replace(".", "-")
