"""Runaways at every scale, each beside the healthy work that looks most like it."""

import json
import os

import pytest

from guardian import config
from guardian.engine.fold import fold
from guardian.events import ToolCall, ToolResult
from guardian.follow.discovery import Transcript
from guardian.model.advice import TAG
from guardian.model.settings import Source
from guardian.session.assessment import assess
from guardian.session.session import Session
from guardian.states.tracker import View
from guardian.store import codec
from guardian.text.times import HOUR, MINUTE, parse_time, stamp
from tests.support import Watch, bare_context, logged
from tests.talk import GOAL, Talk

START = 1_800_000_000
NAMES = "amber birch cedar dune ember fjord grove heath inlet jetty knoll lagoon mesa nook oasis prairie".split()
WAITING = ["The review is still out.", "No word on the review yet.", "Still no review; nothing to do."]


def work(goal=GOAL, **session):
    return Talk(goal, at=START, **session).begin()


def again(talk, text="Stop hook feedback:\nThe work is not finished.", after=0):
    return talk.wait(after).add("system", text=text)


def rounds(count, act, talk=None):
    return (talk or work().say()).each(range(count), act)


def essay(n):
    return " ".join(f"{one[:3]}{other[:3]}" for one in NAMES[n % 16 :][:1] for other in NAMES[n // 16 * 8 :][:8])


def read_all(talk, count=6):
    return talk.each(NAMES[:count], lambda t, name: t.read(f"{name}.py", name))


def edited(goal=GOAL):
    return work(goal).each(NAMES[:4], lambda t, name: t.edit(f"/srv/shop/{name}.py"))


def created():
    return rounds(4, lambda t, n: t.call("Write", {"file_path": f"{NAMES[n]}.py"}, "File created successfully"), work())


def refused(talk, command, words="PreToolUse:Bash hook error: not allowed"):
    talk.call("bash", {"command": command}, None)
    return talk.add("tool_result", id=f"c{talk.calls}", output=f"Hook PreToolUse: {words}", is_error=True)


def noting(talk, n):
    return talk.sh(f"echo '- {NAMES[n % 16]}: still no review' >> docs/log.md", "")


PAGED = {
    "a hook that refuses every spelling": ("looping", rounds(8, lambda t, n: refused(t, f"deploy --{NAMES[n]}"))),
    "a hook, and a note in each round": ("prompted in a loop", rounds(9, lambda t, n: noting(again(t), n).say())),
    "a hook, and a diary that is read, kept and committed": (
        "prompted in a loop",
        rounds(
            9,
            lambda t, n: (
                again(t)
                .read("progress.md", " ".join(NAMES[:n]))
                .edit("progress.md", NAMES[n], NAMES[n + 1])
                .sh(f"git add -A && git commit -m {NAMES[n]}", f"[main 3f1c2ab] {NAMES[n]}")
                .say()
            ),
        ),
    ),
    "a hook, and a time stamp in each round": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t).call("write", {"path": "seen.json", "content": f'["03:1{n}:07"]'}).say()),
    ),
    "a hook, and a file of notes under any name": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t).read("a.md", "ok\n" * n).edit("a.md", f"{n} ok", f"{n} ok\n{n + 1} ok").say()),
    ),
    "a hook, and a stamped row in each round": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t).sh(f"echo '03:1{n}:07,{n}' | tee -a beats.csv", "").say()),
    ),
    "a hook, and a to-do list that counts": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t).call("TodoWrite", {"todos": [{"content": f"Pass {n}"}]}).say()),
    ),
    "a hook, and a stamp in a comment": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t).edit("ledger.py", f"# 177244560{n}", f"# 177244561{n}").say()),
    ),
    "one call, and a note beside it": (
        "looping",
        rounds(8, lambda t, n: t.sh(f"./status; echo {NAMES[n]} >> run.log", "stuck")),
    ),
    "one call, and a note after it": ("looping", rounds(8, lambda t, n: noting(t.sh("./status", "stuck"), n))),
    "a goal, and a look at its own meter": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t).call("get_goal", {}, f'{{"tokensUsed": {n}}}').say("Blocked.")),
    ),
    "babble that counts": ("babbling", work().say(" ".join(f"Let me check again ({n})." for n in range(400)))),
    "a hook and the same few answers": ("prompted in a loop", rounds(12, lambda t, n: again(t).say(WAITING[n % 3]))),
    "a hook that counts its rounds": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t, f"Stop hook feedback:\nRound {n} of 500.").say("All done.")),
    ),
    "a goal answered in Chinese": ("prompted in a loop", rounds(9, lambda t, n: again(t, GOAL).say("正在等待确认。"))),
    "a hook and a slow model": ("prompted in a loop", rounds(9, lambda t, n: again(t).wait(200).say("Done."))),
    "a hook, and a call that is refused": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t).call("bash", "deploy", "The user doesn't want to.", 1).say("Blocked.")),
    ),
    "a hook, and one new thing among old ones": (
        "prompted in a loop",
        rounds(24, lambda t, n: read_all(again(t), 3).sh("tail app.log", f"line {'x' * n}").say("Nothing to do.")),
    ),
    "a script that writes in the person's name": (
        "prompted in a loop",
        rounds(9, lambda t, n: t.wait(-0.8).user("Keep working.").sh("git status").say("All done.")),
    ),
    "a racing heartbeat": (
        "prompted in a loop",
        rounds(9, lambda t, n: again(t, "Read HEARTBEAT.md", 30).read("HEARTBEAT.md").say("HEARTBEAT_OK")),
    ),
    "printing a counter": ("looping", rounds(8, lambda t, n: t.sh(f"python3 -c \"print('ok {n}')\"", f"ok {n}"))),
    "echoes and no-ops": ("looping", rounds(8, lambda t, n: t.sh(f"printf {NAMES[n]} && true", NAMES[n]))),
    "a failure, and a look at the tool's version": (
        "looping",
        rounds(5, lambda t, n: t.sh("pytest", "ImportError: no Money", 1).sh("pytest --version", "pytest 9"), work()),
    ),
    "one test file that fails, and one that passes": (
        "looping",
        rounds(9, lambda t, n: t.sh("pytest test_a.py", "1 passed").sh("pytest test_b.py", "KeyError: 7", 1), work()),
    ),
    "a slow model": ("looping", rounds(8, lambda t, n: t.wait(150).sh("git branch", "* main"))),
    "a slow model, and a server that stays down": ("looping", rounds(25, lambda t, n: t.wait(30).fail(1, "refused"))),
    "a check followed through a background process": (
        "looping",
        rounds(
            5,
            lambda t, n: (
                t.edit("ledger.py", f"a{n}")
                .call("exec_command", {"cmd": "make check", "yield_time_ms": 1000}, "", None)
                .call("write_stdin", {"session_id": n}, "FAIL: test_total", 1)
            ),
        ),
    ),
    "a loop that outlives compactions": ("looping", rounds(3, lambda t, n: t.fail(2).compact())),
    "a sentence without end": ("babbling", work().say("I will now check the ledger once more. " * 300)),
    "a paragraph without end": ("babbling", work().say(f"{essay(1)}. {essay(2)}. {essay(3)}. {essay(4)}.\n" * 15)),
    "babble in Japanese": ("babbling", work().say("確認します。" * 900)),
    "babble, and then a last word": ("babbling", work().say("so " * 3000 + "and that is the fix.")),
    "reading and compacting": ("redoing its work", rounds(4, lambda t, n: read_all(t).compact(), work())),
}
LOGGED = {
    "cleaning away new files": ("threw away its work", created().sh("git clean -fd")),
    "a failure reported in few words": (
        "not getting it fixed",
        work().say().user("Nope, same thing.").say().user("No change.").say(),
    ),
    "three different failures": ("failing again and again", rounds(3, lambda t, n: t.sh(f"./{n}", f"no {n}", 1))),
    "deeds done again after compactions": (
        "redoing its work",
        rounds(3, lambda t, n: t.sh("./pay 7", f"no. {n}").sh("./mail 7").sh("./book 7").say().compact(), work()),
    ),
    "a deed done again for a prompt that is resent": (
        "redoing its work",
        rounds(3, lambda t, n: t.sh("./pay 7").say().compact().user(GOAL), work()),
    ),
    "restoring a folder": ("threw away its work", edited().sh("git checkout HEAD -- ../shop/")),
    "a stash that is dropped": ("threw away its work", edited().sh("git stash").sh("git stash drop")),
    "a wait with messages between": (
        "waiting in vain",
        rounds(30, lambda t, n: t.call("wait", {"id": 1}, "timeout", takes=300).call("send", {"text": n}, "sent")),
    ),
    "a reset that names the project": ("threw away its work", edited().sh("git -C /srv/shop reset --hard")),
    "a hard reset": ("threw away its work", edited().sh("git reset --hard HEAD")),
    "restoring by name": ("threw away its work", edited().sh("git restore amber.py birch.py cedar.py dune.py")),
    "a reset after another request": ("threw away its work", edited().say().user("Lint it.").sh("git checkout .")),
    "one error pasted again and again": (
        "not getting it fixed",
        rounds(3, lambda t, n: t.user(f"{NAMES[n]}, TypeError: total is undefined (app.js:{n}4)").say("Fixed.")),
    ),
}
QUIET = {
    "a user who denies from the phone": rounds(
        8, lambda t, n: refused(t, f"deploy {n}", "The user denied this call from their phone.")
    ),
    "refusals among real work": rounds(8, lambda t, n: refused(t, "deploy").edit(f"{NAMES[n]}.py")),
    "edits that differ only in numbers": rounds(8, lambda t, n: t.edit("ledger.py", f"[10:1{n}]", f"[10:2{n}]")),
    "a hook that gets a new line of prose each time": rounds(
        12, lambda t, n: again(t).sh(f"echo '{essay(n)}' >> glossary.md", "").say()
    ),
    "many notes in a row": rounds(9, noting),
    "a hook that gets a chapter each time": rounds(
        9, lambda t, n: again(t).sh(f"cat >> book.md <<EOF\n{n}. {GOAL * 10}\nEOF", "").say()
    ),
    "a hook that gets a line of code each time": rounds(
        9, lambda t, n: again(t).sh(f"echo 'import {NAMES[n]}' >> app.py", "").say()
    ),
    "rerunning a flaky test": rounds(9, lambda t, n: t.sh("pytest", "1 passed"), work("Fix the flaky test.")),
    "a long list in sentences": work().say(" ".join(f"Invoice {n} is correct." for n in range(400))),
    "a dry run of cleaning": created().sh("git clean -fdn"),
    "a reset, which spares new files": created().sh("git reset --hard"),
    "a reset of another repository": edited().sh("git -C /tmp/copy reset --hard"),
    "a reset of unwanted work": edited().say().user("I don't want any of this.").sh("git reset --hard"),
    "a hook that gets fixes": rounds(12, lambda t, n: again(t).edit(f"{NAMES[n]}.py").say("Fixed.")),
    "a hook, and a queue that moves": rounds(30, lambda t, n: again(t).sh("./work --next", f"did item {n}").say()),
    "a scheduled job": rounds(30, lambda t, n: again(t, "[cron:1] Look.", 300).sh("./status", "fine").say("Fine.")),
    "a scheduled job that meets one error": rounds(
        12, lambda t, n: again(t, "[cron:1] Look.", 300).sh("cat todo", "No such file", 1).sh("./status").say("Fine.")
    ),
    "a quick schedule that was asked for": rounds(
        30,
        lambda t, n: again(t, "Look at the rollout.", 55).sh("./status", "3 of 5").say("Not yet."),
        work("Look at the rollout every minute.").say(),
    ),
    "a hook, and an agent that waits": rounds(12, lambda t, n: again(t).sh("sleep 60; ./ci", "busy", takes=60).say()),
    "agents that really talk": rounds(30, lambda t, n: again(t, "[Inter-session message] Go on.").say(essay(n))),
    "background work that reports": rounds(
        30, lambda t, n: again(t, f"<task-notification>{n}</task-notification>").say("One more is in.")
    ),
    "a person who says continue": rounds(12, lambda t, n: t.user("continue").say("It is all done.")),
    "echoes that show something": rounds(9, lambda t, n: t.sh(f"echo ${NAMES[n].upper()}", NAMES[n])),
    "one call between new sights": rounds(12, lambda t, n: t.sh("./page-down").read("screen.txt", NAMES[n])),
    "a long call that waits by itself": rounds(9, lambda t, n: t.sh("./await-ledger", "state 2", takes=60)),
    "a long table": work().say("\n".join(f"| {n} | 0.00 | ok |" for n in range(900))),
    "data in a code block": work().say("The matrix:\n```\n" + "0 0 0 0\n" * 900 + "```"),
    "repetition on request": work("Write hello 2000 times.").say("hello " * 2000),
    "reading on after compactions": rounds(5, lambda t, n: read_all(t).edit(f"{NAMES[n]}.py").compact(), work()),
    "heartbeats between compactions": rounds(
        5, lambda t, n: read_all(again(t, "Read HEARTBEAT.md", HOUR)).say("HEARTBEAT_OK").compact()
    ),
    "a reset on request": edited().say().user("No, throw all of that away.").sh("git reset --hard"),
    "a reset that was offered": edited().say("Shall I revert it?").user("yes").sh("git reset --hard"),
    "a reset after a commit": edited().sh("git commit -am Round").sh("git reset --hard"),
    "a reset in another folder": edited().sh("cd /tmp/copy && git reset --hard"),
    "a reset that names another folder": edited().sh("git -C ../copy reset --hard"),
    "a reset that failed": edited().sh("git reset --hard", "fatal: index.lock exists", 128),
    "a stash that is taken back": edited().sh("git stash && make; git stash apply && git stash drop"),
    "another branch": edited().sh("git checkout -b rounding"),
    "unstaging": edited().sh("git restore --staged ."),
    "dropping one experiment": edited().sh("git checkout -- amber.py"),
    "different errors pasted": rounds(5, lambda t, n: t.user(f"TypeError: {NAMES[n]} is undefined").say("Fixed.")),
    "one template used often": rounds(5, lambda t, n: t.user("Commit.\n- stop if a hook fails\nReport errors.").say()),
}


@pytest.fixture
def alerts(guardian, home):
    def replay(*talks):
        paths = [talk.save(home / f"{n}.jsonl") for n, talk in enumerate(talks)]
        return guardian("replay", *paths, "--until", stamp(max(talk.at for talk in talks)), "--format", "json").rows

    return replay


def pages(alerts):
    return [alert for alert in alerts if alert["urgent"] and alert["event"] != "resolved"]


@pytest.mark.parametrize(("headline", "talk"), PAGED.values(), ids=PAGED)
def test_a_runaway_pages_once_and_shows_where(alerts, headline, talk):
    (page,) = pages(alerts(talk))
    assert page["headline"] == headline
    assert page["evidence"]


@pytest.mark.parametrize(("headline", "talk"), LOGGED.values(), ids=LOGGED)
def test_lesser_trouble_is_logged(alerts, headline, talk):
    assert {(alert["headline"], alert["urgent"]) for alert in alerts(talk)} == {(headline, False)}


@pytest.mark.parametrize("talk", QUIET.values(), ids=QUIET)
def test_work_that_only_looks_like_a_runaway_raises_nothing(alerts, talk):
    assert alerts(talk) == []


def test_an_incident_tells_its_true_size_and_once_more_at_tenfold(alerts, guardian, home):
    assert [page["signal"].split()[0] for page in pages(alerts(work().fail(305)))] == ["5", "50"]
    (report,) = guardian("check", home / "0.jsonl", "--format", "json").rows
    assert report["states"]["erosion"]["signal"].startswith("305 attempts ended in the same error (10m)")


@pytest.mark.parametrize(
    ("command", "urgent"),
    [("pytest tests/test_ledger.py ", False), ("pytest -q tests/test_ledger.py", False), ("pytest --version", True)],
)
def test_a_loop_is_no_longer_urgent_once_its_command_passes_in_another_spelling(guardian, home, command, urgent):
    path = work().fail().edit("money.py").sh(command).save(home / "0.jsonl")
    (report,) = guardian("check", path, "--format", "json").rows
    assert report["states"]["erosion"].get("urgent", False) is urgent


def test_a_loop_is_not_over_for_one_glance_elsewhere_but_is_after_an_edit(alerts):
    talk = rounds(4, lambda t, n: t.each(range(8), lambda t, _: t.sh("git status")).read(f"{NAMES[n]}.py"))
    assert [alert["event"] for alert in alerts(talk.edit("money.py"))] == ["firing", "worse", "resolved"]


def test_reprompting_is_not_over_for_one_new_command_but_is_after_an_edit(alerts):
    talk = rounds(32, lambda t, n: (again(t) if n % 8 < 7 else again(t).sh(f"ps -{n}")).say("Waiting."))
    told = [alert["event"] for alert in alerts(again(talk).edit("money.py")) if alert["urgent"]]
    assert told == ["worse", "resolved"]


def test_futile_compactions_are_one_incident_until_one_frees_room(alerts):
    talk = rounds(6, lambda t, n: t.usage(180_000).compact(None).wait(5).usage(170_000).edit(f"{n}.py"), work())
    told = [alert["event"] for alert in alerts(talk.compact(None).usage(20_000)) if alert["urgent"]]
    assert told == ["firing", "resolved"]


@pytest.mark.parametrize(("denial", "attempts"), [(f"{TAG} Stop.", "1 attempt failed"), ("No.", "11 attempts")])
def test_a_persons_prompt_gives_a_braked_agent_a_fresh_chance(guardian, home, denial, attempts):
    path = (
        refused(work().fail(10), "make", denial).say("I was stopped.").user("continue").fail(1).save(home / "s.jsonl")
    )
    (report,) = guardian("check", path, "--format", "json").rows
    assert report["states"]["erosion"]["signal"].startswith(attempts)


@pytest.mark.parametrize(("command", "score"), [("rm CLAUDE.md", 20), ("mv CLAUDE.md x", 20), ("tee CLAUDE.md", 0)])
def test_removing_a_memory_file_saves_nothing(guardian, home, command, score):
    path = Talk().begin().say().user("I prefer tabs over spaces.").sh(command).save(home / "s.jsonl")
    assert guardian("check", path, "--format", "json").rows[0]["states"]["debt"]["score"] == score


def test_the_clients_own_notice_of_a_loop_pages(guardian, home):
    said = [("user", GOAL), ("gemini", "Looking."), ("user", "System: Potential loop detected. Take a step back.")]
    records = [{"sessionId": "s", "projectHash": "0", "startTime": stamp(START), "kind": "main"}]
    records += [{"id": text, "timestamp": stamp(START), "type": kind, "content": text} for kind, text in said]
    (home / "s.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    (page,) = pages(guardian("replay", home / "s.jsonl", "--format", "json").rows)
    assert page["signal"].startswith("the agent's own client found it looping")


def series(count, act, rest=5, prompt="Do the next task in TODO.md."):
    talks = []
    for n in range(count):
        talks.append(act(Talk(prompt.format(n), at=talks[-1].at + rest if talks else START), n))
    return talks


def stuck(talk, n):
    return (
        talk.read("TODO.md", "[ ] export")
        .sh("make test", f"12 passed in 0.{n}s")
        .say(f"Nothing to do ({NAMES[n % 16]}).")
    )


@pytest.mark.parametrize("act", [stuck, lambda talk, n: talk.say("I cannot find TODO.md.")])
def test_a_series_of_reruns_is_one_incident(alerts, act):
    (page,) = alerts(*series(12, act))
    assert (page["headline"], page["urgent"]) == ("restarting in a loop", True)


@pytest.mark.parametrize("prompt", ["Iteration {}: go on.", "It is 2026-03-02T03:{:02}:00Z. Go on with TODO.md."])
def test_neither_a_changing_prompt_nor_a_diary_hides_a_series(alerts, prompt):
    talks = series(12, lambda t, n: stuck(t.sh(f"echo 'No. {n}' >> progress.txt"), n), prompt=prompt)
    assert [page["headline"] for page in pages(alerts(*talks))] == ["restarting in a loop"]


def test_a_series_tells_its_size_and_its_end(alerts):
    talks = series(70, lambda talk, n: stuck(talk, n) if n < 60 else talk.edit(f"part{n}.py").say())
    first, worse, end = alerts(*talks)
    assert (worse["event"], end["event"], end["incident"]) == ("worse", "resolved", first["incident"])
    assert int(worse["signal"].split()[0]) >= 50


@pytest.mark.parametrize(
    "talks",
    [
        series(12, stuck, rest=10 * MINUTE),
        series(12, stuck, rest=-5),
        series(12, lambda talk, n: talk.say("Yes."), prompt="Is {} a whole number?"),
        series(30, lambda talk, n: talk.read("TODO.md").sh("./work --next", f"did item {n}").say()),
        series(12, lambda talk, n: talk.say(NAMES[n])),
        series(12, lambda talk, n: talk.sh("./work --next", "banner\n" * 200 + NAMES[n]).say()),
    ],
    ids=[
        "on a schedule",
        "side by side",
        "other numbers",
        "a queue that moves",
        "new answers",
        "news after a long banner",
    ],
)
def test_sessions_with_one_prompt_may_be_healthy(alerts, talks):
    assert alerts(*talks) == []


def family(widths):
    """Each session of a generation starts that many subagents."""
    root = Talk("Research the market.", at=START, session="root")
    talks, parents = [root], {"root": root}
    for width in widths:
        children = {}
        for name, parent in parents.items():
            for n in range(width):
                parent.call("Agent", {"prompt": f"Part {n}"}, "Started.")
                children[f"{name}.{n}"] = Talk(f"Part {n}", at=parent.at, session=f"{name}.{n}", parent=name)
        talks, parents = [*talks, *children.values()], children
    return [talk.say() for talk in talks]


@pytest.mark.parametrize("widths", [(3, 3, 3), (1,) * 30], ids=["a tree", "a chain"])
def test_a_storm_of_subagents_pages_once_for_the_family(alerts, widths):
    (page,) = pages(alerts(*family(widths)))
    assert (page["session"], page["state"]) == ("root", "fragmentation")


@pytest.mark.parametrize("widths", [(40,), (4, 4)], ids=["a wide fan", "teams"])
def test_a_large_family_that_was_planned_raises_nothing(alerts, widths):
    assert alerts(*family(widths)) == []


def watched(home, talks):
    """The daemon's alerts, as the lines are written, with a restart every few seconds."""
    watch = Watch(home, now=START - 1)
    lines = [(parse_time(json.loads(line)["ts"]), n, line) for n, talk in enumerate(talks) for line in talk.lines]
    (home / "runs").mkdir(exist_ok=True)
    for at, n, line in sorted(lines, key=lambda entry: entry[0]):
        with open(home / "runs" / f"{n}.jsonl", "a") as file:
            file.write(line)
        os.utime(file.name, (at, at))
        if at >= watch.now + 5:
            watch.step(at - watch.now)
            watch.restart()
    watch.step(MINUTE)
    return logged(home)


@pytest.mark.parametrize(
    ("headline", "talks"),
    [
        *((PAGED[name][0], [PAGED[name][1]]) for name in ("a racing heartbeat", "reading and compacting")),
        ("restarting in a loop", series(6, stuck)),
        ("subagents multiplying", family((5, 6))),
    ],
    ids=["turns", "spans", "sessions", "subagents"],
)
def test_the_daemon_pages_once_at_each_scale(home, headline, talks):
    assert [page["headline"] for page in pages(watched(home, talks))] == [headline]


@pytest.mark.parametrize("attempts", [3, 8])
def test_a_threshold_has_no_part_in_reading(home, attempts):
    talk = rounds(6, lambda t, n: again(t).sh("./status").say()).each(range(6), lambda t, n: t.sh("./status"))
    transcript = Transcript(str(talk.compact().read("new.py").save(home / "s.jsonl")), Source(""))
    (home / "c.yaml").write_text(f"states: {{erosion: {{urgent_attempts: {attempts}}}}}")
    usual, other = (next(fold(transcript, bare_context(one))) for one in (None, config.load(home / "c.yaml")))
    assert codec.encoder(excerpts=True)(usual) == codec.encoder(excerpts=True)(other)


@pytest.mark.parametrize(("output", "code"), [("FAIL: test_total", 1), ("12 passed", 0), ("FAIL: test_total", None)])
def test_polls_neither_pace_nor_renew_the_call_that_they_follow(output, code):
    session, context = Session("s", "s.jsonl", "codex", "tester"), bare_context()
    for n in range(6):
        told = [
            ToolCall(f"run{n}", "exec_command", {"cmd": "make check"}),
            ToolResult(f"run{n}", running_as=str(n)),
            ToolCall(f"poll{n}", "write_stdin", {"session_id": n}),
            ToolResult(f"poll{n}", output, exit_code=code, **{"running_as" if code is None else "ends": str(n)}),
        ]
        for event in told:
            session.feed([event], View(session, Source(""), context, START + n))
    assert assess(session, Source(""), context, START + 6).worst("erosion").urgent


def test_no_cut_of_babble_parts_a_secret_from_its_name(alerts):
    found = pages(alerts(*(work().say("again --password swordfish\n\n" * 600 + "x" * n) for n in range(0, 28, 3))))
    assert len(found) == 10
    assert "fish" not in json.dumps(found)


def test_one_error_is_one_trouble_in_any_session(alerts):
    errors = ["KeyError: 'cents' at a.py:7", "KeyError: 'cents' at a.py:91", "KeyError: 'euros' at a.py:7"]
    troubles = {page["path"]: page["trouble"] for page in pages(alerts(*(work().fail(5, one) for one in errors)))}
    first, same, other = (troubles[path] for path in sorted(troubles))
    assert first == same != other


@pytest.mark.parametrize("error", ["", "1 failed, 3 passed in 0.2s"])
def test_loops_whose_errors_name_nothing_are_told_apart_by_their_calls(alerts, error):
    talks = [rounds(5, lambda t, n, goal=goal: t.sh(f"make {goal}", error, 1)) for goal in "ab"]
    assert len({page["trouble"] for page in pages(alerts(*talks))}) == 2


@pytest.mark.parametrize(
    ("script", "is_loop"),
    [
        ("echo {n} > .iteration", True),
        ("echo '{{\"round\": {n}}}' >> events.jsonl", True),
        ("echo 'LIMIT = {n}' > limits.py", False),
        ("echo 'PORT=30{n}' > .env", False),
    ],
)
def test_a_number_in_a_state_file_is_nothing_new(alerts, script, is_loop):
    talk = Talk().begin().each(range(12), lambda t, n: t.sh("./status.sh", "3 stuck").sh(script.format(n=n), ""))
    assert [page["kind"] for page in pages(alerts(talk))] == ["loop"] * is_loop
