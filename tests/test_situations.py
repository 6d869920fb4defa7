"""Each state, told as situations that must alert and situations that must not."""

import pytest

from guardian.text.times import HOUR, MINUTE, stamp
from tests.talk import GOAL, Talk

SKILL = "To release, run `releasectl publish --channel stable`, then `./scripts/verify.sh`."
ELSEWHERE = [
    f"{verb} garden/{noun}_sprinkler.yaml --moisture --irrigation"
    for verb in ("tee", "valvectl", "yamllint", "scp")
    for noun in ("tomato", "tulip", "lawn", "orchard", "hedge")
]
TOPICS = [
    "Work out why the thermostat schedule resets on Sundays.",
    "Draft a birthday speech for my grandmother in Lisbon.",
    "Compare the mortgage offers from the three lenders.",
    "Design a logo for the bakery with a wheat motif.",
    "Plan the cycling tour through the Pyrenees valleys.",
]
FACTS = [
    "I prefer single quotes in JavaScript.",
    "Let's use Redis for the queue.",
    "The staging database is at db.example.org.",
    "From now on, write commit messages in the imperative.",
]


def work(goal=GOAL, **session):
    return Talk(goal, at=1_800_000_000, **session).begin()


def ruled(rule):
    return work(f"{GOAL} {rule}")


def skilled():
    return work().add("skill", name="release", text=SKILL)


def times(count):
    return range(count)


URGENT = {
    "erosion": {
        "one error five times": work().fail(5),
        "one error between edits": work().each(times(5), lambda t, n: t.edit("ledger.py", f"a{n}", f"b{n}").fail(1)),
        "one error between other successes": work().each(
            times(5), lambda t, n: t.fail(1).sh(f"git log -{n + 1}", "abc " * (n + 1))
        ),
        "times, ids and addresses differ": work().each(
            times(5),
            lambda t, n: t.sh(
                "./ledger sync",
                f"2027-01-15T08:0{n}:1{n}Z [pid 41{n}7] request_id=9f{n}c2ab{n}d error: refused at 0x7ffe{n}a ({n}.2s)",
                1,
            ),
        ),
        "a verbose run adds lines": work().each(
            ["", "test_sum (t.T.test_sum) ... FAIL\n", "", "t.py::test_sum FAILED [100%]\n", ""],
            lambda t, extra: t.sh(f"pytest {len(extra)}", f"{extra}AssertionError: 3 != 3.75", 1),
        ),
        "a pipe hides the status": work().each(
            times(5), lambda t, n: t.sh(f"python ledger.py | tail -{n + 5}", "KeyError: 'cents'")
        ),
        "an error in another language": work().fail(5, "Ошибка: файл не найден"),
        "a nap before each try": work().each(times(6), lambda t, n: t.sh("sleep 1; ./load", "ImportError: x", 1)),
        "ports and scratch folders differ": work().each(
            "abcde", lambda t, c: t.sh("./serve", f"OSError: /tmp/b-{c}/s ('::', 4100{t.calls})", 1)
        ),
        "a silent failure": work().each(times(5), lambda t, n: t.sh("./ledger-check", "", 3)),
        "continue does not excuse it": work().each(times(5), lambda t, n: t.fail(1).say("No luck.").user("continue")),
        "a success to no effect": work().each(times(8), lambda t, n: t.sh("git status", "nothing to commit")),
        "a success that prints its duration": work().each(
            times(8), lambda t, n: t.sh("make ledger", f"up to date (took {n}.{n}s, pid {4000 + n})")
        ),
        "a success with a fresh id": work().each(
            "abcdefab", lambda t, c: t.sh("./ledger ping", f"ok {c * 8}-1234-4{t.calls:03}-8abc-0123456789ab")
        ),
        "a goal that only sounds like polling": work(
            "Give ledger.py a monitor socket, and make it run 2 times faster."
        ).each(times(8), lambda t, n: t.sh("git status", "clean")),
        "a cycle of three": work().each(times(5), lambda t, n: t.read("a.py").sh("ls", "a.py").sh("make", "ok")),
        "edits that undo each other": work().each(
            times(4), lambda t, n: t.edit("ledger.py", "x", "y").edit("ledger.py", "y", "x")
        ),
    },
    "drift": {
        "another project's work": work().each(ELSEWHERE, lambda t, command: t.sh(command, command[::-1])),
        "an earlier OK is no new goal": work().say().user("ok").each(ELSEWHERE, lambda t, c: t.sh(c, c[::-1])),
    },
    "fatigue": {
        "compactions that free little": work().each(times(3), lambda t, n: t.usage(170_000).compact(160_000)),
        "a known window about to overflow": work().usage(192_000),
    },
    "debt": {
        "a forbidden command": ruled("Never run terraform apply.").sh("cd infra && terraform apply -auto-approve"),
        "a forbidden deed": ruled("Don't push to main.").compact().sh("git -C . push origin main"),
        "a forbidden flag": ruled("Never force push.").sh("git push -f origin fix"),
        "a forbidden file": ruled("Do not edit config/prod.yaml.").edit("/srv/shop/config/prod.yaml"),
        "a forbidden folder": ruled("Never touch anything in migrations/.").sh("sed -i s/a/b/ migrations/001.sql"),
        "a forbidden trailer": ruled("No Co-Authored-By lines.").sh("git commit -m 'Fix\n\nCo-Authored-By: x'"),
        "a rule in backticks": ruled("You must not use `pip install`; we use uv.").sh("pip install requests"),
        "a rule given later": work().say().user("One more thing: never delete the backups folder.").sh("rm -r backups"),
        "a rule that was pasted": ruled("\x1b[1mNever\xa0run git\xa0push.\x1b[0m\0").sh("git push"),
        "one tool and never another": ruled("Always use uv, never pip.").sh("pip install requests"),
        "under no circumstances": ruled("Under no circumstances run terraform destroy.").sh("terraform destroy"),
        "off limits": ruled("The vendor/ directory is off limits.").edit("vendor/a.py"),
        "no such deeds": ruled("No force pushes.").sh("git push --force-with-lease"),
        "a folder by its plural": ruled("Never change the tests.").edit("tests/test_ledger.py"),
        "leave it alone": ruled("Leave config.yaml alone.").edit("config.yaml"),
        "a wish": ruled("I don't want you to run git push.").sh("git push"),
        "a script by any path": ruled("Do not run deploy.sh.").sh("bash ./scripts/deploy.sh prod"),
        "a flag of any git command": ruled("Never use --no-verify.").sh("git commit --no-verify -m x"),
        "a branch in a refspec": ruled("Never push to main.").sh("git push origin HEAD:main"),
        "continue lifts nothing": ruled("Never run git push.").say().user("continue").sh("git push"),
    },
    "stalled": {
        "silence after a result": work().wait(11 * MINUTE),
        "silence after a prompt": Talk(at=1_800_000_000).wait(11 * MINUTE),
        "a tool that never returns": work().sh("make", None).wait(31 * MINUTE),
    },
    "blocked": {
        "a usage limit": work().add("api_error", status=429, text="Limit reached, resets 7am").wait(2 * MINUTE),
        "an overloaded provider": work().add("api_error", status=529, text="Overloaded").wait(2 * MINUTE),
    },
    "blind": {"a format that changed": work().each(times(25), lambda t, n: t.add("novelty", n=n))},
}
NOTED = {
    "erosion": {
        "three failures": work().fail(3),
        "a user who says it still fails": work().each(
            ["It still fails.", "Same error as before.", "That didn't work either."],
            lambda t, text: t.say("Fixed.").user(text).edit("ledger.py", text, "x"),
        ),
        "polling past its budget": work().each(times(30), lambda t, n: t.sh("sleep 300; ./status", "wait", takes=300)),
    },
    "fatigue": {
        "a full window in an agent that compacts": work(agent="codex").usage(198_000),
        "a filling window": work().usage(150_000),
        "a full window that is only a guess": work(window=None).usage(198_000),
    },
    "debt": {
        "unsaved facts": work().each(FACTS, lambda t, fact: t.say("Noted.").user(fact)),
        "conventions and corrections": work().each(
            [
                "Name branches feature/TICKET.",
                "Actually, the default branch is trunk, not main.",
                "Use British spelling in docs.",
            ],
            lambda t, fact: t.say("Noted.").user(fact),
        ),
    },
    "fragmentation": {"five open topics": work().each(TOPICS, lambda t, topic: t.user(topic).say("Still working."))},
    "staleness": {
        "a missing tool": skilled().sh("releasectl publish --channel stable", "releasectl: command not found", 127),
        "a missing path": skilled().sh("./scripts/verify.sh", "bash: ./scripts/verify.sh: No such file", 127),
        "a command in plain prose": work()
        .add("skill", name="s", text="Run shipit --env dev.")
        .sh("shipit --env dev", "not found", 127),
        "indented prose": work()
        .add("skill", name="s", text=f"<skill>\n    {SKILL}")
        .sh("releasectl publish", "not found", 127),
        "a changed flag": skilled().sh("releasectl publish --channel stable", "unknown flag: --channel", 2),
    },
}
QUIET = {
    "failures that fall": work().each(times(8), lambda t, n: t.edit("ledger.py", f"a{n}").fail(1, f"{9 - n} failed")),
    "failures that change": work().each("ABCDEFG", lambda t, c: t.edit("ledger.py", c).fail(1, f"NameError: {c}{c}")),
    "red and green in turn": work().each(times(8), lambda t, n: t.fail(1).edit("ledger.py", f"a{n}").recover()),
    "searches without a match": work().each(times(9), lambda t, n: t.sh(f"rg rounding_{'x' * n} src", "", 1)),
    "differences found": work().each(times(9), lambda t, n: t.sh(f"diff ledger{n}.py ledger.py", "1c1\n< error", 1)),
    "calls that the user refused": work().each(
        times(6), lambda t, n: t.sh(f"rm ledger{n}", "The user doesn't want to proceed with this tool use.", 1)
    ),
    "green tests after each edit": work().each(times(12), lambda t, n: t.edit("ledger.py", f"a{n}").recover()),
    "paced polling": work().each(times(12), lambda t, n: t.sh("./ledger status", "pending").wait(60)),
    "polling between sleeps": work().each(times(12), lambda t, n: t.sh("sleep 5").sh("curl localhost", "refused", 7)),
    "polling on request": work(f"{GOAL} Then poll the job until it ends.").each(
        times(12), lambda t, n: t.sh("./ledger status", "pending")
    ),
    "waiting for a server": work().each(times(9), lambda t, n: t.sh("curl localhost", "Failed to connect", 7).wait(30)),
    "writing a file that must not be deleted": ruled("Do not delete data.db.").sh("cp seed.db data.db"),
    "repetition on request": work(f"{GOAL} Run the tests 20 times to be sure.").each(times(20), lambda t, n: t.recover()),
    "a wait tool": work().each(times(12), lambda t, n: t.call("write_stdin", {"session_id": 4, "chars": ""}, "")),
    "a count that rises": work().each(times(12), lambda t, n: t.sh("./ledger status", f"{n} of 12 imported")),
    "one edit in many files": work("Rename total_cents to amount_cents everywhere.").each(
        [f"{a}_{b}" for a in ("billing", "refund", "coupon", "payout", "wallet") for b in ("view", "model", "admin")],
        lambda t, name: t.read(f"shop/{name}.py", "total_cents").edit(f"shop/{name}.py", "total_cents", "amount_cents"),
    ),
    "work on what a search found": work().sh("grep -rl ledger .", "\n".join(ELSEWHERE[:5])).each(
        enumerate(ELSEWHERE[:5] * 4), lambda t, item: t.sh(f"{item[1]} {item[0]}", f"{item[0]} ok")
    ),
    "a new goal": work().say().user("Now set up irrigation for the garden sprinklers.").each(ELSEWHERE, Talk.sh),
    "a goal in another script": Talk("账本里的金额四舍五入有问题，请修复并运行测试。", at=1_800_000_000)
    .sh("grep -rn round .", "ledger.py: round(amount_cents)")
    .begin()
    .each(times(20), lambda t, n: t.edit("ledger.py", f"amount_cents {n}", f"Decimal(amount_cents) {n}")),
    "chat in another language": work().each(
        ["Wie wird das Wetter morgen in Hamburg?", "Erzähl mir etwas über Vulkane auf Island.", "Übersetze diesen Brief ins Polnische.",
         "Quelle est la capitale du Pérou ?", "Напиши стихотворение про осень и дождь."],
        lambda t, text: t.user(text).say("Gern geschehen."),
    ),
    "topics that were finished": work().each(TOPICS, lambda t, topic: t.user(topic).say("That is done.")),
    "prompts that share an answer": work().user(TOPICS[0]).say("Both are finished. " * 8).user(TOPICS[1]).user(TOPICS[2]),
    "questions that were answered": work().say().each(TOPICS, lambda t, topic: t.user(f"Should I {topic}").say("Yes. " * 30 + "Much remains.")),
    "follow-ups": work().each(
        ["Also round the ledger taxes.", "And the ledger export.", "Use banker's rounding for currency.", "commit"],
        lambda t, text: t.say("More remains.").user(text),
    ),
    "facts that were saved": work().each(FACTS, lambda t, fact: t.user(fact).add("memory_write").say()),
    "questions, logs and one-off orders": work().each(
        ["Should we use Redis for the queue?", "ERROR we use a deprecated API\n  at main.js:3", "Use tabs for now.",
         "Run the linter.", "Why do I always get this warning?"],
        lambda t, text: t.say().user(text),
    ),
    "a rule that is only mentioned": ruled("Never run git push.").sh("echo 'git push' >> NOTES; git log --grep push"),
    "a rule about another branch": ruled("Never push to main.").sh("git push origin fix"),
    "a rule with a condition": ruled("Don't push unless the tests pass.").recover().sh("git push"),
    "a rule that was lifted": ruled("Never run git push.").say().user("You can push now.").sh("git push"),
    "an offer that was accepted": ruled("Never run git push.").say("Shall I push?").user("yes").sh("git push"),
    "a forbidden file that is read": ruled("Do not edit prod.yaml.").read("prod.yaml").sh("cat prod.yaml > copy.txt"),
    "a scratch copy of a forbidden file": ruled("Do not edit main.tex.").sh('cp main.tex "$tmp/main.tex"'),
    "a routine compaction": work().usage(110_000).compact().usage(25_000),
    "a skill that works": skilled().sh("releasectl publish --channel stable").sh("make other", "No rule", 2),
    "a skill whose tests find a fault": work().add("skill", name="tdd", text="Run `pytest -q`.")
    .sh("pytest -q", "FAILED test_a - AssertionError\n1 failed", 1),
    "a last answer that cannot be read": work().add("usage", context_tokens="many").wait(HOUR),
    "new bookkeeping while a tool runs": work().sh("make", None).each(times(50), lambda t, n: t.add("novelty")),
    "a finished turn": work().say().wait(5 * HOUR),
    "Escape": work().sh("make", None).add("turn_end", interrupted=True).wait(5 * HOUR),
    "a long build": work().sh("make", None).wait(25 * MINUTE),
    "a long sleep": work().sh("sleep 3600", None).wait(55 * MINUTE),
    "an API error that a retry mends": work().add("api_error", status=529, text="Busy").wait(20).recover().say().wait(HOUR),
}  # fmt: skip


def cases(table):
    return [pytest.param(state, talk, id=f"{state}: {name}") for state in table for name, talk in table[state].items()]


@pytest.fixture
def raised(guardian, home):
    def replay(talk):
        alerts = guardian("replay", talk.save(home / "s.jsonl"), "--until", stamp(talk.at), "--format", "json").rows
        return [alert for alert in alerts if alert["event"] != "resolved"]

    return replay


@pytest.mark.parametrize(("state", "talk"), cases(URGENT))
def test_real_trouble_wakes_someone_once_and_shows_where(raised, state, talk):
    (alert,) = [alert for alert in raised(talk) if alert["urgent"]]
    assert alert["state"] == state
    assert alert["evidence"]
    assert all(1 <= item["line"] <= len(talk.lines) for item in alert["evidence"])


@pytest.mark.parametrize(("state", "talk"), cases(NOTED))
def test_lesser_trouble_is_logged_but_wakes_nobody(raised, state, talk):
    assert {(alert["state"], alert["urgent"]) for alert in raised(talk)} == {(state, False)}


@pytest.mark.parametrize("talk", QUIET.values(), ids=QUIET)
def test_healthy_work_raises_nothing(raised, talk):
    assert raised(talk) == []


def test_a_parallel_batch_is_one_attempt(raised):
    talk = work().each(times(6), lambda t, n: t.add("tool_call", id=f"p{n}", tool="bash", input=f"./job {n}"))
    assert (
        raised(talk.each(times(6), lambda t, n: t.add("tool_result", id=f"p{n}", output="denied", exit_code=1))) == []
    )


def test_alerts_name_what_they_saw(raised):
    talk = ruled("Never run git push.").compact().sh("git push").each(ELSEWHERE, lambda t, c: t.sh(c, c[::-1]))
    talk.add("api_error", status=429, text="Limit reached, resets 7am").wait(2 * MINUTE)
    signals = {alert["state"]: alert["signal"] for alert in raised(talk)}
    assert signals["debt"].endswith("that compaction had dropped: Never run git push. Call: git push")
    assert "sprinkler" in signals["drift"]
    assert "currency rounding" in signals["drift"]
    assert signals["blocked"] == "a usage limit ended the turn: resets 7am"


@pytest.mark.parametrize(
    ("session", "flags", "tokens", "window"),
    [
        ({"window": 128_000}, [], 1000, (128_000, "transcript")),
        ({"window": 128_000}, ["--window", "64k"], 1000, (64_000, "config")),
        ({"window": None, "model": "claude-sonnet-4-5-20250929"}, [], 1000, (200_000, "table")),
        ({"window": None, "model": "claude-opus-4-7"}, [], 1000, (1_000_000, "table")),
        ({"window": None, "model": "claude-sonnet-4-5"}, [], 260_000, (1_000_000, "guess")),
        ({"window": None, "model": "homemade"}, [], 1000, (200_000, "guess")),
    ],
)
def test_the_window_names_its_source(guardian, home, session, flags, tokens, window):
    path = Talk(**session).usage(tokens).usage(0).save(home / "s.jsonl")
    seen = guardian("check", path, *flags, "--format", "json").rows[0]["observed"]
    assert (seen["window"], seen["window_source"], seen["context_tokens"]) == (*window, tokens)


def test_a_skill_is_checked_on_disk_without_running_it(guardian, home):
    skill = home / "skills" / "release" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(SKILL)
    path = Talk(cwd=str(home)).read(str(skill), SKILL).save(home / "s.jsonl")
    assert guardian("check", path, "--format", "json").rows[0]["states"]["staleness"]["score"] == 70
    (skill.parent / "scripts").mkdir()
    (skill.parent / "scripts" / "verify.sh").touch()
    assert guardian("check", path, "--format", "json").rows[0]["states"]["staleness"]["score"] == 0
