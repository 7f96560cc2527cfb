"""What the drivers of the OpenAI Agents SDK's sessions share. A context is a session."""

from typing import Any

from mnemotest import Memory, Recalled, Sandbox

from agents import SQLiteSession


class Sessions:
    def __init__(self, sandbox: Sandbox) -> None:
        self.path = sandbox.dir / "sessions.db"
        self.sessions: dict[str, Any] = {}

    def new_session(self, context: str) -> Any:
        return SQLiteSession(context, self.path)

    def session(self, context: str) -> Any:
        if context not in self.sessions:
            self.sessions[context] = self.new_session(context)
        return self.sessions[context]

    async def write(self, memory: Memory) -> None:
        await self.session(memory.context).add_items([{"role": "user", "content": memory.text}])

    async def read(self, context: str) -> list[Recalled]:
        return await self.recent(context, None)

    async def recent(self, context: str, limit: int | None) -> list[Recalled]:
        items = await self.session(context).get_items(limit)
        return [Recalled(item["content"], {"role": item.get("role")}) for item in items]

    async def erase(self, memory: Memory) -> None:
        # A session deletes only its newest item, so the later ones are put back.
        session = self.session(memory.context)
        later = []
        while (item := await session.pop_item()) and item["content"] != memory.text:
            later.append(item)
        await session.add_items(later[::-1])

    async def erase_all(self, context: str) -> None:
        await self.session(context).clear_session()

    async def close(self) -> None:
        for session in self.sessions.values():
            session.close()
