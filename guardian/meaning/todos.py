"""The agent's own to-do list, followed through its planning tools."""

from typing import Any

from msgspec import Struct

from guardian.meaning.actions import Action
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.regexes import Regex

_MAX_OPEN, _MAX_DONE = 50, 20
_DONE, _DROPPED = ("completed", "done"), ("cancelled", "deleted")
_TITLE_KEYS = ("subject", "content", "step", "description", "title")
_CREATED = Regex(r"Task #(\d{1,9}) created[^:\n]{0,20}: (.+)")


class Todos(Struct):
    """Most tools restate the whole list. Claude Code's create or update one numbered task."""

    open: dict[str, Excerpt] = {}
    done: list[Excerpt] = []

    def on_plan(self, action: Action) -> None:
        fields = action.fields
        if isinstance(listed := fields.get("todos", fields.get("plan")), list):
            items = [item for item in listed[:_MAX_OPEN] if isinstance(item, dict)]
            self.open = {
                str(number): _title(item)
                for number, item in enumerate(items)
                if item.get("status") not in (*_DONE, *_DROPPED)
            }
            self.done = [_title(item) for item in items if item.get("status") in _DONE][-_MAX_DONE:]
        elif fields.get("status") in (*_DONE, *_DROPPED):
            title = self.open.pop(str(fields.get("taskId")), None)
            if title is not None and fields["status"] in _DONE:
                keep_last(self.done, title, _MAX_DONE)

    def on_result(self, output: str) -> None:
        """Only the result gives a task's number, since the count runs on from earlier sessions."""
        if (created := _CREATED.match(output)) and len(self.open) < _MAX_OPEN:
            self.open[created[1]] = Excerpt(created[2])


def _title(item: dict[str, Any]) -> Excerpt:
    return Excerpt(next((str(item[key]) for key in _TITLE_KEYS if item.get(key)), ""))
