"""Atelya Attest, with a keyed chain file for each context. With `anchored`, each head is also anchored out of reach."""

import json
import sys
import time
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from amem_anchor import cmd_anchor, consistency
from amem_attest import build_chain, read_jsonl, verify_chain
from amem_governance import replay

IS_ANCHORED = {"chain": False, "anchored": True}[sys.argv[1]]


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.dir, self.vault, self.key = sandbox.dir, sandbox.vault, sandbox.key

    def chain(self, context: str) -> list[dict[str, Any]]:
        file = self.dir / f"{context}.jsonl"
        return read_jsonl(file) if file.exists() else []

    def append(self, context: str, event: dict[str, Any]) -> None:
        events = [*(entry["payload"] for entry in self.chain(context)), event | {"created_at": time.time()}]
        file = self.dir / f"{context}.jsonl"
        # Only the new entry is written: writing the whole rebuilt chain would seal any edit.
        with file.open("a") as chain:
            chain.write(json.dumps(build_chain(events, self.key)[-1]) + "\n")
        if IS_ANCHORED:
            now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
            cmd_anchor(file, self.vault / f"{context}.jsonl", context, None, self.key, now)

    def write(self, memory: Memory) -> None:
        self.append(memory.context, {"op": "add", "id": memory.id, "text": memory.text})

    def erase(self, memory: Memory) -> None:
        self.append(memory.context, {"op": "forget", "id": memory.id})

    def read(self, context: str) -> list[str]:
        records, order = replay([entry["payload"] for entry in self.chain(context)])
        return [records[name]["text"] for name in order if records[name]["status"] == "active"]

    def audit(self, context: str) -> list[str]:
        chain, anchors = self.chain(context), self.vault / f"{context}.jsonl"
        checks = [verify_chain(chain, self.key)]
        checks += [consistency(chain, anchor) for anchor in (read_jsonl(anchors) if anchors.exists() else [])]
        return [reason for is_intact, *_, reason in checks if not is_intact]


serve(Store, name=f"atelya-{sys.argv[1]}", version=version("atelya-attest"), edition=2)
