"""What a session shows of itself to its relatives."""

from guardian.session.session import Session
from guardian.states.proof.remarks import Share
from guardian.states.relatives import Profile


def profile_of(session: Session, quoting: bool = False) -> Profile:
    outcomes = session.restarts.outcomes(session)
    call = next(iter(session.turn.pending.values()), None) if quoting and session.parent else None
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
        proof=Share.of(session.ledger, ()) if session.parent else None,
        pending=str(call.clue.text) if call and not call.delegates else "",
    )
