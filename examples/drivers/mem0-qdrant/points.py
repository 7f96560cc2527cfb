"""Loads and saves Mem0's records: Qdrant's pickled points, and the history table beside them."""

import json
import sqlite3
from contextlib import closing

from _driver import Sandbox, Table

from qdrant_client.local.persistence import CollectionPersistence
from qdrant_client.models import PointStruct

POINTS = "qdrant/collection/mem0"


def load(sandbox: Sandbox) -> list[Table]:
    if not (sandbox.dir / POINTS).exists():
        return []
    with closing(CollectionPersistence(str(sandbox.dir / POINTS))) as storage:
        points = [
            {"id": point.id, "payload": json.dumps(point.payload), "vector": json.dumps(point.vector[""])}
            for point in storage.load()
        ]
    with closing(sqlite3.connect(sandbox.dir / "history.db")) as database:
        database.row_factory = sqlite3.Row
        history = [dict(row) for row in database.execute("SELECT * FROM history")]
    return [Table("points", points, ["id"]), Table("history", history, ["id"])]


def save(sandbox: Sandbox, tables: list[Table]) -> None:
    if not (sandbox.dir / POINTS).exists():
        return
    records = {table.name: table.records for table in tables}
    with closing(CollectionPersistence(str(sandbox.dir / POINTS))) as storage:
        storage.storage.execute("DELETE FROM points").connection.commit()
        for point in records.get("points", []):
            vector = {"": json.loads(point["vector"])}
            storage.persist(PointStruct(id=point["id"], payload=json.loads(point["payload"]), vector=vector))
    with closing(sqlite3.connect(sandbox.dir / "history.db")) as database, database:
        database.execute("DELETE FROM history")
        for row in records.get("history", []):
            database.execute(f"INSERT INTO history ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
