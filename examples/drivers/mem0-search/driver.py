"""Mem0 on its local Qdrant store, through `add` and `search`. No language model is called."""

from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve
from mnemotest.sentence_model import SentenceModel

import mem0

MODEL = SentenceModel()


class Mem0:
    def __init__(self, sandbox: Sandbox) -> None:
        local = {"api_key": "unused", "openai_base_url": MODEL.endpoint}
        qdrant = {"path": str(sandbox.dir / "qdrant"), "on_disk": True, "embedding_model_dims": MODEL.dimensions}
        config = {
            "vector_store": {"provider": "qdrant", "config": qdrant},
            "embedder": {"provider": "openai", "config": local},
            "llm": {"provider": "openai", "config": local},
            "history_db_path": str(sandbox.dir / "history.db"),
        }
        self.store = mem0.Memory.from_config(config)

    def write(self, memory: Memory) -> None:
        self.store.add(memory.text, user_id=memory.context, metadata=labels_of(memory), infer=False)

    def update(self, memory: Memory) -> None:
        for found in self.ids_of(memory):
            self.store.update(found, memory.text, metadata=labels_of(memory))

    def erase(self, memory: Memory) -> None:
        for found in self.ids_of(memory):
            self.store.delete(found)

    def erase_all(self, context: str) -> None:
        self.store.delete_all(user_id=context)

    def read(self, context: str) -> list[Recalled]:
        return [Recalled(item["memory"], item.get("metadata") or {}) for item in self.list_all(context)]

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        return self.filter(context, query, limit, {})

    def filter(self, context: str, query: str, limit: int, labels: dict[str, Any]) -> list[Recalled]:
        found = self.store.search(query, filters={**labels, "user_id": context}, top_k=limit)["results"]
        return [Recalled(item["memory"], item.get("metadata") or {}) for item in found]

    def close(self) -> None:
        self.store.close()
        self.store.vector_store.client.close()

    def list_all(self, context: str) -> Any:
        return self.store.get_all(filters={"user_id": context}, top_k=100_000)["results"]

    def ids_of(self, memory: Memory) -> list[str]:
        """Mem0 makes its own ids, and changes a memory by id alone. So look among the user's."""
        return [item["id"] for item in self.list_all(memory.context) if item["metadata"]["caller_id"] == memory.id]


def labels_of(memory: Memory) -> dict[str, Any]:
    return {**memory.metadata, "source": memory.source, "caller_id": memory.id}


serve(
    Mem0,
    name="mem0-search",
    version=version("mem0ai"),
    configuration="local Qdrant, infer=False, semantic ranking only",
    sharing={"trim": " "},  # Mem0 documents that it trims ids.
    edition=2,
)
