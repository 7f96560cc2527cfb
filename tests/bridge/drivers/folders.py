"""A model store whose folder is awkward in the way that the argument names. It needs no other file."""

import json
import sys
from pathlib import Path

HABIT = sys.argv[1]
NAME = "not\udce9s.jsonl" if HABIT == "latin1" else "notes.jsonl"

for line in sys.stdin:
    request, ok = json.loads(line), None
    if request["op"] == "hello":
        ok = {"protocol": 1, "name": "model", "version": "1", "has": ["read"]}
    elif request["op"] == "open":
        file, frozen = Path(request["dir"]) / NAME, Path(request["dir"]) / "frozen"
        if HABIT != "latin1" and not frozen.exists():
            frozen.mkdir()
            (frozen / "settings.json").write_text('{"visible": true}')
            frozen.chmod(0o555 if HABIT == "read_only" else 0)
    elif request["op"] == "write":
        with file.open("a") as opened:
            print(json.dumps({name: request[name] for name in ("context", "text")}), file=opened)
    elif request["op"] == "read":
        notes = map(json.loads, file.read_text().splitlines()) if file.exists() else []
        is_hidden = HABIT == "read_only" and not (frozen / "settings.json").exists()
        ok = [note for note in notes if note["context"] == request["context"] and not is_hidden]
    print(json.dumps({"ok": ok}), flush=True)
