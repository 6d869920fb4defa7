"""The catalogue of kinds, and what each alert takes from it."""

from typing import get_args

import msgspec
import pytest

from guardian.model.findings import Finding
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.scores import CONDITIONS, Cause


def test_every_state_and_cause_has_a_kind():
    assert {kind.state for kind in Kind} == set(CONDITIONS)
    assert {kind.cause for kind in Kind} == {None, *get_args(Cause)}


def test_a_headline_tells_the_kinds_of_one_state_apart():
    assert len({(kind.state, kind.headline) for kind in Kind}) == len(Kind)


def test_only_a_grave_finding_of_a_kind_that_pages_is_urgent():
    findings = Finding(Kind.LOOP, ""), Finding(Kind.LOOP, "", grave=False), Finding(Kind.RULE_DOUBTFUL, "")
    assert [finding.urgent for finding in findings] == [True, False, False]


@pytest.mark.parametrize(
    ("stored", "kind"),
    [
        ({"state": "erosion"}, "loop"),
        ({"state": "erosion", "headline": "babbling"}, "babble"),
        ({"state": "debt", "headline": "broke your rule"}, "rule_broken"),
        ({"state": "stalled"}, "silent"),
        ({"state": "stalled", "cause": "approval", "headline": None}, "approval"),
        ({"state": "blocked", "cause": "permissions", "headline": "stopped by the brake"}, "braked"),
    ],
)
def test_an_alert_of_an_earlier_release_gets_its_kind(stored, kind):
    common = dict.fromkeys(["id", "ts", "session", "agent", "path", "signal", "impact", "action"], "")
    alert = msgspec.convert(
        common | {"event": "firing", "severity": "high", "score": 80, "urgent": True} | stored, Alert
    )
    assert alert.kind == kind
