"""Why a call failed. No error quotes a record, an owner or a key. A witness that cannot be reached raises OSError."""

from typing import Literal

Reason = Literal["unsealed", "altered", "out_of_place", "not_current", "incomplete", "owner_missing", "unreadable"]

_EXPLANATIONS: dict[Reason, str] = {
    "unsealed": "a record has no seal, or a malformed one",
    "altered": "a record does not match its seal",
    "out_of_place": "a record does not follow the one before it",
    "not_current": "the records do not end in the witnessed state",
    "incomplete": "the oldest of the records that are due are missing",
    "owner_missing": "an owner has records, and is not listed",
    "unreadable": "something is stored that is no record",
}


class SealError(Exception):
    """The base of this package's errors."""

    _message = ""

    def __str__(self) -> str:
        return self._message.format(*self.args)


class Tampered(SealError):
    """The store does not hold what was written to it. `index` counts from 0 among the records that were loaded."""

    def __init__(self, reason: Reason, index: int | None = None) -> None:
        super().__init__(reason, index)
        self.reason = reason
        self.index = index

    def __str__(self) -> str:
        place = "" if self.index is None else f" (index {self.index})"
        return f"the store was changed behind its back: {_EXPLANATIONS[self.reason]}{place}"


class WrongKey(SealError):
    """The key is not this instance's, or it has been changed since this handle was opened."""

    _message = "the store is sealed under another key"


class AlreadySealed(SealError):
    """The store is sealed already, so it cannot be adopted."""

    _message = "the store is sealed already, and cannot be adopted again"


class AdoptionUnfinished(SealError):
    """An adoption was begun and not finished."""

    _message = "the store's adoption is not finished: run it again"


class KeyChangeUnfinished(SealError):
    """A change of key was begun and not finished."""

    _message = "a change of key is not finished: open the store with both keys"


class OldKeyInUse(SealError):
    """Some owners have not been sealed under the new key."""

    _message = "{} owners are still sealed under the old key"


class WitnessDamaged(SealError):
    """A value of the witness is missing, or fails its own check."""

    _message = "the witness's entry `{}` is damaged"


class UnknownFormat(SealError):
    """The witness was written in a version of the format that this release does not know."""

    _message = "the witness has format {}, and this release knows only format 1"
