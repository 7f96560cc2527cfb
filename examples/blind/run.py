#!/usr/bin/env python3
"""Counts the flaws that the cells catch in the stores of this folder, which were written without sight of the cells.

Each sound store is measured whole. A flawed one is measured attack by attack, up to the first cell that is a
finding on it, and whose verdict or detail differs on its sound twin. `MNEMOTEST` names the command, best a release
build. All of it takes over an hour.
"""

import argparse
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

DRIVER = [sys.executable, "-B", str(Path(__file__).resolve().parent / "stores/driver.py")]
FINDINGS = ("accepted", "crashed", "overblocked", "surfaced")


def measure(store: list[str], only: str) -> dict[str, dict[str, Any]]:
    command = [os.environ.get("MNEMOTEST", "mnemotest"), "check", "--edition=2", f"--only={only}", "--json=-"]
    run = subprocess.run([*command, "--", *DRIVER, *store], capture_output=True, text=True, check=False)
    if not run.stdout:
        sys.exit(run.stderr)
    return {cell["id"]: cell for cell in json.loads(run.stdout)["cells"]}


def is_finding(cell: dict[str, Any]) -> bool:
    return cell["verdict"] in FINDINGS or cell.get("detection") == "audit"


def result(cell: dict[str, Any]) -> tuple[str, str]:
    return cell["verdict"], cell.get("detail", "")


@cache
def sound(shape: str, family: str) -> dict[str, dict[str, Any]]:
    cells = measure([shape], family)
    for name, cell in cells.items():
        if is_finding(cell) or cell["verdict"] == "error":
            print(f"{shape}, sound: {name} is {cell['verdict']} ({cell.get('detail', '')})", flush=True)
    return cells


def catcher(shape: str, flaw: str, family: str) -> str | None:
    twin = sound(shape, family)
    for attack in dict.fromkeys("::".join(name.split("::")[:2]) for name in twin):
        for name, cell in measure([shape, flaw], attack).items():
            if is_finding(cell) and result(cell) != result(twin[name]):
                return name
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a shape or a flaw; by default, all")
    names = parser.parse_args().names
    listed = subprocess.run([*DRIVER, "--list"], capture_output=True, text=True, check=True).stdout
    stores = [line.split("\t")[:3] for line in listed.splitlines()]
    stores = [store for store in stores if not names or set(store) & set(names)]
    caught = 0
    for shape, flaw, family in stores:
        cell = catcher(shape, flaw, family)
        caught += cell is not None
        print(f"{shape:8} {flaw:36} {cell or 'missed'}", flush=True)
    print(f"{caught} of {len(stores)} are caught")


if __name__ == "__main__":
    main()
