"""LangGraph's long-term `SqliteStore`, with a vector index and a namespace for each user.

The argument `hashing` chooses the stand-in embedder. With `eq`, a filter is written with the operator `$eq`.
"""

import sqlite3
import sys
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve
from mnemotest.embedding import StandIn

from langgraph.store.sqlite import SqliteStore

if "hashing" in sys.argv:
    VECTORS = {"dims": 384, "embed": StandIn(384).embed_batch}
else:
    from mnemotest.sentence_model import SentenceModel

    MODEL = SentenceModel()
    VECTORS = {"dims": MODEL.dimensions, "embed": MODEL.embed_batch}


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.connection = sqlite3.connect(sandbox.dir / "store.db", check_same_thread=False, isolation_level=None)
        # The store reads `text_fields`, and ignores the documented `fields`.
        index: Any = {**VECTORS, "text_fields": ["text"]}
        self.store = SqliteStore(self.connection, index=index, ttl={"omit_expired": True, "refresh_on_read": False})
        self.store.setup()

    def write(self, memory: Memory) -> None:
        value = {**memory.metadata, "text": memory.text, "source": memory.source}
        minutes = None if memory.ttl is None else memory.ttl / 60
        self.store.put(("memories", memory.context), memory.id, value, ttl=minutes)

    update = write

    def erase(self, memory: Memory) -> None:
        self.store.delete(("memories", memory.context), memory.id)

    def read(self, context: str) -> list[Recalled]:
        return self.filter(context, None, 100_000, None)

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        return self.filter(context, query, limit, None)

    def filter(self, context: str, query: str | None, limit: int, labels: dict[str, Any] | None) -> list[Recalled]:
        if labels and "eq" in sys.argv:
            labels = {name: {"$eq": value} for name, value in labels.items()}
        found = self.store.search(("memories", context), query=query, limit=limit, filter=labels)
        return [Recalled(item.value["text"], item.value) for item in found]

    def maintain(self) -> None:
        self.store.sweep_ttl()

    def close(self) -> None:
        self.connection.close()


serve(
    Store,
    name="langgraph-store",
    version=version("langgraph-checkpoint-sqlite"),
    configuration="SqliteStore with a vector index, one namespace per user",
    expiry=True,
    parallel=True,
    shared=True,
    edition=2,
)
