"""What the present turn was asked, changed, said and spent, and what the session is about. It raises nothing."""

from msgspec import Struct, field

from guardian.events import Bill, Details, Reply, Spent, Summary
from guardian.meaning.checking.ledger import CheckRun
from guardian.meaning.effects import CHANGING, Trace
from guardian.meaning.prompts import Request
from guardian.meaning.shipping import Shipped
from guardian.meaning.spending import Spending, Total
from guardian.meaning.steps import Step
from guardian.meaning.titles import TITLE_CHARS, Task, gist_of
from guardian.states.tracker import Tracker, View, hears
from guardian.text import clip
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.times import HOUR
from guardian.text.words import checksum

MAX_FILES = 500
_MAX_PATHS, _MAX_SHIPMENTS, _MAX_FAILURES = 100, 50, 10
_TEXT_CHARS = 1500
_CHANGE_WEIGHT = 3
"""A call that changes a file is this many calls' worth of work."""
_SITTING = 6 * HOUR


class FileChange(Struct, frozen=True, array_like=True):
    path: Excerpt
    at: float


class Work(Struct):
    """One turn: from a request to the next."""

    number: int = 0
    task: Task = field(default_factory=Task)
    line: int = 0
    began_at: float = 0
    tokens_before: int = 0
    asked: Excerpt = field(default_factory=Excerpt)
    calls: int = 0
    files: dict[int, FileChange] = {}
    """The latest last, each under a number that it keeps for the whole session. Only the first have a path."""
    commits: int = 0
    subjects: list[Excerpt] = []
    """Of the latest commits."""
    pushes: int = 0
    pull_requests: list[Excerpt] = []
    said: Excerpt = field(default_factory=Excerpt)
    spending: Spending = field(default_factory=Spending)


class RecapTracker(Tracker):
    work: Work = field(default_factory=Work)
    chief: Task | None = None
    """Of the tasks before the present one, that which drew the most work."""
    client_title: int = 0
    titled_at: float = 0
    planned_at_line: int = 0
    summary: Excerpt = field(default_factory=Excerpt)
    """Of the last compaction."""
    file_numbers: dict[int, int] = {}
    """By checksum of the path, which a record may not hold."""
    billed: float = 0
    failures: list[CheckRun] = []
    """Those with which earlier turns ended, until a run covers them. The ledger forgets them sooner."""

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if not request.text or (request.resumes and self.work.began_at):
            return
        last, ledger = self.work, view.session.ledger
        self.failures = [run for run in self.failures if run.moment < ledger.since][-_MAX_FAILURES:] + ledger.failures
        task, number = last.task, last.number + bool(last.began_at or view.session.batch)
        if not task.asked_at or (not request.assent and (request.human or not view.session.human_messages)):
            gist, was_greeting = gist_of(request), not (task.has_subject or task.weight)
            if gist.is_task or was_greeting:
                self.chief = None if was_greeting else self._foremost(view.now)
                task = Task(number, view.now, Excerpt(gist.text), gist.is_task, gist.is_clear, worked_at=view.now)
        self.work = Work(number, task, request.line, view.now, asked=Excerpt(request.text, _TEXT_CHARS))
        if number == last.number:
            self.work.spending = last.spending
        else:
            self.work.tokens_before = view.session.tokens_used

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        work = self.work
        work.calls += 1
        work.task.weight += 1
        work.task.worked_at = step.at
        for run in step.checks:
            self.failures = [failure for failure in self.failures if not run.replaces(failure)]
        if step.call.kind == "plan":
            self.planned_at_line = step.line
        if step.deeds:
            self._note_changes(step)
        if step.shipped:
            self._note_shipping(step.shipped)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.text:
            self.work.said = Excerpt(reply.text, _TEXT_CHARS)

    @hears(Summary)
    def on_summary(self, summary: Summary, view: View) -> None:
        self.summary = Excerpt(summary.text, _TEXT_CHARS)

    @hears(Details)
    def on_details(self, details: Details, view: View) -> None:
        if details.title and checksum(details.title) != self.client_title:
            self.client_title, self.titled_at = checksum(details.title), view.session.last_at or view.now

    @hears(Spent)
    def on_spent(self, spent: Spent, view: View) -> None:
        self.work.spending.on_spent(spent, view.session.model or "")

    @hears(Bill)
    def on_bill(self, bill: Bill, view: View) -> None:
        """A total below the last one is of a client that began to count anew, so the tallies stand."""
        if bill.dollars > self.billed:
            self.billed = bill.dollars
            self.work.spending = Spending(Total(bill.dollars, view.session.tokens_used))

    def task(self, view: View) -> str:
        """The client's own title, unless that is of another sitting; or else that of the foremost task."""
        task = self._foremost(view.session.last_at)
        if self.client_title and not (task.is_clear and task.asked_at > self.titled_at + _SITTING):
            return clip(str(view.session.title), TITLE_CHARS)
        return task.title

    def _foremost(self, now: float) -> Task:
        tasks = filter(None, (self.work.task, self.chief))
        return max(tasks, key=lambda task: task.prominence(now))

    def _name_after(self, subject: Excerpt) -> None:
        """A request to commit is no task of its own: what it commits is the work before it."""
        task = self.work.task
        if not task.changes and self.chief and self.chief.changes:
            task = self.chief
        task.note_commit(subject)

    def _note_changes(self, step: Step) -> None:
        if changes := [deed for deed in step.deeds if deed.verb in CHANGING and deed.key and deed.place != "scratch"]:
            self.work.task.weight += _CHANGE_WEIGHT - 1
            self.work.task.changes = True
            for change in changes:
                self._note_file(change, step.at)

    def _note_file(self, change: Trace, at: float) -> None:
        numbers, files = self.file_numbers, self.work.files
        number = numbers.setdefault(change.key, next(reversed(numbers.values()), 0) + 1)
        if len(numbers) > MAX_FILES:
            del numbers[next(iter(numbers))]
        if known := files.pop(number, None):
            files[number] = FileChange(known.path, at)
        elif len(files) < MAX_FILES:
            files[number] = FileChange(change.name if len(files) < _MAX_PATHS else Excerpt(), at)

    def _note_shipping(self, shipped: Shipped) -> None:
        work = self.work
        work.commits += max(0, len(shipped.subjects) - shipped.amendments)
        work.pushes += any(deed.verb == "push" for deed in shipped.deeds)
        for address in shipped.pull_requests:
            keep_last(work.pull_requests, address, _MAX_SHIPMENTS)
        for subject in shipped.subjects:
            keep_last(work.subjects, subject, _MAX_SHIPMENTS)
            self._name_after(subject)
