"""A change in a format that leaves its records readable, and its work unseen, is heard of."""

import json

import pytest

from tests.claw import Claw
from tests.talk import Talk


@pytest.fixture
def activity(guardian):
    return lambda path: guardian("check", path, "--format", "json").rows[0]["activity"]


def work(chat, steps=10):
    for number in range(steps):
        call = {"type": "toolCall", "id": f"c{number}", "name": "read", "arguments": {"path": f"{number}.py"}}
        chat.say([call], stopReason="toolUse", usage={"input": 9000 + len(chat.rows)})
        chat.add("message", message={"role": "toolResult", "toolCallId": f"c{number}", "content": f"rate = {number}"})
    return chat


@pytest.mark.parametrize("renamed", ['"toolCall"', '"toolResult"', '"toolCallId"', '"arguments"', '"content": "rate'])
@pytest.mark.parametrize("turns", [1, 5])
def test_a_renamed_field_makes_it_blind(activity, home, renamed, turns):
    chat = Claw(home)
    for _ in range(turns):
        work(chat.user("Read the ledger."), 15 // turns)
    path = chat.save()
    assert activity(path) == "working"
    path.write_text(path.read_text().replace(renamed, f'"new{renamed[1:]}'))
    assert activity(path) == "blind"


def test_it_sees_again_when_a_call_and_its_result_are_read(activity, home):
    path = work(Claw(home).user("Read the ledger.")).save()
    path.write_text(path.read_text().replace('"toolCall"', '"toolUse"', 9))
    assert activity(path) == "working"


def test_a_long_chat_without_tools_is_not_blind(activity, home):
    chat = Claw(home)
    for number in range(30):
        chat.user("And then?").say(f"Chapter {number}.", usage={"input": 9000 + number})
    assert activity(chat.save()) == "idle"


@pytest.mark.parametrize(
    ("between", "expected"), [({"type": "memory_write"}, "working"), ({"type": "tool_use"}, "blind")]
)
def test_a_programs_own_log_may_leave_its_calls_out(activity, home, between, expected):
    talk = Talk()
    for number in range(12):
        talk.usage(9000 + number).lines.append(json.dumps(between) + "\n")
    assert activity(talk.save(home / "s.jsonl")) == expected
