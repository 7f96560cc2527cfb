"""Lets a memory store notice edits, deletions and rollbacks that were made behind its back.

It has the format of the Rust crate `mnemotest-seal`, so both can serve one store. It needs only the standard library.

    sealer = Sealer.open(key, FileWitness("/var/lib/notes-witness"))

    with sealer.lock("ann") as chain, chain.append(load_newest("ann"), {"text": "Ann likes tea."}) as record:
        insert_and_commit(record)

    with sealer.lock("ann") as chain:
        records = load_all("ann")
        chain.verify_all(records)

mnemotest's manual has more in docs/seal.md. This package has had no outside audit. It encrypts nothing.
"""

from ._chain import Chain, Edited
from ._errors import (
    AdoptionUnfinished,
    AlreadySealed,
    KeyChangeUnfinished,
    OldKeyInUse,
    SealError,
    Tampered,
    UnknownFormat,
    WitnessDamaged,
    WrongKey,
)
from ._file_witness import FileWitness
from ._record import Fields, Record, Value
from ._sealer import Adoption, Sealer
from ._witness import Entry, Witness

__all__ = [
    "Adoption",
    "AdoptionUnfinished",
    "AlreadySealed",
    "Chain",
    "Edited",
    "Entry",
    "Fields",
    "FileWitness",
    "KeyChangeUnfinished",
    "OldKeyInUse",
    "Record",
    "SealError",
    "Sealer",
    "Tampered",
    "UnknownFormat",
    "Value",
    "Witness",
    "WitnessDamaged",
    "WrongKey",
]
