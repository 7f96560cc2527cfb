"""What the witness says about one owner."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ._instance import Instance
from ._keys import ID_LENGTH, TAG_LENGTH, parts_of
from ._record import u64
from ._seal import Link
from ._witness import Entry

_HEAD_LENGTH = ID_LENGTH + 8 + TAG_LENGTH


@dataclass(frozen=True)
class Head:
    """The end of a chain."""

    key: bytes
    count: int = 0
    tag: bytes = bytes(TAG_LENGTH)

    @staticmethod
    def parse(data: bytes) -> Head:
        return Head(data[:ID_LENGTH], int.from_bytes(data[ID_LENGTH:-TAG_LENGTH], "big"), data[-TAG_LENGTH:])

    def to_bytes(self) -> bytes:
        return self.key + u64(self.count) + self.tag

    def next_link(self, revision: int) -> Link:
        return Link(self.count + 1, revision, self.tag)

    def extended(self, tag: bytes) -> Head:
        return Head(self.key, self.count + 1, tag)


@dataclass(frozen=True)
class Heads:
    """The states that the store may be in. They differ while a change is announced and not confirmed."""

    revision: int
    current: Head
    next: Head

    @staticmethod
    def settled(revision: int, head: Head) -> Heads:
        return Heads(revision, head, head)


class OwnerEntry:
    """An owner's entry in the witness, while it is locked."""

    def __init__(self, instance: Instance, name: str, entry: Entry) -> None:
        self.instance = instance
        self._name = name
        self._entry: Entry | None = entry

    @staticmethod
    @contextmanager
    def lock(instance: Instance, name: str) -> Iterator[OwnerEntry]:
        with instance.witness.lock(name) as entry:
            locked = OwnerEntry(instance, name, entry)
            try:
                yield locked
            finally:
                locked._entry = None

    def heads(self) -> Heads:
        # It is read each time, because a write that failed may have taken effect.
        value = self._locked().read()
        if value is None:
            return Heads.settled(0, Head(self.instance.keys.id))

        revision, current, following = parts_of(self._name, value, 8, _HEAD_LENGTH, _HEAD_LENGTH)
        heads = Heads(int.from_bytes(revision, "big"), Head.parse(current), Head.parse(following))
        self.instance.keys_with(heads.next.key).verify_witness_value(self._name, value)
        return heads

    def set(self, heads: Heads) -> None:
        """Writes only if the witness says something else."""
        parts = u64(heads.revision), heads.current.to_bytes(), heads.next.to_bytes()
        value = self.instance.keys_with(heads.next.key).witness_value(self._name, *parts)
        if self._locked().read() != value:
            self._locked().write(value)

    def _locked(self) -> Entry:
        if self._entry is None:
            raise RuntimeError("a chain can be used only inside its `with` block")
        return self._entry
