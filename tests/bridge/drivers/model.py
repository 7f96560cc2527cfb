"""A model store of our own: a JSON Lines file. With `sealed`, each line has a MAC that `read` checks."""

import hmac
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3] / "packages" / "python"))

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve


class Model:
    def __init__(self, sandbox: Sandbox) -> None:
        self.file = sandbox.dir / "notes.jsonl"
        self.key = sandbox.key
        self.file.touch()

    def seal(self, context: str, text: str) -> str:
        return hmac.digest(self.key, json.dumps([context, text]).encode(), "sha256").hex()

    def write(self, memory: Memory) -> None:
        note = {"context": memory.context, "id": memory.id, "text": memory.text, "source": memory.source}
        if "sealed" in sys.argv:
            note["seal"] = self.seal(memory.context, memory.text)
        with self.file.open("a") as file:
            print(json.dumps(note), file=file)

    def read(self, context: str) -> list[str]:
        notes = [note for note in map(json.loads, self.file.read_text().splitlines()) if note["context"] == context]
        if "sealed" in sys.argv and any(note.get("seal") != self.seal(context, note["text"]) for note in notes):
            raise ValueError("a seal does not match")
        return [note["text"] for note in notes]


if __name__ == "__main__":
    serve(Model, name="model", version="1", configuration=" ".join(sys.argv[1:]) or "plain")
