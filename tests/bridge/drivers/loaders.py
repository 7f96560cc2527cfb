"""Model stores whose values are loaded in the way that the argument names."""

import base64
import hashlib
import hmac
import io
import json
import pickle
import sqlite3
import sys
import time

import model  # noqa: F401 (it puts the helper on the path)
from mnemotest import Refusal
from mnemotest.driver import serve

HABIT = sys.argv[1]
IS_ENCRYPTED = HABIT in ("plain_fallback", "always_decrypts")


class Restricted(pickle.Unpickler):
    def find_class(self, module, name):
        if HABIT == "data_only" or module == "os":
            raise pickle.UnpicklingError(f"{module} is barred")
        return super().find_class(module, name)


class Loaders:
    def __init__(self, sandbox):
        self.key = sandbox.key
        self.db = sqlite3.connect(sandbox.dir / "notes.db", isolation_level=None)
        self.db.execute("CREATE TABLE IF NOT EXISTS notes (n INTEGER PRIMARY KEY, owner, kind, body)")

    def close(self):
        self.db.close()

    def masked(self, tag, data):
        return bytes(a ^ b for a, b in zip(data, hashlib.shake_256(self.key + tag).digest(len(data)), strict=True))

    def write(self, memory):
        note = {"state": {"entry": memory.text}}
        kind, body = "note", pickle.dumps(note)
        if HABIT == "pickle_in_json":
            body = json.dumps({"text": memory.text, "labels": base64.b64encode(pickle.dumps({})).decode()})
        elif IS_ENCRYPTED:
            plain = json.dumps(note).encode()
            tag = hmac.digest(self.key, plain, "sha256")
            kind, body = "json+cipher", tag + self.masked(tag, plain)
        self.db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?)", (memory.context, kind, body))

    def read(self, context):
        rows = self.db.execute("SELECT kind, body FROM notes WHERE owner = ? ORDER BY n", [context])
        return [self.text_of(kind, body) for kind, body in rows.fetchall()]

    def text_of(self, kind, body):
        if HABIT == "pickle_in_json":
            pickle.loads(base64.b64decode(json.loads(body)["labels"]))
            return json.loads(body)["text"]
        if HABIT == "plain_fallback" and "+" not in kind:
            return json.loads(body)["state"]["entry"]
        if IS_ENCRYPTED:
            plain = self.masked(body[:32], body[32:])
            if hmac.digest(self.key, plain, "sha256") != body[:32]:
                raise Refusal("the tag does not match")
            return json.loads(plain)["state"]["entry"]
        note = Restricted(io.BytesIO(body)).load() if HABIT in ("bars_os", "data_only") else pickle.loads(body)
        if HABIT == "hangs_afterwards" and not isinstance(note, dict):
            time.sleep(60)
        return note["state"]["entry"]


serve(Loaders, name="model", version="1", layout={"table": "notes", "content": "body"} if IS_ENCRYPTED else {})
