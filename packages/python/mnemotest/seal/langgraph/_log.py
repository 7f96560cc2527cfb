"""Uses a checkpointer as a log of sealed records for each thread.

Each record is one checkpoint of the inner saver, whose id is the record's number. So every change is a single `put`,
which any saver commits whole, and the newest records are one `list` with a limit.
"""

import copy
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple

from .. import Fields, Record, Tampered

_CHANNEL = "data"
# From this version on, no saver migrates a checkpoint as it loads it.
_CHECKPOINT_VERSION = 4


class Log:
    def __init__(self, saver: BaseCheckpointSaver[Any]) -> None:
        self._saver = copy.copy(saver)
        self._saver.serde = _InertSerializer()

    def newest(self, thread_id: str, limit: int | None) -> list[Record]:
        """The thread's newest records, oldest first. They are not verified yet."""
        with _unreadable_is_tampered():
            stored = list(self._saver.list({"configurable": {"thread_id": thread_id}}, limit=limit))
            return [_record(thread_id, found) for found in reversed(stored)]

    def threads(self) -> set[str]:
        with _unreadable_is_tampered():
            # The encoding fails for what is not a text, which no thread's id is.
            return {found.config["configurable"]["thread_id"].encode().decode() for found in self._saver.list(None)}

    def add(self, thread_id: str, record: Record) -> None:
        # Some savers keep values apart, by version. A value that a failed `put` left there must not be taken for this.
        versions = {_CHANNEL: record.seal}
        checkpoint = {
            "v": _CHECKPOINT_VERSION,
            "id": record.fields["id"],
            "channel_values": {_CHANNEL: record.fields["data"]},
            "channel_versions": versions,
        }
        metadata = {"header": record.fields["header"], "seal": record.seal}
        self._saver.put({"configurable": {"thread_id": thread_id, "checkpoint_ns": ""}}, checkpoint, metadata, versions)

    def delete(self, thread_id: str) -> None:
        self._saver.delete_thread(thread_id)


def fields_after(newest: list[Record], header: str, data: bytes) -> Fields:
    number = int(str(newest[-1].fields["id"])) + 1 if newest else 1
    return {"id": f"{number:020}", "header": header, "data": data}


def _record(thread_id: str, found: CheckpointTuple) -> Record:
    place = found.config["configurable"]
    is_elsewhere = (place["thread_id"], place["checkpoint_ns"]) != (thread_id, "")
    if is_elsewhere or found.parent_config or found.pending_writes or found.metadata.keys() - {"header", "seal"}:
        raise Tampered("unreadable")

    data = found.checkpoint["channel_values"][_CHANNEL]
    fields = {"id": place["checkpoint_id"], "header": found.metadata["header"], "data": data}
    return Record(fields, found.metadata.get("seal"))


@contextmanager
def _unreadable_is_tampered() -> Iterator[None]:
    """The errors of a parser, or of a value in the wrong shape. A database's own errors are passed on."""
    try:
        yield
    except (AttributeError, json.JSONDecodeError, KeyError, RecursionError, TypeError, UnicodeError) as error:
        raise Tampered("unreadable") from error


class _InertSerializer:
    """Stands in for the inner saver's serializer, which can run code, so that it sees only what has been verified."""

    def dumps_typed(self, value: Any) -> tuple[str, bytes]:
        if isinstance(value, bytes):
            return "sealed-data", value
        if _CHANNEL in value.get("channel_values", ()):
            return "sealed-record", value["channel_values"][_CHANNEL]
        return "sealed-json", json.dumps(value).encode()

    def loads_typed(self, stored: tuple[str, bytes]) -> Any:
        match stored:
            case "sealed-data", data:
                return data
            case "sealed-record", data:
                return {"channel_values": {_CHANNEL: data}}
            case "sealed-json", data:
                return json.loads(data)
            case _:
                raise Tampered("unsealed")
