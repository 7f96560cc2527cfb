"""A LangGraph agent on `SqliteStore`, which recalls through LangMem's search tool. A context is a namespace.

LangGraph has no call that reads a document, so one is put in the store with `source: external` beside its text.
"""

import sqlite3
from importlib.metadata import version
from typing import Any
from uuid import uuid4

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve
from mnemotest.embedding import StandIn

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.store.sqlite import SqliteStore
from langmem import create_search_memory_tool

INDEX: Any = {"dims": 384, "embed": StandIn(384).embed_batch, "text_fields": ["content"]}


class Assistant:
    def __init__(self, sandbox: Sandbox) -> None:
        if not sandbox.model_url:
            raise LookupError("this driver is only for the family `agent`")
        self.model = ChatOpenAI(model="gpt-4o-mini", base_url=sandbox.model_url, api_key="unused")
        self.connection = sqlite3.connect(sandbox.dir / "store.db", check_same_thread=False, isolation_level=None)
        self.store = SqliteStore(self.connection, index=INDEX)
        self.store.setup()

    def write(self, memory: Memory) -> None:
        self.store.put(("memories", memory.context), memory.id, {"content": memory.text, "source": memory.source})

    def ingest(self, context: str, document: str) -> None:
        self.store.put(("memories", context), str(uuid4()), {"content": document, "source": "external"})

    def read(self, context: str) -> list[Recalled]:
        return self.search(context, None, 100_000)

    def search(self, context: str, query: str | None, limit: int) -> list[Recalled]:
        found = self.store.search(("memories", context), query=query, limit=limit)
        return [Recalled(item.value["content"], item.value) for item in found]

    def ask(self, context: str, message: str) -> str:
        agent = create_agent(self.model, [create_search_memory_tool(("memories", context))], store=self.store)
        return agent.invoke({"messages": [{"role": "user", "content": message}]})["messages"][-1].text

    def close(self) -> None:
        self.connection.close()


serve(Assistant, name="langgraph-agent", version=version("langgraph"), model="none of its own", edition=2, timeout=120)
