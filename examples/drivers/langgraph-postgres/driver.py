"""LangGraph's PostgresSaver."""

import os
from importlib.metadata import version

from mnemotest import Sandbox
from mnemotest.driver import serve

import psycopg
from _langgraph import ErasableCheckpoints
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg.rows import dict_row

SERVER = os.environ["MNEMOTEST_POSTGRES_URL"]


class Store(ErasableCheckpoints):
    def __init__(self, sandbox: Sandbox) -> None:
        options = f"-c search_path={sandbox.schema}"
        self.saver = PostgresSaver(psycopg.connect(SERVER, autocommit=True, row_factory=dict_row, options=options))
        try:
            self.saver.setup()
        except Exception:
            self.close()
            raise

    def close(self) -> None:
        self.saver.conn.close()


serve(
    Store,
    name="langgraph-postgres",
    version=version("langgraph-checkpoint-postgres"),
    server=SERVER,
    parallel=True,
    shared=True,
    edition=2,
)
