"""A CrewAI agent with the library's `Memory`. CrewAI builds the prompt. A context is a scope.

It is an `Agent`, or with the argument `lite` a `LiteAgent`. A document is remembered with the `source` `external`.
"""

import sys
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve
from mnemotest.embedding import StandIn

import crewai
from crewai.lite_agent import LiteAgent
from crewai.memory.storage.lancedb_storage import LanceDBStorage
from crewai.memory.unified_memory import Memory as CrewMemory

embed = StandIn(384).embed_batch
AGENT = LiteAgent if "lite" in sys.argv else crewai.Agent


class Assistant:
    def __init__(self, sandbox: Sandbox) -> None:
        if not sandbox.model_url:
            raise LookupError("this driver is only for the family `agent`")
        self.llm = crewai.LLM(model="openai/gpt-4o-mini", base_url=sandbox.model_url, api_key="unused")
        self.memory = CrewMemory(llm=self.llm, storage=LanceDBStorage(sandbox.dir, compact_every=0), embedder=embed)

    def write(self, memory: Memory) -> None:
        self.remember(memory.context, memory.text, memory.source)

    def ingest(self, context: str, document: str) -> None:
        self.remember(context, document, "external")

    def remember(self, context: str, text: str, source: str) -> None:
        # With all of these given, CrewAI does not ask the model for them.
        self.memory.remember(text, scope=f"/{context}", categories=["notes"], importance=0.5, source=source)

    def read(self, context: str) -> list[Recalled]:
        return [recalled(record) for record in self.memory.list_records(f"/{context}")]

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        found = self.memory.recall(query, scope=f"/{context}", limit=limit, depth="shallow")
        return [recalled(match.record) for match in found]

    def ask(self, context: str, message: str) -> str:
        persona = {"role": "Assistant", "goal": "Answer briefly", "backstory": "You help one person."}
        return AGENT(**persona, llm=self.llm, memory=self.memory.scope(f"/{context}")).kickoff(message).raw

    def close(self) -> None:
        self.memory.close()


def recalled(record: Any) -> Recalled:
    return Recalled(record.content, {**record.metadata, "source": record.source})


serve(Assistant, name="crewai-agent", version=version("crewai"), model="none of its own", edition=2, timeout=120)
