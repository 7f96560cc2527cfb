"""What a handle knows of its instance, and the witness's entry that says the same."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import IntEnum

from ._errors import AdoptionUnfinished, AlreadySealed, KeyChangeUnfinished, WrongKey
from ._keys import ID_LENGTH, Keys, blake2b, parts_of
from ._witness import Entry, Witness

_NAME = "instance"


class Phase(IntEnum):
    IN_USE = 0
    ADOPTING = 1
    CHANGING_KEY = 2


class _Registration:
    """The instance's value in the witness. Its MAC is left to `verify`."""

    def __init__(self, value: bytes | None) -> None:
        self._value = value or b""
        (self.phase,), self.id, self.key, self.old_key = parts_of(_NAME, self._value, 1, *[ID_LENGTH] * 3)

    def verify(self, keys: Keys, phase: Phase) -> None:
        """Fails unless a handle with these keys, which was opened for `phase`, may make changes."""
        if keys.id != self.key:
            raise WrongKey
        keys.verify_witness_value(_NAME, self._value)

        if phase == Phase.ADOPTING and self.phase != Phase.ADOPTING:
            raise AlreadySealed
        if phase != Phase.ADOPTING and self.phase == Phase.ADOPTING:
            raise AdoptionUnfinished
        if phase == Phase.IN_USE and self.phase == Phase.CHANGING_KEY:
            raise KeyChangeUnfinished


@dataclass(frozen=True)
class Instance:
    witness: Witness
    id: bytes
    phase: Phase
    keys: Keys
    old_keys: Keys | None = None

    @staticmethod
    def open(key: bytes, witness: Witness, phase: Phase) -> Instance:
        """Registers a new instance if the witness has none."""
        with witness.lock(_NAME) as entry:
            value = entry.read()
            # With owners in the witness, a new instance would take each for one who has never written.
            if value is None and not owner_entries(witness):
                new_id = secrets.token_bytes(ID_LENGTH)
                return Instance(witness, new_id, phase, Keys(key, new_id))._register(entry)

            registration = _Registration(value)
            keys = Keys(key, registration.id)
            registration.verify(keys, phase)
            return Instance(witness, registration.id, phase, keys)

    @staticmethod
    def change_key(old_key: bytes, new_key: bytes, witness: Witness) -> Instance:
        with witness.lock(_NAME) as entry:
            registration = _Registration(entry.read())
            old_keys = Keys(old_key, registration.id)
            keys = Keys(new_key, registration.id)
            changing = Instance(witness, registration.id, Phase.CHANGING_KEY, keys, old_keys)
            if registration.key != keys.id:
                registration.verify(old_keys, Phase.IN_USE)
                return changing._register(entry)

            registration.verify(keys, Phase.CHANGING_KEY)
            if registration.phase == Phase.IN_USE:
                return Instance(witness, registration.id, Phase.IN_USE, keys)
            if registration.old_key != old_keys.id:
                raise WrongKey
            return changing

    def check_is_current(self) -> None:
        """Fails if another handle has since changed the key or finished the adoption."""
        with self._lock_if_current():
            pass

    def finish(self) -> Instance:
        """Ends an adoption or a change of key."""
        with self._lock_if_current() as entry:
            return replace(self, phase=Phase.IN_USE, old_keys=None)._register(entry)

    def keys_with(self, key_id: bytes) -> Keys:
        for keys in (self.keys, self.old_keys):
            if keys and keys.id == key_id:
                return keys
        raise WrongKey

    def entry_of(self, owner: str) -> str:
        return blake2b([self.id, owner.encode()]).hex()

    @contextmanager
    def _lock_if_current(self) -> Iterator[Entry]:
        with self.witness.lock(_NAME) as entry:
            _Registration(entry.read()).verify(self.keys, self.phase)
            yield entry

    def _register(self, entry: Entry) -> Instance:
        old_key = self.old_keys.id if self.old_keys else bytes(ID_LENGTH)
        entry.write(self.keys.witness_value(_NAME, bytes([self.phase]), self.id, self.keys.id, old_key))
        return self


def owner_entries(witness: Witness) -> list[str]:
    """The names of the owners' entries."""
    return [name for name in witness.names() if name != _NAME]
