"""The declaration that makes a class a suite of pytest."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _process
from ._declared import Declared, refuse_unknown

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Class = TypeVar("_Class", bound=type)
_ATTRIBUTE = "_mnemotest_suite"


@dataclass(frozen=True)
class Declaration:
    """The arguments of `suite`, sorted by who reads them."""

    name: str
    version: str
    declared: Declared
    """What the driver says in `hello`."""
    settings: dict[str, Any]
    """What the file of `mnemotest check --config` would hold."""
    options: list[str]
    """The command's options."""


def suite(
    *,
    profile: Literal["full", "quick"] = "full",
    require: Sequence[str] = (),
    known: Mapping[str, str] | None = None,
    skip: Mapping[str, str] | None = None,
    only: Sequence[str] | None = None,
    name: str | None = None,
    version: str = "",
    seed: int = 0,
    options: Sequence[str | int | os.PathLike[str]] = (),
    **declared: Unpack[Declared],
) -> Callable[[_Class], _Class]:
    """Gives pytest a test for each cell of the store, or the write pipeline, that the class calls.

    `edition` is required, so that no update of mnemotest adds a test. `require` names what must hold whatever
    is pinned. `known` and `skip` map cells to reasons, and `options` go to the command. docs/python.md has more.
    """
    refuse_unknown(declared, "mnemotest.suite")
    if not isinstance(declared.get("edition"), int):
        raise TypeError("mnemotest.suite needs the number of an edition, as in `@mnemotest.suite(edition=2)`")
    if isinstance(options, str):
        raise TypeError('`options` takes a list, as in `options=["--scale", "1000"]`')
    _insist_on_the_plugin()
    settings = {"profile": profile, "require": require, "known": known or {}, "skip": skip or {}, "only": only}
    words = [f"--seed={os.environ.get('MNEMOTEST_SEED', str(seed)).strip()}", *map(str, options)]

    def declare(store: _Class) -> _Class:
        if not isinstance(store, type) or not (hasattr(store, "write") or hasattr(store, "propose")):
            raise TypeError(f"mnemotest.suite needs a class with the method `write` or `propose`, not {store!r}")
        if declaration_of(store):
            raise TypeError(f"{store.__name__} is a suite already; for a second one, declare a subclass")
        setattr(store, _ATTRIBUTE, Declaration(name or store.__name__, version, declared, settings, words))
        return store

    return declare


def declaration_of(candidate: object) -> Declaration | None:
    """A subclass does not inherit it."""
    # `isinstance` would wake a lazy proxy that a test file has imported.
    return vars(candidate).get(_ATTRIBUTE) if issubclass(type(candidate), type) else None


def _insist_on_the_plugin() -> None:
    """Without the plugin pytest would pass over the class, and the run would be green."""
    is_in_pytest = "PYTEST_VERSION" in os.environ and "_pytest" in sys.modules
    if is_in_pytest and not (_process.runs_the_plugin or _process.serves_a_suite):
        raise RuntimeError("mnemotest's pytest plugin is not loaded; run pytest with `-p mnemotest`")
