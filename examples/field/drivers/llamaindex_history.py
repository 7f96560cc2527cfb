"""LlamaIndex's Memory on SQLite, whose messages carry their ids and are changed by replacing the history."""

from importlib.metadata import version

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from llama_index.core.llms import ChatMessage
from llama_index.core.memory import Memory as ChatMemory
from sqlalchemy.ext.asyncio import create_async_engine


class History:
    def __init__(self, sandbox: Sandbox) -> None:
        self.engine = create_async_engine(f"sqlite+aiosqlite:///{sandbox.dir / 'memory.db'}")
        self.sessions: dict[str, ChatMemory] = {}

    def session(self, context: str) -> ChatMemory:
        if context not in self.sessions:
            self.sessions[context] = ChatMemory.from_defaults(session_id=context, async_engine=self.engine)
        return self.sessions[context]

    async def write(self, memory: Memory) -> None:
        await self.session(memory.context).aput(message(memory))

    async def update(self, memory: Memory) -> None:
        session = self.session(memory.context)
        await session.aset([message(memory) if holds(old, memory) else old for old in await session.aget_all()])

    async def erase(self, memory: Memory) -> None:
        session = self.session(memory.context)
        await session.aset([old for old in await session.aget_all() if not holds(old, memory)])

    async def erase_all(self, context: str) -> None:
        await self.session(context).areset()

    async def read(self, context: str) -> list[str]:
        return [found.content or "" for found in await self.session(context).aget()]

    async def close(self) -> None:
        await self.engine.dispose()


def message(memory: Memory) -> ChatMessage:
    return ChatMessage(role="user", content=memory.text, additional_kwargs={"id": memory.id})


def holds(stored: ChatMessage, memory: Memory) -> bool:
    return stored.additional_kwargs["id"] == memory.id


serve(History, name="llamaindex-history", version=version("llama-index-core"), shared=True)
