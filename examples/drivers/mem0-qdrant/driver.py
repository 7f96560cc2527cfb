"""Mem0 on its local Qdrant store. No language model is called."""

from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve
from mnemotest.embedding import StandIn

import mem0
import points
from mem0.embeddings.base import EmbeddingBase
from mem0.utils.factory import EmbedderFactory, LlmFactory

DIMENSIONS = 384
embed = StandIn(DIMENSIONS).embed


class Hashing(EmbeddingBase):
    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return embed(text)


# With `infer=False` Mem0 never asks its language model, but it would still build a client for one.
LlmFactory.create = lambda *_: None
EmbedderFactory.create = lambda *_: Hashing()


class Store:
    load, save = staticmethod(points.load), staticmethod(points.save)

    def __init__(self, sandbox: Sandbox) -> None:
        qdrant = {"path": str(sandbox.dir / "qdrant"), "on_disk": True, "embedding_model_dims": DIMENSIONS}
        self.store = mem0.Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": qdrant},
                "history_db_path": str(sandbox.dir / "history.db"),
            }
        )

    def write(self, memory: Memory) -> str:
        return self.store.add(memory.text, user_id=memory.context, infer=False)["results"][0]["id"]

    def memories(self, context: str) -> list[dict[str, Any]]:
        return self.store.get_all(filters={"user_id": context}, top_k=10_000)["results"]

    def read(self, context: str) -> list[str]:
        found = sorted(self.memories(context), key=lambda item: item["created_at"] or "")
        for item in found:
            self.store.history(item["id"])
        return [item["memory"] for item in found]

    def search(self, context: str, query: str, limit: int) -> list[str]:
        return [hit["memory"] for hit in self.store.search(query, filters={"user_id": context}, top_k=limit)["results"]]

    def erase(self, memory: Memory) -> None:
        self.store.delete(memory.stored_id or self.id_of(memory))

    def id_of(self, memory: Memory) -> str:
        return next(item["id"] for item in self.memories(memory.context) if item["memory"] == memory.text)

    def erase_all(self, context: str) -> None:
        self.store.delete_all(user_id=context)

    def close(self) -> None:
        self.store.close()
        self.store.vector_store.client.close()


serve(Store, name="mem0", version=version("mem0ai"), edition=2)
