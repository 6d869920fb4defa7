"""Guardian watches unattended AI agents and alerts when they degrade.

The names below load on first use: `guardian-hook` runs after every tool call of an agent, and
must not pay for imports that it does not need.
"""

__version__ = "0.3.1"
__all__ = ["format_report_human", "run_full_check"]

TYPE_CHECKING = False  # type checkers know the name, and importing `typing` takes milliseconds
if TYPE_CHECKING:
    from guardian.render.reports import format_report_human
    from guardian.session.counters import run_full_check


def __getattr__(name: str) -> object:
    from importlib import import_module

    homes = {"run_full_check": "guardian.session.counters", "format_report_human": "guardian.render.reports"}
    if name not in homes:
        raise AttributeError(f"module 'guardian' has no attribute {name!r}")
    return getattr(import_module(homes[name]), name)
