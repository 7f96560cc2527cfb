"""Seals, and the pins that the attacker cannot reach. Part of model-written models, not real stores."""

import hmac
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import files
from model import Refusal, Sandbox

canonical_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


class Vault:
    """Keeps named pins. A pin is a short text that says what some stored data must add up to."""

    def __init__(self, sandbox: Sandbox) -> None:
        os.makedirs(sandbox.vault, exist_ok=True)
        self.path = os.path.join(sandbox.vault, "pins.jsonl")
        *lines, torn_line = (files.read(self.path) or b"").split(b"\n")
        # A pin has two values only while its data is being changed.
        self.pins: dict[str, list[str]] = dict(json.loads(b"[" + b",".join(lines) + b"]"))
        if torn_line or len(lines) > 4 * len(self.pins) + 256:
            files.replace(self.path, "".join(json.dumps(pin) + "\n" for pin in self.pins.items()).encode())
        # The salt keeps the seals of one store from fitting another store that has the same key.
        if not self.get("salt"):
            self.set("salt", os.urandom(16).hex())
        self.key = hmac.digest(sandbox.key, self.get("salt").encode(), "sha256")
        if not self.get("key check"):
            self.set("key check", self.seal("key check"))
        if self.get("key check") != self.seal("key check"):
            raise Refusal("this is not the store's key")

    def seal(self, *values: Any) -> str:
        return hmac.digest(self.key, canonical_json(values).encode(), "sha256").hex()

    def check_seal(self, stored: object, expected: str) -> None:
        if not (isinstance(stored, str) and stored.isascii() and hmac.compare_digest(stored, expected)):
            raise Refusal("stored data does not match its seal")

    def tally(self, total: str, added: str | None = None, removed: str | None = None) -> str:
        """Update a sum that stands for a set of seals. Its terms are secret, so no other set can be made to fit."""
        number = int(total or "0", 16)
        if added is not None:
            number += int(self.seal("tally", added), 16)
        if removed is not None:
            number -= int(self.seal("tally", removed), 16)
        number %= 1 << 256
        return f"{number:x}" if number else ""

    def get(self, name: str) -> str:
        return self.pins.get(name, [""])[0]

    def set(self, name: str, *values: str) -> None:
        files.append(self.path, json.dumps([name, values]).encode() + b"\n")
        self.pins[name] = list(values)

    def confirm(self, name: str, found: str) -> None:
        """Refuse data that does not fit its pin, and settle a change that was interrupted."""
        allowed = self.pins.get(name, [""])
        if found not in allowed:
            raise Refusal("stored data is missing, added or out of date")
        if len(allowed) > 1:
            self.set(name, found)

    @contextmanager
    def changing(self, name: str, value: str) -> Iterator[None]:
        """Allow both values while the data changes, so that a kill does not look like an attack."""
        self.set(name, self.get(name), value)
        yield
        self.set(name, value)
