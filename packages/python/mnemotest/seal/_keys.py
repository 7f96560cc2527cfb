"""The keys of one instance, and the MACs on the witness's values."""

import hashlib
import hmac
from collections.abc import Iterable

from ._errors import UnknownFormat, WitnessDamaged
from ._record import sized

FORMAT = 1
ID_LENGTH = 16
TAG_LENGTH = 32


def blake2b(parts: Iterable[bytes], key: bytes = b"") -> bytes:
    state = hashlib.blake2b(digest_size=TAG_LENGTH, key=key)
    for part in parts:
        state.update(part)
    return state.digest()


class Keys:
    def __init__(self, key: bytes, instance: bytes) -> None:
        if not 32 <= len(key) <= 64:
            raise ValueError(f"the key has {len(key)} bytes, and needs 32 to 64 random ones")
        self.id = blake2b([instance, b"mnemotest-seal 1 id"], key)[:ID_LENGTH]
        self.record = blake2b([instance, b"mnemotest-seal 1 record"], key)
        self.witness = blake2b([instance, b"mnemotest-seal 1 witness"], key)

    def witness_value(self, name: str, *parts: bytes) -> bytes:
        """The format, the parts and a MAC."""
        body = b"".join([bytes([FORMAT]), *parts])
        return body + self._witness_tag(name, body)

    def verify_witness_value(self, name: str, value: bytes) -> None:
        if not hmac.compare_digest(self._witness_tag(name, value[:-TAG_LENGTH]), value[-TAG_LENGTH:]):
            raise WitnessDamaged(name)

    def _witness_tag(self, name: str, body: bytes) -> bytes:
        return blake2b([sized(name.encode()), body], self.witness)


def parts_of(name: str, value: bytes, *lengths: int) -> list[bytes]:
    """Cuts a witness's value into its parts. They name its key, so they are needed before its MAC can be checked."""
    if value and value[0] != FORMAT:
        raise UnknownFormat(value[0])
    if len(value) != 1 + sum(lengths) + TAG_LENGTH:
        raise WitnessDamaged(name)

    parts = []
    start = 1
    for length in lengths:
        parts.append(value[start : start + length])
        start += length
    return parts
