"""The agent's own to-do list, followed through its planning tools."""

from typing import Any

from msgspec import Struct

from guardian.meaning.actions import Action
from guardian.text.excerpt import Excerpt

_MAX_ITEMS = 50
_CLOSED = ("completed", "cancelled", "deleted", "done")
_TITLE_KEYS = ("subject", "content", "step", "description", "title")


class Todos(Struct):
    open: dict[str, Excerpt] = {}
    created: int = 0

    def on_plan(self, action: Action) -> None:
        """Most tools restate the whole list; Claude Code's create or update one numbered task."""
        fields = action.fields
        if isinstance(items := fields.get("todos", fields.get("plan")), list):
            self.open = {
                str(number): _title(item)
                for number, item in enumerate(items[:_MAX_ITEMS])
                if isinstance(item, dict) and item.get("status") not in _CLOSED
            }
        elif "taskId" in fields:
            if fields.get("status") in _CLOSED:
                self.open.pop(str(fields["taskId"]), None)
        elif "subject" in fields:
            self.created += 1
            if len(self.open) < _MAX_ITEMS:
                self.open[str(self.created)] = _title(fields)


def _title(item: dict[str, Any]) -> Excerpt:
    return Excerpt(next((str(item[key]) for key in _TITLE_KEYS if item.get(key)), ""))
