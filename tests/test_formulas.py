import io
from inspect import signature

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian import format_report_human, run_full_check

BASE = {
    "context_tokens": 50,
    "window_size": 100,
    "turns_since_user": 5,
    "unsaved_facts": 2,
    "consecutive_failures": 2,
    "active_topics": 2,
}


@pytest.mark.parametrize(
    ("counters", "state", "score", "severity"),
    [
        ({"context_tokens": 94_000, "window_size": 128_000}, "fatigue", 73, "medium"),
        ({"context_tokens": 900, "window_size": 100}, "fatigue", 100, "high"),
        ({"context_tokens": 29, "window_size": 100}, "fatigue", 29, "none"),
        ({"context_tokens": 30, "window_size": 100}, "fatigue", 30, "low"),
        ({"turns_since_user": 40}, "drift", 70, "medium"),
        ({"unsaved_facts": 4}, "debt", 80, "high"),
        ({"consecutive_failures": 3}, "erosion", 66, "medium"),
        ({"active_topics": 3}, "fragmentation", 54, "low"),
        ({"skill_errors": 3}, "staleness", 80, "high"),
        ({"tool_missing": True}, "staleness", 60, "medium"),
        ({"path_missing": True}, "staleness", 70, "medium"),
        ({"tool_missing": True, "version_mismatch": True, "skill_patched": True}, "staleness", 70, "medium"),
        ({"skill_errors": 1, "skill_old": True}, "staleness", 75, "medium"),
    ],
)
def test_bases(counters, state, score, severity):
    found = run_full_check(**counters).to_dict()["states"][state]
    assert (found["score"], found["severity"]) == (score, severity)


ADJUSTMENTS = {
    "fatigue": {"reread_recently": 10, "replies_growing": 10, "spans_days": 5, "recent_reset": -10},
    "drift": {
        "off_goal_calls": 15,
        "todos_changed": 10,
        "other_project": 5,
        "exploration_requested": -20,
        "confirmations": -10,
    },
    "debt": {"memory_contradicts": 15, "days_unsaved": 10, "memory_written": -30},
    "erosion": {
        "same_tool": 10,
        "similar_errors": 10,
        "replies_hedging": 15,
        "similar_retries": 20,
        "recent_success": -15,
        "different_approach": -30,
    },
    "fragmentation": {"interleaved": 10, "unresolved_topics": 5, "finished_topics": -15},
}


@pytest.mark.parametrize(("state", "keyword"), [(state, key) for state in ADJUSTMENTS for key in ADJUSTMENTS[state]])
def test_adjustments(state, keyword):
    change = run_full_check(**BASE, **{keyword: True}).states[state].score - run_full_check(**BASE).states[state].score
    assert change == ADJUSTMENTS[state][keyword]


@given(st.dictionaries(st.sampled_from(sorted(signature(run_full_check).parameters)), st.integers(1, 12)))
def test_terms_explain_every_score_and_the_worst_state_leads(counters):
    report = run_full_check(**counters)
    scores = [state.score for state in report.states.values()]
    assert scores == [max(0, min(100, sum(term.points for term in state.terms))) for state in report.states.values()]
    assert report.load_index == round(sum(scores) / 6)
    assert report.severity.floor == max(state.severity.floor for state in report.states.values())


def test_the_human_report_gives_signal_severity_impact_and_action():
    text = format_report_human(run_full_check(consecutive_failures=3))
    assert "Confidence erosion: 66, medium\n    Signal: 3 attempts without progress\n    Impact:" in text
    assert "Action: Stop varying" in text


def test_flags_and_questions_agree_with_the_library(guardian, monkeypatch):
    wanted = run_full_check(context_tokens=94_000, window_size=128_000, consecutive_failures=3).to_dict()["states"]
    flags = guardian("check", "--context-tokens", "94,000", "--window", "128k", "--failures", 3, "--format", "json")
    monkeypatch.setattr("sys.stdin", io.StringIO("lots\n94000\n128000\n\n\n3\n"))
    asked = guardian("check", "--interactive", "--format", "json")
    assert flags.rows[0]["states"] == asked.rows[0]["states"] == wanted
    assert "whole number" in asked.err


def test_quiet_fail_on_and_markdown(guardian):
    assert guardian("check", "--failures", 2, "--quiet", "--fail-on", "medium") == (0, "", "")
    loud = guardian("check", "--failures", 3, "--quiet", "--fail-on", "medium", "--format", "markdown")
    assert loud.status == 1
    assert "| Confidence erosion | 66 | medium |" in loud.out


@pytest.mark.parametrize("words", [["--failures", "-1"], ["--window", "0", "--topics", "1"], ["x", "--topics", "1"]])
def test_impossible_counters_are_refused(guardian, words):
    assert guardian("check", *words).status == 2
