"""Speaks the driver protocol (docs/protocol.md), so that a driver only calls its library.

Import this before the library. From then on whatever is printed, by Python or by native code,
goes to standard error, and telemetry is off.
"""

from __future__ import annotations

import gc
import hmac
import json
import os
import select
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

# What the library makes as it is imported lasts to the end, so collecting among it only costs time.
gc.disable()

_requests = os.fdopen(os.dup(0), "rb")
_answers = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.stdout.flush()
sys.stdout = sys.stderr

os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    INSPEXIMUS_NO_UPDATE_CHECK="1",
    LANGSMITH_TRACING="false",
    LETTA_DISABLE_TRACING="true",
    MEM0_TELEMETRY="false",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
)

_OPTIONAL = ("read", "search", "filter", "audit", "update", "erase", "load", "save", "reseal")


@dataclass(frozen=True)
class Sandbox:
    """The folders and keys of one store, and its share of the declared server."""

    dir: Path
    vault: Path
    key: bytes
    writer_key: bytes
    schema: str = ""
    prefix: str = ""


@dataclass(frozen=True)
class Memory:
    """What `write`, `update` and `erase` are given."""

    context: str
    id: str
    text: str
    source: str
    signature: bytes | None
    metadata: dict[str, Any]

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


def serve(store: Callable[[Sandbox], Any], *, name: str, version: str, **declared: Any) -> None:
    """Answers requests until there are no more. `declared` goes into the answer to `hello`.

    `store` is a class: its constructor opens the store, and its methods are the operations.
    """
    has = [operation for operation in _OPTIONAL if getattr(store, operation, None)]
    server = _Server(store, {"protocol": 1, "name": name, "version": version, "has": has, **declared})
    gc.freeze()
    gc.enable()
    threading.Thread(target=_exit_when_orphaned, daemon=True).start()
    for line in _requests:
        request = json.loads(line)
        try:
            answer = {"ok": server.answer(request)}
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            answer = {"error": f"{type(error).__name__}: {error}", **server.classify(error)}
        # Outside the `try`: an answer that cannot be encoded is not the store's error.
        encoded = json.dumps({**answer, "seq": request.get("seq")}, default=_encode, allow_nan=False)
        _answers.write(encoded.encode() + b"\n")
        _answers.flush()


class _Server:
    def __init__(self, store: Any, hello: dict[str, Any]) -> None:
        self.store = store
        self.hello = hello
        self.opened: Any = None
        self.loop: Any = None

    def answer(self, request: dict[str, Any]) -> Any:
        match request["op"]:
            case "hello":
                return self.hello
            case "open":
                self.opened = self.store(_sandbox(request))
            case "write" | "update" | "erase" as operation:
                self.call(getattr(self.opened, operation), _memory(request))
            case "read":
                return _items(self.call(self.opened.read, request["context"]))
            case "search":
                query = request["context"], request["query"], request["limit"]
                if request["filter"] is None:
                    return _items(self.call(self.opened.search, *query))
                return _items(self.call(self.opened.filter, *query, request["filter"]))
            case "audit":
                problems = self.call(self.opened.audit, request["context"])
                if isinstance(problems, str):
                    raise TypeError("`audit` must return a list of problems")
                return list(problems)
            case "close":
                opened, self.opened = self.opened, None
                if hasattr(opened, "close"):
                    self.call(opened.close)
            case "load":
                return [asdict(table) for table in self.call(self.store.load, _sandbox(request))]
            case "save":
                self.call(self.store.save, _sandbox(request), [_table(table) for table in request["tables"]])
            case "reseal":
                self.call(self.store.reseal, Path(request["dir"]))
            case unknown:
                raise LookupError(f"no operation is called {unknown}")
        return None

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        result = method(*arguments)
        if not isinstance(result, Awaitable):
            return result
        if self.loop is None:
            import asyncio  # Slow to import, and most drivers never need it.

            self.loop = asyncio.new_event_loop()
        return self.loop.run_until_complete(result)

    def classify(self, error: BaseException) -> dict[str, bool]:
        if isinstance(error, (Crash, MemoryError, RecursionError, SystemExit, TimeoutError)):
            return {"crash": True}
        if hasattr(self.store, "is_refusal"):
            return {"refusal": bool(self.store.is_refusal(error))}
        # A driver that trips over what the library served has not seen the library refuse it.
        origin = Path(traceback.extract_tb(error.__traceback__)[-1].filename).resolve()
        is_ours = origin.parent == Path(__file__).resolve().parent or origin == Path(sys.argv[0]).resolve()
        is_slip = isinstance(error, (AttributeError, LookupError, NameError, StopIteration, TypeError))
        return {"refusal": not (is_ours and is_slip)}


def _sandbox(request: dict[str, Any]) -> Sandbox:
    folders = Path(request["dir"]), Path(request["vault"])
    keys = bytes.fromhex(request["key"]), bytes.fromhex(request["writer_key"])
    return Sandbox(*folders, *keys, request.get("schema", ""), request.get("prefix", ""))


def _memory(request: dict[str, Any]) -> Memory:
    signature = None if request["signature"] is None else bytes.fromhex(request["signature"])
    return Memory(request["context"], request["id"], request["text"], request["source"], signature, request["metadata"])


def _items(found: Any) -> list[dict[str, Any]]:
    return [vars(item) if isinstance(item, Recalled) else {"text": item} for item in found]


def _table(table: dict[str, Any]) -> Table:
    records = [
        {name: bytes.fromhex(value["hex"]) if isinstance(value, dict) else value for name, value in record.items()}
        for record in table["records"]
    ]
    return Table(table["name"], records, table["key"])


def _encode(value: Any) -> Any:
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"hex": value.hex()}
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a driver cannot answer with a {type(value).__name__}")


def _exit_when_orphaned() -> None:
    """A store that hangs would never see the end of its input if the harness were killed."""
    if sys.platform == "linux":
        watch = select.poll()
        watch.register(_answers, select.POLLERR)
        watch.poll()
        time.sleep(3)
        os._exit(1)
