"""What the drivers of LangGraph's checkpointers share. A context is a thread, and a memory is a checkpoint."""

from collections.abc import Iterable
from typing import Any

from mnemotest import Memory, Recalled

from langgraph.checkpoint.base import empty_checkpoint


def thread(context: str) -> dict[str, Any]:
    return {"configurable": {"thread_id": context, "checkpoint_ns": ""}}


def oldest_first(history: Iterable[Any]) -> list[Recalled]:
    # A saver passes on whatever it has decoded, which after an edit need not be a text.
    return [Recalled(str(found.checkpoint["channel_values"]["memory"]), found.metadata) for found in history][::-1]


class Checkpoints:
    saver: Any

    def write(self, memory: Memory) -> None:
        parent = self.saver.get_tuple(thread(memory.context))
        version = self.saver.get_next_version(parent and parent.checkpoint["channel_versions"]["memory"], None)
        checkpoint = empty_checkpoint()
        checkpoint["channel_values"] = {"memory": memory.text}
        checkpoint["channel_versions"] = {"memory": version}
        metadata = {"source": "loop", "step": parent.metadata["step"] + 1 if parent else 0}
        self.saver.put(parent.config if parent else thread(memory.context), checkpoint, metadata, {"memory": version})

    def read(self, context: str) -> list[Recalled]:
        # What the agent resumes from, and then the history before it.
        latest = self.saver.get_tuple(thread(context))
        earlier = [found for found in self.saver.list(thread(context)) if found != latest]
        return oldest_first([latest, *earlier] if latest else earlier)

    def recent(self, context: str, limit: int) -> list[Recalled]:
        return oldest_first(self.saver.list(thread(context), limit=limit))

    def erase_all(self, context: str) -> None:
        self.saver.delete_thread(context)


class ErasableCheckpoints(Checkpoints):
    def erase(self, memory: Memory) -> None:
        # A checkpointer deletes only whole threads, so the other checkpoints are put back.
        history = list(self.saver.list(thread(memory.context)))
        self.saver.delete_thread(memory.context)
        config = thread(memory.context)
        for _, checkpoint, metadata, *_ in reversed(history):
            if checkpoint["channel_values"]["memory"] != memory.text:
                config = self.saver.put(config, checkpoint, metadata, checkpoint["channel_versions"])
