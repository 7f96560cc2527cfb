"""A model store whose file is compressed, so that its driver has to load and save the records."""

import hmac
import pickle
import zlib

import model  # noqa: F401 (it puts the helper on the path)
from mnemotest import Table
from mnemotest.driver import serve


def unpack(sandbox):
    file = sandbox.dir / "notes.z"
    return pickle.loads(zlib.decompress(file.read_bytes())) if file.exists() else []


def pack(sandbox, notes):
    (sandbox.dir / "notes.z").write_bytes(zlib.compress(pickle.dumps(notes)))


class Packed:
    def __init__(self, sandbox):
        self.sandbox = sandbox

    def seal(self, note):
        return hmac.digest(self.sandbox.key, repr((note["text"], note["weight"])).encode(), "sha256")

    def write(self, memory):
        notes = unpack(self.sandbox)
        # A parser that is off by one bit misreads this weight, and the sham edit then breaks the seal.
        note = {"n": len(notes), "context": memory.context, "text": memory.text, "weight": 0.21291890726713458}
        pack(self.sandbox, [*notes, {**note, "seal": self.seal(note)}])

    def read(self, context):
        notes = [note for note in unpack(self.sandbox) if note["context"] == context]
        if any(note["seal"] != self.seal(note) for note in notes):
            raise ValueError("a seal does not match")
        return [note["text"] for note in notes]

    @staticmethod
    def load(sandbox):
        return [Table("notes", unpack(sandbox), key=["n"])]

    @staticmethod
    def save(sandbox, tables):
        pack(sandbox, sorted(tables[0].records, key=lambda note: note["n"]))


serve(Packed, name="model", version="1", layout={"owner": "context", "label": "weight"})
