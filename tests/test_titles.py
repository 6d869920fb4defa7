"""A session's title names its work."""

import time

import pytest

from guardian.events import Prompt
from guardian.meaning.prompts import read_request
from guardian.meaning.titles import gist_of
from guardian.text.times import HOUR
from tests.talk import Talk

LOG = "[11:35:44] GET /api/rates 500\n[11:35:45] GET /api/rates 500"


@pytest.mark.parametrize(
    ("request_text", "title"),
    [
        ("ok, can you please fix the login redirect.", "Fix the login redirect"),
        ("Implement the following plan:\n\n# Plan: Cache the tax rates\n\n## Context", "Cache the tax rates"),
        ("Review https://git.example/shop/pull/66 and https://x.example/?key=1", "Review #66 and …"),
        ("It crashes.\n```\nTraceback\n```\nFind out why.", "It crashes. Find out why"),
        ("Looks good. I think we should split the ledger by currency.", "Split the ledger by currency"),
        ("Simplify [rates.ts](src/tax/rates.ts) and @src/shop/tax/vat.ts", "Simplify rates.ts and vat.ts"),
        (f"The invoice page hangs:\n{LOG}", "The invoice page hangs"),
        ("Add <b>bold</b> [red]markup[/red] support", "Add <b>bold</b> [red]markup[/red] support"),
        ("/release candidate", "/release candidate"),
        ("roundTotal drops the cents", "roundTotal drops the cents"),
    ],
)
def test_a_title_is_the_gist_of_a_request(request_text, title):
    assert gist_of(read_request(Prompt(request_text), 1, 1)).text == title


def work(talk, name, edits):
    return talk.each(range(edits), lambda t, n: t.edit(f"{name}_{n}.py")).say()


def commit(talk, subject):
    return talk.sh(f"git commit -am '{subject}'", f"[main 1a2b3c4] {subject}").say()


def export(**session):
    return work(Talk("Add a CSV export of the invoices.", time.time() - 20 * HOUR, **session), "export", 8)


EXPORT = "Add a CSV export of the invoices"
SESSIONS = {
    "a greeting": (work(Talk("hi").say("Hello.").user("mend it"), "ledger", 1), "Mend it"),
    "a smaller task": (work(export().user("Fix the spelling in the heading."), "heading", 1), EXPORT),
    "a larger task": (work(export().user("Cache the tax rates."), "rates", 12), "Cache the tax rates"),
    "a remark": (work(export().user("no, still broken for Swiss francs and yen"), "francs", 12), EXPORT),
    "a plan carried out": (
        work(Talk("Design a CSV export.").say().user("Implement the plan."), "x", 3),
        "Design a CSV export",
    ),
    "a chore": (commit(export().user("commit and push"), "wip"), EXPORT),
    "a pasted log": (commit(work(Talk(LOG), "rates", 3).user("commit"), "Retry the rates"), "Retry the rates"),
    "a merge": (commit(work(Talk("It hangs."), "rates", 3), "Merge main"), "It hangs"),
    "the client's own": (work(export(title="Exports").user("Cache the tax rates."), "rates", 12), "Exports"),
    "the next day's work": (
        work(export(title="Exports").wait(15 * HOUR).user("Cache the tax rates."), "rates", 2),
        "Cache the tax rates",
    ),
}


@pytest.mark.parametrize("name", SESSIONS)
def test_the_title_is_the_clients_or_that_of_the_most_work_or_of_its_commit(guardian, home, name):
    talk, title = SESSIONS[name]
    assert guardian("check", talk.save(home / "s.jsonl"), "--format", "json").rows[0]["task"] == title
