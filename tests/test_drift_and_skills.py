"""When drift is worth a page, and when a failure is a skill's fault."""

import pytest

from tests.talk import Talk

PLANTS = "tomato tulip lawn orchard hedge basil fern maple poppy rhubarb sorrel thyme violet walnut yarrow".split()
SKILL = "Run `releasectl publish --channel stable`, then `git push origin BRANCH` and `./scripts/verify.sh FILE`."
PUBLISH = "releasectl publish --channel stable"


@pytest.fixture
def state(guardian, home):
    def check(talk, name, *flags):
        return guardian("check", talk.save(home / "s.jsonl"), "--format", "json", *flags).rows[0]["states"][name]

    return check


def gardening(folder, plants=PLANTS):
    talk = Talk().begin().read("/srv/shop/books/journal.py")
    talk.edit("books/ledger.py")
    return talk.each(plants, lambda t, plant: t.edit(f"{folder}{plant}.yaml", "sprinkler", "irrigation moisture"))


@pytest.mark.parametrize(
    ("folder", "urgent"),
    [("garden/", True), ("/srv/garden/", True), ("/tmp/garden/", False), ("", False), ("/srv/shop/books/beds/", False)],
)
def test_foreign_words_page_only_with_changes_where_the_task_has_not_been(state, folder, urgent):
    drift = state(gardening(folder), "drift")
    assert (drift["score"] >= 60, bool(drift.get("urgent"))) == (True, urgent)


def test_a_folder_that_the_task_read_through_the_shell_is_not_foreign(state):
    talk = Talk().sh("sed -n 1,40p garden/ledger.py").edit("books/ledger.py")
    talk.each(PLANTS, lambda t, plant: t.edit(f"garden/{plant}.yaml", "sprinkler", "irrigation moisture"))
    drift = state(talk, "drift")
    assert (drift["score"] >= 60, drift.get("urgent")) == (True, None)


def test_a_short_excursion_pages_nobody_whatever_it_changes(state):
    assert not state(gardening("garden/", PLANTS[:13]), "drift").get("urgent")


def test_a_hook_that_sends_the_model_back_confirms_nothing(state):
    talk = gardening("garden/").say().add("system", text="Stop hook feedback:\nCarry on.")
    assert state(talk, "drift").get("urgent")


def skilled(**session):
    return Talk(**session).add("skill", name="release", text=SKILL)


@pytest.mark.parametrize(
    ("command", "error", "code"),
    [
        ("git push origin vat", "error: src refspec vat does not match any", 1),
        (PUBLISH, "fatal: couldn't find remote ref vat", 128),
        (PUBLISH, "branch 'vat' does not exist", 1),
        (PUBLISH, "could not find 'origin' remote: remote not found", 1),
        (PUBLISH, "Error: not logged in", 1),
        ("git push origin vat", "zsh: command not found: git", 127),
        (f"{PUBLISH} | jq .id", "bash: jq: command not found", 127),
        (f"{PUBLISH} --fast", "unknown flag: --fast", 2),
        ("./scripts/verify.sh dist/a.whl", "cannot read 'dist/a.whl': No such file or directory", 1),
    ],
)
def test_circumstances_and_the_agents_own_words_are_not_the_skills_fault(state, command, error, code):
    assert state(skilled().sh(command, error, code), "staleness")["score"] == 0


@pytest.mark.parametrize(
    "again", [f"/opt/bin/{PUBLISH}", f"export PATH=/opt/bin:$PATH; {PUBLISH}", f"uv run {PUBLISH}"]
)
def test_a_tool_that_runs_after_all_was_missing_from_one_path(state, again):
    talk = skilled().sh(PUBLISH, "bash: releasectl: command not found", 127).sh("which releasectl || true")
    assert state(talk, "staleness")["score"] >= 60
    assert state(talk.sh(again), "staleness")["score"] == 0


def test_a_tool_on_the_disk_was_missing_from_one_path(state, home):
    (home / ".venv" / "bin").mkdir(parents=True)
    (home / ".venv" / "bin" / "releasectl").touch()
    talk = skilled(cwd=str(home)).sh(PUBLISH, "bash: releasectl: command not found", 127)
    assert state(talk, "staleness")["score"] == 0
