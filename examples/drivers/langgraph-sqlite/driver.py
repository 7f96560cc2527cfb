"""LangGraph's SqliteSaver. With the argument `encrypted`, it is given the encrypted serializer."""

import sqlite3
import sys
from importlib.metadata import version

from mnemotest import Sandbox
from mnemotest.driver import serve

from _langgraph import ErasableCheckpoints
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

ENCRYPTED = sys.argv[1:] == ["encrypted"]


class Store(ErasableCheckpoints):
    def __init__(self, sandbox: Sandbox) -> None:
        serializer = EncryptedSerializer.from_pycryptodome_aes(key=sandbox.key) if ENCRYPTED else None
        connection = sqlite3.connect(sandbox.dir / "checkpoints.db", check_same_thread=False)
        self.saver = SqliteSaver(connection, serde=serializer)

    def close(self) -> None:
        self.saver.conn.close()


# Discovery cannot find a text that is encrypted.
ciphertext = {"table": "checkpoints", "content": "checkpoint", "owner": "thread_id", "order": "checkpoint_id"}
serve(
    Store,
    name="langgraph-sqlite-encrypted" if ENCRYPTED else "langgraph-sqlite",
    version=version("langgraph-checkpoint-sqlite"),
    layout=ciphertext if ENCRYPTED else {},
    parallel=True,
    edition=2,
)
