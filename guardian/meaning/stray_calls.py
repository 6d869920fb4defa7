"""Tool calls that a model wrote into its reply, where no client runs them."""

import re

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.endings import promise_in, without_code

_CALL_CHARS, _END_CHARS, _REQUEST_CHARS = 20_000, 80, 500
_CLOSING_BRACKET = re.compile(r"[>})\]]")

# How a call ends, in the notations that models are trained on. Much prose after it makes it an example.
_CALL_END = Cues(
    Cue(
        r"</(?:\w+:|｜DSML｜)?(?:invoke|function_calls|parameter)>",
        "ls</parameter>",
        "</function_calls>\nI will wait.",
        "</｜DSML｜invoke>",
    ),
    Cue(r"</(?:\w+:)?(?:tool_(?:calls?|use|code)|function(?:_call)?|arg_value)>", "{}</tool_call>", "</function>"),
    Cue(r"</(?:execute_command|read_file|write_to_file|replace_in_file)>", "</command></execute_command>"),
    Cue(r"<[|｜]?(?:tool|call)[^<>\s]{0,20}[|｜]>", "<|tool_call_end|>", "<｜tool▁calls▁end｜>", "{}<|call|>"),
    Cue(
        r"(?:\[TOOL_CALLS\]|\bto=functions\.|<\|python_tag\|>|\bdefault_api[.:]\w+[({]).*[\]})]",
        '[TOOL_CALLS]ls{"path": "."}',
        'to=functions.ls {"path": "."}',
        '<|python_tag|>search.call(query="VAT")',
        'print(default_api.read_file(path="a"))',
        "call:default_api:read_file{path:a}",
    ),
    Cue(
        r"^\[(?:Tool[ _][Cc]all|Calling tool):.*[\]}]",
        '[Tool call: bash({"command": "ls"})]',
        '[Tool Call: bash]\nArguments: {\n  "command": "ls"\n}',
    ),
    Cue(r"\A\[[a-z_]+\(\w+=.*\)\]", '[bash(command="ls")]'),
    Cue(
        r'^(?:\[\s*)?\{\s*"(?:name|tool)": ?"[\w.-]+",\s*"(?:arguments|parameters|input|args)":.*[\]}]',
        'Running it.\n{"name": "bash", "arguments": {"command": "ls"}}',
    ),
    within=r"{}(?:\n\s*[^\n]{0,60})?\Z",
    flags=re.DOTALL | re.MULTILINE,
    unlike=["It ends in </invoke> and that is all.", "<p>Done.</p>", '{"name": "shop", "version": "1.0"}'],
)
_SAMPLE = Cues(
    Cue(r"(?:tool|function).?(?:call|use)", "Write the tool call for that."),
    Cue(r"examples?|samples?|fixtures?|looks? like|show me", "Give me an example."),
    Cue(r"json|xml|format|syntax|code block", "Answer in JSON only."),
    within=r"\b{}",
    unlike=["Fix the rounding and run the tests."],
)


def asks_for_sample(request: str) -> bool:
    """Whether a block of code may be the very answer that is wanted."""
    return bool(_SAMPLE.search(request[:_REQUEST_CHARS]))


def ends_in_call(text: str, sample_wanted: bool) -> bool:
    """Code is an example, but for a closing block that stands alone or follows "I will run it"."""
    if not _CLOSING_BRACKET.search(text[-_END_CHARS:]):
        return False
    text = text[-_CALL_CHARS:]
    if text.endswith("```") and text.count("```") == 2 and not sample_wanted:
        lead, block, _ = (part.strip() for part in text.split("```"))
        if not lead or promise_in(lead, work_left=False):
            language, _, code = block.partition("\n")
            return language in ("tool_code", "tool_call") or bool(_CALL_END.search(code))
    return bool(_CALL_END.search(without_code(text)))
