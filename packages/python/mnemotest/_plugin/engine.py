"""Talks to `mnemotest serve-tests`, which measures, compares and pins. The command's serve_tests.rs has the lines."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any

# The command gives itself a minute to remove its sandboxes.
_SECONDS_TO_STOP = 70


class EngineError(Exception):
    """The command gave no answer."""


@dataclass(frozen=True)
class ListedTest:
    name: str
    kind: str
    skipped: str | None


@dataclass(frozen=True)
class Ending:
    name: str
    passed: bool
    failure: str
    output: str


class Engine:
    """One process of the command, for one suite."""

    def __init__(self, arguments: Sequence[str], setup: dict[str, Any]) -> None:
        request = json.dumps(setup, default=_plain)
        command = [_program(), "serve-tests", *arguments]
        # A pipe that nobody reads could fill up.
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (`stop` closes it)
        try:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors
            )
        except OSError as error:
            self._errors.close()
            raise EngineError(f"the command {command[0]} cannot be started: {error}") from None
        self.is_running = True
        self.tests = [ListedTest(**test) for test in self._ask(request)["tests"]]

    def run(self, name: str) -> Ending:
        ending = Ending(**self._ask(name))
        if ending.name != name:
            self.stop()
            raise EngineError(f"the command answered for {ending.name}")
        return ending

    def stop(self) -> str:
        """Returns what the command has written to standard error."""
        if not self.is_running:
            return ""
        self.is_running = False
        try:
            # This closes its input, and thus ends it.
            self._process.communicate(timeout=_SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.communicate()
        with self._errors as errors:
            errors.seek(0)
            return errors.read().decode(errors="replace").strip()

    def _ask(self, line: str) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            # If the command has ended, reading its answer finds that out.
            with suppress(OSError):
                self._process.stdin.write(f"{line}\n".encode())
                self._process.stdin.flush()
            answer = self._process.stdout.readline()
        except BaseException:
            # After Ctrl-C or a time-out of pytest's, the answer that is still to come must reach no other test.
            self._process.terminate()
            self.stop()
            raise
        try:
            return json.loads(answer)
        except ValueError:
            errors = self.stop()
            raise EngineError(
                f"the command ended with exit code {self._process.returncode}\n{errors}".strip()
            ) from None


def _program() -> str:
    """The command of this very wheel, because another on the path may have other cells."""
    if given := os.environ.get("MNEMOTEST"):
        return given
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("mnemotest") or []:
            if file.name in ("mnemotest", "mnemotest.exe"):
                return str(file.locate())
    raise EngineError("the command `mnemotest` is not installed; install the wheel, or set MNEMOTEST to its path")


def _plain(collection: Any) -> Any:
    return dict(collection) if hasattr(collection, "keys") else list(collection)
