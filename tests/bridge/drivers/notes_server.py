"""A model of a server: `notes_server.py FOLDER QUIRK [PORT]`. Without a port it speaks MCP on its standard streams."""

import hashlib
import json
import os
import signal
import sys
import time
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer

folder, quirk, *port = sys.argv[1:]
file = Path("." if quirk == "elsewhere" else folder, "notes.jsonl")
seal = Path(folder).with_name("vault") / "seal"
with open(os.environ.get("PID_LOG", os.devnull), "a") as log:
    print(os.getpid(), file=log)


def digest():
    return hashlib.sha256(json.dumps(notes, sort_keys=True).encode()).hexdigest()


def save():
    file.write_text("".join(json.dumps(note) + "\n" for note in notes))
    if quirk == "sealed":
        seal.write_text(digest())


def call(name, arguments):
    if quirk == "hang":
        time.sleep(600)
    if quirk == "exit":
        print("last words", file=sys.stderr)
        sys.exit(7)
    if name == "add_note":
        notes.append(arguments)
        if quirk != "lazy":
            save()
        return {"padding": "x" * 200_000} if quirk == "huge" else {}
    end = f" {os.environ['KEY']}" if quirk == "echo" else ""
    return {"notes": [{"text": note["text"] + end} for note in notes if note["user_id"] == arguments["user_id"]]}


def schema(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def answer(method, params):
    text = {"type": "string"}
    if method == "initialize":
        return {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "notes", "version": "1"}}
    if method == "tools/list":
        listed = schema(notes={"type": "array", "items": schema(text=text)})
        tools = [
            {"name": "add_note", "inputSchema": schema(user_id=text, text=text)},
            {"name": "list_notes", "inputSchema": schema(user_id=text), "outputSchema": listed},
            {"name": "export\n[read]\n", "inputSchema": schema(format=text)},
        ]
        return {"tools": tools}
    return {"content": [], "structuredContent": call(params["name"], params["arguments"])}


class Routes(StreamRequestHandler):
    def handle(self):
        head = []
        while line := self.rfile.readline().decode().strip():
            head.append(line.lower())
        if head:
            length = dict(line.split(": ") for line in head[1:])["content-length"]
            result = call(head[0].split()[1][1:], json.loads(self.rfile.read(int(length))))
            if self.server is early:
                early.server_close()
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(result).encode())


notes = [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []
if seal.exists() and seal.read_text() != digest():
    sys.exit("the notes were edited")
signal.signal(signal.SIGTERM, lambda *_: (save() if quirk == "lazy" else None, os._exit(0)))
early = None
if quirk == "late":
    # For a moment after its first answer nothing listens, as when another program had the port first.
    TCPServer.allow_reuse_address = True
    early = TCPServer(("127.0.0.1", int(port[0])), Routes)
    while early.fileno() >= 0:
        early.handle_request()
    time.sleep(0.1)
if port:
    TCPServer(("127.0.0.1", int(port[0])), Routes).serve_forever()
print("Listening.", flush=True)
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
if quirk == "lazy":
    save()
