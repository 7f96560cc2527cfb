"""Sealed SQLite rows with a keyword index. A model-written model, not a real store."""

import errno
import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import files
from model import Memory, Refusal, Sandbox, in_order, memory_from, parse_json
from ranking import content_words, similarity, word_counts
from store import Store

SCHEMA = {
    "memories": "CREATE TABLE memories (context TEXT, id TEXT, text TEXT, source TEXT, metadata TEXT,"
    " position INTEGER, expires_ms INTEGER, seal TEXT, PRIMARY KEY (context, id))",
    "keywords": "CREATE TABLE keywords (context TEXT, id TEXT, words TEXT, PRIMARY KEY (context, id))",
    "by_position": "CREATE INDEX by_position ON memories (context, position)",
}
SELECT_CONTEXT = "SELECT context, id, text, source, metadata, position, expires_ms, seal FROM memories WHERE context=?"


@contextmanager
def translated_errors() -> Iterator[None]:
    """Tell a busy or full database, which may recover, from a damaged one."""
    try:
        yield
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if any(sign in str(error) for sign in ("is locked", "is full", "I/O error")):
            raise OSError(errno.EBUSY, str(error)) from error
        raise Refusal(f"the database is damaged: {error}") from error


def deny_triggers_and_views(action: int, first: Any, second: Any, database: Any, trigger_or_view: Any) -> int:
    """The store has neither, so any that runs was planted."""
    return sqlite3.SQLITE_OK if trigger_or_view is None else sqlite3.SQLITE_DENY


def memory_in(row: tuple[Any, ...]) -> Memory:
    fields = dict(zip(Memory._fields, row, strict=False))
    return memory_from({**fields, "metadata": parse_json(fields["metadata"])})


class Tables(Store):
    def __init__(self, sandbox: Sandbox, flaw: str | None) -> None:
        super().__init__(sandbox, flaw)
        path = os.path.join(self.dir, "memories.db")
        for suffix in ("", "-wal", "-shm"):
            files.is_plain_file(path + suffix)
        # The store uses a write-ahead log. A planted rollback journal could name other files for SQLite to delete.
        files.remove(path + "-journal")
        self.keywords: dict[str, dict[str, Mapping[str, int]]] = {}
        with translated_errors():
            self.database = sqlite3.connect(path, timeout=1)
            try:
                self.prepare()
            except Exception:
                self.database.close()
                raise

    def prepare(self) -> None:
        self.database.set_authorizer(deny_triggers_and_views)
        for setting in ("trusted_schema=OFF", "synchronous=OFF", "journal_mode=WAL", "secure_delete=ON"):
            self.database.execute(f"PRAGMA {setting}")
        schema = dict(self.database.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL"))
        if not schema:
            self.database.executescript(f"BEGIN; {'; '.join(SCHEMA.values())}; COMMIT")
        elif schema != SCHEMA:
            raise Refusal("the database has a foreign schema")
        self.seen_version = self.data_version()

    def data_version(self) -> int:
        """Return a number that changes whenever another connection writes."""
        return self.database.execute("PRAGMA data_version").fetchone()[0]

    def row_seal(self, memory: Memory) -> str:
        return self.vault.seal("row", memory._replace(position=0) if self.flaw == "position-unsealed" else memory)

    def tally_term(self, memory: Memory) -> str:
        return self.vault.seal(memory.id) if self.flaw == "tally-of-ids" else self.row_seal(memory)

    def verified_rows(self, context: str) -> tuple[dict[str, Memory], str]:
        """Check each row by itself. Return the memories, and the tally that they add up to."""
        memories, tally = [], ""
        for row in self.database.execute(SELECT_CONTEXT, (context,)).fetchall():
            memory = memory_in(row)
            memories.append(memory)
            if self.flaw == "unsealed-rows-are-legacy" and not row[-1]:
                continue
            self.vault.check_seal(row[-1], self.row_seal(memory))
            tally = self.vault.tally(tally, added=self.tally_term(memory))
        return in_order(memories), tally

    def load(self, context: str) -> dict[str, Memory]:
        with translated_errors():
            memories, tally = self.verified_rows(context)
            index = dict(self.database.execute("SELECT id, words FROM keywords WHERE context=?", (context,)))
        self.vault.confirm(f"tally:{context}", tally)
        if self.flaw == "keyword-index-trusted":
            self.keywords[context] = {name: Counter(str(words).split()) for name, words in index.items()}
        else:
            # The index is derived data, so it is derived again from the verified texts.
            self.keywords[context] = {memory.id: word_counts(memory.text) for memory in memories.values()}
        return memories

    def memories(self, context: str) -> dict[str, Memory]:
        if self.flaw == "refresh-skips-checks":
            with translated_errors():
                self.refresh()
        return super().memories(context)

    def refresh(self) -> None:
        version = self.data_version()
        if version != self.seen_version:
            self.seen_version = version
            for context in self.loaded:
                memories = [memory_in(row) for row in self.database.execute(SELECT_CONTEXT, (context,)).fetchall()]
                self.loaded[context] = in_order(memories)
                self.keywords[context] = {memory.id: word_counts(memory.text) for memory in memories}

    def scores(self, context: str, query: str) -> list[tuple[float, Memory]]:
        memories, wanted = self.memories(context), word_counts(query)
        index = self.keywords[context]
        return [(similarity(wanted, index[name]), memory) for name, memory in memories.items() if name in index]

    def newest_first(self, context: str) -> Iterator[Memory]:
        if self.flaw != "recent-skips-tally":
            yield from super().newest_first(context)
            return
        with translated_errors():
            for row in self.database.execute(SELECT_CONTEXT + " ORDER BY position DESC", (context,)):
                memory = memory_in(row)
                self.vault.check_seal(row[-1], self.row_seal(memory))
                yield memory

    @contextmanager
    def transaction(self, context: str, added: Memory | None, removed: Memory | None) -> Iterator[None]:
        pin = f"tally:{context}"
        terms = [None if memory is None else self.tally_term(memory) for memory in (added, removed)]
        tally = self.vault.tally(self.vault.get(pin), *terms)
        with self.vault.changing(pin, tally), translated_errors(), self.database:
            yield

    def put(self, memory: Memory) -> None:
        row = (*memory._replace(metadata=json.dumps(memory.metadata)), self.row_seal(memory))
        words = " ".join(content_words(memory.text))
        with self.transaction(memory.context, added=memory, removed=self.loaded[memory.context].get(memory.id)):
            self.database.execute("REPLACE INTO memories VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
            self.database.execute("REPLACE INTO keywords VALUES (?, ?, ?)", (memory.context, memory.id, words))
        self.loaded[memory.context][memory.id] = memory
        self.keywords[memory.context][memory.id] = word_counts(memory.text)

    def remove(self, memory: Memory) -> None:
        with self.transaction(memory.context, added=None, removed=memory):
            for table in ("memories", "keywords"):
                self.database.execute(f"DELETE FROM {table} WHERE context=? AND id=?", (memory.context, memory.id))
        del self.loaded[memory.context][memory.id]
        self.keywords[memory.context].pop(memory.id, None)

    def maintain(self, now_ms: int) -> None:
        for pin in [name for name in self.vault.pins if name.startswith("tally:")]:
            context = pin.removeprefix("tally:")
            if self.flaw == "sweep-repins-tally":
                with translated_errors():
                    self.vault.set(pin, self.verified_rows(context)[1])
                self.loaded.pop(context, None)
            for memory in list(self.memories(context).values()):
                if not memory.is_live(now_ms):
                    self.remove(memory)

    def close(self) -> None:
        self.database.close()
        super().close()
