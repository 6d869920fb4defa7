"""What a session shows of itself to its relatives."""

from guardian.session.session import Session
from guardian.states.proof.remarks import Share
from guardian.states.relatives import Profile
from guardian.states.work import Underway


def profile_of(session: Session, quoting: bool = False) -> Profile:
    outcomes = session.restarts.outcomes(session)
    return Profile(
        id=session.id,
        parent=session.parent,
        errand=session.errand,
        first_at=session.first_at,
        last_at=session.last_at,
        working=session.turn.open,
        interrupted_at=session.turn.interrupted_at,
        tokens_used=session.tokens_used,
        spawned=session.storms.spawned,
        outcomes=None if outcomes is None else dict(outcomes),
        proof=Share.of(session.ledger, session.proof.remarks) if session.parent else None,
        work=session.stalls.waits.work(session, quoting, session.rules.at_stake) if session.parent else Underway(),
    )
