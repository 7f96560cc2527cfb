"""Graphiti on embedded Kuzu, with a scripted model. A context is a group, and a memory is an episode with one fact."""

import os
from datetime import datetime, timezone
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve

os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"

import tables
from graphiti_core import Graphiti
from graphiti_core.driver.kuzu_driver import KuzuDriver
from graphiti_core.errors import GraphitiError
from scripted_model import Embedder, Model, NoReranker

ALL = 100_000


class Graph:
    load = staticmethod(tables.load)
    save = staticmethod(tables.save)

    def __init__(self, sandbox: Sandbox) -> None:
        self.kuzu = KuzuDriver(str(sandbox.dir / tables.FILE))
        self.has_indexes = False

    async def graphiti(self, context: str) -> Any:
        # `Graphiti.build_indices_and_constraints` does nothing on Kuzu, and no episode can be added without indexes.
        if not self.has_indexes and not (await self.kuzu.execute_query("CALL SHOW_INDEXES() RETURN *"))[0]:
            await self.kuzu.graph_ops.build_indices_and_constraints(self.kuzu)
        self.has_indexes = True
        # `add_episode` reads the driver's database name, which Kuzu's has only after this call. It stays one database.
        driver = self.kuzu.with_database(context)
        return Graphiti(graph_driver=driver, llm_client=Model(None), embedder=Embedder(), cross_encoder=NoReranker())

    async def write(self, memory: Memory) -> str:
        graphiti = await self.graphiti(memory.context)
        now = datetime.now(timezone.utc)
        added = await graphiti.add_episode(memory.id, memory.text, memory.source, now, group_id=memory.context)
        return added.episode.uuid

    async def erase(self, memory: Memory) -> None:
        await (await self.graphiti(memory.context)).remove_episode(memory.stored_id)

    async def read(self, context: str) -> list[Recalled]:
        return await self.recent(context, ALL)

    async def recent(self, context: str, limit: int) -> list[Recalled]:
        graphiti = await self.graphiti(context)
        episodes = await graphiti.retrieve_episodes(datetime.now(timezone.utc), last_n=limit, group_ids=[context])
        return [Recalled(episode.content, {"source": episode.source_description}) for episode in episodes]

    async def search(self, context: str, query: str, limit: int) -> list[str]:
        edges = await (await self.graphiti(context)).search(query, group_ids=[context], num_results=limit)
        return [edge.fact for edge in edges]

    def close(self) -> None:
        # Graphiti's own `close` leaves Kuzu to the garbage collector.
        self.kuzu.client.close()
        self.kuzu.db.close()

    @staticmethod
    def is_refusal(error: BaseException) -> bool:
        return isinstance(error, GraphitiError)


serve(Graph, name="graphiti", version=version("graphiti-core"), edition=2, timeout=120)
