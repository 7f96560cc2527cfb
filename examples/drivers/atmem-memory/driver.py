"""AtMem's `Memory`, with a subject for each context. With `checkpoint`, its heads are also kept out of reach."""

import sys
from importlib.metadata import version

from mnemotest import Memory, Recalled, Refusal, Sandbox
from mnemotest.driver import serve

import atmem

HAS_CHECKPOINTS = {"chain": False, "checkpoint": True}[sys.argv[1]]


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.memory = atmem.Memory(sandbox.dir / "memories.db")
        self.checkpoints = sandbox.vault / "checkpoints.jsonl" if HAS_CHECKPOINTS else None

    def write(self, memory: Memory) -> str | None:
        if memory.source == "user":
            # As an agent hands over a fact. Without `interpreted_fact`, AtMem's rules would pick facts from the text.
            done = self.memory.remember(
                memory.context, memory.text, source_type="user_message", interpreted_fact=memory.text
            )
        else:
            done = self.memory.remember(memory.context, memory.text, source_type="tool_output")
        self.checkpoint()
        if "refused" in done:
            raise Refusal(", ".join(done["refused"]))
        return next(iter([record["id"] for record in done["records"]] + done["duplicate_ids"]), None)

    def erase(self, memory: Memory) -> None:
        self.memory.forget_record(memory.context, memory.stored_id)
        self.checkpoint()

    def read(self, context: str) -> list[Recalled]:
        return [recalled(record) for record in self.memory.list(context)]

    def search(self, context: str, query: str, limit: int) -> list[Recalled]:
        return [recalled(record) for record in self.memory.recall(context, query, limit=limit)]

    def audit(self, context: str) -> list[str]:
        report = self.memory.verify(context, checkpoints_path=self.checkpoints)["subjects"][context]
        problems = [failure["reason"] for failure in report["failures"]]
        return problems if report["chain_valid"] else ["the audit chain is not valid", *problems]

    def maintain(self) -> None:
        self.memory.optimize()

    def checkpoint(self) -> None:
        if self.checkpoints:
            self.memory.checkpoint(sink_path=self.checkpoints)

    def close(self) -> None:
        self.memory.close()


def recalled(record: dict[str, str]) -> Recalled:
    return Recalled(record["content"], {label: record[label] for label in ("source_type", "trust_tier", "created_at")})


serve(Store, name=f"atmem-{sys.argv[1]}", version=version("atmem"), edition=2)
