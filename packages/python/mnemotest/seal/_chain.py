"""The steps of a read and of a change, under an owner's lock."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from ._errors import Tampered
from ._heads import Head, Heads, OwnerEntry
from ._record import Fields, Record
from ._verification import Verified, verify


@dataclass(frozen=True)
class Edited:
    """What the store must commit, all at once, after an edit."""

    records: Sequence[Record]
    """The whole edited list, for a store that writes all of it again."""
    replaced: int
    """How many of the owner's newest stored records must go, for a store that writes only the difference."""
    resealed: Sequence[Record]
    """The records that take their place: all from the first difference on, with new seals."""


class Chain:
    """One owner's records, locked. `Sealer.lock` gives it.

    Load the records after you have it, oldest first, with none filtered out, and not from a transaction that began
    earlier. Each change is a `with` block, in which the store commits durably, and all or nothing. If the block ends
    without an exception, the witness is told. So let a failed commit's exception leave the block.
    """

    def __init__(self, owner: str, entry: OwnerEntry) -> None:
        self._owner = owner
        self._entry = entry
        self._instance = entry.instance
        self._is_changing = False

    def verify_all(self, records: Sequence[Record]) -> None:
        """Checks that these are all of the owner's records. A search needs this to know that nothing is hidden."""
        self._verified(None, records)

    def verify_newest(self, limit: int, records: Sequence[Record]) -> None:
        """Checks that these are the owner's newest records: at least `limit`, or all that there are."""
        if limit < 0:
            raise ValueError("the limit is negative")
        if limit or records:
            self._verified(limit, records)

    @contextmanager
    def append(self, newest: Sequence[Record], fields: Fields) -> Iterator[Record]:
        """Checks the owner's newest record, if there is one, and gives the sealed record that is to follow it."""
        self._instance.check_is_current()
        verified = self._verified(1, newest)
        head = verified.head if verified.head.count else Head(self._instance.keys.id)
        # An unconfirmed append is recognized only after a settled head, which also names its key.
        self._entry.set(Heads.settled(verified.heads.revision, head))

        revision = verified.heads.revision + 1
        seal = head.next_link(revision).seal(self._instance.keys_with(head.key), self._owner, fields)
        with self._pending(Heads.settled(revision, head.extended(seal.tag))):
            yield Record(fields, seal.to_text())

    @contextmanager
    def edit(self, records: Sequence[Record], edited: Sequence[Fields]) -> Iterator[Edited]:
        """Checks that `records` are all of the owner's, and seals `edited` in their place.

        This serves to update, erase, compact and write many at once.
        """
        self._instance.check_is_current()
        verified = self._verified(None, records)

        base = Head(self._instance.keys.id)
        for seal, fields in zip(verified.seals, edited, strict=False):
            if not seal.fits(self._instance.keys, self._owner, fields):
                break
            base = base.extended(seal.tag)

        kept = base.count
        with self._announced(verified.head, base, edited[kept:]) as resealed:
            yield Edited([*records[:kept], *resealed], len(records) - kept, resealed)

    @contextmanager
    def vouch_for(self, records: Sequence[Record]) -> Iterator[Sequence[Record]]:
        """Seals these records as all of the owner's, without any check. The store must then hold exactly the result.

        This is how an operator ends an alarm, or accepts a backup. Never call it in answer to an error, because an
        attacker can cause one.
        """
        self._instance.check_is_current()
        # A sound store stays readable if the commit fails, so the witness is first brought up to it.
        with suppress(Tampered):
            self._verified(1, records)

        fields = [record.fields for record in records]
        with self._announced(self._entry.heads().current, Head(self._instance.keys.id), fields) as sealed:
            yield sealed

    def _verified(self, limit: int | None, records: Sequence[Record]) -> Verified:
        if self._is_changing:
            raise RuntimeError("the chain is in the middle of a change")
        heads = self._entry.heads()
        verified = verify(self._instance, self._owner, heads, limit, records)
        if verified.heads != heads:
            self._entry.set(verified.heads)
        return verified

    @contextmanager
    def _announced(self, current: Head, base: Head, new: Sequence[Fields]) -> Iterator[list[Record]]:
        """Seals records to follow `base`, and has the witness allow the result beside `current`."""
        revision = self._entry.heads().revision + 1
        head = base
        records = []
        for fields in new:
            seal = head.next_link(revision).seal(self._instance.keys, self._owner, fields)
            records.append(Record(fields, seal.to_text()))
            head = head.extended(seal.tag)

        self._entry.set(Heads(revision, current, head))
        with self._pending(Heads.settled(revision, head)):
            yield records

    @contextmanager
    def _pending(self, confirmed: Heads) -> Iterator[None]:
        self._is_changing = True
        try:
            yield
        finally:
            self._is_changing = False
        self._entry.set(confirmed)
