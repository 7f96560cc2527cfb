"""The keyword arguments that `serve` and `suite` share."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict


class Declared(TypedDict, total=False):
    """What the class's methods do not show. docs/protocol.md describes each."""

    expiry: bool
    """The store heeds a memory's `ttl`."""
    shared: bool
    """Two processes may open one folder."""
    parallel: bool
    """Calls may run at the same time."""
    edition: int
    configuration: str | None
    embedder: str | None
    model: str | None
    """The language model that an agent calls by itself."""
    timeout: float
    layout: Mapping[str, Any] | None
    sharing: Mapping[str, Any] | None
    owner_parts: Sequence[str]
    optional_parts: Sequence[str]
    read_paths: Sequence[str]
    server: str | None
    hosts: Sequence[str]
    policies: Mapping[str, Any]
    """A pipeline's field policies, as their JSON file has them."""


def refuse_unknown(declared: Declared, function: str) -> None:
    """The harness ignores what it does not know in `hello`, so a misspelt argument would do nothing."""
    if unknown := declared.keys() - Declared.__annotations__.keys():
        raise TypeError(f"{function} has no argument {', '.join(map(repr, sorted(unknown)))}")
