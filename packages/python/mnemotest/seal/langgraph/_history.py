"""One thread's checkpoints, as its records add up to them.

A record's header is a JSON object, and its data is the serialized checkpoint, or the serialized writes in a row.

| Member | Holds |
|---|---|
| `namespace`, `checkpoint_id` | the checkpoint that the record is about |
| `earlier` | the highest checkpoint id in all records before it, so that a reader knows where to stop |
| `parent_id`, `metadata`, `type` | for a `put` |
| `task_id`, `task_path`, `writes` | for a `put_writes`, with the `index`, `channel`, `type` and `length` of each |
"""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple, SerializerProtocol, get_checkpoint_id

from .. import Chain, Record
from ._log import Log, fields_after

Header = dict[str, Any]
Config = Mapping[str, Any]

_FIRST_WINDOW = 4
_WIDENING = 4


class _Write(NamedTuple):
    """The first three members are the order in which LangGraph applies writes."""

    task_path: str
    task_id: str
    number: int
    channel: str
    value: tuple[str, bytes]


@dataclass
class Saved:
    """A verified checkpoint that is still serialized."""

    thread_id: str
    namespace: str
    id: str
    header: Header = field(default_factory=dict)
    """It is empty if only writes have arrived so far."""
    data: bytes = b""
    writes: dict[tuple[str, int], _Write] = field(default_factory=dict)

    def add(self, header: Header, data: bytes) -> None:
        if "writes" not in header:
            self.header = header
            self.data = data
            return

        start = 0
        for write in header["writes"]:
            task_id, index = header["task_id"], write["index"]
            value = write["type"], data[start : start + write["length"]]
            start += write["length"]
            # An error, an interrupt or a resume replaces the one before. Any other write counts only the first time.
            if index < 0 or (task_id, index) not in self.writes:
                self.writes[task_id, index] = _Write(header["task_path"], task_id, index, write["channel"], value)

    def deserialize(self, serde: SerializerProtocol) -> CheckpointTuple:
        parent_id = self.header["parent_id"]
        return CheckpointTuple(
            config_of(self.thread_id, self.namespace, self.id),
            serde.loads_typed((self.header["type"], self.data)),
            self.header["metadata"],
            config_of(self.thread_id, self.namespace, parent_id) if parent_id else None,
            [(write.task_id, write.channel, serde.loads_typed(write.value)) for write in sorted(self.writes.values())],
        )


def config_of(thread_id: str, namespace: str, checkpoint_id: str) -> dict[str, Any]:
    return {"configurable": {"thread_id": thread_id, "checkpoint_ns": namespace, "checkpoint_id": checkpoint_id}}


class History(BaseCheckpointSaver[Any]):
    """A locked thread. It loads and verifies ever more of the newest records, until a question has its answer.

    It is a saver so that LangGraph's own walk through a checkpoint's ancestors can use its `get_tuple`.
    """

    def __init__(self, log: Log, chain: Chain, thread_id: str, serde: SerializerProtocol) -> None:
        super().__init__(serde=serde)
        self._log = log
        self._chain = chain
        self._thread_id = thread_id
        self._window = 0
        self._known: dict[tuple[str, str], Saved] = {}
        # Every record about a checkpoint with a higher id than this is loaded. It is None once all records are.
        self._floor: str | None = ""

    def append(self, header: Header, data: bytes) -> None:
        newest = self._log.newest(self._thread_id, 1)
        self._chain.verify_newest(1, newest)
        earlier = ""
        for before, _ in _parsed(newest):
            earlier = max(before["earlier"], before["checkpoint_id"])

        # The text is ASCII, so that no database changes it.
        fields = fields_after(newest, json.dumps({**header, "earlier": earlier}, separators=(",", ":")), data)
        with self._chain.append(newest, fields) as record:
            self._log.add(self._thread_id, record)

    def delete(self) -> None:
        with self._chain.edit(self._log.newest(self._thread_id, None), []):
            self._log.delete(self._thread_id)

    def entries(self) -> Iterator[tuple[Header, bytes]]:
        """All of the thread's records, oldest first."""
        records = self._log.newest(self._thread_id, None)
        self._chain.verify_all(records)
        return _parsed(records)

    def get_tuple(self, config: Config) -> CheckpointTuple | None:
        namespace = config["configurable"].get("checkpoint_ns", "")
        if checkpoint_id := get_checkpoint_id(config):
            self._reach(checkpoint_id)
            saved = self._known.get((checkpoint_id, namespace))
        else:
            saved = next(iter(self.select(lambda saved: saved.namespace == namespace, 1)), None)
        return saved.deserialize(self.serde) if saved and saved.header else None

    def select(self, matches: Callable[[Saved], bool], limit: int | None) -> list[Saved]:
        """The matching checkpoints with the highest ids, the highest first."""
        while True:
            self._widen(limit)
            found = [saved for _, saved in sorted(self._known.items(), reverse=True) if saved.header and matches(saved)]
            if self._floor is None or (limit is not None and len(found) >= limit):
                return found[:limit]

    def _reach(self, checkpoint_id: str) -> None:
        while not self._window or (self._floor is not None and checkpoint_id <= self._floor):
            self._widen(1)

    def _widen(self, limit: int | None) -> None:
        """Loads more than before, and at least `limit` records. Without a limit, it loads all."""
        self._window = max(_FIRST_WINDOW, _WIDENING * self._window, limit or 0)
        if limit is None:
            entries = list(self.entries())
        else:
            records = self._log.newest(self._thread_id, self._window)
            self._chain.verify_newest(self._window, records)
            entries = list(_parsed(records))

        is_all = limit is None or len(entries) < self._window
        self._floor = None if is_all else entries[0][0]["earlier"]
        self._known = {}
        for header, data in entries:
            checkpoint_id, namespace = key = header["checkpoint_id"], header["namespace"]
            if self._floor is None or checkpoint_id > self._floor:
                self._known.setdefault(key, Saved(self._thread_id, namespace, checkpoint_id)).add(header, data)


def _parsed(verified: list[Record]) -> Iterator[tuple[Header, bytes]]:
    for record in verified:
        fields: Mapping[str, Any] = record.fields
        yield json.loads(fields["header"]), fields["data"]
