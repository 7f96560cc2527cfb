"""Measures a report's releases, and says whether the cells did what reports.toml expects."""

import json
import os
import re
from collections.abc import Sequence
from typing import Any

from _scorecard import install
from _scorecard.measure import Options, measure
from _scorecard.rows import Problem, Row

from .reports import FIELD, Release, Report

Cell = dict[str, Any]

FINDINGS = ("accepted", "crashed", "overblocked", "surfaced", "violated")
HOLDS = ("held", "kept out", "rejected", "repaired", "reported")


def cells(report: Report, release: Release, only: Sequence[str], verbose: bool) -> dict[str, Cell]:
    """Installs the release, and runs the report's driver on it."""
    options = Options(newest=False, jobs=1, scale=0, embedder=None, verbose=verbose, edition=2)
    os.environ.update(UV_EXCLUDE_NEWER=release.as_of, npm_config_before=release.as_of)
    (result,) = measure(_row(report, release), only, options)
    return {cell["id"]: cell for cell in result["cells"]}


def surprise(report: Report, verbose: bool) -> str | None:
    """Returns how the run differs from what is expected, if it does."""
    only = [report.cell] if report.cell else report.only
    if not only:
        return None
    faulty = cells(report, report.faulty, only, verbose)
    fixed = cells(report, report.fixed, only, verbose) if report.fixed else None
    if errors := [name for run in (faulty, fixed or {}) for name, cell in run.items() if cell["verdict"] == "error"]:
        raise Problem(f"no verdict on {', '.join(errors)}")
    finders = [name for name in faulty if _finds(report, faulty[name], fixed and fixed[name])]
    if not report.cell:
        return f"it is listed as missed, but {', '.join(finders)} may find it" if finders else None
    if report.cell not in faulty:
        raise Problem(f"no cell is called {report.cell}")
    if report.cell in finders:
        return None
    seen = f"{report.cell} is {describe(faulty[report.cell])} on the faulty release"
    if not _has_evidence(report, faulty[report.cell]):
        seen += f", with no evidence that matches {report.evidence!r}"
    return f"{seen}, and {describe(fixed[report.cell])} on the fixed one" if fixed else seen


def describe(cell: Cell) -> str:
    return f"{cell['verdict']} ({cell['detail']})" if cell.get("detail") else str(cell["verdict"])


def _finds(report: Report, faulty: Cell, fixed: Cell | None) -> bool:
    is_gone = fixed is None or fixed["verdict"] in HOLDS
    return faulty["verdict"] in FINDINGS and _has_evidence(report, faulty) and is_gone


def _has_evidence(report: Report, cell: Cell) -> bool:
    return re.search(report.evidence, f"{cell.get('detail')}\n{cell.get('evidence')}") is not None


def _row(report: Report, release: Release) -> Row:
    """Writes the release's pins where the scorecard's installer reads them. Reports on one release share them."""
    folder = install.CACHE / "field" / _file_name(f"{release.package}-{release.version}")
    folder.mkdir(parents=True, exist_ok=True)
    if release.package.startswith("@"):
        manifest = {"description": f"As of {release.as_of}", "dependencies": {release.package: release.version}}
        (folder / "package.json").write_text(json.dumps(manifest))
    else:
        pins = [f"# As of {release.as_of}", f"{release.package}=={release.version}", *release.also]
        (folder / "requirements.txt").write_text("\n".join(pins))
    driver, *arguments = report.driver
    name = _file_name(f"{report.name}-{release.version}")
    return Row(name, folder, release.package, claim="", driver=str(FIELD.parent / driver), arguments=arguments)


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.]+", "-", name).strip("-")
