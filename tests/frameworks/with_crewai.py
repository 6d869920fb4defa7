import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

from crewai import LLM, Agent, Crew, Task
from crewai.events import crewai_event_bus
from crewai.tools import tool

from guardian.recorders.crewai import attach

turns = count()


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        n = next(turns)
        call = {"id": f"c{n}", "type": "function", "function": {"name": "migrate", "arguments": f'{{"attempt": {n}}}'}}
        message = {"role": "assistant", **({"tool_calls": [call]} if n < 5 else {"content": "It fails."})}
        usage = {"prompt_tokens": 9000 + 100 * n, "completion_tokens": 1, "total_tokens": 9001 + 100 * n}
        time.sleep(0.2)  # as a model would, so that the events of one step do not overtake the last one's
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps({"id": "x", "choices": [{"index": 0, "message": message}], "usage": usage}).encode()
        )


@tool
def migrate(attempt: int) -> str:
    """Run the migration."""
    raise ConnectionError("connection refused")


server = HTTPServer(("127.0.0.1", 0), Scripted)
threading.Thread(target=server.serve_forever, daemon=True).start()
model = LLM(model="gpt-4o", base_url=f"http://127.0.0.1:{server.server_port}/v1", api_key="made-up")
agent = Agent(role="Developer", goal="Migrate", backstory="Careful.", llm=model, tools=[migrate])
attach()
Crew(
    agents=[agent], tasks=[Task(description="Migrate the database.", expected_output="A word.", agent=agent)]
).kickoff()
crewai_event_bus.flush()
