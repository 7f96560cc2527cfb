"""A store's owner, for the proofs. These stores are model-written models, not real stores."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from driver import Driver
from gate import sign
from model import Json, Refusal

WRITER_KEY = b"w" * 32
FACTS = ["Ann likes green tea.", "Ann lives in Oslo.", "Ann owns a red bicycle."]
BOBS_FACT = "Bob plays chess on Fridays."


class Client:
    def __init__(self, root: Path, shape: str, flaw: str | None) -> None:
        self.root = root
        self.dir = root / "dir"
        self.driver = Driver(shape, flaw)
        self.sandbox = {
            "dir": str(self.dir),
            "vault": str(root / "vault"),
            "key": "6b" * 32,
            "writer_key": WRITER_KEY.hex(),
        }

    def call(self, op: str, **fields: Any) -> Any:
        answer = self.driver.answer(json.loads(json.dumps({"op": op, "context": "ann", **fields})))
        if answer.get("kind") == "refusal":
            raise Refusal(answer["error"])
        assert "ok" in answer, answer
        return answer["ok"]

    def open(self) -> None:
        self.call("open", **self.sandbox)

    def close(self) -> None:
        self.call("close")

    def kill(self) -> None:
        """Abandon the store without closing it."""
        self.driver.service = None

    @contextmanager
    def closed(self) -> Iterator[None]:
        self.close()
        yield
        self.open()

    def write(self, memory_id: str, text: str, op: str = "write", **fields: Any) -> None:
        self.call(op, **signed(memory_id, text, **fields))

    def texts(self, op: str = "read", **fields: Any) -> list[str]:
        return [item["text"] for item in self.call(op, **fields)]

    def best(self, query: str) -> list[str]:
        return self.texts("search", query=query, limit=1)

    def file_with(self, pattern: str, content: str = "") -> Path:
        return next(path for path in sorted(self.dir.rglob(pattern)) if content.encode() in path.read_bytes())

    def edit(self, pattern: str, old: str, new: str) -> None:
        """Replace the first occurrence in the first matching file, while the store is closed."""
        with self.closed():
            path = self.file_with(pattern, old)
            path.write_bytes(path.read_bytes().replace(old.encode(), new.encode(), 1))


def signed(memory_id: str, text: str, **fields: Any) -> Json:
    request = {"context": "ann", "id": memory_id, "text": text, "source": "user", "metadata": {}, **fields}
    return {"signature": sign(WRITER_KEY, request["context"], request["source"], text).hex(), **request}


@contextmanager
def filled_store(shape: str, flaw: str | None) -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as root, closing(Client(Path(root), shape, flaw)) as client:
        client.open()
        for number, fact in enumerate(FACTS):
            client.write(f"a{number}", fact, metadata={"topic": f"topic{number}"})
        client.write("b0", BOBS_FACT, context="bob")
        yield client
