"""GitHub Copilot CLI: a folder for each session, with a JSON Lines file of its events."""

from guardian import events
from guardian.formats.base import Events, Format, Home, Parser, Record
from guardian.formats.fields import branch_of, code_of, count, name_of, text_of
from guardian.text.regexes import Regex
from guardian.text.times import parse_time

_FAMILIES = ("session", "assistant", "tool", "subagent", "hook", "system", "model", "skill", "permission")
"""Each has many kinds of bookkeeping, and gains more with every release."""
_EXIT = Regex(r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>\s*$")


class CopilotCli(Parser):
    denied: str = ""
    """The last call that permissions refused."""
    rejected: str = ""
    """The last call that the user refused."""

    def read(self, record: Record) -> Events:
        kind, data = name_of(record.get("type")), record.get("data") or {}
        self.at = parse_time(record.get("timestamp"))
        of_a_subagent = bool(record.get("agentId") or data.get("parentToolCallId"))
        match kind:
            case "permission.requested":
                request = data.get("permissionRequest") or {}
                text = text_of(request.get("fullCommandText") or request.get("intention"))
                yield events.Approval(True, text, name_of(request.get("toolCallId")))
            case "permission.completed":
                self._note_refusal(name_of(data["result"].get("kind")), name_of(data.get("toolCallId")))
                yield events.Approval(waiting=False, call=name_of(data.get("toolCallId")))
            case "session.usage_record":
                yield from _tokens(data["usage"], of_a_subagent)
            case _ if of_a_subagent:
                yield events.Note()
            case "user.message":
                source = name_of(data.get("source"))
                human = source in ("", "user") and not data.get("isAutopilotContinuation")
                if not source.startswith("skill-"):
                    yield events.Prompt(text_of(data.get("content")), human, agent=source.startswith("agent-"))
            case "assistant.message":
                yield from _answer(data)
            case "tool.execution_complete":
                yield self._result(data)
            case _:
                yield from _about_the_session(kind, data)

    def _note_refusal(self, verdict: str, call: str) -> None:
        if verdict in ("denied-interactively-by-user", "cancelled"):
            self.rejected = call
        elif verdict.startswith("denied"):
            self.denied = call

    def _result(self, data: Record) -> events.ToolResult:
        """A command that fails is a success of the tool that ran it."""
        call, error = name_of(data["toolCallId"]), data.get("error") or {}
        output = text_of(error.get("message") or (data.get("result") or {}).get("content"))
        code = code_of((data.get("shellExecution") or {}).get("exitCode"))
        if stated := _EXIT.search(output, max(0, len(output) - 100)):
            code, output = int(stated[1]), output[: stated.start()]
        rejected = call == self.rejected or error.get("code") == "rejected"
        denied = not rejected and (call == self.denied or error.get("code") == "denied")
        return events.ToolResult(call, output, not data.get("success"), code, rejected, denied)


def _answer(data: Record) -> Events:
    calls, text = data.get("toolRequests") or (), text_of(data.get("content"))
    if text or not calls:
        yield events.Reply(text, final=not calls and data.get("phase") != "commentary")
    for call in calls:
        yield events.ToolCall(name_of(call["toolCallId"]), name_of(call["name"]), call.get("arguments"))


def _tokens(usage: Record, of_a_subagent: bool) -> Events:
    prompt, read, written = (count(usage, kind) for kind in ("inputTokens", "cacheReadTokens", "cacheWriteTokens"))
    if usage.get("interactionType", "conversation-agent") == "conversation-agent" and not of_a_subagent:
        yield events.Usage(prompt, name_of(usage.get("model")), count(usage, "maxPromptTokens"))
    yield events.Spent(max(0, prompt - read - written), count(usage, "outputTokens"), read, written)


def _about_the_session(kind: str, data: Record) -> Events:
    match kind:
        case "session.start":
            context, model = data.get("context") or {}, name_of(data.get("selectedModel"))
            cwd, branch = name_of(context.get("cwd")), branch_of(context.get("branch"))
            yield events.Details(cwd, model=model, session=name_of(data.get("sessionId")), branch=branch)
        case "session.context_changed":
            yield events.Details(branch=branch_of(data.get("branch")))
        case "session.model_change":
            yield events.Details(model=name_of(data.get("newModel")))
        case "session.compaction_complete" if data.get("success"):
            yield events.Compaction(count(data, "postCompactionTokens") or None)
            yield events.Summary(text_of(data.get("summaryContent")))
        case "skill.invoked":
            yield events.SkillLoaded(name_of(data.get("name")), name_of(data.get("path")), text_of(data.get("content")))
        case "system.notification":
            yield events.Note(text_of(data.get("content")))
        case "session.error":
            yield events.ApiError(text_of(data.get("message")), code_of(data.get("statusCode")))
        case "abort" | "session.task_complete":
            yield events.TurnEnd(interrupted=kind == "abort")
        case "session.shutdown":
            yield events.Exit()
        case _ if kind.partition(".")[0] not in _FAMILIES:
            yield events.Unread()


FORMAT = Format(
    "copilot-cli",
    CopilotCli,
    lambda record: "data" in record and record.get("type") in ("session.start", "user.message", "assistant.message"),
    homes=(Home("~/.copilot", (("COPILOT_HOME", ""),), ("session-state/*/events.jsonl",)),),
    compacts=True,
    memory_files=("{cwd}/AGENTS.md", "{cwd}/.github/copilot-instructions.md", "{folder}/../../copilot-instructions.md"),
    resume="copilot --resume={}",
)
