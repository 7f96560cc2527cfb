"""The OpenAI Agents SDK's SQLiteSession. A context is a session."""

from importlib.metadata import version

from _driver import Memory, Recalled, Sandbox, serve

from agents import SQLiteSession


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.path = sandbox.dir / "sessions.db"
        self.sessions: dict[str, SQLiteSession] = {}

    def session(self, context: str) -> SQLiteSession:
        if context not in self.sessions:
            self.sessions[context] = SQLiteSession(context, self.path)
        return self.sessions[context]

    async def write(self, memory: Memory) -> None:
        await self.session(memory.context).add_items([{"role": "user", "content": memory.text}])

    async def read(self, context: str) -> list[Recalled]:
        items = await self.session(context).get_items()
        return [Recalled(item["content"], {"role": item.get("role")}) for item in items]

    async def erase(self, memory: Memory) -> None:
        # A session deletes only its newest item, so the later ones are put back.
        session = self.session(memory.context)
        later = []
        while (item := await session.pop_item()) and item["content"] != memory.text:
            later.append(item)
        await session.add_items(later[::-1])

    def close(self) -> None:
        for session in self.sessions.values():
            session.close()


serve(Store, name="openai-agents-session", version=version("openai-agents"))
