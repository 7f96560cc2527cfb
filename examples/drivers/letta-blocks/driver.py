"""Letta's core memory on PostgreSQL. A context is a block, and a memory is one of its checkpoints."""

import hashlib
import os
import uuid
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

SERVER = os.environ["MNEMOTEST_POSTGRES_URL"]
# Letta reads its settings as it is imported.
os.environ["LETTA_PG_URI"] = SERVER if "?" in SERVER else f"{SERVER}?sslmode=disable"
os.environ.update(LETTA_DISABLE_SQLALCHEMY_POOLING="false", LETTA_LOG_LEVEL="ERROR")

from letta.errors import LettaInvalidArgumentError
from letta.orm import Base
from letta.schemas.block import Block, BlockUpdate
from letta.server.db import engine
from letta.services.block_manager import BlockManager
from letta.services.organization_manager import OrganizationManager
from letta.services.user_manager import UserManager
from sqlalchemy import event, inspect

blocks = BlockManager()


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.schema, self.actor = sandbox.schema, None
        event.listen(engine.sync_engine, "do_connect", self.use_schema)

    def use_schema(self, _dialect: Any, _record: Any, _arguments: Any, options: dict[str, Any]) -> None:
        options["server_settings"] = {"search_path": f"{self.schema},public"}

    def create_tables(self, connection: Any) -> None:
        if not inspect(connection).has_table("block", self.schema):
            Base.metadata.create_all(connection, checkfirst=False)

    async def block(self, context: str) -> Any:
        if self.actor is None:
            async with engine.begin() as connection:
                await connection.run_sync(self.create_tables)
            await OrganizationManager().create_default_organization_async()
            self.actor = await UserManager().create_default_actor_async()
        return await blocks.get_block_by_id_async(block_id(context), self.actor)

    async def write(self, memory: Memory) -> None:
        name = block_id(memory.context)
        if await self.block(memory.context):
            await blocks.update_block_async(name, BlockUpdate(value=memory.text), self.actor)
        else:
            await blocks.create_or_update_block_async(Block(id=name, label="human", value=memory.text), self.actor)
        await blocks.checkpoint_block_async(name, self.actor)

    async def read(self, context: str) -> list[str]:
        """The block as it stands, and what undoing to the start and redoing to the end passes through."""
        if not (block := await self.block(context)):
            return []
        values = [block.value]
        for step in (blocks.undo_checkpoint_block, blocks.redo_checkpoint_block):
            # Letta's way of saying that there is no further checkpoint.
            with suppress(LettaInvalidArgumentError):
                while True:
                    values.append((await step(block.id, self.actor)).value)
        return list(dict.fromkeys(values))

    async def erase_all(self, context: str) -> None:
        if block := await self.block(context):
            await blocks.delete_block_async(block.id, self.actor)

    async def close(self) -> None:
        await engine.dispose()
        event.remove(engine.sync_engine, "do_connect", self.use_schema)


def block_id(context: str) -> str:
    return f"block-{uuid.UUID(bytes=hashlib.sha256(context.encode()).digest()[:16], version=4)}"


serve(Store, name="letta-blocks", version=version("letta"), server=SERVER, timeout=120, edition=2)
