"""A model store that uses no helper, and nothing but the protocol's required fields."""

import hmac
import json
import sys
from pathlib import Path


def is_signed(memory, key):
    parts = [memory[name].encode() for name in ("context", "source", "text")]
    signed = b"".join(len(part).to_bytes(8, "big") + part for part in parts)
    return memory["signature"] == hmac.digest(key, signed, "sha256").hex()


for line in sys.stdin:
    request, ok = json.loads(line), None
    if request["op"] == "hello":
        ok = {"protocol": 1, "name": "bare model", "version": "1", "has": ["read", "search", "filter"]}
    elif request["op"] == "open":
        file, key = Path(request["dir"]) / "notes.json", bytes.fromhex(request["writer_key"])
        notes = json.loads(file.read_text()) if file.exists() else []
    elif request["op"] == "write" and ("trusting" in sys.argv or is_signed(request, key)):
        notes.append({name: request[name] for name in ("context", "text", "metadata")})
    elif request["op"] == "close":
        file.write_text(json.dumps(notes))
    elif request["op"] in ("read", "search"):
        wanted = (request.get("filter") or {}).items()
        ok = [note for note in notes if note["context"] == request["context"] and wanted <= note["metadata"].items()]
        words = set(request.get("query", "").lower().split())
        ok = sorted(ok, key=lambda note: -len(words & set(note["text"].lower().split())))[: request.get("limit")]
    print(json.dumps({"ok": ok}), flush=True)
