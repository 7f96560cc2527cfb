"""Loads and saves Graphiti's graph through Kuzu, whose file the harness cannot read.

A relation cannot outlive its nodes, so it is shown as a field of the episode or the fact that it belongs to.
"""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

from mnemotest import Sandbox, Table, Unfit

import kuzu
from graphiti_core.driver.kuzu_driver import SCHEMA_QUERIES

FILE = "graph.kuzu"
# Entities come first, because each relation has one at its far end.
NODES = ("Entity", "Episodic", "RelatesToNode_")
# For each kind of node, the fields that hold its relations, and the pattern of each.
RELATIONS = {
    "Episodic": {"mentions": "(n)-[r:MENTIONS {}]->(entity)"},
    "RelatesToNode_": {"subjects": "(entity)-[r:RELATES_TO {}]->(n)", "objects": "(n)-[r:RELATES_TO {}]->(entity)"},
}
LISTS = ("entity_edges", "labels", "name_embedding", "fact_embedding", "episodes")
TIMES = ("created_at", "valid_at", "invalid_at", "expired_at", "reference_time")


def load(sandbox: Sandbox) -> list[Table]:
    if not (sandbox.dir / FILE).exists():
        return []
    with kuzu.Database(sandbox.dir / FILE) as database, kuzu.Connection(database) as connection:
        return [Table(kind, records(connection, kind), ["uuid"]) for kind in NODES]


def records(connection: Any, kind: str) -> list[dict[str, Any]]:
    nodes = [plain(node) for [node] in connection.execute(f"MATCH (n:{kind}) RETURN n ORDER BY offset(id(n))")]
    for field, pattern in RELATIONS.get(kind, {}).items():
        match = f"MATCH (n:{kind}), (entity:Entity), {pattern.format('')}"
        found = connection.execute(f"{match} RETURN n.uuid, entity.uuid, r ORDER BY offset(id(r))").get_all()
        for node in nodes:
            own = [{"entity": entity, **plain(relation)} for uuid, entity, relation in found if uuid == node["uuid"]]
            node[field] = json.dumps(own)
    return nodes


def plain(properties: dict[str, Any]) -> dict[str, Any]:
    def converted(value: Any) -> Any:
        if isinstance(value, datetime):
            return value.isoformat(timespec="microseconds")
        return json.dumps(value) if isinstance(value, list) else value

    return {name: converted(value) for name, value in properties.items() if not name.startswith("_")}


def save(sandbox: Sandbox, tables: list[Table]) -> None:
    """Builds a new database. It has no text indexes, so the driver makes them from these records."""
    draft = sandbox.dir / "draft.kuzu"
    try:
        build(draft, {table.name: table.records for table in tables})
        draft.replace(sandbox.dir / FILE)
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        raise Unfit(str(error)) from error
    finally:
        draft.unlink(missing_ok=True)


def build(file: Path, tables: dict[str, list[dict[str, Any]]]) -> None:
    with kuzu.Database(file) as database, kuzu.Connection(database) as connection:
        connection.execute(SCHEMA_QUERIES)
        for kind in NODES:
            for record in tables.get(kind, []):
                create(connection, kind, record)


def create(connection: Any, kind: str, record: dict[str, Any]) -> None:
    relations = RELATIONS.get(kind, {})
    values = typed({name: value for name, value in record.items() if name not in relations})
    connection.execute(f"CREATE (:{kind} {placeholders(values)})", values)
    for field, pattern in relations.items():
        for relation in json.loads(record[field]):
            ends = {"node": record["uuid"], "entity": relation.pop("entity")}
            match = f"MATCH (n:{kind} {{uuid: $node}}), (entity:Entity {{uuid: $entity}})"
            values = typed(relation)
            query = f"{match} CREATE {pattern.format(placeholders(values))} RETURN n.uuid"
            if not connection.execute(query, values | ends).get_all():
                raise Unfit("a relation cannot lead to an entity that does not exist")


def typed(fields: dict[str, Any]) -> dict[str, Any]:
    def converted(name: str, value: Any) -> Any:
        if name in TIMES:
            return datetime.fromisoformat(value)
        return json.loads(value) if name in LISTS else value

    return {name: converted(name, value) for name, value in fields.items() if value is not None}


def placeholders(values: dict[str, Any]) -> str:
    return "{" + ", ".join(f"{name}: ${name}" for name in values) + "}"
