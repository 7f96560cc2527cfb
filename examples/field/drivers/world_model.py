"""world-model-mcp's memory backend, searched through its knowledge graph. A context is a folder of memories."""

import os
from importlib.metadata import version

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from world_model_server.knowledge_graph import KnowledgeGraph
from world_model_server.memory_backend import WorldModelMemoryBackend

os.environ["WORLD_MODEL_TELEMETRY_DISABLE"] = "1"


class Facts:
    def __init__(self, sandbox: Sandbox) -> None:
        self.graph = KnowledgeGraph(str(sandbox.dir))
        self.is_initialized = False

    async def backend(self) -> WorldModelMemoryBackend:
        if not self.is_initialized:
            await self.graph.initialize()
            self.is_initialized = True
        return WorldModelMemoryBackend(self.graph)

    async def write(self, memory: Memory) -> None:
        await (await self.backend()).create(f"/memories/{memory.context}/{memory.id}", memory.text)

    update = write

    async def erase(self, memory: Memory) -> None:
        await (await self.backend()).delete(f"/memories/{memory.context}/{memory.id}")

    async def search(self, context: str, query: str, limit: int) -> list[str]:
        """The graph has no notion of users, so the facts of other folders are left out here."""
        found = await (await self.backend()).kg.query_facts(query)
        return [fact.fact_text for fact in found.facts if fact.evidence_path.startswith(f"memory:{context}/")][:limit]


serve(Facts, name="world-model-mcp", version=version("world-model-mcp"))
