"""Relatives held in the store, for the daemon, which needs only how each stands now."""

import msgspec

from guardian.states.relatives import Profile
from guardian.store.database import Store

_MAX_ANSWER = 500


class Profiles:
    def __init__(self, store: Store) -> None:
        self._store = store

    def note(self, profile: Profile) -> bool:
        """Returns whether it is news."""
        if profile == self.profile(profile.id, profile.last_at):
            return False
        row = (profile.id, profile.parent, profile.errand, profile.last_at, msgspec.json.encode(profile))
        self._store.sql("REPLACE INTO profiles VALUES (?, ?, ?, ?, ?)", *row)
        return True

    def profile(self, session: str, now: float) -> Profile | None:
        return next(iter(self._answer("id", session)), None)

    def children(self, session: str, now: float) -> list[Profile]:
        return self._answer("parent", session)

    def on_errand(self, errand: int, now: float) -> list[Profile]:
        return self._answer("errand", errand)

    def any_on_errand(self, errand: int, since: float, until: float) -> bool:
        select = "SELECT 1 FROM profiles WHERE errand = ? AND last_at BETWEEN ? AND ? LIMIT 1"
        return bool(self._store.sql(select, errand, since, until))

    def before_on_errand(self, errand: int, at: float, limit: int) -> list[Profile]:
        select = "SELECT body FROM profiles WHERE errand = ? AND last_at <= ? ORDER BY last_at DESC LIMIT ?"
        found = (self._store.decode(body, Profile) for (body,) in self._store.sql(select, errand, at, limit))
        return [profile for profile in found if profile.first_at < at][::-1]

    def _answer(self, column: str, value: object) -> list[Profile]:
        select = f"SELECT body FROM profiles WHERE {column} = ? ORDER BY last_at DESC LIMIT {_MAX_ANSWER}"
        found = [self._store.decode(body, Profile) for (body,) in self._store.sql(select, value)]
        return sorted(found, key=lambda profile: profile.id)
