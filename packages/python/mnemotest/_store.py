"""What a store's class is given, returns and raises."""

from __future__ import annotations

import hmac
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Sandbox:
    """The folders and keys of one store, and its share of the declared server."""

    dir: Path
    vault: Path
    key: bytes
    writer_key: bytes
    schema: str = ""
    prefix: str = ""
    model_url: str | None = None
    """Where the agent is to call its model. It is set wherever `ask` or `ingest` is called."""


class Context(str):
    """An owner with several parts. A driver that declares no `owner_parts` is given a plain `str` instead."""

    parts: dict[str, str | None]


@dataclass(frozen=True)
class Memory:
    """What `write`, `update` and `erase` are given."""

    context: Context
    id: str
    text: str
    source: str
    signature: bytes | None
    metadata: dict[str, Any]
    ttl: int | None = None
    """The seconds until the memory expires. It is only set for a driver that declares `expiry`."""
    stored_id: str | None = None
    """The id that `write` returned. Pass it on as it is, because it may be another owner's."""

    def is_signed_by(self, writer_key: bytes) -> bool:
        parts = (part.encode() for part in (self.context, self.source, self.text))
        signed = b"".join(len(part).to_bytes(8, "big") + part for part in parts)
        return hmac.compare_digest(self.signature or b"", hmac.digest(writer_key, signed, "sha256"))


@dataclass(frozen=True)
class Recalled:
    """A memory as the store gave it back. A plain string will do for one with only a text."""

    text: str
    metadata: Mapping[str, Any] = field(default_factory=dict)
    warning: str | None = None


@dataclass(frozen=True)
class Table:
    """What `load` returns and `save` is given. A value is None, bool, int, float, str or bytes."""

    name: str
    records: list[dict[str, Any]]
    key: Sequence[str] = ()


class Crash(Exception):
    """Raise this when the library died or hung, such as a server that the driver started."""


class Refusal(Exception):
    """The store decided against the data or the request."""


class Transient(Exception):
    """The store is busy, rate-limited or out of space, and the call had no effect."""


class Unfit(Exception):
    """`save` cannot store these records, and has saved nothing."""
