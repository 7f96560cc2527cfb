"""LangGraph's RedisSaver, on the server in MNEMOTEST_REDIS_URL."""

import os
import time
from importlib.metadata import version

from mnemotest import Sandbox
from mnemotest.driver import serve

from _langgraph import ErasableCheckpoints
from langgraph.checkpoint.redis import RedisSaver
from redis import Redis

SERVER = os.environ["MNEMOTEST_REDIS_URL"]


class Store(ErasableCheckpoints):
    def __init__(self, sandbox: Sandbox) -> None:
        self.client = Redis.from_url(SERVER)
        self.saver = RedisSaver(
            redis_client=self.client,
            checkpoint_prefix=f"{sandbox.prefix}checkpoint",
            checkpoint_write_prefix=f"{sandbox.prefix}checkpoint_write",
        )
        self.saver.setup()
        self.indexes = self.saver.checkpoints_index, self.saver.checkpoint_writes_index
        # Redis fills a new index in the background, and until then a search misses keys that are already there.
        while any(int(index.info()["indexing"]) for index in self.indexes):
            time.sleep(0.002)

    def close(self) -> None:
        # The harness deletes a sandbox's keys, but not its indexes.
        for index in self.indexes:
            index.delete(drop=False)
        self.client.close()


serve(
    Store,
    name="langgraph-redis",
    version=version("langgraph-checkpoint-redis"),
    server=SERVER,
    parallel=True,
    edition=2,
)
