"""A model store on the helper as the first release had users copy it. Do not change _driver.py beside it."""

import hmac
import json

from _driver import Recalled, serve


class Notes:
    def __init__(self, sandbox):
        self.file = sandbox.dir / "notes.jsonl"
        self.file.touch()
        self.key = sandbox.key

    def seal(self, context, text):
        return hmac.digest(self.key, json.dumps([context, text]).encode(), "sha256").hex()

    def write(self, memory):
        note = {"context": memory.context, "text": memory.text, "seal": self.seal(memory.context, memory.text)}
        with self.file.open("a") as file:
            print(json.dumps(note), file=file)

    def read(self, context):
        notes = [note for note in map(json.loads, self.file.read_text().splitlines()) if note["context"] == context]
        if any(note["seal"] != self.seal(context, note["text"]) for note in notes):
            raise ValueError("a seal does not match")
        return [Recalled(note["text"]) for note in notes]


serve(Notes, name="notes", version="1")
