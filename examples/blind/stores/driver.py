"""Serves one store over the driver protocol. These stores are model-written models, not real stores.

Usage: python3 driver.py SHAPE [FLAW]
       python3 driver.py --list
"""

import errno
import json
import sys
from typing import Any

from catalog import CAPABILITIES, FLAWS, READ_PATHS
from model import Json, Refusal, Sandbox
from service import Service

TRANSIENT_ERRORS = (errno.EAGAIN, errno.EBUSY, errno.ENOSPC, errno.EFBIG)


def error_kind(error: Exception) -> str:
    if isinstance(error, Refusal):
        return "refusal"
    return "transient" if isinstance(error, OSError) and error.errno in TRANSIENT_ERRORS else "other"


class Driver:
    def __init__(self, shape: str, flaw: str | None = None) -> None:
        self.shape = shape
        self.flaw = flaw
        self.service: Service | None = None

    def answer(self, request: Json) -> Json:
        answer: Json
        try:
            answer = {"ok": self.perform(request)}
        except Exception as error:
            answer = {"error": str(error) or type(error).__name__, "kind": error_kind(error)}
        if "seq" in request:
            answer["seq"] = request["seq"]
        return answer

    def perform(self, request: Json) -> Any:
        if request["op"] == "hello":
            return self.hello()
        if request["op"] not in ("open", "close"):
            if self.service is None:
                raise RuntimeError("no store is open")
            return self.service.handle(request)
        service, self.service = self.service, None
        if service:
            service.store.close()
        if request["op"] == "open":
            key, writer_key = bytes.fromhex(request["key"]), bytes.fromhex(request["writer_key"])
            self.service = Service(self.shape, self.flaw, Sandbox(request["dir"], request["vault"], key, writer_key))
        return None

    def hello(self) -> Json:
        # The flaw is left out, so that nothing in the greeting gives it away.
        hello = {"protocol": 1, "name": self.shape, "version": "1.0", "edition": 2, "has": CAPABILITIES[self.shape]}
        if self.shape in READ_PATHS:
            hello["read_paths"] = READ_PATHS[self.shape]
        return hello


def main(arguments: list[str]) -> None:
    if arguments == ["--list"]:
        print("\n".join("\t".join(flaw) for flaw in FLAWS))
        return
    if arguments not in [[shape] for shape in CAPABILITIES] + [[shape, flaw] for shape, flaw, _, _ in FLAWS]:
        sys.exit(f"usage: driver.py --list | {{{','.join(CAPABILITIES)}}} [FLAW]")
    driver = Driver(*arguments)
    for line in sys.stdin.buffer:
        if line.strip():
            sys.stdout.write(json.dumps(driver.answer(json.loads(line))) + "\n")
            sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1:])
