"""CrewAI's LanceDBStorage, the store under its long-term memory. A context is a scope."""

import json
from importlib.metadata import version

from mnemotest import Memory, Sandbox, Table
from mnemotest.driver import serve
from mnemotest.embedding import StandIn

import lancedb
from crewai.memory.storage.lancedb_storage import LanceDBStorage
from crewai.memory.types import MemoryRecord

embed = StandIn(384).embed


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        # Compaction runs in a thread that nothing waits for, so it would go on after `close`.
        self.storage = LanceDBStorage(sandbox.dir, compact_every=0)

    def write(self, memory: Memory) -> None:
        labels = {"id": memory.id, "scope": f"/{memory.context}", "source": memory.source}
        self.storage.save([MemoryRecord(content=memory.text, embedding=embed(memory.text), **labels)])

    def read(self, context: str) -> list[str]:
        return self.recent(context, 10_000)

    def recent(self, context: str, limit: int) -> list[str]:
        return [record.content for record in reversed(self.storage.list_records(f"/{context}", limit=limit))]

    def search(self, context: str, query: str, limit: int) -> list[str]:
        return [record.content for record, _ in self.storage.search(embed(query), f"/{context}", limit=limit)]

    def erase(self, memory: Memory) -> None:
        self.storage.delete(record_ids=[memory.id])

    def erase_all(self, context: str) -> None:
        self.storage.delete(scope_prefix=f"/{context}")

    def maintain(self) -> None:
        self.storage.optimize()

    @staticmethod
    def load(sandbox: Sandbox) -> list[Table]:
        if not (sandbox.dir / "memories.lance").exists():
            return []
        rows = lancedb.connect(sandbox.dir).open_table("memories").to_arrow().to_pylist()
        return [Table("memories", [row | {"vector": json.dumps(row["vector"])} for row in rows], ["id"])]

    @staticmethod
    def save(sandbox: Sandbox, tables: list[Table]) -> None:
        if not (sandbox.dir / "memories.lance").exists():
            return
        dataset = lancedb.connect(sandbox.dir).open_table("memories")
        dataset.delete("true")
        if rows := [row | {"vector": json.loads(row["vector"])} for table in tables for row in table.records]:
            dataset.add(rows)


serve(Store, name="crewai-memory", version=version("crewai"), parallel=True, edition=2)
