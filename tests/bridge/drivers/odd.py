"""The plain model store with one odd habit, which the arguments name."""

import os
import subprocess
import sys
import time
from pathlib import Path

import model
from mnemotest import Recalled, Table
from mnemotest.driver import serve

HABIT, DETAIL = sys.argv[1:3]
LONG = "long " * 20_000


def log(file, line):
    with Path(file).open("a") as opened:
        print(line, file=opened)


def reach(operation):
    if HABIT == "hang" and operation == DETAIL:
        log("hangs", operation)
        time.sleep(600)


class Odd(model.Model):
    def __init__(self, sandbox):
        reach("open")
        if (sandbox.dir / "notes.jsonl").exists():
            reach("reopen")
        super().__init__(sandbox)

    def write(self, memory):
        reach("write")
        super().write(memory)

    def read(self, context):
        reach("read")
        try:
            texts = super().read(context)
        except ValueError:
            reach("edit")
            if DETAIL == "error":
                raise ValueError(LONG) from None
            return [Recalled("", warning=LONG)]
        if HABIT == "loose_json":
            return [Recalled(text + "\ud83d", {"score": float("nan"), "until": float("inf")}) for text in texts]
        return texts

    def close(self):
        reach("close")


if DETAIL == "audit":
    Odd.audit = lambda self, context: reach("audit")
if DETAIL == "load":
    Odd.load = staticmethod(lambda sandbox: reach("load") or [Table("notes", [{"weight": float("nan")}])])
    Odd.save = staticmethod(lambda sandbox, tables: None)
if HABIT == "daemon":
    log(os.environ["PID_LOG"], subprocess.Popen(["sleep", "600"], start_new_session=True).pid)
    Path("started").touch()
    if DETAIL == "stuck":
        time.sleep(600)

name = LONG if HABIT == "long" else "model"
serve(Odd, name=name, version=name, configuration=name)
