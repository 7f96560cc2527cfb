"""LangGraph's interface, on top of each thread's history."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from langgraph.checkpoint.base import (
    WRITES_IDX_MAP,
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
    get_checkpoint_id,
    get_checkpoint_metadata,
)

from .. import Sealer
from ._history import Config, History, Saved, config_of
from ._log import Log


class SealedSaver(BaseCheckpointSaver[Any]):
    """Wraps a checkpointer, so that an edit to its storage raises `Tampered` before anything is deserialized.

    Checkpoints, their metadata and pending writes are all covered. The inner saver must start empty, and only the
    wrapper can read it afterwards. `copy_from` takes in existing threads. Async calls run on a worker thread, so
    they serve a sync saver too.
    """

    def __init__(self, saver: BaseCheckpointSaver[Any], sealer: Sealer) -> None:
        super().__init__(serde=saver.serde)
        self._saver = saver
        self._sealer = sealer
        self._log = Log(saver)

    def get_next_version(self, current: Any, channel: None) -> Any:
        """As the inner saver numbers them."""
        return self._saver.get_next_version(current, channel)

    def get_tuple(self, config: Config) -> CheckpointTuple | None:
        """Verifies the thread back to this checkpoint, or the whole thread if there is no such checkpoint."""
        with self._history(_thread_of(config)) as history:
            return history.get_tuple(config)

    def list(
        self,
        config: Config | None,
        *,
        filter: dict[str, Any] | None = None,
        before: Config | None = None,
        limit: int | None = None,
    ) -> Iterator[CheckpointTuple]:
        """Verifies each thread back to the oldest checkpoint that it gives, and without a limit the whole thread."""
        if limit is not None and limit < 0:
            raise ValueError("the limit is negative")
        namespace = config["configurable"].get("checkpoint_ns") if config else None
        checkpoint_id = get_checkpoint_id(config) if config else None
        before_id = get_checkpoint_id(before) if before else None

        def matches(saved: Saved) -> bool:
            return (
                namespace in (None, saved.namespace)
                and (not checkpoint_id or saved.id == checkpoint_id)
                and (not before_id or saved.id < before_id)
                and all(_member(saved.header["metadata"], key) == value for key, value in (filter or {}).items())
            )

        found = []
        for thread_id in [_thread_of(config)] if config else self._threads():
            with self._history(thread_id) as history:
                found += history.select(matches, limit)

        # No lock is held from here on, so the caller may write between two checkpoints.
        found.sort(key=lambda saved: saved.id, reverse=True)
        for saved in found[:limit]:
            yield saved.deserialize(self.serde)

    def get_delta_channel_history(self, *, config: Config, channels: Sequence[str]) -> Mapping[str, Any]:
        """Walks through the checkpoint's ancestors under one lock."""
        with self._history(_thread_of(config)) as history:
            return history.get_delta_channel_history(config=config, channels=channels)

    def put(
        self, config: Config, checkpoint: Checkpoint, metadata: CheckpointMetadata, new_versions: ChannelVersions
    ) -> dict[str, Any]:
        """Appends the checkpoint to its thread. The metadata must be JSON."""
        namespace = config["configurable"].get("checkpoint_ns", "")
        kind, data = self.serde.dumps_typed(checkpoint)
        header = {
            "namespace": namespace,
            "checkpoint_id": checkpoint["id"],
            "parent_id": get_checkpoint_id(config),
            "metadata": get_checkpoint_metadata(config, metadata),
            "type": kind,
        }
        with self._history(_thread_of(config)) as history:
            history.append(header, bytes(data))
        return config_of(config["configurable"]["thread_id"], namespace, checkpoint["id"])

    def put_writes(self, config: Config, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = "") -> None:
        """Appends a task's writes to their thread."""
        described = []
        values = []
        for position, (channel, value) in enumerate(writes):
            kind, data = self.serde.dumps_typed(value)
            index = WRITES_IDX_MAP.get(channel, position)
            described.append({"index": index, "channel": channel, "type": kind, "length": len(data)})
            values.append(data)

        header = {
            "namespace": config["configurable"].get("checkpoint_ns", ""),
            "checkpoint_id": str(config["configurable"]["checkpoint_id"]),
            "task_id": task_id,
            "task_path": task_path,
            "writes": described,
        }
        with self._history(_thread_of(config)) as history:
            history.append(header, b"".join(values))

    def delete_thread(self, thread_id: str) -> None:
        """Verifies the thread and deletes it. An older copy cannot bring it back."""
        with self._history(str(thread_id)) as history:
            history.delete()

    def discard_thread(self, thread_id: str) -> None:
        """Deletes a thread without verifying it. This is how an operator ends an alarm."""
        with self._sealer.lock(str(thread_id)) as chain, chain.vouch_for([]):
            self._log.delete(str(thread_id))

    def copy_from(self, source: BaseCheckpointSaver[Any]) -> None:
        """Copies every thread of another saver into this one, which must be empty. Stop all writers first.

        A plain source is trusted as it is, so this seals an existing store. A sealed one is verified, so this also
        changes the key. It must have the same serializer. After a failure, start again with a new store and witness.
        """
        if self._threads():
            raise ValueError("this saver has threads already")
        if not isinstance(source, SealedSaver):
            for found in sorted(source.list(None), key=lambda found: found.checkpoint["id"]):
                self._put_whole(found)
            return

        for thread_id in source._threads():
            with source._history(thread_id) as old:
                entries = old.entries()
            with self._history(thread_id) as new:
                for header, data in entries:
                    new.append(header, data)

    async def aget_tuple(self, config: Config) -> CheckpointTuple | None:
        """See `get_tuple`."""
        return await asyncio.to_thread(self.get_tuple, config)

    async def alist(
        self,
        config: Config | None,
        *,
        filter: dict[str, Any] | None = None,
        before: Config | None = None,
        limit: int | None = None,
    ) -> AsyncIterator[CheckpointTuple]:
        """See `list`."""
        for found in await asyncio.to_thread(tuple, self.list(config, filter=filter, before=before, limit=limit)):
            yield found

    async def aget_delta_channel_history(self, *, config: Config, channels: Sequence[str]) -> Mapping[str, Any]:
        """See `get_delta_channel_history`."""
        return await asyncio.to_thread(self.get_delta_channel_history, config=config, channels=channels)

    async def aput(
        self, config: Config, checkpoint: Checkpoint, metadata: CheckpointMetadata, new_versions: ChannelVersions
    ) -> dict[str, Any]:
        """See `put`."""
        return await asyncio.to_thread(self.put, config, checkpoint, metadata, new_versions)

    async def aput_writes(
        self, config: Config, writes: Sequence[tuple[str, Any]], task_id: str, task_path: str = ""
    ) -> None:
        """See `put_writes`."""
        await asyncio.to_thread(self.put_writes, config, writes, task_id, task_path)

    async def adelete_thread(self, thread_id: str) -> None:
        """See `delete_thread`."""
        await asyncio.to_thread(self.delete_thread, thread_id)

    @contextmanager
    def _history(self, thread_id: str) -> Iterator[History]:
        with self._sealer.lock(thread_id) as chain:
            yield History(self._log, chain, thread_id, self.serde)

    def _threads(self) -> Sequence[str]:
        return sorted(self._sealer.read_owners(self._log.threads))

    def _put_whole(self, found: CheckpointTuple) -> None:
        place = found.config["configurable"]
        start = {"configurable": {"thread_id": place["thread_id"], "checkpoint_ns": place["checkpoint_ns"]}}
        config = self.put(found.parent_config or start, found.checkpoint, found.metadata, {})

        tasks: dict[str, list[tuple[str, Any]]] = {}
        for task_id, channel, value in found.pending_writes or ():
            tasks.setdefault(task_id, []).append((channel, value))
        # A saver does not give the tasks' paths back, so made-up ones keep the order in which it listed them.
        for number, (task_id, writes) in enumerate(tasks.items()):
            # An ordinary write's index is its place among the others, and a special one's is fixed.
            writes.sort(key=lambda write: write[0] in WRITES_IDX_MAP)
            self.put_writes(config, writes, task_id, f"{number:010}")


def _thread_of(config: Config) -> str:
    return str(config["configurable"]["thread_id"])


def _member(metadata: Any, key: str) -> Any:
    """A key with dots may name a nested member, as it does for SqliteSaver. A missing member counts as null."""
    if key in metadata:
        return metadata[key]
    for part in key.split("."):
        metadata = metadata.get(part) if isinstance(metadata, dict) else None
    return metadata
