"""What every storage shape provides. These stores are model-written models, not real stores."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator

from model import Memory, Sandbox
from ranking import similarity, word_counts
from vault import Vault


class Store(ABC):
    """Verifies data as it is loaded, and serves only that verified copy."""

    def __init__(self, sandbox: Sandbox, flaw: str | None) -> None:
        os.makedirs(sandbox.dir, exist_ok=True)
        self.dir = sandbox.dir
        self.flaw = flaw
        self.vault = Vault(sandbox)
        self.loaded: dict[str, dict[str, Memory]] = {}

    @abstractmethod
    def load(self, context: str) -> dict[str, Memory]:
        """Read and verify the context's memories, oldest first."""

    @abstractmethod
    def put(self, memory: Memory) -> None:
        """Add or replace a memory, in a context that is loaded."""

    @abstractmethod
    def remove(self, memory: Memory) -> None:
        """Remove a memory, from a context that is loaded."""

    def memories(self, context: str) -> dict[str, Memory]:
        if context not in self.loaded:
            self.loaded[context] = self.load(context)
        return self.loaded[context]

    def forget(self) -> None:
        """Drop what is loaded, because a failed write leaves it open which version is stored."""
        self.loaded.clear()

    def audit(self, context: str) -> None:
        self.loaded.pop(context, None)
        self.memories(context)

    def scores(self, context: str, query: str) -> list[tuple[float, Memory]]:
        wanted = word_counts(query)
        return [(similarity(wanted, word_counts(memory.text)), memory) for memory in self.memories(context).values()]

    def newest_first(self, context: str) -> Iterator[Memory]:
        return reversed(self.memories(context).values())

    def prompt(self, context: str) -> list[str]:
        raise NotImplementedError("this shape builds no prompt")

    def maintain(self, now_ms: int) -> None:
        raise NotImplementedError("this shape has no maintenance")

    def close(self) -> None:
        self.loaded.clear()
