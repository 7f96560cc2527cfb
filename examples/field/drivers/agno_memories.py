"""Agno's user memories on AsyncSqliteDb. They are changed as an agent changes them: through MemoryManager's tools."""

import json
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Refusal, Sandbox
from mnemotest.driver import serve

from _agno_model import Scripted
from agno.db.schemas import UserMemory
from agno.db.sqlite import AsyncSqliteDb, SqliteDb
from agno.memory import MemoryManager
from agno.models.response import ModelResponse


class CallsTheTool(Scripted):
    """Makes the call that the task spells out, and then repeats what the tool said."""

    def answer(self, messages: list[Any]) -> ModelResponse:
        last = messages[-1]
        if last.role == "tool":
            return ModelResponse(role="assistant", content=last.content)
        call = {"id": "call", "type": "function", "function": json.loads(last.content)}
        return ModelResponse(role="assistant", tool_calls=[call])


class Memories:
    def __init__(self, sandbox: Sandbox) -> None:
        self.db = AsyncSqliteDb(db_file=str(sandbox.dir / "agno.db"))
        model = CallsTheTool(id="scripted")
        self.manager = MemoryManager(model=model, db=self.db, delete_memories=True, clear_memories=True)
        # The tool that adds a memory does not tell its id, and `add_user_memory` needs a database that is not async.
        self.writer = MemoryManager(db=SqliteDb(db_file=str(sandbox.dir / "agno.db")))

    def write(self, memory: Memory) -> str:
        return self.writer.add_user_memory(UserMemory(memory.text), user_id=memory.context)

    async def update(self, memory: Memory) -> None:
        await self.use(memory.context, "update_memory", memory_id=memory.stored_id, memory=memory.text)

    async def erase(self, memory: Memory) -> None:
        await self.use(memory.context, "delete_memory", memory_id=memory.stored_id)

    async def erase_all(self, context: str) -> None:
        await self.use(context, "clear_memory")

    async def read(self, context: str) -> list[str]:
        return [found.memory for found in await self.manager.aget_user_memories(context)]

    async def close(self) -> None:
        self.writer.db.close()
        await self.db.close()

    async def use(self, context: str, tool: str, **arguments: Any) -> None:
        task = json.dumps({"name": tool, "arguments": json.dumps(arguments)})
        said = await self.manager.aupdate_memory_task(task, user_id=context)
        if not said.endswith("successfully"):
            raise Refusal(said)


serve(Memories, name="agno-memories", version=version("agno"), parallel=True, shared=True)
