"""What a session is about, and what it did and spent, for people to read. It raises nothing."""

import re

from msgspec import Struct, field

from guardian.events import Bill, Details, Reply, Spent, Summary
from guardian.meaning.calls import Call, Step
from guardian.meaning.prompts import Request
from guardian.meaning.spending import Spending
from guardian.meaning.titles import title_of
from guardian.model.findings import Clue
from guardian.states.tracker import Tracker, View, hears
from guardian.text import clip
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.words import checksum, keywords

_MAX_FILES, _MAX_TASKS, _MAX_REQUESTS = 100, 5, 5
_TITLE_CHARS, _TEXT_CHARS = 80, 1500
_SUBJECT_WORDS = 2
"""With fewer keywords, as in "commit and push", a request names no subject of its own."""
_TASK_WEIGHT, _LEAST_CALLS = 10, 4
"""A request becomes the task when its title's keywords and the calls made for it add up to this."""
_NO_FILE = re.compile(r"[$*{`]|^(?:/private)?(?:/tmp|/var/folders)/[^/]+$")  # unexpanded, or scratch


class Task(Struct):
    title: Excerpt
    text: Excerpt
    line: int
    weight: int
    answer: Excerpt | None = None
    """The first that the agent gave since."""


class FileChange(Struct, frozen=True):
    path: Excerpt
    at: float


class RecapTracker(Tracker):
    tasks: list[Task] = []
    """The first, and the latest ones."""
    candidate: Task | None = None
    """The last request with a subject, until enough work has gone into it."""
    requests: list[Clue] = []
    client_title: int = 0
    titled_at_line: int = 0
    planned_at_line: int = 0
    answer: Excerpt = field(default_factory=Excerpt)
    answered: bool = False
    """`answer` is the last thing that happened, and so no mere remark."""
    summary: Excerpt = field(default_factory=Excerpt)
    """Of the last compaction."""
    changes: dict[int, FileChange] = {}
    spending: Spending = field(default_factory=Spending)

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if self.tasks and self.tasks[-1].answer is None and self.answered:
            self.tasks[-1].answer = self.answer
        self.answered = False
        if not request.text or (self.tasks and (request.assent or not request.human)):
            return
        keep_last(self.requests, request.clue, _MAX_REQUESTS)
        title = title_of(request.text)
        words = min(len(keywords(title)), _TASK_WEIGHT - _LEAST_CALLS)
        text = Excerpt(request.text, _TEXT_CHARS)
        task = Task(Excerpt(title, _TITLE_CHARS), text, request.line, words)
        greeted = bool(self.tasks) and not view.session.tool_calls and self.tasks[0].weight < _SUBJECT_WORDS
        if greeted or not self.tasks:
            self.tasks = [task]
        elif words >= _SUBJECT_WORDS:
            self.candidate = task
            if request.inherited and words >= _TASK_WEIGHT - _LEAST_CALLS:  # a fork shows none of its calls
                self._take_up(task)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        self.answered = False
        if task := self.candidate:
            task.weight += 1
            if task.weight >= _TASK_WEIGHT:
                self._take_up(task)
        if step.call.kind == "plan":
            self.planned_at_line = step.line
        elif step.call.written and not (step.failed or step.cancelled):
            self._note_changes(step.call, step.at)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.text:
            self.answer, self.answered = Excerpt(reply.text, _TEXT_CHARS), reply.final

    @hears(Summary)
    def on_summary(self, summary: Summary, view: View) -> None:
        self.summary = Excerpt(summary.text, _TEXT_CHARS)

    @hears(Details)
    def on_details(self, details: Details, view: View) -> None:
        if details.title and checksum(details.title) != self.client_title:
            self.client_title, self.titled_at_line = checksum(details.title), view.line

    @hears(Spent)
    def on_spent(self, spent: Spent, view: View) -> None:
        self.spending.on_spent(spent, view.session.model or "")

    @hears(Bill)
    def on_bill(self, bill: Bill, view: View) -> None:
        self.spending.on_bill(bill)

    def task(self, view: View) -> str:
        """A short title of the current work: the client's own, unless the work has moved on since."""
        moved_on = len(self.tasks) > 1 and self.tasks[-1].line > self.titled_at_line
        if self.tasks and (moved_on or not self.client_title):
            return str(self.tasks[-1].title)
        return clip(str(view.session.title), _TITLE_CHARS)

    def files_changed(self, cwd: str | None, since: float = 0) -> list[str]:
        """The latest first, less the logs and drafts that it left in a temporary folder."""
        paths = (str(change.path) for change in reversed(self.changes.values()) if change.at >= since)
        return [path for path in dict.fromkeys(paths) if _lasts(path, cwd)]

    def _take_up(self, task: Task) -> None:
        self.tasks.append(task)
        if len(self.tasks) > _MAX_TASKS:
            del self.tasks[1]
        self.candidate = None

    def _note_changes(self, call: Call, at: float) -> None:
        for number, path in enumerate(call.written):
            key = call.target if call.target and len(call.written) == 1 else call.identity + number
            self.changes.pop(key, None)
            self.changes[key] = FileChange(path, at)
            if len(self.changes) > _MAX_FILES:
                del self.changes[next(iter(self.changes))]


def _lasts(path: str, cwd: str | None) -> bool:
    return not _NO_FILE.search(path) and (not path.startswith("/tmp/") or path.startswith(f"{cwd}/"))
