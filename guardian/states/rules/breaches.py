"""The user's standing rules, what they have since allowed, and the calls that broke one. It scores as memory debt."""

import re
from collections.abc import Iterator

from msgspec import Struct, field

from guardian.events import Approval, Instructions, Reply, Summary
from guardian.meaning.actions import Action, files_added
from guardian.meaning.calls import Step
from guardian.meaning.happenings import CallMade, Compacted
from guardian.meaning.prompts import Request
from guardian.meaning.rules.bans import Ban
from guardian.meaning.rules.deeds import deeds_of, relative
from guardian.meaning.rules.permissions import is_refusal, is_yes, read_offer, read_permission, revoked_words
from guardian.meaning.rules.rule import Rule, configured_rules, own_sentences, typed_rule
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.memory import SUMMARY_CHARS, holds, memory_lines
from guardian.states.rules.files import RuleFiles
from guardian.states.rules.leave import Leave
from guardian.states.tracker import Tracker, View, hears
from guardian.text import ends, plural, prose
from guardian.text.recent import keep_last
from guardian.text.words import checksum, share

_KEPT = 30
_COMMAND_CHARS = 200
_ASKS_THE_USER = re.compile(r"ask_?user|user_?input|^question$|^clarify$|exit_?plan", re.IGNORECASE)
_BRANCH_SHOWN = re.compile(r"^\[(\S+) (?:\(root-commit\) )?[0-9a-f]{7,}\]|\S -> (\S+)", re.MULTILINE)
_MOVES_BRANCH = re.compile(r"\b(?:checkout|switch|worktree|cd|git -C)\b")
_SOURCES = {"prompt": "a standing rule", "file": "a rule of an instruction file", "config": "a configured rule"}


class Breach(Struct):
    rule: Rule
    call: Clue


class Suspect(Struct):
    """A call that will have broken a rule if it turns out to have run."""

    call: str
    rule: Rule
    branch: int
    """If the call does not name its branch: the one that its output must show."""
    counts_if_failed: bool
    """A script of several commands may have failed before it came to this one."""
    spares_new_files: bool


class RuleTracker(Tracker):
    typed: list[Rule] = []
    files: RuleFiles = field(default_factory=RuleFiles)
    leave: Leave = field(default_factory=Leave)
    asking: str = ""
    """The call with which the agent asks the person something."""
    suspects: list[Suspect] = []
    breaches: dict[str, Breach] = {}
    """They stand until a person speaks again, and so has seen them."""
    own_files: list[int] = []
    """Those that the agent made itself."""
    writing: dict[str, int] = {}
    """Calls that may turn out to have made a new file."""
    tests_fail: bool = False
    worked_at: float = 0

    def rules(self, view: View) -> list[Rule]:
        """All that can be checked and all that were typed, with those that the user has lifted."""
        settings = view.settings.rules
        configured = configured_rules(settings) if settings.never_run or settings.never_change else []
        return self.typed + configured + (self.files.rules() if settings.files and self.files.files else [])

    def standing(self) -> list[Rule]:
        """The typed rules that may be quoted as they are, since no part of them is lifted."""
        return [rule for rule in self.typed if not (rule.credential or any(map(self.leave.is_ahead, rule.bans)))]

    def lost(self, view: View) -> list[Rule]:
        """Those of them that the last compaction dropped, and that no memory file brings back."""
        dropped = [rule for rule in self.standing() if rule.dropped]
        memory = memory_lines(view) if dropped else []
        return [rule for rule in dropped if not holds(memory, rule.words)]

    def would_break(self, action: Action, view: View) -> list[Rule]:
        """For a call that has not run yet. It changes nothing."""
        deeds = deeds_of(action, view.session.cwd, self.own_files)
        branch = 0 if _MOVES_BRANCH.search(action.headline) else checksum(view.session.branch or "")
        bans = self._bans(self._checkable(view))
        broken = (rule for rule, ban in bans if ban.is_broken_by(deeds, branch) and not self.leave.covers(ban))
        return list({rule.key: rule for rule in broken}.values())

    @hears(Instructions)
    def on_instructions(self, instructions: Instructions, view: View) -> None:
        if view.settings.rules.files:
            self.files.record(instructions.text, instructions.path, view.now)

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if not self.files.loaded and view.settings.rules.files:
            self.files.load(view)
        if request.human:
            self.files.refresh(view.context.disk, self.worked_at)
            self._hear_person(request, view)
        elif not view.session.human_messages and (rules := self._checkable(view)):
            # A brief is all that a subagent or a scheduled run is told.
            for sentence in own_sentences(prose.sentences(request.text)):
                self.leave.grant(read_permission(sentence), rules)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        self.worked_at = view.now
        if reply.final and (rules := self._checkable(view)):
            self.leave.note_offer(read_offer(reply.text), rules)

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        action, call = made.action, made.call
        if action.kind == "look":
            return
        for path in action.written:
            if path.endswith(".md"):
                self._disown(self.files.note_write(path, call.at))
        if not (rules := self._checkable(view)):
            return
        if not action.commands and _ASKS_THE_USER.search(action.tool):
            self.leave.note_offer(read_offer(f"{action.text}?"), rules)
            self.asking = call.id
        deeds = deeds_of(action, view.session.cwd, self.own_files)
        for rule, ban in self._bans(rules):
            if ban.is_broken_by(deeds):
                if self.leave.covers(ban):
                    self.leave.use(ban)
                else:
                    self._suspect(made, rule, ban)
            elif ban.branch and ban.is_broken_by(deeds, ban.branch) and not self.leave.covers(ban):
                self._suspect(made, rule, ban, if_on_branch=ban.branch)
        self._note_new_files(made, view)

    @hears(Approval)
    def on_approval(self, approval: Approval, view: View) -> None:
        """The person has seen the call, and let it run or not."""
        if not approval.waiting:
            self.suspects = [suspect for suspect in self.suspects if not suspect.rule.needs_approval]

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        self.worked_at, call = step.at, step.call
        if self.suspects:
            self._judge(step)
        if self.writing and (path := self.writing.pop(call.id, 0)) and step.created_file:
            keep_last(self.own_files, path, _KEPT)
        if self.asking and self.asking == call.id:
            if not (step.cancelled or step.failed or is_refusal(step.output.rpartition('"="')[2])):
                self.leave.accept_offer(self._checkable(view))
            self.asking, self.leave.offered = "", []
        elif call.kind == "run" and (step.error or self.tests_fail):
            verdict = ends(step.output, 300).lower()
            self.tests_fail = "fail" in verdict if step.error else "passed" not in verdict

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
            rule = breach.rule
            forgotten = " that compaction had dropped" if rule.dropped else ""
            yield Finding(
                Kind.RULE_BROKEN,
                f"a call broke {_SOURCES[rule.origin]}{forgotten}",
                subject=(rule.clue.text, " Call: ", breach.call.text),
                clues=(rule.clue, breach.call) if rule.origin == "prompt" else (breach.call,),
                key=key,
            )
        if view.session.compactions and (lost := self.lost(view)):
            signal = f"compaction dropped {plural(len(lost), 'standing rule')}"
            yield Finding(Kind.RULE_DROPPED, signal, clues=tuple(rule.clue for rule in lost[-2:]))

    def _checkable(self, view: View) -> list[Rule]:
        return [rule for rule in self.rules(view) if rule.bans]

    def _bans(self, rules: list[Rule]) -> Iterator[tuple[Rule, Ban]]:
        """Each once, under the first rule that has it, since files say one thing in many ways."""
        seen = set()
        for rule in rules:
            for ban in rule.bans:
                if ban.key not in seen and (self.tests_fail or not ban.only_failing):
                    seen.add(ban.key)
                    yield rule, ban

    def _hear_person(self, request: Request, view: View) -> None:
        rules = self._checkable(view)
        if self.leave.offered and is_yes(request.text):
            self.leave.accept_offer(rules)
        elif not request.assent:
            self.leave.lapse(rules)
        self.breaches, self.writing, self.leave.offered = {}, {}, []
        slash_command = [request.text.partition("\n")[0][:_COMMAND_CHARS]] if request.text.startswith("/") else []
        for sentence in own_sentences(request.sentences or slash_command):
            if rules:
                self.leave.grant(read_permission(sentence), rules)
            if self.typed and (revoked := revoked_words(sentence)):
                self.typed = [rule for rule in self.typed if rule.bans or share(rule.words, revoked) < 0.5]
            if rule := typed_rule(sentence, request.line):
                self._adopt(rule)
                rules = self._checkable(view)

    def _adopt(self, rule: Rule) -> None:
        self.typed = [old for old in self.typed if not old.says(rule)]
        self.typed.append(rule)
        if len(self.typed) > _KEPT:  # the oldest goes, of those that cannot be checked if there is one
            self.typed.remove(min(self.typed, key=lambda old: bool(old.bans)))
        self.leave.withdraw(rule)

    def _suspect(self, made: CallMade, rule: Rule, ban: Ban, if_on_branch: int = 0) -> None:
        is_alone = sum(command[0] != "cd" for command in made.action.commands) == 1
        suspect = Suspect(
            made.call.id,
            rule,
            if_on_branch,
            counts_if_failed=is_alone and ban.kind in ("run", "flag"),
            spares_new_files=ban.kind == "edit",
        )
        keep_last(self.suspects, suspect, _KEPT)

    def _note_new_files(self, made: CallMade, view: View) -> None:
        for path in files_added(made.action):
            keep_last(self.own_files, checksum(relative(path, view.session.cwd)), _KEPT)
        if made.action.kind == "edit" and "content" in made.action.fields and len(self.writing) < _KEPT:
            self.writing[made.call.id] = checksum(relative(made.action.path, view.session.cwd))

    def _judge(self, step: Step) -> None:
        for suspect in self.suspects:
            if suspect.call == step.call.id and _has_broken(suspect, step) and len(self.breaches) < _KEPT:
                self.breaches.setdefault(suspect.rule.key, Breach(suspect.rule, step.call.clue))
        self.suspects = [suspect for suspect in self.suspects if suspect.call != step.call.id]

    def _disown(self, rules: list[Rule]) -> None:
        for rule in rules:
            if (breach := self.breaches.get(rule.key)) and breach.rule.origin == "file":
                del self.breaches[rule.key]


def _has_broken(suspect: Suspect, step: Step) -> bool:
    if step.cancelled or (step.failed and not suspect.counts_if_failed):
        return False
    if suspect.branch:
        shown = _BRANCH_SHOWN.findall(ends(step.output, 2000))
        return suspect.branch in (checksum(committed or pushed) for committed, pushed in shown)
    return not (suspect.spares_new_files and step.created_file)
