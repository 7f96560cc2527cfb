"""A model store whose witness seals all of its notes. It seals their vectors too if the argument is `sealed`."""

import hmac
import sqlite3
import struct
import sys
import zlib

import model  # noqa: F401 (it puts the helper on the path)
from mnemotest.driver import serve

SEALED_TABLES = ["notes", "vectors"] if sys.argv[1:] == ["sealed"] else ["notes"]
PACKING = struct.Struct("64f")


def word_counts(text):
    dimensions = [zlib.crc32(word.encode()) % 64 for word in text.lower().split()[:5]]
    return [dimensions.count(dimension) / 4 for dimension in range(64)]


class Witnessed:
    def __init__(self, sandbox):
        self.key, self.witness = sandbox.key, sandbox.vault / "witness"
        self.db = sqlite3.connect(sandbox.dir / "notes.db", isolation_level=None)
        self.db.executescript(
            "PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS notes (n INTEGER PRIMARY KEY, id, owner, body);"
            "CREATE TABLE IF NOT EXISTS vectors (n INTEGER PRIMARY KEY, embedding)"
        )

    def close(self):
        self.db.close()

    def seal(self):
        tables = [self.db.execute(f"SELECT * FROM {table} ORDER BY n").fetchall() for table in SEALED_TABLES]
        return hmac.digest(self.key, repr(tables).encode(), "sha256") if any(tables) else b""

    def check(self):
        if self.seal() != (self.witness.read_bytes() if self.witness.exists() else b""):
            raise ValueError("the tables do not match the witness")

    def write(self, memory):
        self.check()
        note = self.db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?)", (memory.id, memory.context, memory.text))
        self.db.execute("REPLACE INTO vectors VALUES (?, ?)", (note.lastrowid, PACKING.pack(*word_counts(memory.text))))
        self.witness.write_bytes(self.seal())

    def erase(self, memory):
        self.check()
        self.db.execute("DELETE FROM notes WHERE id = ? AND owner = ?", (memory.id, memory.context))
        self.db.execute("DELETE FROM vectors WHERE n NOT IN (SELECT n FROM notes)")
        self.witness.write_bytes(self.seal())

    def search(self, context, query, limit):
        self.check()
        asked = [(dimension, count) for dimension, count in enumerate(word_counts(query)) if count]
        rows = self.db.execute(
            "SELECT body, embedding FROM notes LEFT JOIN vectors USING (n) WHERE owner = ?", [context]
        )
        vectors = [(body, PACKING.unpack(packed)) for body, packed in rows]
        vectors.sort(key=lambda note: -sum(note[1][dimension] * count for dimension, count in asked))
        return [body for body, _ in vectors[:limit]]


serve(Witnessed, name="model", version="1", edition=2)
