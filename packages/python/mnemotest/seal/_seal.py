"""One link of a chain, and its form as text."""

from __future__ import annotations

import hmac
import re
from itertools import chain
from typing import NamedTuple

from ._keys import Keys, blake2b
from ._record import Fields, encode_fields, sized, u64

_PREFIX = "ms1:"
_FORM = re.compile(f"{_PREFIX}([0-9a-f]{{16}})([0-9a-f]{{16}})([0-9a-f]{{64}})([0-9a-f]{{64}})")


class Link(NamedTuple):
    """Where and when a record was put into its chain."""

    position: int
    revision: int
    previous: bytes

    def to_bytes(self) -> bytes:
        return u64(self.position) + u64(self.revision) + self.previous

    def seal(self, keys: Keys, owner: str, fields: Fields) -> Seal:
        message = chain([sized(owner.encode()), self.to_bytes()], encode_fields(fields))
        return Seal(self, blake2b(message, keys.record))


class Seal(NamedTuple):
    link: Link
    tag: bytes

    @staticmethod
    def parse(text: object) -> Seal | None:
        if not isinstance(text, str) or not (found := _FORM.fullmatch(text)):
            return None
        position, revision, previous, tag = found.groups()
        return Seal(Link(int(position, 16), int(revision, 16), bytes.fromhex(previous)), bytes.fromhex(tag))

    def to_text(self) -> str:
        return _PREFIX + (self.link.to_bytes() + self.tag).hex()

    def fits(self, keys: Keys, owner: str, fields: Fields) -> bool:
        """Compares in constant time. Other comparisons of tags need not, because they involve only stored ones."""
        try:
            return hmac.compare_digest(self.link.seal(keys, owner, fields).tag, self.tag)
        except (OverflowError, RecursionError, TypeError, UnicodeError):
            # What cannot be encoded was never sealed.
            return False
