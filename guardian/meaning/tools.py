"""What a tool is for, as far as its name tells."""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from guardian.text.words import checksum

CallKind = Literal["look", "edit", "run", "wait", "plan", "skill", "remember", "finish"]
"""A look changes nothing. A finish hands in the result, after which the model says nothing more."""

Asking = Literal["question", "plan"]

# Names in lower case, without separators. Any other tool counts as a run.
_NAMES: dict[CallKind, str] = {
    "look": "read readfile readmanyfiles view viewimage cat ls listdirectory listdir listfiles glob grep find"
    " search grepsearch searchfiles searchfilecontent toolsearch websearch googlewebsearch memorysearch memoryget",
    "edit": "edit multiedit notebookedit editfile write writefile create createfile replace strreplace patch"
    " applypatch deletefile skillmanage",
    "wait": "sleep monitor taskoutput bashoutput readbash agentoutput process processmanage schedulewakeup"
    " readbackgroundoutput listbackgroundprocesses",
    "plan": "todowrite writetodos todo todolist updateplan taskcreate taskupdate tasklist",
    "skill": "skill activateskill skillview",
    "remember": "memory savememory remember addmemory storememory memorywrite memorystore managememory",
    "finish": "completetask structuredoutput attemptcompletion finalanswer finish submit",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_QUESTIONING = "askuserquestion askuser requestuserinput askfollowupquestion question clarify".split()
_ASKING: dict[str, Asking] = {**dict.fromkeys(_QUESTIONING, "question"), "exitplanmode": "plan"}

# By their whole names, since a `task` of an issue tracker starts no subagent.
_DELEGATING = "Agent Task task subagent spawn_agent invoke_agent delegate_to_agent sessions_spawn delegate_task".split()


class Tool(Struct, frozen=True, omit_defaults=True):
    """It holds no text, so it may be kept."""

    key: int
    kind: CallKind
    asks: Asking | None = None
    """What it puts to the user. A plan's call succeeds only if they approve."""
    delegates: bool = False
    """It starts a subagent."""
    delivers: bool = False
    """It carries an answer to its reader, after which a model rightly has nothing to add."""
    wakes: bool = False
    """It starts something that will wake the agent later."""
    runs_tests: bool = False


@lru_cache(maxsize=512)
def tool_named(name: str) -> Tool:
    lower = name.lower()
    bare = re.sub(r"[^a-z]", "", lower.rpartition("__")[2])
    return Tool(
        checksum(name),
        _KINDS.get(bare) or ("wait" if re.search("wait|poll|sleep", bare) else "run"),
        asks=_ASKING.get(bare),
        delegates=name in _DELEGATING,
        delivers=bool(re.search("message|send|reply|respond|react|notify|post|yield", lower)),
        wakes=bool(re.search("monitor|schedule|cron|spawn|subscribe", lower)),
        runs_tests=bool(
            re.search(r"(?:run|exec(?:ute)?)_?\w{0,10}tests?$|(?:^|__)(?:py)?test(?:_sim|_macos)?$", lower)
        ),
    )
