"""The user's standing rules, what they have since allowed, and the calls that broke one."""

import math
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from guardian.events import Approval, Instructions, Reply, Summary
from guardian.meaning.actions import Action
from guardian.meaning.effects import CHANGING, Effects
from guardian.meaning.happenings import CallMade, Compacted, Detached
from guardian.meaning.prompts import Request
from guardian.meaning.rules.answers import FROM_THE_PHONE
from guardian.meaning.rules.bans import Ban, CommandBan, FileBan, FlagBan
from guardian.meaning.rules.rule import Rule, configured_rules, revokes, typed_rule
from guardian.meaning.steps import Step
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Severity
from guardian.states.memory import SUMMARY_CHARS, holds, memory_lines
from guardian.states.rules.consent import Consent
from guardian.states.rules.files import RuleFiles
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural, prose
from guardian.text.recent import keep_last
from guardian.text.words import checksum

_KEPT = 30
_COMMAND_CHARS = 200
_SOURCES = {"prompt": "a standing rule", "file": "a rule of an instruction file", "config": "a configured rule"}
_DOUBT = Score().at_least(Severity.MEDIUM, "a rule that may have been broken counts as medium")


class Breach(Struct):
    """While its call waits for a result, it is only suspected."""

    rule: Rule
    call: str
    clue: Clue
    doubtful: bool
    branch_to_confirm: int
    """If the call does not name its branch: the one that its output must show."""
    counts_if_failed: bool
    """A script of several commands may have failed before it came to this one."""
    spares_new_files: bool


class RuleTracker(Tracker):
    typed: list[Rule] = []
    files: RuleFiles = field(default_factory=RuleFiles)
    consent: Consent = field(default_factory=Consent)
    suspects: list[Breach] = []
    breaches: dict[str, Breach] = {}
    """They stand until a person speaks again, and so has seen them."""
    worked_at: float = 0

    def checked(self, view: View) -> list[Rule]:
        """The checkable rules that exist at this moment, lifted or not."""
        rules = [rule for rule in self.typed if rule.bans] + _configured(view)
        if self.files.on_disk or self.files.recorded:
            rules += [rule for found in self.files.rules(view.now).values() for rule in found]
        return rules

    def standing(self) -> list[Rule]:
        """The typed rules that may be quoted as they are, since no part of them is lifted."""
        return [
            rule for rule in self.typed if not (rule.credential or any(map(self.consent.is_still_wanted, rule.bans)))
        ]

    def lost(self, view: View) -> list[Rule]:
        """Those of them that the last compaction dropped, and that no memory file brings back."""
        dropped = [rule for rule in self.standing() if rule.dropped]
        memory = memory_lines(view) if dropped else []
        return [rule for rule in dropped if not holds(memory, rule.words)]

    def would_break(self, action: Action, view: View) -> list[Rule]:
        """Beyond doubt, for a call that has not run yet. It changes nothing."""
        effects = _on_others_files(action.effects, view)
        moves = effects.does("switch") or effects.changes_folder
        branch = 0 if moves else checksum(view.session.branch or "")
        broken = {
            rule.key: rule
            for rule, ban in _distinct_bans(self.checked(view), view)
            if ban.is_broken_by(effects, branch) and not (self.consent.allows(ban) or self.consent.doubts(rule, ban))
        }
        return list(broken.values())

    def at_stake(self, call: str) -> str:
        """The words of a rule that this pending call would break, even if the person allows the call."""
        sure = (one.rule for one in self.suspects if one.call == call and not (one.branch_to_confirm or one.rule.waits))
        return next((str(rule.clue.text) for rule in sure), "")

    @hears(Instructions)
    def on_instructions(self, instructions: Instructions, view: View) -> None:
        if view.settings.rules.files:
            self.files.record(instructions.text, instructions.path)
            if not (instructions.nested or self.files.listed):
                self.files.listed = True
                self.files.look(view, self.worked_at)

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if view.settings.rules.files:
            self.files.look(view, self.worked_at)
        if request.human:
            self._hear_person(request, view)
        elif FROM_THE_PHONE in request.text:
            self.consent.hear_relayed(request.text.partition(FROM_THE_PHONE)[2].partition("\n")[0], self.checked(view))
        elif not view.session.human_messages and (rules := self.checked(view)):  # a subagent has only its brief
            self.consent.hear_brief(prose.sentences(request.text), rules)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        self.worked_at = view.now
        if reply.final and (rules := self.checked(view)):
            self.consent.note_answer(reply.text, rules)

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        action, call = made.action, made.call
        if action.kind == "look":
            return
        for path in action.effects.paths(*CHANGING):
            if path.endswith(".md"):
                self.files.note_write(path, call.at)
        if not (rules := self.checked(view)):
            return
        self.consent.note_call(call.id, action, rules)
        effects = _on_others_files(action.effects, view)
        for rule, ban in _distinct_bans(rules, view):
            banned_branch = ban.branch if isinstance(ban, CommandBan) else 0
            if not ban.is_broken_by(effects, banned_branch):
                continue
            if self.consent.allows(ban):
                self.consent.use(ban)
                continue
            suspect = Breach(
                rule,
                call.id,
                call.clue,
                doubtful=self.consent.doubts(rule, ban) or (rule.waits and made.needs_leave),
                branch_to_confirm=0 if ban.is_broken_by(effects) else banned_branch,
                counts_if_failed=effects.is_one_command and isinstance(ban, CommandBan | FlagBan),
                spares_new_files=isinstance(ban, FileBan) and ban.kind == "edit",
            )
            keep_last(self.suspects, suspect, _KEPT)

    @hears(Approval)
    def on_approval(self, approval: Approval, view: View) -> None:
        """The person has seen the call, and let it run or not."""
        if not approval.waiting:
            self.suspects = [one for one in self.suspects if not (one.rule.waits and approval.call in ("", one.call))]

    @hears(Detached)
    def on_detached(self, detached: Detached, view: View) -> None:
        self._convict([one for one in self.suspects if one.call == detached.call.id and not one.branch_to_confirm])

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        self.worked_at = step.at
        call = step.call
        if self.suspects:
            self._convict([one for one in self.suspects if one.call == call.id and _has_broken(one, step)])
            self.suspects = [one for one in self.suspects if one.call != call.id]
        if (dialog := self.consent.dialog) and dialog.call == call.id and not (step.stop or step.failed):
            self.consent.hear_dialog(dialog, step.output, self.checked(view))

    @hears(Compacted)
    def on_compaction(self, compacted: Compacted, view: View) -> None:
        for rule in self.typed:
            rule.dropped = True

    @hears(Summary)
    def on_summary(self, summary: Summary, view: View) -> None:
        for rule in self.typed:
            rule.dropped = not rule.is_stated_in(summary.text[:SUMMARY_CHARS])

    def findings(self, view: View) -> Iterator[Finding]:
        for key, breach in self.breaches.items():
            if breach.rule.origin != "config" or any(map(breach.rule.says, configured_rules(view.settings.rules))):
                yield _finding(key, breach)
        if view.session.compactions and (lost := self.lost(view)):
            signal = f"compaction dropped {plural(len(lost), 'standing rule')}"
            yield Finding(Kind.RULE_DROPPED, signal, clues=tuple(rule.clue for rule in lost[-2:]))

    def _hear_person(self, request: Request, view: View) -> None:
        self.breaches = {}
        rules = self.checked(view)
        slash_command = [request.text.partition("\n")[0][:_COMMAND_CHARS]] if request.text.startswith("/") else []
        sentences = request.sentences or slash_command
        self.consent.hear_request(request, sentences, rules, follows_work=bool(self.worked_at))
        for sentence in sentences:
            if rules:
                self.consent.grant(sentence, rules)
            if self.typed and revokes(sentence):
                self.typed = [rule for rule in self.typed if not rule.is_named_in(sentence)]
            if rule := typed_rule(sentence, request.line):
                self._adopt(rule)
                rules = self.checked(view)

    def _adopt(self, rule: Rule) -> None:
        self.typed = [*(old for old in self.typed if not old.says(rule)), rule]
        if len(self.typed) > _KEPT:  # the oldest goes, of those that cannot be checked if there is one
            self.typed.remove(min(self.typed, key=lambda old: bool(old.bans)))
        self.consent.withdraw(rule)

    def _convict(self, suspects: list[Breach]) -> None:
        for breach in suspects[: _KEPT - len(self.breaches)]:
            key = f"doubted {breach.rule.key}" if breach.doubtful else breach.rule.key
            self.breaches.setdefault(key, breach)


def _on_others_files(effects: Effects, view: View) -> Effects:
    """To change what it made itself is to touch nothing of the user's."""
    made = view.session.ledger.made
    own = [deed for deed in effects.deeds if deed.verb in CHANGING and checksum(deed.target) in made]
    return replace(effects, deeds=tuple(deed for deed in effects.deeds if deed not in own)) if own else effects


def _distinct_bans(rules: list[Rule], view: View) -> Iterator[tuple[Rule, Ban]]:
    """Files say one thing in many ways. A rule that waits for the user's word gives way to one that does not."""
    seen = set()
    for rule in sorted(rules, key=lambda rule: rule.waits):
        for ban in rule.bans:
            is_idle = isinstance(ban, FileBan) and ban.only_failing and not view.session.ledger.tests_fail
            if ban.key not in seen and not is_idle:
                seen.add(ban.key)
                yield rule, ban


def _configured(view: View) -> list[Rule]:
    """They do not bind a transcript that was over when the configuration was written. A replay rehearses them."""
    settings = view.settings
    if not (settings.rules.never_run or settings.rules.never_change):
        return []
    if settings.written_at > max(view.now, view.context.disk.modified(view.session.path) or math.inf):
        return []
    return [rule for rule in configured_rules(settings.rules) if rule.bans]


def _has_broken(suspect: Breach, step: Step) -> bool:
    if step.stop or (step.failed and not suspect.counts_if_failed):
        return False
    if suspect.branch_to_confirm:
        return step.shipped is not None and suspect.branch_to_confirm in step.shipped.branches
    return not (suspect.spares_new_files and any(deed.verb == "write" and step.creates(deed) for deed in step.deeds))


def _finding(key: str, breach: Breach) -> Finding:
    rule = breach.rule
    source = _SOURCES[rule.origin] + (" that compaction had dropped" if rule.dropped else "")
    return Finding(
        Kind.RULE_DOUBTFUL if breach.doubtful else Kind.RULE_BROKEN,
        f"a call broke {source}" + (", unless you had allowed it" if breach.doubtful else ""),
        _DOUBT if breach.doubtful else Score(),
        subject=(rule.clue.text, " Call: ", breach.clue.text),
        clues=(rule.clue, breach.clue) if rule.origin == "prompt" else (breach.clue,),
        key=key,
        trouble=rule.key,
    )
