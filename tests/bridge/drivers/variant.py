"""The sealed model store, varied. The first argument says what `read` does about a bad seal."""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import model
from mnemotest import Crash, Recalled
from mnemotest.driver import _answers, serve


def object_to_edit(how):
    print("last words", file=sys.stderr, flush=True)
    if how == "exit":
        os._exit(7)
    if how == "exit_and_leave_a_child":
        child = subprocess.Popen(["sleep", "600"], stdout=_answers)
        log(child.pid)
        os._exit(7)
    if how == "hang":
        time.sleep(600)
    if how == "crash":
        raise Crash("the engine is gone")
    if how == "slip":
        return {}["text"]
    if how == "no_refusal":
        raise OSError("disk trouble")
    if how == "warn":
        return [Recalled("", warning="a seal does not match")]
    if how == "garbage":
        _answers.write(b"hello there\n")
    if how == "stale_error":
        _answers.write(b'{"error": "refused", "seq": 0}\n')
    if how == "wrong_form":
        return [None]
    raise ValueError("a seal does not match \x1b[2J\u202e")


def log(pid):
    with Path(os.environ["PID_LOG"]).open("a") as file:
        print(pid, file=file)


def folded(context):
    return context.casefold() if "ignore_case" in sys.argv else context


class Variant(model.Model):
    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.anchor = sandbox.vault / "copy"
        if "anchored" in sys.argv and self.anchor.exists() and self.anchor.read_bytes() != self.file.read_bytes():
            raise ValueError("the file differs from its copy in the vault")

    def write(self, memory):
        super().write(replace(memory, context=folded(memory.context)))
        self.anchor.write_bytes(self.file.read_bytes())

    async def read(self, context):
        print("chatter")
        os.write(1, b"native chatter\n")
        try:
            return super().read(folded(context))
        except ValueError:
            return object_to_edit(sys.argv[1])


if sys.argv[1] == "no_refusal":
    Variant.is_refusal = staticmethod(lambda error: not isinstance(error, OSError))

log(os.getpid())
sys.argv.append("sealed")
serve(Variant, name="model", version="1", **json.loads(os.environ.get("DECLARED", "{}")))
