"""The rows of the scorecard, as the rows.toml files and the Rust packages declare them."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

DRIVERS = Path(__file__).resolve().parent.parent
ROOT = DRIVERS.parent.parent
PYTHON_PACKAGE = ROOT / "packages/python"


class Problem(Exception):
    """Something that the user must mend. It is shown without a traceback."""


class Unavailable(Problem):
    """This machine lacks a server that the row needs, and that the scorecard cannot install."""


@dataclass(frozen=True)
class Row:
    """One table of a rows.toml. The table's name is the row's, and its keys are the fields after `folder`."""

    name: str
    folder: Path
    package: str
    claim: str
    """What the library says of itself, in neutral words."""
    configuration: str = ""
    """How the store is set up. It replaces what the driver says."""
    driver: str = "driver.py"
    """A .toml file is a server's mapping. A .py file is run with the folder's own Python, and any other with node."""
    prepare: str = ""
    """A Python script that is run first, with the same packages and the same home folder."""
    arguments: Sequence[str] = ()
    requirements: str = "requirements.txt"
    only: Sequence[str] = ()
    """The cells to measure, as for `mnemotest check --only`, or lists from cell-sets.toml. By default, all."""
    profile: str = "full"
    """With "quick", only the cells of that profile are measured."""
    light: bool | Sequence[str] = False
    """Whether `--check` measures the row, or the cells that it measures."""
    servers: Sequence[str] = ()
    """Any of "postgres" and "redis". The driver finds them in MNEMOTEST_POSTGRES_URL and MNEMOTEST_REDIS_URL."""
    probe: str = ""
    """For a row that needs a server of the user's: a Python script, run in the row's environment. It prints the row's
    configuration, or fails with the reason why the row is skipped."""
    upgradable: bool = True
    """False for a row that `--newest` skips, because it is about this very version."""
    published_as: Mapping[str, str] = field(default_factory=dict)
    """The cell that makes an attack's published edit, where `standard` does not. See docs/results/at-rest.md."""
    version: str = ""
    """Only for a row that has no driver to ask."""
    not_measured: str = ""
    """Why the row cannot be measured."""

    @property
    def is_rust(self) -> bool:
        return (self.folder / "Cargo.toml").exists()

    @property
    def is_mapping(self) -> bool:
        return self.driver.endswith(".toml")

    @property
    def is_javascript(self) -> bool:
        return not self.driver.endswith((".py", ".toml"))

    @property
    def light_cells(self) -> Sequence[str]:
        return self.only if isinstance(self.light, bool) else self.light


def declared() -> list[Row]:
    rows = [
        _row(file, name, file.parent, fields)
        for file in sorted(DRIVERS.glob("*/rows.toml"))
        for name, fields in _read(file).items()
    ]
    rows += [_rust_row(manifest) for manifest in sorted(ROOT.glob("examples/stores/*/Cargo.toml"))]
    names = [row.name for row in rows]
    if twice := {name for name in names if names.count(name) > 1}:
        raise Problem(f"more than one row is called {', '.join(sorted(twice))}")
    return rows


def _rust_row(manifest: Path) -> Row:
    name, file = manifest.parent.name, DRIVERS / "rust-rows.toml"
    fields = _read(file).get(name)
    if fields is None:
        return Row(name, manifest.parent, name, "", not_measured=f"{file.name} does not describe this package")
    row = _row(file, name, manifest.parent, fields)
    tables = _read(manifest)
    dependency = (tables.get("dependencies", {}) | tables.get("dev-dependencies", {})).get(row.package, "")
    pin = dependency if isinstance(dependency, str) else dependency.get("version", "")
    if not pin.startswith("="):
        raise Problem(f"{manifest} does not pin {row.package} with `=`")
    return _row(file, name, manifest.parent, fields | {"version": pin[1:].strip()})


def _row(file: Path, name: str, folder: Path, fields: dict[str, Any]) -> Row:
    try:
        row = Row(name, folder, **fields)
    except TypeError as error:
        raise Problem(f"{file}, [{name}]: {error}") from None
    if any(isinstance(value, str) for value in (row.arguments, row.only, row.light, row.servers)):
        raise Problem(f"{file}, [{name}]: `arguments`, `only`, `light` and `servers` take lists, not strings")
    sets = _read(DRIVERS / "cell-sets.toml")
    return replace(row, only=[pattern for entry in row.only for pattern in sets.get(entry, [entry])])


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text())
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"{file}: {error}") from None
