"""What a witness must do."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Protocol


class Entry(Protocol):
    """An entry of a witness, while it is locked."""

    def read(self) -> bytes | None:
        """The value that was last written, if any."""

    def write(self, value: bytes) -> None:
        """Durably replaces the value, by one of at most 200 bytes. A failure leaves the old value or the new one."""


class Witness(Protocol):
    """Keeps a few short values where the attacker cannot write: one for the instance, and one for each owner.

    It must not be backed up, restored or copied together with the store's data. Its values are no secret.
    """

    def lock(self, name: str) -> AbstractContextManager[Entry]:
        """Waits until no other thread or process holds the entry. A name has up to 64 lower-case letters and digits."""

    def names(self) -> Iterable[str]:
        """The names of all entries that have a value or are locked. It may list further ones that were once locked."""
