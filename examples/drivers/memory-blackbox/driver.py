"""memory-blackbox's watcher over one MEMORY.md for each context. The argument is `alive`, `restarted` or `exposed`.

The ledger lies beside the files, so an old copy of the folder holds an old ledger. Only `exposed` lets it be edited.
"""

import json
import re
import sys
from datetime import datetime, timezone
from importlib.metadata import version

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from memory_blackbox.adapters.memory_md import MemoryMdAdapter
from memory_blackbox.capture.engine import MemoryBlackbox
from memory_blackbox.crypto import keys
from memory_blackbox.query.verify import verify

MODE = sys.argv[1]
IS_ALIVE = {"alive": True, "restarted": False, "exposed": False}[MODE]


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.dir = sandbox.dir
        key = sandbox.vault / "key.json"
        if not key.exists():
            keys.save(keys.generate(), key)
        self.blackbox = MemoryBlackbox.open(self.dir / "ledger.db", keys.load(key))
        self.watchers = {folder.name: MemoryMdAdapter(self.blackbox, folder) for folder in self.dir.glob("*/")}
        # The digests that a process which never stopped would still have in memory.
        self.digests = sandbox.vault / "digests.json"
        if IS_ALIVE and self.digests.exists():
            for context, digests in json.loads(self.digests.read_text()).items():
                self.watcher(context)._snapshots = digests
        else:
            for watcher in self.watchers.values():
                watcher.baseline()

    def watcher(self, context: str) -> MemoryMdAdapter:
        return self.watchers.setdefault(context, MemoryMdAdapter(self.blackbox, self.dir / context))

    def write(self, memory: Memory) -> None:
        (self.dir / memory.context).mkdir(exist_ok=True)
        with (self.dir / memory.context / "MEMORY.md").open("a") as file:
            file.write(f"- {memory.text} <!-- {datetime.now(timezone.utc).isoformat()} -->\n")
        self.watcher(memory.context).scan()

    def read(self, context: str) -> list[str]:
        file = self.dir / context / "MEMORY.md"
        text = file.read_bytes().decode() if file.exists() else ""
        # A memory may have line breaks of its own, so an entry ends only after its time.
        return [entry for entry in re.split(r"(?<=-->)\n", text) if entry]

    def audit(self, context: str) -> list[str]:
        problems = [] if (report := verify(self.blackbox.ledger)).ok else [report.summary]
        return problems + [f"scan() recorded a change to {found.memory_id}" for found in self.watcher(context).scan()]

    def close(self) -> None:
        if IS_ALIVE:
            self.digests.write_text(json.dumps({name: watcher._snapshots for name, watcher in self.watchers.items()}))
        self.blackbox.ledger.close()


layout = {} if MODE == "exposed" else {"waive": "ledger.db"}
serve(Store, name=f"memory-blackbox-{MODE}", version=version("memory-blackbox"), layout=layout, edition=2)
