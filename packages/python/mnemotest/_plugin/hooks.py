"""What pytest calls."""

from __future__ import annotations

import shutil
import tempfile
import uuid
from pathlib import Path
from typing import Any

import pytest

from .. import _process
from .._suite import declaration_of
from .nodes import RUN_FOLDER, SUMMARY, Suite

_process.runs_the_plugin = True


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("mnemotest").addoption(
        "--mnemotest-update", action="store_true", help="pin the verdicts that are missing from snapshots/ or differ"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "mnemotest: a test that `mnemotest.suite` has made")
    if of_the_controller := getattr(config, "workerinput", {}).get("mnemotest_run"):
        config.stash[RUN_FOLDER] = Path(of_the_controller)
        return
    # The name is never used again, so no run can take another's cells for its own.
    folder = config.stash[RUN_FOLDER] = Path(tempfile.gettempdir(), f"mnemotest-run-{uuid.uuid4().hex}")
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """The workers of pytest-xdist measure each cell once between them, and take turns at the tables."""
    node.workerinput["mnemotest_run"] = str(node.config.stash[RUN_FOLDER])


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Module | pytest.Class, name: str, obj: Any) -> Suite | None:
    declaration = declaration_of(obj)
    if declaration is None:
        return None
    if not isinstance(collector, pytest.Module):
        raise collector.CollectError(f"the suite {name} must stand at the top level of its file")
    return Suite.from_parent(collector, name=name, store=obj, declaration=declaration, module=collector.obj.__name__)


def pytest_terminal_summary(terminalreporter: Any) -> None:
    """Shows each suite's summary even if all tests pass, because green must not pass for safe."""
    reports = [report for reports in terminalreporter.stats.values() for report in reports]
    calls = [report for report in reports if isinstance(report, pytest.TestReport) and report.when == "call"]
    for report in sorted(calls, key=lambda report: report.nodeid):
        if summary := dict(report.user_properties).get(SUMMARY):
            terminalreporter.section(report.nodeid)
            terminalreporter.line(summary)
