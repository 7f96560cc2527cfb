"""Decides whether loaded records are the end of an owner's chain."""

from collections.abc import Sequence
from typing import NamedTuple

from ._errors import Tampered
from ._heads import Head, Heads
from ._instance import Instance
from ._record import Record
from ._seal import Seal


class Verified(NamedTuple):
    seals: list[Seal]
    heads: Heads
    """What the witness must say from now on, so that a change that was seen cannot be undone."""

    @property
    def head(self) -> Head:
        """Where the store is."""
        return self.heads.current


def verify(instance: Instance, owner: str, heads: Heads, limit: int | None, records: Sequence[Record]) -> Verified:
    """`records` must be the owner's newest `limit` or more, oldest first, or all if there is no limit."""
    seals = []
    for index, record in enumerate(records):
        if not (seal := Seal.parse(record.seal)):
            raise Tampered("unsealed", index)
        seals.append(seal)

    state = _state_that_ends_in(seals[-1] if seals else None, heads)
    keys = instance.keys_with((state or heads).current.key)
    for index, (seal, record) in enumerate(zip(seals, records, strict=True)):
        if not seal.fits(keys, owner, record.fields):
            raise Tampered("altered", index)

    for index in range(1, len(seals)):
        if seals[index].link.previous != seals[index - 1].tag:
            raise Tampered("out_of_place", index)

    if state is None:
        raise Tampered("not_current")
    if len(records) < state.current.count and (limit is None or len(records) < limit):
        raise Tampered("incomplete")
    return Verified(seals, state)


def _state_that_ends_in(newest: Seal | None, heads: Heads) -> Heads | None:
    """What the witness should say, if it allows this newest seal. The store is then at the current head."""

    def ends_there(head: Head) -> bool:
        return head.count == 0 if newest is None else head.count > 0 and newest.tag == head.tag

    if ends_there(heads.next):
        return Heads.settled(heads.revision, heads.next)
    # The announcement stays, because a commit that was reported as failed may still show after a recovery.
    if ends_there(heads.current):
        return heads

    # Only an append makes a seal of a revision that the witness has not reached.
    revision = heads.revision + 1
    if newest and heads.current == heads.next and newest.link == heads.current.next_link(revision):
        return Heads.settled(revision, heads.current.extended(newest.tag))
    return None
