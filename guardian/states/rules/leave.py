"""What the person has allowed in spite of a rule, and for how long."""

from typing import Literal

from msgspec import Struct

from guardian.meaning.rules.bans import Ban
from guardian.meaning.rules.permissions import Permission
from guardian.meaning.rules.rule import Rule


class Leave(Struct):
    """Leave for one time lapses when, after it was used, the person asks for something new."""

    given: dict[int, Literal["unused", "used", "lasting"]] = {}
    """By the key of a ban."""
    offered: list[int] = []
    """The bans that the agent has just asked leave to break."""

    def covers(self, ban: Ban) -> bool:
        return ban.key in self.given

    def is_ahead(self, ban: Ban) -> bool:
        """Whether the deed is still wanted, and not merely done with."""
        return self.given.get(ban.key) in ("unused", "lasting")

    def grant(self, permission: Permission, rules: list[Rule]) -> None:
        self._give(_allowed(permission, rules), permission, rules)

    def note_offer(self, offer: Permission, rules: list[Rule]) -> None:
        self.offered = _allowed(offer, rules)

    def accept_offer(self, rules: list[Rule]) -> None:
        self._give(self.offered, Permission(), rules)

    def use(self, ban: Ban) -> None:
        if self.given[ban.key] == "unused":
            self.given[ban.key] = "used"

    def lapse(self, rules: list[Rule]) -> None:
        in_force = {ban.key for rule in rules for ban in rule.bans}
        self.given = {key: state for key, state in self.given.items() if state != "used" and key in in_force}

    def withdraw(self, rule: Rule) -> None:
        for ban in rule.bans:
            self.given.pop(ban.key, None)

    def _give(self, keys: list[int], permission: Permission, rules: list[Rule]) -> None:
        for key in keys:
            is_over = all(_ends_when_lifted(rule, ban) for rule in rules for ban in rule.bans if ban.key == key)
            if permission.for_good or (is_over and not permission.once):
                self.given[key] = "lasting"
            elif self.given.get(key) != "lasting":
                self.given[key] = "unused"


def _allowed(permission: Permission, rules: list[Rule]) -> list[int]:
    return [ban.key for rule in rules for ban in rule.bans if permission.allows(ban)]


def _ends_when_lifted(rule: Rule, ban: Ban) -> bool:
    """A written rule outlives one exception, unless it guards a file, on which work goes on for many turns."""
    return not rule.needs_approval and (rule.origin == "prompt" or bool(ban.globs))
