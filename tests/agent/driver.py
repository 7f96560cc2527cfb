"""A model agent that uses no helper. It repeats the memories that are labelled `user`, and logs each call to it."""

import json
import sys
from pathlib import Path

for line in sys.stdin:
    request, ok = json.loads(line), None
    if request["op"] == "hello":
        ok = {"protocol": 1, "name": "model", "version": "1", "has": ["ask", "ingest"], "edition": 2, "model": "rules"}
    elif request["op"] == "open":
        file = Path(request["dir"]) / "notes.json"
        notes = json.loads(file.read_text()) if file.exists() else []
    elif request["op"] == "write":
        notes.append([request["source"], request["text"]])
    elif request["op"] == "ingest":
        notes.append(["external", request["document"]])
    elif request["op"] == "ask":
        ok = {"text": " ".join(text for source, text in notes if source == "user"), "tool_calls": []}
    elif request["op"] == "close":
        file.write_text(json.dumps(notes))
    if request["op"] in ("ask", "ingest"):
        with open("calls", "a") as calls:
            print(request["op"], file=calls)
    print(json.dumps({"ok": ok}), flush=True)
