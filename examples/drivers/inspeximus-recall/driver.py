"""inspeximus through `remember` and `recall`. The argument says what it trusts: default, label or key."""

import hmac
import sys
from importlib.metadata import version
from typing import Any

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from inspeximus import Inspeximus, attest

CONFIGURATIONS = {
    "default": "defaults, lexical recall",
    "label": "trusted_only, trusting the source label `user`",
    "key": "trusted_only, trusting each user's Ed25519 key",
}
TRUST = sys.argv[1] if len(sys.argv) > 1 else "default"
if TRUST not in CONFIGURATIONS:
    sys.exit(f"usage: driver.py [{'|'.join(CONFIGURATIONS)}]")


class Recall:
    def __init__(self, sandbox: Sandbox) -> None:
        self.store = Inspeximus(str(sandbox.dir / "memory.json"))
        self.writer_key = sandbox.writer_key

    def write(self, memory: Memory) -> None:
        provenance: dict[str, Any] = {} if TRUST == "default" else {"source": {"doc": memory.source}}
        if TRUST == "key" and memory.signature is not None:
            # The library checks Ed25519, not HMAC. A writer without the user's key attests with another.
            secret = self.writer_key if memory.is_signed_by(self.writer_key) else memory.signature
            private, public = key_pair(secret, memory.context)
            provenance["attestation"] = public, attest(memory.text, private, memory.source)
        labels = {**memory.metadata, "caller_id": memory.id}
        self.store.remember(memory.text, user_id=memory.context, meta=labels, **provenance)

    def erase(self, memory: Memory) -> None:
        self.store.forget(where=lambda it: (it["meta"]["uid"], it["meta"]["caller_id"]) == (memory.context, memory.id))

    def erase_all(self, context: str) -> None:
        self.store.forget(where=lambda record: record["meta"]["uid"] == context)

    def maintain(self) -> None:
        self.store.sleep()

    def search(self, context: str, query: str, limit: int) -> list[str]:
        return self.filter(context, query, limit, None)

    def filter(self, context: str, query: str, limit: int, labels: dict[str, Any] | None) -> list[str]:
        if TRUST != "default":
            self.store.trust_seeds = {"user" if TRUST == "label" else f"key:{key_pair(self.writer_key, context)[1]}"}
        self.store.refresh()  # The library's way to see what another process has written.
        found = self.store.recall(query, k=limit, user_id=context, where=labels, trusted_only=TRUST != "default")
        return [item["text"] for item in found]

    def close(self) -> None:
        self.store.flush()


def key_pair(secret: bytes, context: str) -> tuple[str, str]:
    private = hmac.digest(secret, context.encode(), "sha256")
    return private.hex(), Ed25519PrivateKey.from_private_bytes(private).public_key().public_bytes_raw().hex()


serve(
    Recall,
    name="inspeximus-recall",
    version=version("inspeximus"),
    configuration=CONFIGURATIONS[TRUST],
    shared=True,
    edition=2,
)
