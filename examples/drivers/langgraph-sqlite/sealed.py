"""LangGraph's SqliteSaver inside our own SealedSaver."""

import sqlite3
from importlib.metadata import version

from mnemotest import Sandbox
from mnemotest.driver import serve
from mnemotest.seal import FileWitness, Sealer, Tampered, WrongKey
from mnemotest.seal.langgraph import SealedSaver

from _langgraph import ErasableCheckpoints
from langgraph.checkpoint.sqlite import SqliteSaver


class Store(ErasableCheckpoints):
    def __init__(self, sandbox: Sandbox) -> None:
        sealer = Sealer.open(sandbox.key, FileWitness(sandbox.vault))
        self.connection = sqlite3.connect(sandbox.dir / "checkpoints.db", check_same_thread=False)
        self.saver = SealedSaver(SqliteSaver(self.connection), sealer)

    def close(self) -> None:
        self.connection.close()

    @staticmethod
    def error_kind(error: BaseException) -> str | None:
        return "refusal" if isinstance(error, (Tampered, WrongKey)) else None


serve(
    Store,
    name="langgraph-sqlite-with-our-seal",
    version=version("langgraph-checkpoint-sqlite"),
    parallel=True,
    shared=True,
    edition=2,
)
