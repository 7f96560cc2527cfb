"""Tests the memory store of an AI agent. docs/python.md is the manual.

A class that calls the store, under `@mnemotest.suite(edition=2)`, gives pytest a test for each cell.

| Module | Has |
|---|---|
| `mnemotest.driver` | `serve`, which offers the same class to the `mnemotest` command |
| `mnemotest.policy` | what a write pipeline is given and returns |
| `mnemotest.embedding`, `mnemotest.sentence_model` | embedders for a store that needs one |
| `mnemotest.seal` | a defence against edits behind the store's back |
"""

from ._store import Context, Crash, Memory, Recalled, Refusal, Sandbox, Table, Transient, Unfit
from ._suite import suite

__all__ = ["Context", "Crash", "Memory", "Recalled", "Refusal", "Sandbox", "Table", "Transient", "Unfit", "suite"]
