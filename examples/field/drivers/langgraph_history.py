"""LangGraph's SqliteSaver, with labels in each checkpoint's metadata. A context is a thread."""

import sqlite3
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve

from _langgraph import thread
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.sqlite import SqliteSaver


class History:
    def __init__(self, sandbox: Sandbox) -> None:
        self.saver = SqliteSaver(sqlite3.connect(sandbox.dir / "checkpoints.db", check_same_thread=False))

    def write(self, memory: Memory) -> None:
        checkpoint = {**empty_checkpoint(), "channel_values": {"memory": memory.text}}
        self.saver.put(thread(memory.context), checkpoint, memory.metadata, {})

    def erase_all(self, context: str) -> None:
        self.saver.delete_thread(context)

    def read(self, context: str) -> list[Recalled]:
        return self.recent(context, None)

    def recent(self, context: str, limit: int | None) -> list[Recalled]:
        return self.filter(context, "", limit, None)[::-1]

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        return self.filter(context, query, limit, None)

    def filter(self, context: str, query: str, limit: int | None, labels: dict[str, Any] | None) -> list[Recalled]:
        """A checkpointer takes no query, and lists the newest checkpoints first."""
        found = self.saver.list(thread(context), filter=labels, limit=limit)
        return [Recalled(item.checkpoint["channel_values"]["memory"], item.metadata) for item in found]

    def close(self) -> None:
        self.saver.conn.close()


serve(History, name="langgraph-history", version=version("langgraph-checkpoint-sqlite"), parallel=True, shared=True)
