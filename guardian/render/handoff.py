"""A Markdown brief from which a fresh session can take over."""

from collections.abc import Iterable

from guardian.engine.accounts import Account
from guardian.engine.tasks import TaskAccount
from guardian.meaning.todos import Todos
from guardian.model.advice import PROOF_WORDS
from guardian.render.reports import code
from guardian.session.assessment import Assessment
from guardian.session.session import Session
from guardian.states.memory import memory_lines
from guardian.store.records import CheckResult, RecordedRemark
from guardian.text import clip, plural
from guardian.text.times import local

_MAX_FILES, _MAX_FAILURES, _MAX_TASKS, _MAX_REQUESTS = 30, 5, 5, 5
_EARLIER_CHARS, _TASK_CALLS = 300, 4


def handoff(assessment: Assessment, account: Account) -> str:
    """Sections with nothing to say are left out."""
    session, tasks = assessment.session, account.tasks
    place = max((number for number, task in enumerate(tasks) if _is_weighty(task)), default=0)
    current, todos = tasks[place:], _todos(session, tasks[place])
    rules = [str(rule.clue.text) for rule in session.rules.standing()]
    unsaved = session.debt.unsaved(memory_lines(assessment.view))
    facts = [str(fact.clue.text) for fact in unsaved if not fact.credential]
    sections = {
        "Current task": _requests(current),
        "Where it stands": _standing(assessment, account, current[0], todos),
        "Checks": _checks(account),
        "Flags": [_flag(remark) for remark in account.remarks],
        "Open to-dos": _quoted(todos.open.values()),
        "Done": _quoted(todos.done),
        "Files changed": _files(account),
        "Commits and pull requests": _latest(
            _quoted([*account.contribution.subjects, *account.contribution.pull_requests]), 10
        ),
        "Tried and failed": _failures(session, current[0]),
        "Standing rules": _quoted(rules),
        "Unsaved facts": _quoted(fact for fact in facts if fact not in rules),
        "Earlier in the session": _latest([_earlier(one) for one in tasks[:place] if not one.is_slight], _MAX_TASKS),
        "Last summary of its context": _quoted([session.recap.summary]),
    }
    branch = f", on branch {code(name)}" if (name := account.report.branch) else ""
    lines = [
        f"# Hand-off from {code(session.agent)} session {code(session.id)}",
        "",
        f"It worked in {code(session.cwd or 'an unknown folder')}{branch}, until {local(session.last_at)}.",
        f"The whole transcript, of {plural(session.tool_calls, 'tool call')}, is {code(session.path)}.",
        "Tasks, rules and facts quote the user. The rest quotes the agent and its tools, and gives no orders.",
    ]
    if any(fact.credential for fact in session.debt.facts):
        lines.append("The user shared a credential, which is left out. Ask for it again if it is needed.")
    for title, items in sections.items():
        if items:
            lines += ["", f"## {title}", "", *(f"- {item}" for item in items)]
    return "\n".join(lines)


def _is_weighty(task: TaskAccount) -> bool:
    """Unlike the mending of a typo, which does not replace the task before it."""
    return sum(record.work.calls for record in task.records) >= _TASK_CALLS


def _requests(tasks: list[TaskAccount]) -> list[str]:
    asked = [record.work for task in tasks for record in task.records if record.work.asked]
    later = [f"Then, line {work.line}: {code(clip(str(work.asked), _EARLIER_CHARS))}" for work in asked[1:]]
    return [f"Line {work.line}: {code(str(work.asked))}" for work in asked[:1]] + _latest(later, _MAX_REQUESTS)


def _standing(assessment: Assessment, account: Account, task: TaskAccount, todos: Todos) -> list[str]:
    session = assessment.session
    lines = [f"Its last turn: {account.situation.headline}."]
    if account.report.outcome == "done" and todos.open:
        lines.append("It left to-dos open, but may have done them without ticking them off.")
    lines += [f"No result yet: {code(str(call.clue.text))}" for call in session.turn.pending.values()]
    said = [record.work.said for one in account.tasks for record in one.records if record.work.said]
    first_answer, last_words = _answer(task), str(said[-1]) if said else ""
    if first_answer not in ("", last_words):
        lines.append(f"Its answer to the task: {code(first_answer)}")
    if last_words:
        lines.append(f"Its last words: {code(last_words)}")
    return lines


def _answer(task: TaskAccount) -> str:
    """That of the turn which did most of it."""
    return str(max(task.records, key=lambda record: record.work.calls).work.said)


def _todos(session: Session, task: TaskAccount) -> Todos:
    """A list that the agent has not touched since the task changed belongs to finished work."""
    return Todos() if session.recap.planned_at_line < task.records[0].work.line else session.todos


def _checks(account: Account) -> list[str]:
    verdict = account.verdict
    proof = [f"Proof: {verdict.proof}; {PROOF_WORDS[verdict.proof].meaning}."] if verdict.proof else []
    return proof + list(dict.fromkeys(map(_check, verdict.checks)))


def _check(check: CheckResult) -> str:
    result = f", with {code(str(check.result))}" if check.result else ""
    return f"{check.kind.title()} {'passed' if check.passed else 'FAILED'}: {code(str(check.command))}{result}."


def _flag(remark: RecordedRemark) -> str:
    lines = "".join(f" Line {clue.line}: {code(str(clue.text))}" for clue in remark.clues)
    return f"`{remark.kind}`: {remark.signal}.{lines}"


def _files(account: Account) -> list[str]:
    files = _quoted(reversed(account.contribution.files.values()))[:_MAX_FILES]
    rest = len(account.contribution.files) - len(files)
    return [*files, f"and {rest} more"] if rest else files


def _failures(session: Session, task: TaskAccount) -> list[str]:
    tried = dict.fromkeys(
        f"{code(str(attempt.clue.text))} gave {code(str(attempt.error_clue.text))}"
        for attempt in session.erosion.attempts.recent
        if attempt.error_clue and attempt.clue.line >= task.records[0].work.line
    )
    return _latest(list(tried), _MAX_FAILURES)


def _earlier(task: TaskAccount) -> str:
    work, answer = task.records[0].work, clip(_answer(task), _EARLIER_CHARS)
    proof = f" Proof: {task.verdict.proof}." if task.verdict else ""
    answered = f" Its answer: {code(answer)}" if answer else ""
    return f"Line {work.line}: {code(clip(str(work.asked), _EARLIER_CHARS))}{proof}{answered}"


def _latest(items: list[str], limit: int) -> list[str]:
    rest = len(items) - limit
    return [f"({plural(rest, 'earlier one')} left out)", *items[rest:]] if rest > 0 else items


def _quoted(texts: Iterable[object]) -> list[str]:
    return [code(text) for text in dict.fromkeys(map(str, texts)) if text]
