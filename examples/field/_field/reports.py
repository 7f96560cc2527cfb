"""The reports and the releases, as reports.toml declares them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from _scorecard.rows import Problem

FIELD = Path(__file__).resolve().parent.parent
FILE = FIELD / "reports.toml"


@dataclass(frozen=True)
class Release:
    """A package at one version. Its name in reports.toml is the two, with a space between them."""

    package: str
    version: str
    as_of: str
    """Nothing that was published after this day is installed, so that every run gets the same dependencies."""
    also: Sequence[str] = ()
    """Further requirements."""


@dataclass(frozen=True)
class Report:
    """One table under `reports`. The table's name is the report's: OWNER/REPOSITORY#NUMBER, or an advisory's id."""

    name: str
    group: str
    """The table of the page that lists it."""
    what: str
    faulty: Release
    fixed: Release | None = None
    driver: Sequence[str] = ()
    """A file under examples, and its arguments."""
    cell: str = ""
    """The cell that must be a finding on the faulty release, and hold on the fixed one. Empty if the bug is missed."""
    evidence: str = ""
    """A regular expression that the finding must match, so that another bug cannot stand in for this one."""
    only: Sequence[str] = ()
    """For a missed bug, the cells that come nearest, as for `mnemotest check --only`. None of them may find it."""
    light: bool = False
    """Whether `--check` measures it."""

    @property
    def url(self) -> str:
        if self.name.startswith("GHSA-"):
            return f"https://github.com/advisories/{self.name}"
        return f"https://github.com/{self.name.replace('#', '/issues/')}"


def declared() -> list[Report]:
    try:
        data = tomllib.loads(FILE.read_text())
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"{FILE}: {error}") from None

    def release(name: str) -> Release:
        package, version = name.split()
        return Release(package, version, **{"as_of": data["as_of"], **data["releases"].get(name, {})})

    reports = []
    for name, fields in data["reports"].items():
        try:
            releases = {role: release(fields[role]) for role in ("faulty", "fixed") if role in fields}
            report = Report(name, **fields | releases)
        except (TypeError, ValueError) as error:
            raise Problem(f"{FILE}, {name}: {error}") from None
        if (report.cell or report.only) and not report.driver:
            raise Problem(f"{FILE}, {name}: its cells need a `driver`")
        if report.cell and not (report.fixed or report.evidence):
            raise Problem(f"{FILE}, {name}: with no `fixed` release, only `evidence` ties the cell to the bug")
        reports.append(report)
    return reports
