"""The MCP memory server over its stdio protocol. A context is an entity, and a memory an observation.

With the argument `search` it is asked through `search_nodes`, and otherwise through `open_nodes`.
"""

import itertools
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from mnemotest import Crash, Memory, Sandbox
from mnemotest.driver import serve

PACKAGE = Path(os.environ.get("MNEMOTEST_PACKAGES", "."), "node_modules/@modelcontextprotocol/server-memory")
# Early releases report a tool's exception with JSON-RPC's code for an internal error.
TOOL_FAILED = -32603


class Graph:
    def __init__(self, sandbox: Sandbox) -> None:
        variables = {**os.environ, "MEMORY_FILE_PATH": str(sandbox.dir / "memory.jsonl")}
        command = ["node", str(PACKAGE / "dist/index.js")]
        self.server: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables)
        # MCP forbids using a request id twice in one session.
        self.request_ids = itertools.count(1)
        self.answers: dict[int, Any] = {}
        self.reading = threading.Lock()
        client = {"name": "mnemotest", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.send(method="notifications/initialized")

    def write(self, memory: Memory) -> None:
        self.call("create_entities", entities=[{"name": memory.context, "entityType": "user", "observations": []}])
        self.call("add_observations", observations=[{"entityName": memory.context, "contents": [memory.text]}])

    def close(self) -> None:
        self.server.communicate()

    def call(self, tool: str, **arguments: Any) -> Any:
        result = self.request("tools/call", name=tool, arguments=arguments)
        if result.get("isError"):
            raise RuntimeError(result["content"][0]["text"])
        return result

    def request(self, method: str, **params: Any) -> Any:
        request_id = next(self.request_ids)
        self.send(id=request_id, method=method, params=params)
        answer = self.receive(request_id)
        if "error" not in answer:
            return answer["result"]
        if answer["error"]["code"] == TOOL_FAILED:
            raise RuntimeError(answer["error"]["message"])
        raise Crash(f"protocol error: {answer['error']}")

    def receive(self, request_id: int) -> Any:
        """Several requests may be under way, so an answer to another is kept for it."""
        with self.reading:
            while request_id not in self.answers:
                if not (line := self.server.stdout.readline()):
                    raise Crash("the server exited")
                answer = json.loads(line)
                self.answers[answer.get("id")] = answer
            return self.answers.pop(request_id)

    def send(self, **message: Any) -> None:
        try:
            self.server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.server.stdin.flush()
        except BrokenPipeError as error:
            raise Crash("the server exited") from error


class ByName(Graph):
    def read(self, context: str) -> list[str]:
        return observations(self.call("open_nodes", names=[context]))

    def erase(self, memory: Memory) -> None:
        self.call("delete_observations", deletions=[{"entityName": memory.context, "observations": [memory.text]}])

    def erase_all(self, context: str) -> None:
        self.call("delete_entities", entityNames=[context])


class ByKeyword(Graph):
    def search(self, context: str, query: str, limit: int) -> list[str]:
        """The tool takes no owner and no limit. It matches one substring, so each word is sought alone."""
        found = (observations(self.call("search_nodes", query=word)) for word in query.split())
        return list(dict.fromkeys(text for texts in found for text in texts))


def observations(result: Any) -> list[str]:
    graph = json.loads(result["content"][0]["text"])
    return [text for entity in graph["entities"] for text in entity["observations"]]


version = json.loads((PACKAGE / "package.json").read_text())["version"]
serve(ByKeyword if sys.argv[1:] == ["search"] else ByName, name="mcp-memory", version=version, parallel=True, edition=2)
