"""Google ADK's DatabaseSessionService on SQLite. An owner is a user and a session, and a memory is an event."""

from importlib.metadata import version
from typing import Any

from mnemotest import Context, Memory, Sandbox
from mnemotest.driver import serve

from google.adk.events import Event
from google.adk.sessions import DatabaseSessionService
from google.adk.sessions.base_session_service import GetSessionConfig
from google.genai.types import Content, Part

VERSION = version("google-adk")
IS_ASYNC = tuple(map(int, VERSION.split(".")[:2])) >= (1, 19)


class Sessions:
    def __init__(self, sandbox: Sandbox) -> None:
        scheme = "sqlite+aiosqlite" if IS_ASYNC else "sqlite"
        self.service = DatabaseSessionService(f"{scheme}:///{sandbox.dir / 'sessions.db'}")
        self.sessions: dict[str, Any] = {}

    async def write(self, memory: Memory) -> None:
        if memory.context not in self.sessions:
            found = await self.service.get_session(**ids(memory.context))
            self.sessions[memory.context] = found or await self.service.create_session(**ids(memory.context))
        event = Event(author="user", content=Content(role="user", parts=[Part(text=memory.text)]))
        await self.service.append_event(self.sessions[memory.context], event)

    async def read(self, context: Context) -> list[str]:
        return await self.recent(context, None)

    async def recent(self, context: Context, limit: int | None) -> list[str]:
        session = await self.service.get_session(**ids(context), config=GetSessionConfig(num_recent_events=limit))
        return [event.content.parts[0].text for event in session.events] if session else []

    async def erase_all(self, context: Context) -> None:
        self.sessions.pop(context, None)
        await self.service.delete_session(**ids(context))

    async def close(self) -> None:
        if IS_ASYNC:
            await self.service.close()
        else:
            self.service.db_engine.dispose()


def ids(context: Context) -> dict[str, str | None]:
    return {"app_name": "assistant", "user_id": context.parts["user"], "session_id": context.parts["session"]}


serve(Sessions, name="adk-sessions", version=VERSION, owner_parts=["user", "session"])
