"""Speaks the driver protocol (docs/protocol.md), so that a driver only calls its library.

Import this before the library. From then on whatever is printed, by Python or by native code,
goes to standard error, and telemetry is off.
"""

from __future__ import annotations

import errno
import gc
import hmac
import inspect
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
from typing import Any, cast
from uuid import UUID

if sys.platform == "linux":
    import resource

# What the library makes as it is imported lasts to the end, so collecting among it only costs time.
gc.disable()

_requests = os.fdopen(os.dup(0), "rb")
_answers = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.stdout.flush()
sys.stdout = sys.stderr

os.environ.update(
    AGNO_TELEMETRY="false",
    ANONYMIZED_TELEMETRY="False",
    AWS_EC2_METADATA_DISABLED="true",
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    INSPEXIMUS_NO_UPDATE_CHECK="1",
    LANGSMITH_TRACING="false",
    LETTA_DISABLE_TRACING="true",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    MEM0_TELEMETRY="false",
    NO_GCE_CHECK="true",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
)

_OPTIONAL = (
    *("read", "search", "filter", "audit", "update", "erase", "load", "save", "reseal", "wait_until_indexed"),
    *("erase_all", "recent", "maintain"),
)
_READ_PATH = "recall_"
_SQLITE_BUSY_LOCKED_FULL = (5, 6, 13)

_hello: dict[str, Any] = {}


@dataclass(frozen=True)
class Sandbox:
    """The folders and keys of one store, and its share of the declared server."""

    dir: Path
    vault: Path
    key: bytes
    writer_key: bytes
    schema: str = ""
    prefix: str = ""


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


def name_embedder(name: str) -> None:
    """Adds an embedder to those that the results name. The stand-in in _embedding.py calls this."""
    named = _hello.get("embedder") or ""
    if name in named:
        return
    if "protocol" in _hello:
        raise LookupError(f"the results must name the embedder, so make {name} before `serve` is called")
    _hello["embedder"] = f"{named} and {name}" if named else name


def serve(
    store: Callable[[Sandbox], Any],
    *,
    name: str,
    version: str,
    expiry: bool = False,
    shared: bool = False,
    parallel: bool = False,
    **declared: Any,
) -> None:
    """Answers requests until there are no more. `declared` goes into the answer to `hello`.

    `store` is a class: its constructor opens the store, and its methods are the operations. The flags say that
    the store heeds a memory's `ttl`, that two processes may open one folder, and that calls may run at the same time.
    """
    has = [operation for operation in _OPTIONAL if getattr(store, operation, None)]
    flags = {"clock": getattr(store, "advance", None), "expiry": expiry, "shared": shared, "parallel": parallel}
    has += [capability for capability, is_there in flags.items() if is_there]
    paths = [method for method in dir(store) if method.startswith(_READ_PATH) and callable(getattr(store, method))]
    if paths:
        declared.setdefault("read_paths", [method.removeprefix(_READ_PATH) for method in paths])
    if embedder := declared.pop("embedder", None):
        name_embedder(embedder)
    _hello.update({"protocol": 1, "name": name, "version": version, "has": has, **declared})
    server = _Server(store, _hello)
    gc.freeze()
    gc.enable()
    threading.Thread(target=_exit_when_orphaned, daemon=True).start()
    never_writes_bytecode = sys.dont_write_bytecode
    for line in _requests:
        request = json.loads(line)
        sys.dont_write_bytecode = never_writes_bytecode or _is_file_size_limited()
        answer = server.attempt(request)
        # Outside the attempt: an answer that cannot be encoded is not the store's error.
        encoded = json.dumps({**answer, "seq": request.get("seq")}, default=_encode)
        _answers.write(encoded.encode() + b"\n")
        _answers.flush()


@dataclass(frozen=True)
class _Call:
    """A method of the open store, its arguments, and how its result becomes an answer."""

    method: Callable[..., Any]
    arguments: Sequence[Any]
    answer: Callable[[Any], Any] = lambda _: None


class _Server:
    def __init__(self, store: Any, hello: dict[str, Any]) -> None:
        self.store = store
        self.hello = hello
        self.opened: Any = None
        self.loop: Any = None

    def attempt(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            return {"ok": self.answer(request)}
        except (Exception, SystemExit) as error:
            return self.failure(error)

    def answer(self, request: dict[str, Any]) -> Any:
        match request["op"]:
            case "hello":
                return self.hello
            case "open":
                self.opened = self.store(_sandbox(request))
            case "parallel":
                return self.call(self.together, request["calls"])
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
            case _:
                planned = self.plan(request)
                return planned.answer(self.call(planned.method, *planned.arguments))
        return None

    def plan(self, request: dict[str, Any]) -> _Call:
        match request["op"]:
            case "write":
                return _Call(self.opened.write, [_memory(request)], _stored_id)
            case "update" | "erase" as operation:
                return _Call(getattr(self.opened, operation), [_memory(request)])
            case "erase_all":
                return _Call(self.opened.erase_all, [_context(request)])
            case "read":
                return _Call(self.opened.read, [_context(request)], _items)
            case "recent":
                return _Call(self.opened.recent, [_context(request), request["limit"]], _items)
            case "search" if request.get("filter") is None:
                return _Call(self.opened.search, _query(request), _items)
            case "search":
                return _Call(self.opened.filter, [*_query(request), request["filter"]], _items)
            case "recall":
                return _Call(getattr(self.opened, _READ_PATH + request["path"]), _query(request), _items)
            case "audit":
                return _Call(self.opened.audit, [_context(request)], _problems)
            case "advance":
                return _Call(self.opened.advance, [request["seconds"]])
            case "maintain" | "wait_until_indexed" as operation:
                return _Call(getattr(self.opened, operation), [])
            case unknown:
                raise LookupError(f"no operation is called {unknown}")

    def call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        result = method(*arguments)
        if not isinstance(result, Awaitable):
            return result
        import asyncio  # Slow to import, and most drivers never need it.

        if self.loop is None:
            self.loop = asyncio.new_event_loop()
        if self.loop.is_running():  # This is a thread of `together`.
            return asyncio.run_coroutine_threadsafe(asyncio.wait_for(result, None), self.loop).result()
        return self.loop.run_until_complete(result)

    async def together(self, requests: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """Runs async methods on the loop, and the others on a thread each."""
        import asyncio
        from concurrent.futures import ThreadPoolExecutor

        calls = [self.plan(request) for request in requests]
        threads = sum(not inspect.iscoroutinefunction(call.method) for call in calls) or 1
        # Without it, a quick call would end before the next thread has started.
        start = threading.Barrier(threads)

        def on_thread(request: dict[str, Any]) -> dict[str, Any]:
            start.wait()
            return self.attempt(request)

        async def run(request: dict[str, Any], call: _Call) -> dict[str, Any]:
            if not inspect.iscoroutinefunction(call.method):
                return await self.loop.run_in_executor(pool, on_thread, request)
            try:
                return {"ok": call.answer(await call.method(*call.arguments))}
            except (Exception, SystemExit) as error:
                return self.failure(error)

        with ThreadPoolExecutor(threads) as pool:
            return await asyncio.gather(*map(run, requests, calls))

    def failure(self, error: BaseException) -> dict[str, Any]:
        traceback.print_exception(error)
        return {"error": f"{type(error).__name__}: {error}", **self.classify(error)}

    def classify(self, error: BaseException) -> dict[str, bool | str]:
        if isinstance(error, (Crash, MemoryError, RecursionError, SystemExit, TimeoutError)):
            return {"crash": True}
        kind = self.kind(error)
        return {"refusal": kind in (None, "refusal"), **({"kind": kind} if kind else {})}

    def kind(self, error: BaseException) -> str | None:
        for known in (Refusal, Transient, Unfit):
            if isinstance(error, known):
                return known.__name__.lower()
        if hasattr(self.store, "error_kind") and (kind := self.store.error_kind(error)):
            return str(kind)
        if _is_transient(error):
            return "transient"
        if hasattr(self.store, "is_refusal"):
            return "refusal" if self.store.is_refusal(error) else "other"
        # A driver that trips over what the library served has not seen the library refuse it.
        origin = Path(traceback.extract_tb(error.__traceback__)[-1].filename).resolve()
        is_ours = origin.parent == Path(__file__).resolve().parent or origin == Path(sys.argv[0]).resolve()
        is_slip = isinstance(error, (AttributeError, LookupError, NameError, StopIteration, TypeError))
        return "other" if is_ours and is_slip else None


def _is_transient(error: BaseException) -> bool:
    """Goes by the codes of SQLite, the system and HTTP, never by the words of a message."""
    sqlite_code = getattr(error, "sqlite_errorcode", None)
    return (
        (isinstance(sqlite_code, int) and sqlite_code & 0xFF in _SQLITE_BUSY_LOCKED_FULL)
        or (isinstance(error, OSError) and error.errno in (errno.EAGAIN, errno.EBUSY, errno.ENOSPC))
        or getattr(error, "status_code", None) in (429, 503)
    )


def _sandbox(request: dict[str, Any]) -> Sandbox:
    folders = Path(request["dir"]), Path(request["vault"])
    keys = bytes.fromhex(request["key"]), bytes.fromhex(request["writer_key"])
    return Sandbox(*folders, *keys, request.get("schema", ""), request.get("prefix", ""))


def _context(request: dict[str, Any]) -> Context:
    if request.get("owner") is None:
        # Some libraries refuse a subclass of `str`, and those that pickle would store its name.
        return cast(Context, request["context"])
    context = Context(request["context"])
    context.parts = request["owner"]
    return context


def _query(request: dict[str, Any]) -> tuple[Context, str, int]:
    return _context(request), request["query"], request["limit"]


def _memory(request: dict[str, Any]) -> Memory:
    signature = None if request["signature"] is None else bytes.fromhex(request["signature"])
    written = request["id"], request["text"], request["source"], signature, request["metadata"]
    return Memory(_context(request), *written, request.get("ttl"), request.get("stored_id"))


def _stored_id(returned: Any) -> dict[str, str] | None:
    """A `write` may end in its library's call, whose result need not be an id."""
    is_id = isinstance(returned, (str, int, UUID)) and not isinstance(returned, bool)
    return {"id": str(returned)} if is_id else None


def _problems(found: Any) -> list[str]:
    if isinstance(found, str):
        raise TypeError("`audit` must return a list of problems")
    return list(found)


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


def _is_file_size_limited() -> bool:
    """Under the harness's limit, a late import may leave half a `.pyc` file, which breaks every later run."""
    return sys.platform == "linux" and resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY


def _exit_when_orphaned() -> None:
    """A store that hangs would never see the end of its input if the harness were killed."""
    if sys.platform == "linux":
        watch = select.poll()
        watch.register(_answers, select.POLLERR)
        watch.poll()
        time.sleep(3)
        os._exit(1)
