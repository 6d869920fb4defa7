"""The morning report, the task's title and the hand-off."""

import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian.engine import spans
from guardian.engine.digest import digest_of_period
from guardian.engine.prices import cost_of
from guardian.events import Spent
from guardian.follow import discovery
from guardian.meaning.spending import Spending
from guardian.render.digest import MESSAGE_BYTES, message
from guardian.text.times import HOUR, MINUTE
from tests.support import Watch, configure, logged, unpack
from tests.talk import Talk

SONNET = "claude-sonnet-4-5"


def agent(name, hours_ago=6, **session):
    return Talk(f"Repair the zebra rounding in {name}.", time.time() - hours_ago * HOUR, cwd=f"/srv/{name}", **session)


def groups(out):
    """Each heading, with the projects under it."""
    blocks = [block.split("\n") for block in out.strip().split("\n\n")[1:-1]]
    listed = {lines[0]: [line.split(":")[0].strip() for line in lines[1:] if line[2] != " "] for lines in blocks}
    listed.pop("By project", None)
    return listed


@pytest.fixture
def night(home):
    configure(home)
    talks = {
        "shop": agent("shop", branch="fix/login").begin().wait(60).add("approval", text="rm -r zebra"),
        "api": agent("api").begin().say("I cannot go on without the zebra's password. What is it?"),
        "search": agent("search").begin().sh("pytest", "3 failed in zebra", 1).say("All tests pass."),
        "tax": agent("tax").edit("zebra.py").fail(6, "ImportError: zebra").edit("tax.py").recover().say(),
        "docs": agent("docs").begin().recover().say("The zebra is mended."),
    }
    for name, talk in talks.items():
        talk.save(home / "runs" / f"{name}.jsonl")


def test_the_report_leads_with_who_needs_you(guardian, night):
    out = guardian("report").out
    assert out.split("\n")[0].endswith("2 need you, 1 failing or flagged, 2 proven")
    assert groups(out) == {
        "Needs you": ["shop, fix/login", "api"],
        "Failing or flagged": ["search"],
        "Proven": ["tax", "docs"],
    }
    for part in (
        "Last: rm -r zebra",
        "passed: tests (12 passed); 1 file changed",
        "earlier: looping",
        "11h 58m to waits",
    ):
        assert part in out


def test_the_past_reads_the_same_once_the_daemon_has_seen_it(guardian, night, home):
    agent("fresh", hours_ago=0.1).fail(6).recover().fail(6, "KeyError: rate").say("Stuck.").save(home / "runs/f.jsonl")
    before = guardian("report").out
    Watch(home)
    after = guardian("report").out
    assert groups(after) == groups(before)
    assert after.split("Incidents:")[1] == before.split("Incidents:")[1]


def test_the_logs_still_tell_of_a_transcript_that_is_gone(guardian, home):
    configure(home)
    path = agent("shop", hours_ago=0.1).fail(5).save(home / "runs" / "s.jsonl")
    Watch(home)
    path.unlink()
    out = guardian("report").out
    assert (groups(out), "transcript gone" in out) == ({"Failing or flagged": ["shop"]}, True)


def test_without_excerpts_neither_report_nor_page_holds_transcript_text(guardian, night, home):
    Watch(home)
    configure(home, privacy={"excerpts": False})
    out = guardian("report").out
    guardian("report", "--html", "page.html")
    assert "2 need you, 1 failing or flagged, 2 proven" in out
    assert "zebra" not in out + (home / "page.html").read_text()


def test_a_muted_project_is_left_out(guardian, night, home):
    configure(home, projects=[{"path": "/srv/shop/**", "enabled": False}])
    assert "shop" not in guardian("report").out


@pytest.mark.parametrize(
    ("usages", "money"),
    [
        ([{"model": SONNET, "dollars": 1.25}] * 2, "tokens, $2.50"),
        # 100,000 in at $3 a million and 10,000 out at $15, ten times, at the rate of short prompts
        ([{"model": SONNET}] * 10, "1.1M tokens, about $4.50"),
        ([{"model": f"anthropic/{SONNET}", "cache_read_tokens": 100_000}], "about $0.18"),
        ([{"model": "us.anthropic.claude-opus-4-6-v1"}], "about $0.75"),
        ([{"model": f"arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.{SONNET}-20250929-v1:0"}], "$0.45"),
        ([{"model": f"publishers/anthropic/models/{SONNET}@20250929"}], "about $0.45"),
        ([{"model": SONNET}, {"model": "home-made"}], "over $0.45"),
        ([{"model": "home-made"}], "110k tokens\n"),
    ],
)
def test_money_is_recorded_or_estimated_and_says_which(guardian, home, usages, money):
    talk = agent("shop", window=1_000_000)
    for usage in usages:
        talk.add("usage", context_tokens=100_000, output_tokens=10_000, **usage)
    assert money in guardian("report", talk.say().save(home / "s.jsonl")).out


def test_a_period_counts_only_its_own_share(guardian, home):
    configure(home)
    talk = agent("shop", hours_ago=30).add("usage", context_tokens=30_000, dollars=3).edit("old.py").say()
    talk.wait(29 * HOUR).user("Go on.").add("usage", context_tokens=10_000, dollars=1).edit("new.py").say()
    talk.save(home / "runs" / "s.jsonl")
    assert "1 file changed; $1.00" in guardian("report").out


def test_subagents_are_part_of_their_parent(guardian, home):
    agent("shop").usage(1000).begin().say().save(home / "runs" / "boss.jsonl")
    agent("shop", parent="boss").usage(2000).edit("tax.py").say().save(home / "runs" / "hand.jsonl")
    out = guardian("report", "runs").out
    assert groups(out) == {"Not proven": ["shop"]}
    assert "2 files changed; 3k tokens" in out


def test_replay_names_the_sessions_that_it_left_in_mid_turn(guardian, night):
    left = guardian("replay", "runs").out.split("1 session left in mid-turn")[1]
    assert ("shop, fix/login" in left, "docs" in left, "--until" in left) == (True, False, True)


def test_an_empty_period_is_a_report_too(guardian, home):
    configure(home)
    assert "no session" in guardian("report").out
    assert guardian("report", "--html", "page.html").status == 0


def test_each_task_of_the_period_is_listed_with_its_proof_and_what_it_shipped(guardian, home):
    talk = Talk("Cache the tax rates.").edit("rates.py").sh("pytest", "1 failed", 1).say()
    talk.user("Add a CSV export.").edit("csv.py").edit("cli.py").sh("pytest", "9 passed in 1.0s").say()
    talk.user("commit and open a PR for the exporter").sh("git commit -qam 'Export CSV' && git push")
    talk.sh("gh pr create --fill", "https://git.example/shop/pull/7").say()
    talk.user("What is the Swiss rate for hotels?").say("3.8%.").user("Rename the ledger table.").edit("db.py").say()
    lines = guardian("report", talk.save(home / "s.jsonl")).out.split("\n")
    assert [line[12:] for line in lines if line.startswith("    - ") and line[8] == ":"] == [
        "Cache the tax rates · failing: tests FAILED (1 failed); 1 file changed",
        "Add a CSV export · passed: tests (9 passed); 2 files changed, 1 commit, pushed, PR #7",
        "Rename the ledger table · unchecked: no check ran; 1 file changed",
    ]
    assert "    - 1 small request that changed nothing" in lines


def test_a_flag_of_an_earlier_task_and_each_broken_rule_keep_proven_work_in_review(guardian, home):
    talk = Talk("Cache the tax rates.").edit("rates.py", new="raise NotImplementedError  # TODO")
    talk.sh("git commit --no-verify -am x", "[main 1a2b3c4] x").say()
    talk.user("Add a CSV export.").edit("csv.py").recover().say().save(home / "runs" / "flagged.jsonl")
    banned = [f"drop{letter} shop" for letter in "abcdefghij"]
    configure(home, rules={"never_run": banned})
    Talk(cwd="/srv/tax").each(banned, Talk.sh).begin().recover().say().save(home / "runs" / "breaker.jsonl")
    out = guardian("report").out
    assert groups(out) == {"Failing or flagged": ["tax", "shop"]}
    assert ("! stub left" in out, "(earlier: went round the git hooks)" in out) == (True, True)
    assert out.count("! broke your rule") + int(re.search(r"and (\d+) more", out)[1]) == len(banned)


@pytest.mark.parametrize(
    ("later_check", "group"),
    [("ruff check .", "Failing or flagged"), ("pytest tests/test_csv.py", "Failing or flagged"), ("pytest", "Proven")],
)
def test_only_a_check_that_covers_an_earlier_tasks_failure_makes_it_good(guardian, home, later_check, group):
    talk = Talk("Cache the tax rates.").edit("rates.py").sh("pytest", "3 failed, 9 passed", 1).say("Cached.")
    talk.user("Add a CSV export.").edit("csv.py")
    path = (
        talk.sh(later_check, "12 passed" if "test" in later_check else "All checks passed!")
        .say()
        .save(home / "s.jsonl")
    )
    assert list(groups(guardian("report", path).out)) == [group]
    assert ("Tests FAILED" in guardian("handoff", path).out) == (group != "Proven")


def test_work_from_before_the_period_is_not_up_for_review(guardian, home):
    configure(home)
    talk = agent("shop", hours_ago=30).begin().say().wait(29 * HOUR)
    talk.user("What is the Swiss rate?").say("8.1%.").save(home / "runs" / "s.jsonl")
    assert list(groups(guardian("report").out)) == ["No code changed"]


def test_an_amended_commit_counts_once(guardian, home):
    talk = Talk().begin().sh("git commit -am Round", "[main 1a2b3c4] Round\n 1 file changed")
    talk.sh("git commit --amend -m Rounded", "[main 2a2b3c4] Rounded\n Date: Mon Mar 2 09:00:00 2026\n 1 file changed")
    assert "1 file changed, 1 commit\n" in guardian("report", talk.say().save(home / "s.jsonl")).out


def test_muted_trouble_is_counted_and_puts_nothing_in_review(guardian, home):
    agent("shop", hours_ago=0.1).begin().recover().each(range(6), lambda t, _: t.sh("./ship", "denied", 1)).save(
        home / "runs" / "s.jsonl"
    )
    Watch(home)
    assert list(groups(guardian("report").out)) == ["Failing or flagged"]
    assert guardian("mute", next(alert["id"] for alert in logged(home) if alert["urgent"])).status == 0
    out = guardian("report").out
    assert (list(groups(out)), "(1 muted alert)" in out) == (["Still working"], True)


def test_the_report_says_how_to_resume_and_sums_up_each_project(guardian, home):
    unpack("claude-code_retry-loop", home)
    for name, dollars in (("a", 1), ("b", 2)):
        agent("tax").add("usage", context_tokens=9, dollars=dollars).edit(f"{name}.py").say().save(
            home / f"{name}.jsonl"
        )
    out = guardian("report", ".claude", "a.jsonl", "b.jsonl").out
    assert re.search(r"Resume: cd \S+ && claude --resume [\w-]{36}\n", out)
    assert re.search(r"By project\n  tax: 2 sessions, \d+s of work; 2 files changed; \$3.00\n", out)


@pytest.mark.parametrize("word", ["zebra", "斑马斑马"])
def test_a_digest_fits_a_message_and_counts_what_it_leaves_out(home, word):
    settings = configure(home)
    for number in range(40):
        talk = Talk(f"Repair the {word} rounding " * 9, cwd=f"/srv/p{number}").begin()
        (talk.recover() if number else talk.fail(1)).say().save(home / "runs" / f"{number}.jsonl")
    found = discovery.transcripts(discovery.search_paths(settings))
    title, text = message("morning", digest_of_period(found, settings, print, time.time() - HOUR, time.time()))
    assert (title, len(text.encode()) <= MESSAGE_BYTES) == (
        "Guardian, morning: 1 failing or flagged, 39 proven in 1h",
        True,
    )
    assert text.startswith("FAILING OR FLAGGED\n▸ p0: ")
    assert text.count("▸") + int(re.search(r"(\d+) more sessions", text)[1]) == 40
    assert "and 35 more projects" in text


@pytest.mark.parametrize("model", ["claude-sonnet-4-5", "gemini-2.5-pro", "gpt-5.1"])
@pytest.mark.parametrize("fresh", [1000, 110_000, 110_001, 400_000])
def test_an_estimate_is_the_tables_own_price_for_short_and_long_prompts(model, fresh):
    from genai_prices import Usage, calc_price

    spending = Spending()
    spending.on_spent(Spent(fresh, 700, 80_000, 10_000), model)
    usage = Usage(input_tokens=fresh + 90_000, output_tokens=700, cache_read_tokens=80_000, cache_write_tokens=10_000)
    assert cost_of(spending).dollars == pytest.approx(float(calc_price(usage, model).total_price))


def test_an_hours_cache_costs_twice_the_input():
    spending = Spending()
    spending.on_spent(Spent(cache_write=100_000, cache_write_1h=60_000), "claude-opus-4-5")
    assert cost_of(spending).dollars == pytest.approx(0.6 + 0.25)


@pytest.mark.parametrize("session", ["16bc3214-0e93-496c-b1dd-980018077cd0", "nightly-import-of-2026-03-01-retry-2"])
def test_the_id_that_the_report_shows_names_its_session(guardian, home, session):
    configure(home)
    agent("shop").say().save(home / "runs" / f"{session}.jsonl")
    agent("tax", hours_ago=7).say().save(home / "runs" / "nightly-import-of-2026-03-01-retry-1.jsonl")
    shown = re.search(r"\(tester (\S+)\)", guardian("report").out)[1]
    assert f"session `{session}`" in guardian("handoff", shown).out


def test_the_demo_writes_a_night(guardian):
    assert "1 needs you, 2 failing or flagged, 1 not proven, 2 proven" in guardian("demo", "--html", "page.html").out


def test_a_page_replaces_only_a_page_and_is_private_even_then(guardian, home):
    transcript, page = agent("shop").say().save(home / "runs" / "a.jsonl"), home / "page.html"
    before = transcript.read_text()
    for command in ("report", "demo"):
        refusal = guardian(command, "--html", transcript)
        assert (refusal.status, "left alone" in refusal.err, transcript.read_text()) == (2, True, before)
    page.touch()
    for _ in range(2):
        page.chmod(0o644)
        assert guardian("report", "--html", page).status == 0
        assert (page.stat().st_mode & 0o777, "<h1>" in page.read_text()) == (0o600, True)


STRETCHES = st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50))).map(spans.union)


@given(STRETCHES, STRETCHES)
def test_every_moment_is_counted_once(these, those):
    assert spans.length(spans.common(these, those)) + spans.length(spans.without(these, those)) == spans.length(these)


def long_session():
    talk = Talk("hi").say("Hello.").user("Repair the currency rounding in the ledger.").begin().fail(1).recover().say()
    talk.user("Add a CSV export of the monthly invoices.")
    for number in range(8):
        talk.edit(f"/srv/shop/export_{number % 2}.py", new=f"step {number}")
    talk.sh("gh run view --log > /tmp/ci.log")
    talk.sh("echo notes > $BODY_FILE").sh("pytest tests/test_export.py", "1 failed, 4 passed", 1)
    talk.say("The export works, but the quoting test fails.").wait(MINUTE)
    return talk.user("fix the typo in the heading").edit("/srv/shop/README.md").say("Fixed the typo.")


def test_a_handoff_gives_the_current_task_and_where_it_stands(guardian, home):
    out = guardian("handoff", long_session().save(home / "s.jsonl")).out
    sections = dict(section.split("\n\n", 1) for section in out.split("\n## ")[1:])
    assert sections["Current task"].index("CSV export") < sections["Current task"].index("typo")
    assert "the quoting test fails" in sections["Where it stands"]
    assert "`1 failed, 4 passed`." in sections["Checks"]
    assert sections["Files changed"].split() == "- `README.md` - `export_1.py` - `export_0.py` - `ledger.py`".split()
    assert "ImportError" not in out
    assert "currency rounding" in sections["Earlier in the session"]


def test_numbered_to_dos_close_under_the_number_that_their_result_gave(guardian, home):
    talk = Talk()
    for number, subject in ((7, "Round the taxes"), (8, "Write the notes")):
        talk.call("TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}")
    out = guardian(
        "handoff", talk.call("TaskUpdate", {"taskId": "7", "status": "completed"}).save(home / "s.jsonl")
    ).out
    assert "## Open to-dos\n\n- `Write the notes`\n\n## Done\n\n- `Round the taxes`" in out


def test_sessions_that_name_each_other_as_parent_both_stay(guardian, home):
    agent("one", parent="b").say().save(home / "runs" / "a.jsonl")
    agent("two", parent="a").say().save(home / "runs" / "b.jsonl")
    assert sorted(groups(guardian("report", "runs").out)["No code changed"]) == ["↳one", "↳two"]
