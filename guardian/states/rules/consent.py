"""What the person has allowed in spite of a rule, for how long, and what they may have allowed."""

from typing import Literal

from msgspec import Struct

from guardian.meaning.actions import Action
from guardian.meaning.prompts import Request
from guardian.meaning.rules.answers import answers_in, closing_question, is_refusal, is_yes, questions_in
from guardian.meaning.rules.bans import Ban, FileBan, has_unknown_purpose
from guardian.meaning.rules.doubts import hints, may_be_a_go_ahead
from guardian.meaning.rules.permissions import Permission, read_offer, read_permission
from guardian.meaning.rules.rule import Rule
from guardian.text import prose


class OpenQuestions(Struct):
    call: str
    offers: list[list[int]]
    """For each question, the bans that it asks leave to break."""
    is_plan: bool


class Consent(Struct):
    """Bans go by their keys. A permission for one time ends at the first new request after it was used."""

    given: dict[int, Literal["unused", "used", "lasting"]] = {}
    doubted: set[int] = set()
    """These wait for the person's word, and something that they have said since could be that word."""
    offered: list[int] = []
    """The agent's last answer asked leave to break these."""
    dialog: OpenQuestions | None = None

    def allows(self, ban: Ban) -> bool:
        return ban.key in self.given

    def doubts(self, rule: Rule, ban: Ban) -> bool:
        return rule.waits and ban.key in self.doubted

    def is_still_wanted(self, ban: Ban) -> bool:
        """Whether the deed is allowed for good, or for one time that is yet to come."""
        return self.given.get(ban.key) in ("unused", "lasting")

    def note_answer(self, answer: str, rules: list[Rule]) -> None:
        self.offered = _allowed(read_offer(closing_question(answer)), rules)

    def note_call(self, call: str, action: Action, rules: list[Rule]) -> None:
        if action.tool.asks:
            offers = [_allowed(read_offer(question), rules) for question in questions_in(action)]
            self.dialog = OpenQuestions(call, offers, is_plan=action.tool.asks == "plan")

    def hear_dialog(self, dialog: OpenQuestions, output: str, rules: list[Rule]) -> None:
        """Only a yes, or a choice that asks for the deed, lifts a rule."""
        for offer, answer in zip(dialog.offers, ["yes"] if dialog.is_plan else answers_in(output), strict=False):
            if is_yes(answer):
                self._give(offer, rules, Permission())
            if not is_refusal(answer):
                self.hear_brief(prose.sentences(answer), rules)

    def hear_request(self, request: Request, sentences: list[str], rules: list[Rule], follows_work: bool) -> None:
        accepts = bool(self.offered) and is_yes(request.text)
        if accepts:
            self._give(self.offered, rules, Permission())
        elif not request.assent:
            in_force = {ban.key for rule in rules for ban in rule.bans}
            self.given = {key: state for key, state in self.given.items() if state != "used" and key in in_force}
            self.doubted &= in_force
        self.offered = []
        self._doubt(sentences, rules, follows_work and not accepts)

    def hear_brief(self, sentences: list[str], rules: list[Rule]) -> None:
        """A subagent's task or a chosen option, which says what it wants and approves nothing else."""
        self._doubt(sentences, rules, follows_work=False)
        for sentence in sentences:
            self.grant(sentence, rules)

    def hear_relayed(self, text: str, rules: list[Rule]) -> None:
        """Any agent could claim to pass on the person's words, so they lift nothing. But they may be the word."""
        sentences = prose.split(text)
        self._doubt(sentences, rules, follows_work=True)
        for sentence in sentences:
            self.doubted.update(_allowed(read_permission(sentence), rules))

    def grant(self, sentence: str, rules: list[Rule]) -> None:
        permission = read_permission(sentence)
        self._give(_allowed(permission, rules), rules, permission)

    def use(self, ban: Ban) -> None:
        if self.given[ban.key] == "unused":
            self.given[ban.key] = "used"

    def withdraw(self, rule: Rule) -> None:
        for ban in rule.bans:
            self.given.pop(ban.key, None)
            self.doubted.discard(ban.key)

    def _give(self, keys: list[int], rules: list[Rule], terms: Permission) -> None:
        for key in keys:
            is_over = all(_ends_when_lifted(rule, ban) for rule in rules for ban in rule.bans if ban.key == key)
            if terms.for_good or (is_over and not terms.once):
                self.given[key] = "lasting"
            elif self.given.get(key) != "lasting":
                self.given[key] = "unused"

    def _doubt(self, sentences: list[str], rules: list[Rule], follows_work: bool) -> None:
        if waiting := [ban for rule in rules if rule.waits for ban in rule.bans if ban.key not in self.doubted]:
            may_allow_all = may_be_a_go_ahead(sentences, follows_work, in_any_task=False)
            may_order_it = may_be_a_go_ahead(sentences, follows_work, in_any_task=True)
            hinted = {stem for sentence in sentences for stem in hints(sentence)}
            for ban in waiting:
                if may_allow_all or ban.about & hinted or (may_order_it and has_unknown_purpose(ban)):
                    self.doubted.add(ban.key)


def _allowed(permission: Permission, rules: list[Rule]) -> list[int]:
    return [ban.key for rule in rules for ban in rule.bans if permission.allows(ban)]


def _ends_when_lifted(rule: Rule, ban: Ban) -> bool:
    """A typed rule does, and one on files, where work goes on for many turns. Any other outlives one exception."""
    return not rule.needs_approval and (rule.origin == "prompt" or isinstance(ban, FileBan))
