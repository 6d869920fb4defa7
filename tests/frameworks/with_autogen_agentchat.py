import asyncio

from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient

from guardian.recorders.autogen import recorded


def migrate(attempt: int) -> str:
    """Run the migration."""
    raise ConnectionError("connection refused")


def answer(n):
    content = [FunctionCall(f"c{n}", f'{{"attempt": {n}}}', "migrate")] if n < 5 else "It fails."
    return CreateResult(finish_reason="stop", content=content, usage=RequestUsage(9000 + 100 * n, 1), cached=False)


class Scripted(ReplayChatCompletionClient):
    async def create(self, messages, **options):
        return self.chat_completions.pop(0)


async def main():
    abilities = {"function_calling": True, "vision": False, "json_output": False, "structured_output": False}
    model = Scripted([answer(n) for n in range(6)], {**abilities, "family": "unknown"})
    agent = AssistantAgent("developer", model, tools=[migrate], max_tool_iterations=9)
    async for _ in recorded(agent.run_stream(task="Migrate the database.")):
        pass


asyncio.run(main())
