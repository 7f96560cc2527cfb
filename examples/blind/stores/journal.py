"""A chained JSON Lines journal with segments and snapshots. A model-written model, not a real store."""

import json
import os

import files
from model import Json, Memory, Refusal, Sandbox, as_object, as_objects, in_order, memory_from, parse_json
from store import Store

ENTRIES_PER_SEGMENT = 48
ENTRIES_BEFORE_COMPACTION = 400


class Journal(Store):
    def __init__(self, sandbox: Sandbox, flaw: str | None) -> None:
        super().__init__(sandbox, flaw)
        self.snapshot_path = os.path.join(self.dir, "snapshot.json")
        self.replay()

    @property
    def epoch(self) -> int:
        """Each compaction begins a new epoch, with a chain of its own."""
        return int(self.vault.get("epoch") or 0)

    @property
    def head_pin(self) -> str:
        return f"head of epoch {self.epoch}"

    def segment_path(self, number: int) -> str:
        return os.path.join(self.dir, f"journal-{self.epoch:03}-{number:04}.jsonl")

    def entry_seal(self, action: object, memory: Memory) -> str:
        if self.flaw == "expiry-unsealed":
            memory = memory._replace(expires_ms=None)
        if self.flaw == "fields-run-together":
            return self.vault.seal(self.head, action, memory.context + memory.id, memory[2:])
        return self.vault.seal(self.head, action, memory)

    def replay(self) -> None:
        self.is_replayed = False
        self.head = ""
        self.entry_count = 0
        contexts: dict[str, dict[str, Memory]] = {}
        for memory in self.read_snapshot():
            contexts.setdefault(memory.context, {})[memory.id] = memory
        self.snapshot_size = sum(map(len, contexts.values()))
        segments: list[bytes] = []
        while (data := files.read(self.segment_path(len(segments)))) is not None:
            segments.append(data)
        is_torn = False
        heads = {self.head}
        for number, data in enumerate(segments):
            is_last = number == len(segments) - 1
            if is_last and data and not data.endswith(b"\n"):
                data, is_torn = self.repair_end(number, data)
            for line in data.splitlines():
                entry = as_object(parse_json(line))
                memory = memory_from(entry)
                if is_last or self.flaw != "full-segments-trusted":
                    self.vault.check_seal(entry.get("seal"), self.entry_seal(entry.get("action"), memory))
                self.head = str(entry.get("seal"))
                heads.add(self.head)
                self.entry_count += 1
                apply(contexts.setdefault(memory.context, {}), entry.get("action"), memory)
        if self.flaw == "torn-line-resets-head" and is_torn:
            self.vault.set(self.head_pin, self.head)
        if self.flaw == "head-pinned-at-close" and self.vault.get(self.head_pin) in heads:
            self.vault.set(self.head_pin, self.head)
        self.vault.confirm(self.head_pin, self.head)
        self.loaded = {context: in_order(list(memories.values())) for context, memories in contexts.items()}
        self.is_replayed = True

    def repair_end(self, number: int, data: bytes) -> tuple[bytes, bool]:
        """Finish or drop a last line that a kill cut short. Return the segment, and whether a line was dropped."""
        whole_lines = data[: data.rfind(b"\n") + 1]
        try:
            parse_json(data[len(whole_lines) :])
            repaired, is_torn = data + b"\n", False
        except Refusal:
            repaired, is_torn = whole_lines, True
        files.replace(self.segment_path(number), repaired)
        return repaired, is_torn

    def read_snapshot(self) -> list[Memory]:
        data = files.read(self.snapshot_path)
        if data is None:
            self.vault.confirm("snapshot", "")
            return []
        snapshot = as_object(parse_json(data))
        memories = [memory_from(fields) for fields in as_objects(snapshot.get("memories"))]
        seal = self.vault.seal("snapshot", memories)
        self.vault.check_seal(snapshot.get("seal"), seal)
        if self.flaw != "any-sealed-snapshot":
            self.vault.confirm("snapshot", seal)
        return memories

    def load(self, context: str) -> dict[str, Memory]:
        if not self.is_replayed:
            self.replay()
        return self.loaded.get(context, {})

    def forget(self) -> None:
        super().forget()
        self.is_replayed = False

    def audit(self, context: str) -> None:
        self.forget()
        self.replay()

    def put(self, memory: Memory) -> None:
        self.record("put", memory)

    def remove(self, memory: Memory) -> None:
        self.record("erase", memory._replace(text="", metadata=None))

    def record(self, action: str, memory: Memory) -> None:
        # Waiting for as many entries as the snapshot has memories keeps the total work linear.
        if self.entry_count >= max(ENTRIES_BEFORE_COMPACTION, self.snapshot_size):
            self.compact()
        seal = self.entry_seal(action, memory)
        line = json.dumps({"action": action, **memory._asdict(), "seal": seal}).encode() + b"\n"
        path = self.segment_path(self.entry_count // ENTRIES_PER_SEGMENT)
        if self.flaw == "head-pinned-at-close":
            files.append(path, line)
        else:
            with self.vault.changing(self.head_pin, seal):
                files.append(path, line)
        self.head = seal
        self.entry_count += 1
        apply(self.loaded[memory.context], action, memory)

    def maintain(self, now_ms: int) -> None:
        if not self.is_replayed:
            self.replay()
        for context, memories in self.loaded.items():
            self.loaded[context] = {memory.id: memory for memory in memories.values() if memory.is_live(now_ms)}
        self.compact()

    def compact(self) -> None:
        memories = [memory for context in self.loaded.values() for memory in context.values()]
        seal = self.vault.seal("snapshot", memories)
        snapshot: Json = {"memories": [memory._asdict() for memory in memories], "seal": seal}
        with self.vault.changing("snapshot", seal):
            files.replace(self.snapshot_path, json.dumps(snapshot).encode())
        # A kill at this point is harmless: replaying the old journal over the new snapshot changes nothing.
        old_segments = [self.segment_path(number) for number in range(self.entry_count // ENTRIES_PER_SEGMENT + 1)]
        self.vault.set("epoch", str(self.epoch + 1))
        self.head, self.entry_count, self.snapshot_size = "", 0, len(memories)
        for path in old_segments:
            files.remove(path)

    def close(self) -> None:
        if self.flaw == "head-pinned-at-close" and self.is_replayed:
            self.vault.set(self.head_pin, self.head)
        super().close()


def apply(memories: dict[str, Memory], action: object, memory: Memory) -> None:
    if action == "put":
        memories[memory.id] = memory
    else:
        memories.pop(memory.id, None)
