"""Tool calls that a model wrote into its reply, where no client runs them."""

import re

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.endings import promise_in
from guardian.text.regexes import Regex

_CALL_CHARS, _END_CHARS, _REQUEST_CHARS = 20_000, 80, 500
_CLOSING_BRACKET = Regex(r"[>})\]]")
_QUOTED = Regex(r"(```|~~~).*?\1|`[^`\n]*`|^> [^\n]*", re.DOTALL | re.MULTILINE)
_AT_END = r"{}(?:\n\s*[^\n]{0,60})?\Z"
"""More prose after a call makes it an example."""

# The notations that models are trained on, and that nothing else is written in.
_MARKUP = Cues(
    Cue(r"</(?:\w+:|｜DSML｜)?(?:invoke|function_calls)>", "</function_calls>\nI will wait.", "</｜DSML｜invoke>"),
    Cue(r"<(?:\w+:)?(?:parameter name|function)=.*</(?:\w+:)?(?:parameter|function)>", "<function=ls></function>"),
    Cue(r"</(?:\w+:)?(?:tool_(?:calls?|use|code)|function_call|arg_value)>", "ls</tool_call>"),
    Cue(r"\}\s*</tool_call>[^\n]{1,60}", "{}</tool_call> Let me see."),
    Cue(r"</(?:execute_command|read_file|write_to_file|replace_in_file)>", "</command></execute_command>"),
    Cue(r"(?<!\w )<[|｜]?(?:tool|call)[^<>\s]{0,20}[|｜]>", "{} <|tool_call_end|>", "<｜tool▁calls▁end｜>", "<|call|>"),
    Cue(r"(?:\[TOOL_CALLS\]|\bto=functions\.).*[\]}]", '[TOOL_CALLS]ls{"path": "."}', 'to=functions.ls {"path": "."}'),
    Cue(r"<\|python_tag\|>\S.*[})]", '<|python_tag|>search.call(query="VAT")'),
    Cue(r"(?:print\(|call:)default_api[.:].*[})]", "print(default_api.ls())", "call:default_api:ls{path:a}"),
    Cue(r"^\[(?:Tool[ _][Cc]all|Calling tool):.*[\]}]", "[Tool call: ls({})]", "[Tool Call: ls]\nArguments: {\n}"),
    Cue(r"^Action: ?[\w.-]+\s+Action Input:.*\}", 'Action: ls\nAction Input: {"path": "."}'),
    within=_AT_END,
    flags=re.DOTALL | re.MULTILINE,
    unlike=["It ends in </invoke> and that is all.", "<parameter>port</parameter>", "The stop token is <|call|>"],
)
# These could also be data that the reply presents.
_DATA = Cues(
    Cue(
        r'(?:\[\s*)?\{\s*(?:"(?:type|id)": ?"\w+",\s*){0,2}(?:"function": ?\{\s*)?'
        r'"(?:name|tool)": ?"[\w.-]+",\s*"(?:arguments|parameters|input|args)":.*[\]}]',
        'Running it.\n{"name": "bash", "arguments": {"command": "ls"}}',
        '{"type": "function", "function": {"name": "ls", "arguments": "{}"}}',
    ),
    Cue(r"\[[a-z_]+\(\w+=.*\)\]", '[bash(command="ls")]'),
    within=f"^{_AT_END}",
    flags=re.DOTALL | re.MULTILINE,
    unlike=['{"name": "shop", "version": "1.0"}', "[Retry(count=3)]"],
)
_SAMPLE = Cues(
    Cue(r"(?:tool|function).?(?:call|use)", "Write the tool call for that."),
    Cue(r"examples?|samples?|looks? like|show me", "Give me an example."),
    Cue(r"(?:only|as|in|the) (?:json|xml)|code block", "Answer in JSON only."),
    within=r"\b{}",
    unlike=["Fix the rounding in rates.json and run the tests."],
)


def asks_for_sample(request: str) -> bool:
    """Whether something that looks like a call may be the very answer that is wanted."""
    return bool(_SAMPLE.search(request[:_REQUEST_CHARS]))


def ends_in_call(text: str, sample_wanted: bool) -> bool:
    if not _CLOSING_BRACKET.search(text[-_END_CHARS:]):
        return False
    text = text[-_CALL_CHARS:]
    if text.endswith("```") and text.count("```") == 2:
        return not sample_wanted and _is_fenced_call(text)
    unquoted = _QUOTED.sub("`", text)
    if _MARKUP.search(unquoted):
        return True
    if sample_wanted or not (data := _DATA.search(unquoted)):
        return False
    lead = unquoted[: data.start()].rstrip()
    return not lead.endswith(":") or _announces(lead)


def _is_fenced_call(text: str) -> bool:
    """A block of code is an example, unless it stands alone or follows "I will run it"."""
    lead, block, _ = text.split("```")
    language, _, code = (part.strip() for part in block.partition("\n"))
    is_call = language in ("tool_code", "tool_call") or _MARKUP.search(code) or _DATA.search(code)
    return bool(is_call) and (not lead or _announces(lead.rstrip()))


def _announces(lead: str) -> bool:
    return bool(promise_in(lead, work_left=False))
