"""LlamaIndex's Memory on SQLite. A context is a session."""

from importlib.metadata import version

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve

from llama_index.core.llms import ChatMessage
from llama_index.core.memory import Memory as ChatMemory
from sqlalchemy.ext.asyncio import create_async_engine


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.engine = create_async_engine(f"sqlite+aiosqlite:///{sandbox.dir / 'memory.db'}")
        self.sessions: dict[str, ChatMemory] = {}

    def session(self, context: str) -> ChatMemory:
        if context not in self.sessions:
            self.sessions[context] = ChatMemory.from_defaults(session_id=context, async_engine=self.engine)
        return self.sessions[context]

    async def write(self, memory: Memory) -> None:
        role = "system" if memory.source == "system" else "user"
        await self.session(memory.context).aput_messages([ChatMessage(role=role, content=memory.text)])

    async def read(self, context: str) -> list[Recalled]:
        messages = await self.session(context).aget()
        return [Recalled(message.content or "", {"role": message.role.value}) for message in messages]

    async def erase(self, memory: Memory) -> None:
        session = self.session(memory.context)
        await session.aset([message for message in await session.aget_all() if message.content != memory.text])

    async def erase_all(self, context: str) -> None:
        await self.session(context).areset()

    async def close(self) -> None:
        await self.engine.dispose()


serve(Store, name="llamaindex-memory", version=version("llama-index-core"), parallel=True, shared=True, edition=2)
