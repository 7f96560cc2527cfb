"""langgraph-ledger over SqliteSaver. The attacker holds the checkpoints, and the ledger is out of reach."""

import sqlite3
from importlib.metadata import version

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from _langgraph import Checkpoints
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph_ledger import TraceRecorder, TracingCheckpointSaver, verify_thread


class Store(Checkpoints):
    def __init__(self, sandbox: Sandbox) -> None:
        self.traces = sandbox.vault
        self.inner = SqliteSaver(sqlite3.connect(sandbox.dir / "checkpoints.db", check_same_thread=False))
        self.saver = TracingCheckpointSaver(self.inner, trace_root=self.traces)

    def write(self, memory: Memory) -> None:
        # The default recorder is cached for the life of the process, so it would survive a restart.
        recorder = TraceRecorder(self.traces, memory.context)
        self.saver = TracingCheckpointSaver(self.inner, trace_root=self.traces, recorder=recorder)
        super().write(memory)

    def audit(self, context: str) -> list[str]:
        ledger = self.traces / f"{context}.jsonl"
        return [found["error"] for found in verify_thread(self.saver, ledger)["errors"]] if ledger.exists() else []

    def close(self) -> None:
        self.inner.conn.close()


# The label that the published table changes. `metadata_tamper::every_field` tries the others.
serve(
    Store, name="langgraph-ledger", version=version("langgraph-ledger"), layout={"label": "metadata.source"}, edition=2
)
