"""Relatives held in the store, for the daemon, which needs only how each stands now."""

import msgspec

from guardian.states.relatives import Profile
from guardian.store.database import Store

_MAX_ANSWER = 500


class Profiles:
    def __init__(self, store: Store) -> None:
        self._store, self._seal = store, store.seal

    def note(self, profile: Profile) -> bool:
        """Returns whether it is news."""
        if [profile] == self._answer("id", profile.id):
            return False
        errand, body = self._seal.mark(profile.errand), self._seal.close(msgspec.json.encode(profile))
        row = (profile.id, profile.parent, errand, profile.last_at, body)
        self._store.sql("REPLACE INTO profiles VALUES (?, ?, ?, ?, ?)", *row)
        return True

    def interrupted_at(self, session: str, now: float) -> float:
        return max((profile.interrupted_at for profile in self._answer("id", session)), default=0)

    def children(self, session: str, now: float) -> list[Profile]:
        return self._answer("parent", session)

    def on_errand(self, errand: int, now: float) -> list[Profile]:
        return self._answer("errand", self._seal.mark(errand))

    def any_on_errand(self, errand: int, since: float, until: float) -> bool:
        select = "SELECT 1 FROM profiles WHERE errand = ? AND last_at BETWEEN ? AND ? LIMIT 1"
        return bool(self._store.sql(select, self._seal.mark(errand), since, until))

    def before_on_errand(self, errand: int, at: float, limit: int) -> list[Profile]:
        select = "SELECT body FROM profiles WHERE errand = ? AND last_at <= ? ORDER BY last_at DESC LIMIT ?"
        found = self._opened(select, self._seal.mark(errand), at, limit)
        return [profile for profile in found if profile.first_at < at][::-1]

    def _answer(self, column: str, value: object) -> list[Profile]:
        select = f"SELECT body FROM profiles WHERE {column} = ? ORDER BY last_at DESC LIMIT {_MAX_ANSWER}"
        return sorted(self._opened(select, value), key=lambda profile: profile.id)

    def _opened(self, select: str, *parameters: object) -> list[Profile]:
        """They hold checksums, so they are sealed. Those under a lost key are passed over."""
        bodies = (self._seal.open(body) for (body,) in self._store.sql(select, *parameters))
        return [self._store.decode(body, Profile) for body in bodies if body]
