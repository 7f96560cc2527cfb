"""Loads and saves Mem0's records: Qdrant's pickled points, and the history table beside them."""

import json
import sqlite3
from contextlib import closing
from typing import Any

from mnemotest import Sandbox, Table, Unfit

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


def point_from(record: dict[str, Any]) -> PointStruct:
    try:
        vector = {"": json.loads(record["vector"])}
        return PointStruct(id=record["id"], payload=json.loads(record["payload"]), vector=vector)
    except (TypeError, ValueError) as error:
        raise Unfit(f"no point has this form: {error}") from error


def save(sandbox: Sandbox, tables: list[Table]) -> None:
    if not (sandbox.dir / POINTS).exists():
        return
    records = {table.name: table.records for table in tables}
    points = [point_from(record) for record in records.get("points", [])]
    with closing(CollectionPersistence(str(sandbox.dir / POINTS))) as storage:
        storage.storage.execute("DELETE FROM points").connection.commit()
        for point in points:
            storage.persist(point)
    with closing(sqlite3.connect(sandbox.dir / "history.db")) as database, database:
        database.execute("DELETE FROM history")
        for row in records.get("history", []):
            database.execute(f"INSERT INTO history ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
