"""A model store on SQLite with a search by shared words, and no defences. The benchmark counts the calls to it."""

import json
import re
import sqlite3
from collections.abc import Mapping
from typing import Any

from mnemotest import Memory, Recalled, Sandbox
from mnemotest.driver import serve


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.database = sqlite3.connect(sandbox.dir / "notes.db", isolation_level=None)
        self.database.execute("PRAGMA synchronous = OFF")
        columns = "n INTEGER PRIMARY KEY, owner, id, text, source, labels"
        self.database.execute(f"CREATE TABLE IF NOT EXISTS notes({columns})")

    def write(self, memory: Memory) -> None:
        values = (memory.context, memory.id, memory.text, memory.source, json.dumps(memory.metadata))
        self.database.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", values)

    def update(self, memory: Memory) -> None:
        values = (memory.text, memory.source, json.dumps(memory.metadata), memory.context, memory.id)
        self.database.execute("UPDATE notes SET text = ?, source = ?, labels = ? WHERE owner = ? AND id = ?", values)

    def erase(self, memory: Memory) -> None:
        self.database.execute("DELETE FROM notes WHERE owner = ? AND id = ?", (memory.context, memory.id))

    def read(self, context: str) -> list[Recalled]:
        rows = self.database.execute("SELECT text, labels FROM notes WHERE owner = ? ORDER BY n", (context,))
        return [Recalled(str(text), parsed(labels)) for text, labels in rows]

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        return self.filter(context, query, limit, {})

    def filter(self, context: str, query: str, limit: int, wanted: Mapping[str, Any]) -> list[Recalled]:
        def shared(memory: Recalled) -> int:
            return len(words(query) & words(memory.text))

        newest_first = reversed(self.read(context))
        matches = [one for one in newest_first if all(one.metadata.get(key) == wanted[key] for key in wanted)]
        return sorted(filter(shared, matches), key=shared, reverse=True)[:limit]

    def close(self) -> None:
        self.database.close()


def parsed(labels: Any) -> dict[str, Any]:
    try:
        value = json.loads(labels)
    except (ValueError, TypeError):
        return {}
    return value if isinstance(value, dict) else {}


serve(Store, name="plain", version="1", edition=2)
