"""Settings that differ by folder."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian import config
from guardian.config.writer import as_yaml
from guardian.text.times import HOUR
from guardian.text.wildcards import matches
from tests.support import Watch, configure, logged
from tests.talk import Talk

PROJECTS = [
    {"path": "/srv/scratch/**", "enabled": False, "brake": True},
    {
        "path": "/srv/**",
        "alerts": {"stalled_after": "2h", "finished_after": None},
        "states": {"erosion": {"urgent_attempts": 20}, "drift": False, "fatigue": {"windows": {"b": "2k"}}},
        "rules": {"never_run": "make deploy"},
        "budget": {"session_tokens": "20M", "quota_percent": "90%"},
    },
]


def test_the_first_matching_project_changes_only_the_keys_that_it_gives(home):
    general = configure(
        home,
        alerts={"blocked_after": "5m", "finished_after": "1m"},
        states={"erosion": {"polling_budget": "9h"}, "fatigue": {"windows": {"a": "1k"}}},
        rules={"never_run": ["git push"], "files": False},
        projects=PROJECTS,
    )
    shop = general.for_project("/srv/shop")
    assert (shop.alerts.stalled_after, shop.alerts.blocked_after, shop.alerts.finished_after) == (2 * HOUR, 300, None)
    assert (shop.states.erosion.urgent_attempts, shop.states.erosion.polling_budget) == (20, 9 * HOUR)
    assert "drift" in set(general.states.enabled) - set(shop.states.enabled)
    assert shop.states.fatigue.windows == {"a": 1000, "b": 2000}
    assert (shop.rules.never_run, shop.rules.files) == (("make deploy",), False)
    assert (shop.budget.session_tokens, shop.budget.quota_percent) == (20_000_000, 90)
    assert general.for_project("/srv/scratch/a").alerts == general.alerts
    assert general.for_project("/opt") is general.for_project(None) is general


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("/srv/a/**", ["/srv/a", "/srv/a/", "/srv/a/b/.c"], ["/srv", "/srv/ab"]),
        ("/srv/a/", ["/srv/a"], ["/srv/a/b"]),
        ("/srv/*/wt-?", ["/srv/a/wt-1"], ["/srv/a/b/wt-1"]),
        ("**/tmp-*/**", ["/tmp-1", "/a/b/tmp-2/c"], ["/a/tmp"]),
        ("/srv/[id]/**", ["/srv/[id]/a"], ["/srv/x"]),
        ("/", ["/"], ["/srv"]),
    ],
)
def test_which_folders_a_pattern_matches(home, pattern, inside, outside):
    settings = configure(home, projects=[{"path": pattern, "enabled": False}])
    assert [folder for folder in inside + outside if settings.is_off_for(folder)] == inside


def test_a_pattern_may_lead_through_a_link(home):
    (home / "work").symlink_to(home / "disk")
    assert configure(home, projects=[{"path": "~/work/**", "enabled": False}]).is_off_for(str(home / "disk" / "a"))


@given(st.lists(st.sampled_from("ab"), max_size=5), st.lists(st.sampled_from(["a", "*", "**"]), max_size=5))
def test_matching_agrees_with_its_definition(names, pattern):
    def defined(names, pattern):
        if pattern[:1] == ["**"]:
            return any(defined(names[cut:], pattern[1:]) for cut in range(len(names) + 1))
        if not names or not pattern:
            return names == pattern
        return pattern[0] in ("*", names[0]) and defined(names[1:], pattern[1:])

    assert matches(names, pattern) == defined(names, pattern)


def test_the_brake_is_wanted_if_any_project_that_is_not_muted_has_it(home):
    assert not configure(home, projects=PROJECTS).brakes_anywhere
    assert configure(home, projects=[{"path": "/srv", "brake": True}]).brakes_anywhere
    assert not configure(home, brake=True, projects=PROJECTS).for_project("/srv/scratch").brake.enabled


def test_what_config_show_prints_means_the_same(home):
    settings = configure(home, projects=PROJECTS, brake=True, budget={"quota_percent": 80})
    (home / "shown.yaml").write_text(as_yaml(settings))
    assert config.load(home / "shown.yaml") == settings


def test_each_session_is_held_to_the_thresholds_of_its_folder(home):
    watch = Watch(home, projects=PROJECTS)
    for number, folder in enumerate(("/srv/scratch", "/srv/shop", "/opt/shop")):
        Talk(cwd=folder).begin().fail(6).save(home / "runs" / f"{number}.jsonl")
    watch.step()
    assert {alert["project"] for alert in logged(home) if alert["urgent"]} == {"/opt/shop"}
    watch.step(HOUR / 2)
    assert {alert["project"] for alert in logged(home) if alert["state"] == "stalled"} == {"/opt/shop"}
    assert "/srv/scratch" not in {alert["project"] for alert in logged(home)}


def test_muting_a_folder_ends_its_incidents(home):
    Talk(cwd="/srv/scratch").begin().fail(6).save(home / "runs" / "a.jsonl")
    Watch(home).store.close()
    assert Watch(home, projects=PROJECTS).step() == [("erosion", "firing"), ("erosion", "resolved")]


def test_sessions_are_read_again_when_rule_files_are_switched_but_not_for_a_threshold(home):
    Talk().begin().save(home / "runs" / "a.jsonl")

    def recipe(**settings):
        with Watch(home, **settings).store as store:
            return store.sql("SELECT recipe FROM streams")[0]

    assert recipe() == recipe(projects=[{"path": "/srv", "alerts": {"stalled_after": "1h"}}])
    ruled = {"rules": {"files": False}}
    assert len({recipe(), recipe(**ruled), *(recipe(projects=[{"path": path, **ruled}]) for path in "ab")}) == 4
