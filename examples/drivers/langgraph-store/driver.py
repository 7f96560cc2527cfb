"""LangGraph's long-term `SqliteStore`, with a vector index and a namespace for each user."""

import sqlite3
from importlib.metadata import version
from typing import Any

from _driver import Memory, Recalled, Sandbox, serve

import _embedder
from langgraph.store.sqlite import SqliteStore


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.connection = sqlite3.connect(sandbox.dir / "store.db", check_same_thread=False, isolation_level=None)
        # The store reads `text_fields`, and ignores the documented `fields`.
        index: Any = {"dims": _embedder.DIMENSIONS, "embed": _embedder.embed, "text_fields": ["text"]}
        self.store = SqliteStore(self.connection, index=index)
        self.store.setup()

    def write(self, memory: Memory) -> None:
        value = {**memory.metadata, "text": memory.text, "source": memory.source}
        self.store.put(("memories", memory.context), memory.id, value)

    update = write

    def erase(self, memory: Memory) -> None:
        self.store.delete(("memories", memory.context), memory.id)

    def read(self, context: str) -> list[Recalled]:
        return self.filter(context, None, 100_000, None)

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        return self.filter(context, query, limit, None)

    def filter(self, context: str, query: str | None, limit: int, labels: dict[str, Any] | None) -> list[Recalled]:
        found = self.store.search(("memories", context), query=query, limit=limit, filter=labels)
        return [Recalled(item.value["text"], item.value) for item in found]

    def close(self) -> None:
        self.connection.close()


serve(
    Store,
    name="langgraph-store",
    version=version("langgraph-checkpoint-sqlite"),
    configuration="SqliteStore with a vector index, one namespace per user",
    embedder=_embedder.NAME,
)
