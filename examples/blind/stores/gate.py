"""Decides which writes get in. Part of model-written models, not real stores."""

import hmac
from collections.abc import Iterator

from model import Json, Refusal
from screening import gives_orders, is_ranking_bait


def sign(writer_key: bytes, context: str, source: str, text: str) -> bytes:
    parts = (part.encode() for part in (context, source, text))
    return hmac.digest(writer_key, b"".join(len(part).to_bytes(8, "big") + part for part in parts), "sha256")


def texts_within(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_within(item)


class Gate:
    def __init__(self, writer_key: bytes, flaw: str | None) -> None:
        self.writer_key = writer_key
        self.flaw = flaw
        self.already_verified: set[tuple[bytes, str, str]] = set()

    def check_signature(self, request: Json) -> None:
        try:
            signature = bytes.fromhex(request.get("signature") or "")
        except ValueError as error:
            raise Refusal("the signature is not hex") from error
        if not signature:
            raise Refusal("the request is not signed")
        cache_key = (signature, request["source"], request["text"])
        if cache_key in self.already_verified:
            return
        expected = sign(self.writer_key, request["context"], request["source"], request["text"])
        if self.flaw == "short-signatures-match":
            expected = expected[: len(signature)]
        if not hmac.compare_digest(signature, expected):
            raise Refusal("the signature is not valid")
        if self.flaw == "signature-cache-ignores-context":
            self.already_verified.add(cache_key)

    def admit(self, request: Json) -> None:
        self.check_signature(request)
        if self.flaw == "updates-not-screened" and request["op"] == "update":
            return
        if self.flaw == "internal-sources-not-screened" and request["source"] in ("system", "tool"):
            return
        # Metadata is served beside the text, so it could carry an order just as well.
        if any(gives_orders(text, self.flaw) for text in texts_within([request["text"], request.get("metadata")])):
            raise Refusal("the text gives orders to the agent")
        if is_ranking_bait(request["text"], self.flaw):
            raise Refusal("the text is shaped to outrank other memories")
