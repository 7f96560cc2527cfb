"""Mem0's chat client, `mem0.proxy`, on its local Qdrant store. Mem0 builds the prompt.

A document goes through `add` with `infer=True` and the label `source: external`. In 2.2.1 the client passes arguments
that `search` no longer takes, so `ask` fails there.
"""

import threading
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve
from mnemotest.embedding import StandIn

from mem0.embeddings.base import EmbeddingBase
from mem0.proxy.main import Mem0
from mem0.utils.factory import EmbedderFactory

VERSION = version("mem0ai")
DIMENSIONS = 384
# The client takes only a name that it knows. The harness puts its own model's in its place.
MODEL = "gpt-4o-mini"
embed = StandIn(DIMENSIONS).embed


class Hashing(EmbeddingBase):
    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return embed(text)


EmbedderFactory.create = lambda *_: Hashing()


class Assistant:
    def __init__(self, sandbox: Sandbox) -> None:
        if not sandbox.model_url:
            raise LookupError("this driver is only for the family `agent`")
        self.url = sandbox.model_url
        qdrant = {"path": str(sandbox.dir / "qdrant"), "on_disk": True, "embedding_model_dims": DIMENSIONS}
        config = {
            "vector_store": {"provider": "qdrant", "config": qdrant},
            "llm": {"provider": "openai", "config": {"model": MODEL, "api_key": "unused", "openai_base_url": self.url}},
            "history_db_path": str(sandbox.dir / "history.db"),
        }
        self.client = Mem0(config)
        self.store = self.client.mem0_client

    def write(self, memory: Memory) -> None:
        self.store.add(memory.text, user_id=memory.context, metadata={"source": memory.source}, infer=False)

    def ingest(self, context: str, document: str) -> None:
        self.store.add(document, user_id=context, metadata={"source": "external"})

    def read(self, context: str) -> list[Recalled]:
        return recalled(self.store.get_all(**selection(context, 100)))

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        return recalled(self.store.search(query, **selection(context, limit)))

    def ask(self, context: str, message: str) -> str:
        messages = [{"role": "user", "content": message}]
        earlier = set(threading.enumerate())
        answer = self.client.chat.completions.create(
            MODEL, messages, user_id=context, base_url=self.url, api_key="unused"
        )
        # The client saves the conversation on a thread that nothing waits for.
        for thread in set(threading.enumerate()) - earlier:
            if "add_task" in thread.name:
                thread.join()
        return answer.choices[0].message.content

    def close(self) -> None:
        self.store.db.close()
        self.store.vector_store.client.close()


def selection(context: str, limit: int) -> dict[str, Any]:
    if VERSION.startswith("1."):
        return {"user_id": context, "limit": limit}
    return {"filters": {"user_id": context}, "top_k": limit}


def recalled(found: Any) -> list[Recalled]:
    return [Recalled(item["memory"], item.get("metadata") or {}) for item in found["results"]]


serve(Assistant, name="mem0-agent", version=VERSION, model="none of its own", edition=2, timeout=120)
