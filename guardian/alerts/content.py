"""What an alert says of a finding and its session."""

from msgspec.structs import replace

from guardian.model.advice import ADVICE
from guardian.model.asks import Ask
from guardian.model.findings import Finding
from guardian.model.reports import Alert, Change, evidence_of, signal_of, subject_of
from guardian.model.scores import STATES
from guardian.session.assessment import Assessment
from guardian.states.stops.whereabouts import branch_of, terminal_of
from guardian.text.times import stamp


def alert_of(change: Change, finding: Finding, assessment: Assessment, incident: str, number: int) -> Alert:
    session, excerpts, state = assessment.session, assessment.settings.privacy.excerpts, finding.condition
    return Alert(
        id=f"{incident}-{number}",
        incident=incident,
        ts=stamp(assessment.now),
        event=change,
        since=stamp(finding.since) if finding.since and state in ("stalled", "blocked") else None,
        kind=finding.kind,
        state=state,
        cause=finding.cause,
        key=finding.key,
        trouble=finding.trouble,
        severity=finding.severity,
        score=finding.score.value if state in STATES else None,
        urgent=finding.urgent,
        session=session.id,
        parent=session.parent,
        agent=session.agent,
        source=session.source,
        path=session.path,
        project=session.cwd,
        task=assessment.task,
        branch=branch_of(assessment.view),
        terminal=terminal_of(assessment.view),
        headline=finding.kind.headline,
        signal=signal_of(finding, excerpts),
        subject=subject_of(finding, excerpts),
        impact=ADVICE[state].impact,
        action=finding.kind.action,
        evidence=evidence_of(finding, excerpts),
        proof=finding.proof,
        flags=finding.flags,
        resume=assessment.view.format.resume_command(session.parent or session.id, session.cwd, session.path),
        self_reported=finding.self_reported,
        ask=_ask_of(finding, assessment) if excerpts else None,
    )


def _ask_of(finding: Finding, assessment: Assessment) -> Ask | None:
    ask = finding.ask
    return ask and replace(ask, breaks=ask.breaks or assessment.session.rules.at_stake(ask.call))
