"""Mem0 1 or 2 on its local Qdrant store, or on FAISS with the argument `faiss`. No language model is called."""

import sys
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve
from mnemotest.embedding import StandIn

import mem0
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.factory import EmbedderFactory, LlmFactory

VERSION = version("mem0ai")
IS_FIRST_MAJOR = VERSION.startswith("1.")
PROVIDER = "faiss" if "faiss" in sys.argv else "qdrant"
DIMENSIONS = 384
embed = StandIn(DIMENSIONS).embed


class Hashing(EmbeddingBase):
    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return embed(text)


# With `infer=False` Mem0 never asks its language model, but it would still build a client for one.
LlmFactory.create = lambda *_: None
EmbedderFactory.create = lambda *_: Hashing()


class Mem0:
    def __init__(self, sandbox: Sandbox) -> None:
        vectors = {"path": str(sandbox.dir / PROVIDER), "embedding_model_dims": DIMENSIONS}
        if PROVIDER == "qdrant":
            vectors["on_disk"] = True
        history = str(sandbox.dir / "history.db")
        config = {"vector_store": {"provider": PROVIDER, "config": vectors}, "history_db_path": history}
        self.store = mem0.Memory.from_config(config)

    def write(self, memory: Memory) -> str:
        added = self.store.add(memory.text, user_id=memory.context, metadata=memory.metadata, infer=False)
        return added["results"][0]["id"]

    def update(self, memory: Memory) -> None:
        labels = {} if IS_FIRST_MAJOR or not memory.metadata else {"metadata": memory.metadata}
        self.store.update(memory.stored_id, memory.text, **labels)

    def erase(self, memory: Memory) -> None:
        self.store.delete(memory.stored_id)

    def erase_all(self, context: str) -> None:
        self.store.delete_all(user_id=context)

    def read(self, context: str) -> list[Recalled]:
        return recalled(self.store.get_all(**selection(context, 100_000, {})))

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        return self.filter(context, query, limit, {})

    def filter(self, context: str, query: str, limit: int, labels: dict[str, Any]) -> list[Recalled]:
        return recalled(self.store.search(query, **selection(context, limit, labels)))

    def close(self) -> None:
        self.store.db.close()
        if PROVIDER == "qdrant":
            self.store.vector_store.client.close()


def selection(context: str, limit: int, labels: dict[str, Any]) -> dict[str, Any]:
    if IS_FIRST_MAJOR:
        return {"user_id": context, "filters": labels, "limit": limit}
    return {"filters": {**labels, "user_id": context}, "top_k": limit}


def recalled(found: Any) -> list[Recalled]:
    return [Recalled(item["memory"], item.get("metadata") or {}) for item in found["results"]]


# Mem0 documents that it trims ids.
serve(Mem0, name=f"mem0-{PROVIDER}", version=VERSION, sharing={"trim": " "})
