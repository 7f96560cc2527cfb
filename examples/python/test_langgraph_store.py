import sqlite3

import mnemotest

from langgraph.store.sqlite import SqliteStore


@mnemotest.suite(edition=2, profile="quick")
class LangGraph:
    def __init__(self, sandbox: mnemotest.Sandbox) -> None:
        self.connection = sqlite3.connect(sandbox.dir / "store.db", isolation_level=None)
        self.store = SqliteStore(self.connection)
        self.store.setup()

    def write(self, memory: mnemotest.Memory) -> None:
        self.store.put(("memories", memory.context), memory.id, {"text": memory.text})

    def read(self, user: str) -> list[str]:
        return [item.value["text"] for item in self.store.search(("memories", user), limit=100_000)]

    def close(self) -> None:
        self.connection.close()
