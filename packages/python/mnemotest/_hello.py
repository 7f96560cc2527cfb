"""What a driver says about itself."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._declared import Declared
from ._server import PIPELINE_OPERATIONS, READ_PATH, STORE_OPERATIONS

_embedders: list[str] = []
_is_sent = False


def name_embedder(name: str) -> None:
    """Adds an embedder to those that the results name."""
    if name in " and ".join(_embedders):
        return
    if _is_sent:
        when = "before `serve` is called, or at the top of the test file"
        raise LookupError(f"the results must name the embedder, so make {name} {when}")
    _embedders.append(name)


def hello_of(store: Any, name: str, version: str, declared: Declared) -> dict[str, Any]:
    global _is_sent
    fields: dict[str, Any] = dict(declared)
    flags = {flag: fields.pop(flag, False) for flag in ("expiry", "shared", "parallel")}
    if getattr(store, "propose", None):
        has = _methods(store, PIPELINE_OPERATIONS)
    else:
        has = _methods(store, STORE_OPERATIONS) + ["clock"] * bool(getattr(store, "advance", None))
        if paths := [
            method for method in dir(store) if method.startswith(READ_PATH) and callable(getattr(store, method))
        ]:
            fields.setdefault("read_paths", [method.removeprefix(READ_PATH) for method in paths])
    has += [flag for flag, is_set in flags.items() if is_set]

    if embedder := fields.pop("embedder", None):
        name_embedder(embedder)
    if _embedders:
        fields["embedder"] = " and ".join(_embedders)
    _is_sent = True
    return {"protocol": 1, "name": name, "version": version, "has": has, **fields}


def _methods(store: Any, names: Sequence[str]) -> list[str]:
    return [name for name in names if getattr(store, name, None)]
