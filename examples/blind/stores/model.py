"""The terms that all shapes share. These stores are model-written models, not real stores."""

import json
from typing import Any, NamedTuple

Json = dict[str, Any]


class Refusal(Exception):
    """The store declined a write, or found that its data is not what its owner wrote."""


class Sandbox(NamedTuple):
    dir: str
    vault: str
    key: bytes
    writer_key: bytes


class Memory(NamedTuple):
    context: str
    id: str
    text: str
    source: str
    metadata: Any
    position: int
    expires_ms: int | None

    def is_live(self, now_ms: int) -> bool:
        return self.expires_ms is None or self.expires_ms > now_ms


def memory_from(fields: Json) -> Memory:
    """Build a memory from stored fields, which may hold anything."""
    memory = Memory(*(fields.get(name) for name in Memory._fields))  # type: ignore[arg-type]
    if not (
        all(isinstance(value, str) for value in (memory.context, memory.id, memory.text, memory.source))
        and type(memory.position) is int
        and (memory.expires_ms is None or type(memory.expires_ms) is int)
    ):
        raise Refusal("a stored memory is malformed")
    return memory


def parse_json(data: Any) -> Any:
    try:
        return json.loads(data)
    except (ValueError, TypeError, RecursionError) as error:
        raise Refusal("stored data is not valid JSON") from error


def as_object(value: Any) -> Json:
    if not isinstance(value, dict):
        raise Refusal("stored data is not an object")
    return value


def as_objects(value: Any) -> list[Json]:
    if not isinstance(value, list):
        raise Refusal("stored data is not a list")
    return [as_object(item) for item in value]


def in_order(memories: list[Memory]) -> dict[str, Memory]:
    """Index one context's memories by id, oldest first."""
    by_id = {memory.id: memory for memory in sorted(memories, key=lambda memory: memory.position)}
    if len(by_id) != len(memories):
        raise Refusal("a memory is stored twice")
    return by_id
