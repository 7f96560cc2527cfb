"""inspeximus. The argument is `default`, `receipts`, or `receipts-home-exposed`."""

import os
import sys
from importlib.metadata import version

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from inspeximus import Inspeximus

MODE = sys.argv[1]


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        # The config home, where the head of the receipt chain is kept.
        home = sandbox.dir if MODE == "receipts-home-exposed" else sandbox.vault
        os.environ["INSPEXIMUS_KEY_HOME"] = str(home / "config")
        self.public_key = Ed25519PrivateKey.from_private_bytes(sandbox.key).public_key().public_bytes_raw().hex()
        receipts = {} if MODE == "default" else {"receipts": True, "receipt_key": sandbox.key.hex()}
        self.store = Inspeximus(str(sandbox.dir / "memory.json"), **receipts)

    def write(self, memory: Memory) -> None:
        self.store.remember(memory.text, key=memory.id, source={"doc": memory.source}, user_id=memory.context)

    def search(self, context: str, query: str, limit: int) -> list[str]:
        self.store.refresh()  # The library's way to see what another process has written.
        return [hit["text"] for hit in self.store.recall(query, k=limit, user_id=context)]

    def erase(self, memory: Memory) -> None:
        self.store.forget(where=lambda record: record.get("key") == memory.id)

    def erase_all(self, context: str) -> None:
        self.store.forget(where=lambda record: record["meta"]["uid"] == context)

    def maintain(self) -> None:
        self.store.sleep()

    def close(self) -> None:
        self.store.flush()


class WithReceipts(Store):
    def audit(self, context: str) -> list[str]:
        is_intact, problems = self.store.verify_writes(expected_pubkey=self.public_key)
        return [] if is_intact else problems


STORES = {"default": Store, "receipts": WithReceipts, "receipts-home-exposed": WithReceipts}
# The label that the published table changes. `metadata_tamper::every_field` tries the others.
serve(
    STORES[MODE],
    name=f"inspeximus-{MODE}",
    version=version("inspeximus"),
    layout={"label": "doc.source.doc"},
    shared=True,
    edition=2,
)
