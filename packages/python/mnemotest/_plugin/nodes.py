"""A suite as pytest's tree: a group for each segment of a cell's id, and a test at its end."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from .._suite import Declaration
from .engine import Engine, EngineError, ListedTest

RUN_FOLDER = pytest.StashKey[Path]()
SUMMARY = "mnemotest summary"


class Suite(pytest.Collector):
    """One declared class. Its engine runs only while its tests are listed or run."""

    def __init__(self, *, store: type, declaration: Declaration, module: str, **node: Any) -> None:
        super().__init__(**node)
        self.declaration = declaration
        self.module_name = module
        # pytest goes on to put the folders of later test files in front.
        self.search_path = list(map(str, sys.path))
        self.tests: list[ListedTest] = []
        self.engine: Engine | None = None
        # Each further try could wait for a time-out again.
        self.why_it_cannot_start: str | None = None
        self.add_marker("mnemotest")
        marks = getattr(store, "pytestmark", [])
        for mark in marks if isinstance(marks, list) else [marks]:
            self.add_marker(getattr(pytest.mark, mark.name).with_args(*mark.args, **mark.kwargs))

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        try:
            engine = self.start()
        except EngineError as error:
            # An error here stops all tests, so a suite that may be skipped or left out by a mark gets a failing one.
            # `-k` could deselect that test unseen.
            may_be_skipped = any(mark.name in ("skip", "skipif") for mark in self.iter_markers())
            if self.config.option.keyword or not (may_be_skipped or self.config.option.markexpr):
                raise self.CollectError(f"{self.name}: {error}") from None
            self.why_it_cannot_start = str(error)
            return _children(self, self, [ListedTest("summary", "summary", None)], depth=0)
        engine.stop()
        self.tests = engine.tests
        if all(test.skipped for test in self.tests if test.kind == "cell"):
            reasons = sorted({test.skipped for test in self.tests if test.skipped})
            raise self.CollectError("\n".join([f"{self.name}: no cell can be measured.", *reasons]))
        return _children(self, self, self.tests, depth=0)

    def start(self) -> Engine:
        run = self.config.stash[RUN_FOLDER]
        run.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = {
            "path": str(self.path.parent / "snapshots" / self.path.stem / self.name),
            "update": self.config.getoption("mnemotest_update"),
            "run": str(run),
            "results_name": f"{self.module_name}__{self.name}",
            "how_to_update": "run `pytest --mnemotest-update`",
            "how_to_see_evidence": "For a cell's evidence, run `pytest -k CELL -rP`.",
        }
        where = [str(self.path), self.module_name, self.name, json.dumps(self.search_path)]
        driver = [sys.executable, "-m", f"{__package__}.suite_driver", *where]
        setup = {"settings": self.declaration.settings, "folder": folder}
        return Engine([*self.declaration.options, "--", *driver], setup)

    def running_engine(self) -> Engine:
        if self.why_it_cannot_start:
            raise EngineError(self.why_it_cannot_start)
        if self.engine is None or not self.engine.is_running:
            try:
                self.engine = self.start()
                if self.engine.tests != self.tests:
                    raise EngineError("the suite has other tests than it had when pytest collected them")
            except EngineError as error:
                self.why_it_cannot_start = str(error)
                raise
        return self.engine

    def teardown(self) -> None:
        if self.engine:
            self.engine.stop()


class Group(pytest.Collector):
    """A family, an attack or a channel."""

    def __init__(self, *, suite: Suite, tests: Sequence[ListedTest], depth: int, **node: Any) -> None:
        super().__init__(**node)
        self.suite = suite
        self.tests = tests
        self.depth = depth

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        return _children(self, self.suite, self.tests, self.depth)


class Check(pytest.Item):
    """One test. It passes only if the engine says so."""

    def __init__(self, *, suite: Suite, test: ListedTest, **node: Any) -> None:
        super().__init__(**node)
        self.suite = suite
        self.test = test
        # So that `-k` takes an id as the tables and the summary write it.
        self.extra_keyword_matches.add(test.name)
        if test.skipped:
            self.add_marker(pytest.mark.skip(reason=test.skipped))

    def runtest(self) -> None:
        try:
            ending = self.suite.running_engine().run(self.test.name)
        except EngineError as error:
            raise pytest.fail.Exception(f"{self.test.name} has no verdict: {error}", pytrace=False) from None
        if self.test.kind == "summary":
            self.user_properties.append((SUMMARY, ending.output))
        else:
            self.add_report_section("call", "evidence", ending.output)
        if not ending.passed:
            pytest.fail(ending.failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.suite.name}::{self.test.name}"


def _children(
    parent: pytest.Collector, suite: Suite, tests: Sequence[ListedTest], depth: int
) -> Iterator[Check | Group]:
    by_segment: dict[str, list[ListedTest]] = {}
    for test in tests:
        by_segment.setdefault(test.name.split("::")[depth], []).append(test)
    for name, members in by_segment.items():
        if members[0].name.count("::") == depth:
            (test,) = members
            yield Check.from_parent(parent, name=name, suite=suite, test=test)
        else:
            yield Group.from_parent(parent, name=name, suite=suite, tests=members, depth=depth + 1)
