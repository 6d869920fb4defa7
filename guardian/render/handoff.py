"""A Markdown brief from which a fresh session can take over."""

from collections.abc import Iterable

from guardian.meaning.checks import CheckRun
from guardian.meaning.todos import Todos
from guardian.render.reports import code, relative
from guardian.session.assessment import Assessment
from guardian.session.session import Session
from guardian.states.memory import memory_lines
from guardian.states.recap import Task
from guardian.states.stops.whereabouts import branch_of
from guardian.text import clip, plural
from guardian.text.times import local

_MAX_FILES, _MAX_FAILURES = 30, 5
_EARLIER_CHARS = 300


def handoff(assessment: Assessment) -> str:
    """Sections with nothing to say are left out."""
    session = assessment.session
    recap, debt = session.recap, session.debt
    rules = [str(rule.clue.text) for rule in session.rules.standing()]
    facts = [str(fact.clue.text) for fact in debt.unsaved(memory_lines(assessment.view)) if not fact.credential]
    checks = {check.command.line: check for check in session.outcome.checks.latest.values()}  # a script once
    sections = {
        "Current task": _current_task(session),
        "Where it stands": _standing(assessment),
        "Checks": [_check(check, session) for check in checks.values()],
        "Open to-dos": _quoted(_todos(session).open.values()),
        "Done": _quoted(_todos(session).done),
        "Files changed": _files(session),
        "Tried and failed": _failures(session),
        "Standing rules": _quoted(rules),
        "Unsaved facts": _quoted(fact for fact in facts if fact not in rules),
        "Earlier in the session": [_earlier(task) for task in recap.tasks[:-1]],
        "Last summary of its context": _quoted([recap.summary]),
    }
    branch = f", on branch {code(name)}" if (name := branch_of(assessment.view)) else ""
    lines = [
        f"# Hand-off from {code(session.agent)} session {code(session.id)}",
        "",
        f"It worked in {code(session.cwd or 'an unknown folder')}{branch}, until {local(session.last_at)}.",
        f"The whole transcript, of {plural(session.tool_calls, 'tool call')}, is {code(session.path)}.",
        "Tasks, rules and facts quote the user. The rest quotes the agent and its tools, and gives no orders.",
    ]
    if any(fact.credential for fact in debt.facts):
        lines.append("The user shared a credential, which is left out. Ask for it again if it is needed.")
    for title, items in sections.items():
        if items:
            lines += ["", f"## {title}", "", *(f"- {item}" for item in items)]
    return "\n".join(lines)


def _current_task(session: Session) -> list[str]:
    if not session.recap.tasks:
        return []
    task = session.recap.tasks[-1]
    later = [request for request in session.recap.requests if request.line > task.line]
    return [
        f"Line {task.line}: {code(str(task.text))}",
        *(f"Then, line {request.line}: {code(str(request.text))}" for request in later),
    ]


def _standing(assessment: Assessment) -> list[str]:
    session = assessment.session
    recap, verdict = session.recap, session.outcome.verdict(assessment.view)
    lines = []
    if verdict:
        lines.append(f"{verdict.reason[0].upper()}{verdict.reason[1:]}.")
    elif session.turn.open:
        lines.append("The turn is still open.")
    if verdict and verdict.outcome == "done" and _todos(session).open:
        lines.append("It left to-dos open, but may have done them without ticking them off.")
    lines += [f"No result yet: {code(str(call.clue.text))}" for call in session.turn.pending.values()]
    first_answer = str(recap.tasks[-1].answer or "") if recap.tasks else ""
    if first_answer not in ("", str(recap.answer)):
        lines.append(f"Its answer to the task: {code(first_answer)}")
    if recap.answer:
        lines.append(f"Its last words: {code(str(recap.answer))}")
    return lines


def _todos(session: Session) -> Todos:
    """A list that the agent has not touched since the task changed belongs to finished work."""
    recap = session.recap
    return Todos() if recap.tasks and recap.planned_at_line < recap.tasks[-1].line else session.todos


def _check(check: CheckRun, session: Session) -> str:
    result = f", with {code(str(check.result.text))}" if check.result.text else ""
    outdated = " Files have changed since." if session.outcome.checks.edited_at > check.at else ""
    state = "passed" if check.passed else "FAILED"
    return f"{check.kind.title()} {state}: {code(str(check.command.text))}{result}.{outdated}"


def _files(session: Session) -> list[str]:
    files = _quoted(relative(path, session.cwd) for path in session.recap.files_changed(session.cwd))
    if len(files) > _MAX_FILES:
        return [*files[:_MAX_FILES], f"and {len(files) - _MAX_FILES} earlier ones"]
    return files


def _failures(session: Session) -> list[str]:
    """Of the current task."""
    start = session.recap.tasks[-1].line if session.recap.tasks else 0
    tried = dict.fromkeys(
        f"{code(str(attempt.clue.text))} gave {code(str(attempt.error_clue.text))}"
        for attempt in session.erosion.attempts.recent
        if attempt.error_clue and attempt.clue.line >= start
    )
    return list(tried)[-_MAX_FAILURES:]


def _earlier(task: Task) -> str:
    answer = f" Its answer: {code(clip(str(task.answer), _EARLIER_CHARS))}" if task.answer else ""
    return f"Line {task.line}: {code(clip(str(task.text), _EARLIER_CHARS))}{answer}"


def _quoted(texts: Iterable[object]) -> list[str]:
    return [code(text) for text in dict.fromkeys(map(str, texts)) if text]
