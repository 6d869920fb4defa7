from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import ToolException, tool

from guardian.recorders.langchain import GuardianCallback


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


@tool
def migrate(attempt: int) -> str:
    """Run the migration."""
    raise ToolException("connection refused")


def answer(n):
    usage = {"input_tokens": 9000 + 100 * n, "output_tokens": 1, "total_tokens": 9001 + 100 * n}
    calls = [{"id": f"c{n}", "name": "migrate", "args": {"attempt": n}}] * (n < 5)
    return AIMessage("" if calls else "It fails.", tool_calls=calls, usage_metadata=usage)


migrate.handle_tool_error = True
agent = create_agent(Scripted(messages=map(answer, range(6))), [migrate])
agent.invoke({"messages": [("user", "Migrate the database.")]}, config={"callbacks": [GuardianCallback()]})
