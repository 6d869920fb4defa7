"""What the turns of a period came to, task by task."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from operator import attrgetter

from guardian.engine.prices import Cost, cost_of
from guardian.engine.times import tokens_at
from guardian.model.scores import Outcome
from guardian.store.codec import without_text
from guardian.store.records import TurnRecord, Verdict

_NO_FILE = re.compile(r"[*{`]|^\$")  # the shell would have expanded it
_LEAST_CALLS = 4
"""A request that changed nothing and drew fewer is only counted."""


@dataclass(frozen=True)
class Contribution:
    """What some work changed, shipped and spent."""

    files: dict[Hashable, str] = field(default_factory=dict)
    """The latest last. A path is blank where it was not kept."""
    commits: int = 0
    subjects: tuple[str, ...] = ()
    pushes: int = 0
    pull_requests: tuple[str, ...] = ()
    tokens: int = 0
    cost: Cost = field(default_factory=Cost)

    def __add__(self, later: "Contribution") -> "Contribution":
        return Contribution(
            {key: path for key, path in self.files.items() if key not in later.files} | later.files,
            self.commits + later.commits,
            self.subjects + later.subjects,
            self.pushes + later.pushes,
            self.pull_requests + later.pull_requests,
            self.tokens + later.tokens,
            self.cost + later.cost,
        )

    def without_text(self) -> "Contribution":
        unnamed = ("",) * len(self.pull_requests)
        return replace(self, files=dict.fromkeys(self.files, ""), subjects=(), pull_requests=unnamed)


@dataclass
class TaskAccount:
    title: str
    began_at: float
    records: list[TurnRecord]
    contribution: Contribution
    verdict: Verdict | None = None
    """The last word on its changes, if it changed code."""

    @property
    def outcome(self) -> Outcome | None:
        return self.records[-1].outcome

    @property
    def is_first(self) -> bool:
        """Of the whole session."""
        return self.records[0].work.task.number == 0

    @property
    def is_slight(self) -> bool:
        calls = sum(record.work.calls for record in self.records)
        return calls < _LEAST_CALLS and not (self.contribution.files or self.contribution.commits or self.verdict)

    def without_text(self) -> "TaskAccount":
        return replace(
            self, title="", contribution=self.contribution.without_text(), verdict=without_text(self.verdict)
        )


def tasks_in(records: list[TurnRecord], since: float, session: str) -> list[TaskAccount]:
    """A request that only ships what is there, such as "commit and push", belongs to the task before it."""
    tasks: list[TaskAccount] = []
    for record, contribution in zip(records, _contributions(records, since, session), strict=True):
        if record.ended_at < since:
            continue
        work = record.work
        only_ships = (work.commits or work.pushes or work.pull_requests) and not work.files
        if not tasks or (work.task.number == work.number and not only_ships):
            tasks.append(TaskAccount("", work.began_at or record.ended_at, [], Contribution()))
        task = tasks[-1]
        task.records.append(record)
        task.contribution += contribution
        if changer := task_at(tasks, record.verdict.changed_at):
            changer.verdict = record.verdict
    for task in tasks:
        task.title = _title(task.records)
    return tasks


def task_at(tasks: list[TaskAccount], moment: float) -> TaskAccount | None:
    place = bisect_right(tasks, moment, key=attrgetter("began_at"))
    return tasks[place - 1] if place else None


def _title(records: list[TurnRecord]) -> str:
    """The last turn of the task itself knows it best, but a later one may have made its first commit."""
    number = records[0].work.task.number
    task = copy(next(one.work.task for one in reversed(records) if one.work.task.number == number))
    for subject in (subject for record in records for subject in record.work.subjects):
        task.note_commit(subject)
    return task.title


def _contributions(records: list[TurnRecord], since: float, session: str) -> Iterable[Contribution]:
    """A turn that began before the period gets its share by tokens, and so does each that a client's total covers."""
    totals = [(record.work.number, record.work.spending.total) for record in records if record.work.spending.total]
    billed_in, total = totals[-1] if totals else (-1, None)
    is_cut = bool(records) and records[0].work.began_at < since
    for record in records:
        work, end = record.work, record.tokens_after
        if record.ended_at < since:
            yield Contribution()
            continue
        start = max(work.tokens_before, tokens_at(record.course.trend, since - 1))
        cost = cost_of(work.spending) if work.number >= billed_in else Cost()
        cost = cost.share((end - start) / (end - work.tokens_before) if end > work.tokens_before else 1)
        if total and work.number <= billed_in:
            covered = max(0, min(end, total.tokens) - start)
            share = covered / total.tokens if total.tokens else work.number == billed_in
            cost += Cost(total.dollars * share, estimated=is_cut)
        changes = ((number, str(change.path)) for number, change in work.files.items() if change.at >= since)
        yield Contribution(
            {path or (session, number): path for number, path in changes if not _NO_FILE.search(path)},
            work.commits,
            tuple(map(str, work.subjects)),
            work.pushes,
            tuple(map(str, work.pull_requests)),
            end - start,
            cost,
        )
