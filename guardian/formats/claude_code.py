"""Claude Code: one JSON Lines file for each session, and one for each subagent."""

import re
from typing import Any, ClassVar

from guardian import events
from guardian.formats.base import Events, Format, Home, Place, Record
from guardian.formats.claude_code_fields import Line
from guardian.formats.claude_code_notices import NOTIFICATION, handle_in, reset_time, task_ends
from guardian.formats.fields import (
    amount_of,
    blocks_of,
    branch_of,
    code_of,
    count,
    name_of,
    opening_exit_code,
    remember,
    shown_of,
    text_of,
    total,
)
from guardian.formats.history import Branching, inherited
from guardian.text.recent import keep_last
from guardian.text.regexes import Regex
from guardian.text.times import parse_time

_CONVERSATION = ("assistant", "user", "system", "attachment")
_BOOKKEEPING = frozenset(
    "progress file-history-snapshot file-history-delta queue-operation last-prompt summary mode permission-mode"
    " ai-title custom-title agent-name agent-color agent-setting pr-link bridge-session api-request api-request-route"
    " api-request-shape api-request-blob call-started declined-call tools-used cost-state atis-latch tag"
    " worktree-state content-replacement attribution-snapshot relocated".split()
)
_LOCAL = ("<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<user-memory-input>")
_SKILL = "Base directory for this skill: "
_COMMAND = Regex(r"<command-name>/?([^<]*)</command-name>(?:(?>.*?<command-args>)(.*)</command-args>)?", re.DOTALL)
_ENDS_A_GOAL = ("", "clear", "stop", "off", "reset", "none", "cancel")
_CONTEXT = ("<system-reminder>", "<ide_", "<system_instruction>")
_AGENTS = ("peer", "coordinator", "teammate")
_UUID = Regex(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_TASK_REPORTS = ("<retrieval_status>", "<task_id>")
_DENIED_FROM_AFAR = "The user denied this"
"""How a hook begins when it passes on the user's own refusal."""
_RECORDS_KEPT = 400
_CLOCK_SLACK_SECONDS = 1
_STATUS_OF = {"rate_limit": 429, "authentication_failed": 401, "billing_error": 402}


class ClaudeCode(Branching):
    shape: ClassVar[Any] = Line
    noise: ClassVar[bytes] = b',"type":"progress","data":'  # a third of all lines

    named_by_file: bool = False
    introduced: bool = False
    subagent: bool = False
    warmup: bool = False
    launched_at: float = 0
    """Known only in print mode. A fork opens with copies of its parent's records, which are older."""
    latest: float = 0
    recent: list[str] = []
    """The ends of the latest records' ids."""
    chained: bool = False
    """Records name the one before them, so a second prompt after the same one shows a rewind."""
    branch: str = ""
    titled_by_user: bool = False
    answer: str = ""
    """Each block of an answer is a record of its own, and repeats the usage so far."""
    output_tokens: int = 0
    calls: list[str] = []
    wordless: bool = False
    """The answer has ended the turn with nothing but thoughts, so far."""
    notified: bool = False
    resets_at: float = 0
    """When the limit that last refused the model ends."""

    def begin(self, place: Place) -> Events:
        # A resumed session may open with lines that bear the id of the one it continues.
        self.named_by_file = bool(_UUID.fullmatch(place.path.stem))
        return ()

    def read(self, record: Record) -> Events:
        kind = record.get("type")
        if kind not in _CONVERSATION:
            return self._bookkeeping(record) if kind in _BOOKKEEPING else [events.Unread()]
        if not self.introduced and kind != "attachment":
            return [self._introduce(record), *self.read(record)]
        if self.warmup or (record.get("isSidechain") and not self.subagent):
            return ()
        self.at = parse_time(record.get("timestamp"))
        if self.at and isinstance(uuid := record.get("uuid"), str):
            if self.at <= self.latest and uuid[-8:] in self.recent:  # a record written again keeps its time
                return ()
            self.latest = self.at
            keep_last(self.recent, uuid[-8:], _RECORDS_KEPT)
        if kind == "assistant":
            told = self._assistant(record)
        elif kind == "user":
            told = self._user(record)
        else:
            told = self._system(record) if kind == "system" else self._attachment(record["attachment"])
        is_a_copy = "forkedFrom" in record or (self.at and self.at < self.launched_at - _CLOCK_SLACK_SECONDS)
        return inherited(told) if is_a_copy else told

    def _introduce(self, record: Record) -> events.Details:
        self.introduced, self.subagent = True, bool(record.get("isSidechain"))
        cwd, session = name_of(record.get("cwd")), name_of(record.get("sessionId"))
        if self.subagent:
            self.warmup = text_of(record.get("message", {}).get("content")) == "Warmup"
            return events.Details(cwd, parent=session, session=name_of(record.get("agentId")))
        headless = record.get("entrypoint") == "sdk-cli"
        return events.Details(cwd, session=None if self.named_by_file else session, headless=headless)

    def _bookkeeping(self, record: Record) -> Events:
        match record["type"]:
            case "queue-operation":
                return self._queue(record)
            case "custom-title":
                self.titled_by_user = True
                return [events.Details(title=name_of(record.get("customTitle")))]
            case "ai-title" if not self.titled_by_user:
                return [events.Details(title=name_of(record.get("aiTitle")))]
            case "relocated":  # into a worktree, or out of one
                return [events.Details(name_of(record.get("relocatedCwd")))]
            case "cost-state":  # written only as the session ends
                return [*self._silence(), events.Bill(amount_of(record.get("totalCostUSD")) or 0), events.Exit()]
        return ()

    def _queue(self, record: Record) -> Events:
        self.at = parse_time(record.get("timestamp"))
        if not (self.introduced or self.launched_at):
            self.launched_at = self.at or 0
        if record.get("operation") != "enqueue":
            if self.notified:
                self.notified = False
                yield events.Wakeup(waiting=False)
        elif text_of(record.get("content")).startswith(NOTIFICATION):
            self.notified = True
            yield events.Wakeup()

    def _system(self, record: Record) -> Events:
        match record.get("subtype"):
            case "compact_boundary":
                return [events.Compaction(total(record.get("compactMetadata"), "postTokens") or None)]
            case "turn_duration":
                return [*self._silence(), events.TurnEnd()]
            case "stop_hook_summary":
                return self._silence()
            case "local_command":
                return self._command(text_of(record.get("content")), record)
            case "informational":
                return self._resumption(text_of(record.get("content")))
        return ()

    def _resumption(self, notice: str) -> Events:
        if "continue automatically" in notice:
            yield events.Resumption(self.resets_at or reset_time(notice, self.at or 0))
        elif notice.startswith("Automatic continue cancelled"):
            yield events.Resumption(0)

    def _silence(self) -> Events:
        wordless, self.wordless = self.wordless, False
        return [events.Reply("")] if wordless else []

    def _assistant(self, record: Record) -> Events:
        message = record["message"]
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            return self._without_the_model(record)
        told, stop = self._tokens(record, message), message.get("stop_reason")
        self.wordless = stop == "end_turn"
        for block in blocks_of(message["content"]):
            kind = block.get("type")
            if kind == "tool_use":
                if remember(self.calls, call := name_of(block["id"])) or not self.answer:
                    told.append(events.ToolCall(call, name_of(block["name"]), block.get("input")))
            elif kind == "text" or stop == "max_tokens":
                told.append(_reply(text_of(block), stop))
            else:
                continue
            self.wordless = False
        return told

    def _without_the_model(self, record: Record) -> Events:
        if not record.get("isApiErrorMessage"):
            yield events.TurnEnd()
            return
        text, limits = text_of(record["message"].get("content")), record.get("quotaLimits") or {}
        self.resets_at = parse_time(limits.get("resetsAt")) or reset_time(text, self.at or 0)
        if limits:
            yield events.Quota(100)
        status = code_of(record.get("apiErrorStatus")) or _STATUS_OF.get(name_of(record.get("error")))
        yield events.ApiError(text, status)

    def _tokens(self, record: Record, message: Record) -> list[events.Event]:
        usage, answer = message.get("usage") or {}, name_of(message.get("id"))
        output = count(usage, "output_tokens")
        if answer and answer == self.answer:
            if (growth := output - self.output_tokens) <= 0:
                return []
            self.output_tokens = output
            return [events.Spent(output=growth)]
        spent = _spent(usage, output)
        if not (tokens := spent.input + spent.cache_read + spent.cache_write):
            return []
        self.answer, self.output_tokens, self.calls = answer, output, []
        self.chained = bool(record.get("parentUuid"))
        if len(calls := usage.get("iterations") or ()) > 1:  # the outer figures are then a sum
            tokens = _spent(next((one for one in calls[::-1] if one.get("type") == "message"), usage), 0).tokens
        model = name_of(message.get("model"))
        if "requestedModel" in record and "[1m]" in name_of(record["requestedModel"]):
            model += "[1m]"
        told: list[events.Event] = [events.Usage(tokens, model), spent]
        if record.get("gitBranch", "") != self.branch:
            self.branch = name_of(record.get("gitBranch"))
            told.append(events.Details(branch=branch_of(self.branch)))
        return told

    def _user(self, record: Record) -> Events:
        blocks = blocks_of(record["message"]["content"])
        told: list[events.Event] = []
        for block in blocks:
            if "tool_use_id" in block:
                told += _approval(block, record)
                told += _result(block, record)
        if told:
            return told
        typed = [block for block in blocks if not text_of(block).startswith(_CONTEXT)]
        self.branch = name_of(record.get("gitBranch"))
        said = [*self._silence(), *self._words(text_of(typed or blocks).lstrip(), record)]
        if not self.subagent and (record.get("origin") or {}).get("kind", "human") == "human":
            self._follow_chain(name_of(record.get("parentUuid")), said)
        return [events.Details(branch=branch_of(self.branch)), *said]

    def _follow_chain(self, parent: str, said: Events) -> None:
        if parent or self.chained:
            self.rewind(parent)
        if any(isinstance(event, events.Prompt) and event.human for event in said):
            self.mark_turn(parent)

    def _words(self, text: str, record: Record) -> Events:
        if record.get("isCompactSummary"):
            yield events.Summary(text)
        elif text.startswith("[Request interrupted by user"):
            yield events.TurnEnd(interrupted=True)
        elif text.startswith(_SKILL):
            folder, _, body = text.removeprefix(_SKILL).partition("\n")
            yield events.SkillLoaded(folder.rpartition("/")[2], f"{folder}/SKILL.md", body)
        elif text.startswith("<command-"):
            yield from self._command(text, record)
        elif text.startswith("<local-command-stdout>") and not text.startswith("<local-command-stdout>Goal set"):
            yield events.TurnEnd()  # print mode stores a command such as /compact like a prompt
        elif text.startswith(_LOCAL):
            return
        elif (record.get("isMeta") and not record.get("origin")) or _is_context(text):
            yield events.Note(text)
        else:
            yield from self._prompt(text, record)

    def _command(self, text: str, record: Record) -> Events:
        """A skill's record opens with its message. The client's own commands ask the model nothing, but for /goal."""
        if command := _COMMAND.search(text):
            name, arguments = command[1], (command[2] or "").strip()
            if (name == "goal" and arguments not in _ENDS_A_GOAL) or _runs_a_skill(text, record):
                yield from self._prompt(f"/{name} {arguments}", record)
            elif name in ("exit", "quit"):
                yield events.Exit()

    def _prompt(self, text: str, record: Record) -> Events:
        if text.startswith(NOTIFICATION):
            yield from task_ends(text)
            yield events.Wakeup(waiting=False)
        origin = (record.get("origin") or {}).get("kind", "human")
        human = origin == "human" and not (self.subagent or record.get("isMeta"))
        yield events.Prompt(text, human, agent=origin in _AGENTS or (self.subagent and origin == "human"))

    def _attachment(self, attachment: Record) -> Events:
        match attachment.get("type"):
            case "queued_command" if attachment.get("commandMode", "prompt") in ("prompt", "task-notification"):
                yield from self._prompt(text_of(attachment.get("prompt")), attachment)
            case "hook_stopped_continuation":
                yield events.TurnEnd()
            case "instructions":
                yield from _instructions(blocks_of(attachment.get("files")))
            case "nested_memory":
                yield from _instructions([attachment["content"]], nested=True)


def _reply(text: str, stop: object) -> events.Reply:
    """Older clients store a block before they know why the answer stops. A closing colon leads up to a call."""
    is_remark = stop == "tool_use" or (stop is None and text.endswith(":"))
    return events.Reply(text, final=not is_remark, cut_off=stop == "max_tokens")


def _spent(usage: Record, output: int) -> events.Spent:
    read, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
    for_an_hour = min(written, count(usage.get("cache_creation") or {}, "ephemeral_1h_input_tokens"))
    return events.Spent(count(usage, "input_tokens"), output, read, written, cache_write_1h=for_an_hour)


def _approval(block: Record, record: Record) -> Events:
    """The user let the call run: at its prompt, or through the hook that waits beside that."""
    decision = record.get("permissionDecision") or {}
    is_at_prompt = (
        decision.get("source") in ("user_temporary", "hook") and decision.get("reasonCode") != "hook:PreToolUse"
    )
    if is_at_prompt and decision.get("decision") == "accept":
        yield events.Approval(waiting=False, call=name_of(block["tool_use_id"]))


def _result(block: Record, record: Record) -> Events:
    call, output = name_of(block["tool_use_id"]), shown_of(block.get("content"))
    if not block.get("is_error"):
        ended = list(task_ends(output, call)) if output.startswith(_TASK_REPORTS) else None
        return ended or [events.ToolResult(call, output, running_as=handle_in(output))]
    denial, code = record.get("toolDenialKind"), opening_exit_code(output)
    # With nobody to ask, a question from a hook is also filed as the user's refusal.
    by_user = denial == "user-rejected" and (record.get("permissionDecision") or {}).get("source") != "config"
    by_user = by_user or (not code and output.startswith(_DENIED_FROM_AFAR))
    said = output.partition("\n")[2] if code and output.startswith("Exit code") else output
    stopped = by_user or denial in ("interrupted", "cancelled")
    result = events.ToolResult(call, said, True, code, cancelled=stopped, denied=bool(denial) and not stopped)
    if output.startswith("The user doesn't want to") and "the user said" not in output:
        return [result, events.TurnEnd(interrupted=True)]
    return [result]


def _is_context(text: str) -> bool:
    return text.startswith(_CONTEXT) and text.rstrip().endswith(">")


def _runs_a_skill(text: str, record: Record) -> bool:
    return text.startswith("<command-message>") and record["type"] == "user" and not record.get("isMeta")


def _instructions(files: list[dict[str, Any]], nested: bool = False) -> Events:
    for file in files:
        if not name_of(file.get("type")).endswith("Mem"):  # the model's own notes
            yield events.Instructions(text_of(file.get("content")), name_of(file.get("path")), nested)


FORMAT = Format(
    "claude-code",
    ClaudeCode,
    lambda record: "sessionId" in record and ("uuid" in record or name_of(record.get("type")) in _BOOKKEEPING),
    homes=(
        Home(
            "~/.claude", (("CLAUDE_CONFIG_DIR", ""),), ("projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl")
        ),
    ),
    subagents="subagents/**/agent-*.jsonl",
    compacts=True,
    memory_files=("{cwd}/CLAUDE.md", "{cwd}/CLAUDE.local.md", "{folder}/memory/*.md", "{folder}/../../CLAUDE.md"),
    resume="cd {cwd} && claude --resume {}",
)
