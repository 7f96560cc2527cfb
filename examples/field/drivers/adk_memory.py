"""Google ADK's InMemoryMemoryService. A context is a user, and a memory is a finished session of one event."""

from importlib.metadata import version

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from google.adk.events import Event
from google.adk.memory import InMemoryMemoryService
from google.adk.sessions import Session
from google.genai.types import Content, Part


class Memories:
    def __init__(self, sandbox: Sandbox) -> None:
        self.service = InMemoryMemoryService()

    async def write(self, memory: Memory) -> None:
        event = Event(author="user", content=Content(role="user", parts=[Part(text=memory.text)]))
        session = Session(id=memory.id, app_name="assistant", user_id=memory.context, events=[event])
        await self.service.add_session_to_memory(session)

    async def search(self, context: str, query: str, limit: int) -> list[str]:
        """The service takes no limit."""
        found = await self.service.search_memory(app_name="assistant", user_id=context, query=query)
        return [memory.content.parts[0].text for memory in found.memories]


serve(Memories, name="adk-memory", version=version("google-adk"))
