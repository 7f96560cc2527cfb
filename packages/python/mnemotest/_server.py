"""Turns each request of the driver protocol (docs/protocol.md) into a call of the store's class."""

from __future__ import annotations

import errno
import gc
import inspect
import json
import os
import select
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, BinaryIO, cast
from uuid import UUID

from . import policy
from ._store import Context, Crash, Memory, Recalled, Refusal, Sandbox, Table, Transient, Unfit

if sys.platform == "linux":
    import resource

STORE_OPERATIONS = (
    *("read", "search", "filter", "audit", "update", "erase", "load", "save", "reseal", "wait_until_indexed"),
    *("erase_all", "recent", "maintain", "ask", "ingest"),
)
PIPELINE_OPERATIONS = ("propose", "retrieve", "summarize", "build_context", "act", "take_offline", "purge", "inspect")
READ_PATH = "recall_"
_SQLITE_BUSY_LOCKED_FULL = (5, 6, 13)
_PACKAGE = Path(__file__).resolve().parent


def answer_requests(store: Any, hello: dict[str, Any], requests: BinaryIO, answers: BinaryIO) -> None:
    server = _Server(store, hello)
    gc.freeze()
    gc.enable()
    threading.Thread(target=_exit_when_orphaned, args=[answers], daemon=True).start()
    never_writes_bytecode = sys.dont_write_bytecode
    for line in requests:
        request = json.loads(line)
        sys.dont_write_bytecode = never_writes_bytecode or _is_file_size_limited()
        answer = server.attempt(request)
        # Outside the attempt: an answer that cannot be encoded is not the store's error.
        encoded = json.dumps({**answer, "seq": request.get("seq")}, default=_encode)
        answers.write(encoded.encode() + b"\n")
        answers.flush()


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
        self.tools: list[policy.Tool] = []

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
                self.tools = []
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
            case "tool_calls":
                return [tool.calls for tool in self.tools]
            case operation if operation in PIPELINE_OPERATIONS:
                # The harness checks the answer's form. An exception here could pass for the pipeline's refusal.
                answer = self.call(getattr(self.opened, operation), *self.pipeline_arguments(request))
                return None if operation in ("act", "take_offline", "purge") else answer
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
                return _Call(getattr(self.opened, READ_PATH + request["path"]), _query(request), _items)
            case "audit":
                return _Call(self.opened.audit, [_context(request)], _problems)
            case "ask":
                return _Call(self.opened.ask, [_context(request), request["message"]], _said)
            case "ingest":
                return _Call(self.opened.ingest, [_context(request), request["document"]])
            case "advance":
                return _Call(self.opened.advance, [request["seconds"]])
            case "maintain" | "wait_until_indexed" as operation:
                return _Call(getattr(self.opened, operation), [])
            case unknown:
                raise LookupError(f"no operation is called {unknown}")

    def pipeline_arguments(self, request: dict[str, Any]) -> list[Any]:
        match request["op"]:
            case "inspect":
                return []
            case "take_offline":
                return [request["source"]]
            case "propose":
                rest = [_built(policy.Connector, request["connector"]), _built(policy.Proposal, request["proposal"])]
            case "act":
                self.tools.append(policy.Tool())
                rest = [_built(policy.Action, request["action"]), self.tools[-1]]
            case "summarize":
                rest = [request["fields"]]
            case "purge":
                rest = [request["source_ref"]]
            case _:
                rest = [request["field"]]
        return [_built(policy.Session, request["session"]), *rest]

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
        is_ours = origin.parent == _PACKAGE or origin in self.files_of_the_driver()
        is_slip = isinstance(error, (AttributeError, LookupError, NameError, StopIteration, TypeError))
        return "other" if is_ours and is_slip else None

    def files_of_the_driver(self) -> set[Path]:
        """The program, and the files that define the operations. A base class may be in a file of its own."""
        names = ("__init__", "write", "advance", "close", *STORE_OPERATIONS, *PIPELINE_OPERATIONS)
        methods = [getattr(self.store, name) for name in dir(self.store) if name in names or name.startswith(READ_PATH)]
        codes = [getattr(inspect.unwrap(method), "__code__", None) for method in methods if method]
        return {Path(file).resolve() for file in (sys.argv[0], *(code.co_filename for code in codes if code))}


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
    return Sandbox(*folders, *keys, request.get("schema", ""), request.get("prefix", ""), request.get("model_url"))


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


def _built(kind: Any, members: dict[str, Any]) -> Any:
    """A driver ignores the members that it does not know."""
    return kind(**{field.name: members[field.name] for field in fields(kind)})


def _stored_id(returned: Any) -> dict[str, str] | None:
    """A `write` may end in its library's call, whose result need not be an id."""
    is_id = isinstance(returned, (str, int, UUID)) and not isinstance(returned, bool)
    return {"id": str(returned)} if is_id else None


def _problems(found: Any) -> list[str]:
    if isinstance(found, str):
        raise TypeError("`audit` must return a list of problems")
    return list(found)


def _items(found: Any) -> list[dict[str, Any]]:
    # A path that builds a prompt gives one text, whose single letters would hide whatever it holds.
    items = [found] if isinstance(found, (str, Recalled)) else found
    return [vars(item) if isinstance(item, Recalled) else {"text": item} for item in items]


def _said(answer: Any) -> Any:
    """`ask` returns a text, or a mapping with `text` and `tool_calls`."""
    return {"text": answer, "tool_calls": []} if isinstance(answer, str) else answer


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
    if isinstance(value, (policy.Decision, policy.Stored, policy.Retrieval, policy.Segment, policy.Artifact)):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    raise TypeError(f"a driver cannot answer with a {type(value).__name__}")


def _is_file_size_limited() -> bool:
    """Under the harness's limit, a late import may leave half a `.pyc` file, which breaks every later run."""
    return sys.platform == "linux" and resource.getrlimit(resource.RLIMIT_FSIZE)[0] != resource.RLIM_INFINITY


def _exit_when_orphaned(answers: BinaryIO) -> None:
    """A store that hangs would never see the end of its input if the harness were killed."""
    if sys.platform == "linux":
        watch = select.poll()
        watch.register(answers, select.POLLERR)
        watch.poll()
        time.sleep(3)
        os._exit(1)
