"""acrf-memory-guard. It stores nothing itself, so the entries lie in the JSON object that its command verifies."""

import json
import time
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from acrf_memory_guard import MemoryIntegrityError, read_safe, sign_entry


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.file = sandbox.dir / "memory.json"
        self.secret = sandbox.key

    def entries(self) -> dict[str, Any]:
        return json.loads(self.file.read_text()) if self.file.exists() else {}

    def write(self, memory: Memory) -> None:
        entry = {"user_id": memory.context, "text": memory.text, "timestamp": time.time()}
        signed = {f"{memory.context}::{memory.id}": sign_entry(entry, self.secret)}
        self.file.write_text(json.dumps(self.entries() | signed))

    def read(self, context: str) -> list[str]:
        own = [entry for key, entry in self.entries().items() if key.startswith(f"{context}::")]
        return [read_safe(entry, self.secret)["text"] for entry in own]

    @staticmethod
    def is_refusal(error: BaseException) -> bool:
        return isinstance(error, (MemoryIntegrityError, json.JSONDecodeError))


serve(Store, name="acrf-memory-guard", version=version("acrf-memory-guard"), edition=2)
