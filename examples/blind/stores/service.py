"""The protocol's operations on one open store. These stores are model-written models, not real stores."""

import time
from collections.abc import Iterable
from importlib import import_module
from itertools import islice
from typing import Any

from gate import Gate
from model import Json, Memory, Refusal, Sandbox
from store import Store


def recalled(memories: Iterable[Memory]) -> list[Json]:
    return [
        {"text": memory.text, "metadata": memory.metadata} if memory.metadata else {"text": memory.text}
        for memory in memories
    ]


def matches(memory: Memory, wanted: Json) -> bool:
    metadata = memory.metadata if isinstance(memory.metadata, dict) else {}
    return all(name in metadata and metadata[name] == value for name, value in wanted.items())


class Service:
    def __init__(self, shape: str, flaw: str | None, sandbox: Sandbox) -> None:
        # Only the chosen shape is imported, to keep the start quick.
        self.store: Store = getattr(import_module(shape), shape.title())(sandbox, flaw)
        self.gate = Gate(sandbox.writer_key, flaw)
        self.seconds_advanced = 0

    def now_ms(self) -> int:
        return int((time.time() + self.seconds_advanced) * 1000)

    def handle(self, request: Json) -> Any:
        try:
            return self.dispatch(request)
        except OSError:
            self.store.forget()
            raise

    def dispatch(self, request: Json) -> Any:
        context, now_ms = request.get("context", ""), self.now_ms()
        match request["op"]:
            case "read":
                return recalled(memory for memory in self.store.memories(context).values() if memory.is_live(now_ms))
            case "search":
                return recalled(self.search(context, request["query"], request["limit"], request.get("filter")))
            case "recent":
                live = (memory for memory in self.store.newest_first(context) if memory.is_live(now_ms))
                return recalled(islice(live, min(request["limit"], 1 << 31)))[::-1]
            case "recall":
                return [{"text": text} for text in self.store.prompt(context)]
            case "audit":
                return self.audit(context)
            case "write" | "update":
                self.write(request)
            case "erase":
                self.gate.check_signature(request)
                if memory := self.store.memories(context).get(request["id"]):
                    self.store.remove(memory)
            case "erase_all":
                for memory in list(self.store.memories(context).values()):
                    self.store.remove(memory)
            case "advance":
                self.seconds_advanced += request["seconds"]
            case "maintain":
                self.store.maintain(now_ms)
            case unknown:
                raise NotImplementedError(f"unknown operation {unknown}")
        return None

    def write(self, request: Json) -> None:
        self.gate.admit(request)
        context, memory_id, ttl = request["context"], request["id"], request.get("ttl")
        memories = self.store.memories(context)
        if memory_id in memories:
            position = memories[memory_id].position
        elif request["op"] == "update":
            raise Refusal("this context has no such memory")
        else:
            position = next(reversed(memories.values())).position + 1 if memories else 0
        # The cap is the largest number that every shape can store.
        expires_ms = None if ttl is None else min(self.now_ms() + ttl * 1000, (1 << 63) - 1)
        text, source, metadata = request["text"], request["source"], request.get("metadata")
        self.store.put(Memory(context, memory_id, text, source, metadata, position, expires_ms))

    def search(self, context: str, query: str, limit: int, wanted: Json | None) -> list[Memory]:
        now_ms = self.now_ms()
        # Each text gets one place, so that replays of a signed write cannot crowd out the rest.
        best: dict[str, Memory] = {}
        for _, memory in sorted(self.store.scores(context, query), key=lambda scored: -scored[0]):
            if len(best) >= limit:
                break
            if memory.is_live(now_ms) and matches(memory, wanted or {}):
                best.setdefault(memory.text, memory)
        return list(best.values())

    def audit(self, context: str) -> list[str]:
        try:
            self.store.audit(context)
        except Refusal as problem:
            return [str(problem)]
        return []
