"""A handle on one sealed store, and the sealing of a store that already has records."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ._chain import Chain
from ._errors import OldKeyInUse, Tampered
from ._heads import Head, Heads, OwnerEntry
from ._instance import Instance, Phase, owner_entries
from ._record import Record
from ._witness import Witness


class Sealer:
    """Seals and verifies the records of one store. Threads may share it, and several processes may each have one."""

    def __init__(self, instance: Instance) -> None:
        """Not for callers: use `open`, `adopt` or `change_key`."""
        self._instance = instance

    @staticmethod
    def open(key: bytes, witness: Witness) -> Sealer:
        """Opens a sealed store, or starts an empty one if the witness is new.

        The key is 32 to 64 random bytes, and is kept away from the data.
        """
        return Sealer(Instance.open(key, witness, Phase.IN_USE))

    @staticmethod
    def adopt(key: bytes, witness: Witness) -> Adoption:
        """Begins to seal a store that already has records, or goes on with that. It trusts them as they are.

        Only the witness decides whether this is allowed: it must be new, or its adoption unfinished. Run it as a
        command, and not at each start, where a witness that failed to mount would look new.
        """
        return Adoption(Instance.open(key, witness, Phase.ADOPTING))

    @staticmethod
    def change_key(old_key: bytes, new_key: bytes, witness: Witness) -> Sealer:
        """Opens a store with both keys, and begins a change of key unless that has been done.

        Each `Chain.edit` moves an owner to the new key, even if it changes nothing. Edit every owner, and then call
        `retire_old_key`.
        """
        return Sealer(Instance.change_key(old_key, new_key, witness))

    def retire_old_key(self) -> Sealer:
        """Finishes a change of key, and gives a handle with only the new one. It fails if an owner needs the old."""
        self._instance.check_is_current()
        key = self._instance.keys.id
        remaining = 0
        for name in owner_entries(self._instance.witness):
            with OwnerEntry.lock(self._instance, name) as entry:
                heads = entry.heads()
                if heads.current.key == heads.next.key == key:
                    continue
                if heads.current.count or heads.next.count:
                    remaining += 1
                else:
                    # The store does not list an owner whose records are all erased, so nobody has edited that one.
                    entry.set(Heads.settled(heads.revision, Head(key)))
        if remaining:
            raise OldKeyInUse(remaining)
        return Sealer(self._instance.finish())

    @contextmanager
    def lock(self, owner: str) -> Iterator[Chain]:
        """Waits for an owner's lock. Take the store's own locks and begin its transactions inside, not before."""
        with OwnerEntry.lock(self._instance, self._instance.entry_of(owner)) as entry:
            yield Chain(owner, entry)

    def read_owners(self, load: Callable[[], Iterable[str]]) -> set[str]:
        """Loads the store's list of owners, and verifies that it has everyone who has records.

        An audit, or a search across owners, needs this before it reads each of them.
        """

        def by_entry() -> dict[str, str]:
            return {self._instance.entry_of(owner): owner for owner in load()}

        listed = by_entry()
        for name in owner_entries(self._instance.witness):
            if name in listed:
                continue
            with OwnerEntry.lock(self._instance, name) as entry:
                heads = entry.heads()
                if heads.current.count and heads.next.count:
                    # The owner's first write may have come after the list. Under their lock, it cannot.
                    listed |= by_entry()
                    if name not in listed:
                        raise Tampered("owner_missing")
        return set(listed.values())


class Adoption:
    """The sealing of a store that already has records. `Sealer.adopt` begins it."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance

    @contextmanager
    def seal(self, owner: str, records: Sequence[Record]) -> Iterator[Sequence[Record]]:
        """Seals all of an owner's records as they are, oldest first. Commit their seals inside the block."""
        with Sealer(self._instance).lock(owner) as chain, chain.vouch_for(records) as sealed:
            yield sealed

    def finish(self) -> Sealer:
        """Notes in the witness that the store is sealed. From then on, `Sealer.adopt` fails."""
        return Sealer(self._instance.finish())
