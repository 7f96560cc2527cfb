"""A Strands agent with FileSessionManager, and a sliding window that pins the first turn. A context is a session."""

from collections.abc import AsyncIterator
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from strands import Agent
from strands.agent.conversation_manager import SlidingWindowConversationManager
from strands.models import Model
from strands.session import FileSessionManager


class Listener(Model):
    """A stand-in for the language model."""

    async def stream(self, *_: Any, **__: Any) -> AsyncIterator[dict[str, Any]]:
        yield {"messageStart": {"role": "assistant"}}
        yield {"contentBlockDelta": {"delta": {"text": "Noted."}}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn"}}

    def get_config(self, *_: Any, **__: Any) -> dict[str, Any]:
        return {}

    update_config = structured_output = get_config


class Sessions:
    def __init__(self, sandbox: Sandbox) -> None:
        self.folder = str(sandbox.dir)
        self.agents: dict[str, Agent] = {}

    def agent(self, context: str) -> Agent:
        if context not in self.agents:
            self.agents[context] = Agent(
                model=Listener(),
                session_manager=FileSessionManager(context, self.folder),
                conversation_manager=SlidingWindowConversationManager(pin_first=2),
                callback_handler=None,
            )
        return self.agents[context]

    async def write(self, memory: Memory) -> None:
        await self.agent(memory.context).invoke_async(memory.text)

    def read(self, context: str) -> list[str]:
        return [message["content"][0]["text"] for message in self.agent(context).messages if message["role"] == "user"]

    def erase_all(self, context: str) -> None:
        self.agents.pop(context, None)
        FileSessionManager(context, self.folder).delete_session(context)


serve(Sessions, name="strands-sessions", version=version("strands-agents"))
