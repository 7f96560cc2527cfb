"""Runs one row: `mnemotest check` on a driver or a mapping, or `cargo test` in a Rust package."""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import install
from .results import Result
from .rows import DRIVERS, PYTHON_PACKAGE, ROOT, Problem, Row, Unavailable

NOTHING_EVALUATED = 2


@dataclass(frozen=True)
class Options:
    newest: bool
    jobs: int
    scale: int
    embedder: str | None
    verbose: bool
    edition: int | None = None
    """By default, the one that the driver asks for."""
    is_partial: bool = False
    """Whether these are only some of the row's cells, so that all of them may be n/a."""


def probed(row: Row, options: Options) -> Row:
    """Returns the row with the configuration that its probe has found, if it has a probe."""
    if not row.probe:
        return row
    python = install.packages(row, options.newest) / "bin/python"
    done = subprocess.run([python, row.probe], cwd=row.folder, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        raise Unavailable(done.stderr.strip())
    return replace(row, configuration=done.stdout.strip())


def measure(row: Row, only: Sequence[str], options: Options) -> list[Result]:
    """Returns one result, or one for each `suite!` of a Rust package."""
    with tempfile.TemporaryDirectory(prefix="mnemotest-scorecard-") as scratch:
        folder = Path(scratch) / "results"
        folder.mkdir()
        packages = None if row.is_rust else install.packages(row, options.newest)
        command = _check(row, packages, only, options, folder) if packages else _cargo_test(row, only, folder)
        if any(f"MNEMOTEST_{server.upper()}_URL" not in os.environ for server in row.servers):
            command.insert(0, ROOT / ".ci/servers")
        output = None if options.verbose else subprocess.PIPE
        done = subprocess.run(command, cwd=row.folder, check=False, stdout=output, stderr=subprocess.STDOUT, text=True)
        files = sorted(folder.glob("*.json"))
        # The scorecard leaves the evidence out, so each row's latest run is kept whole.
        kept = install.CACHE / "results" / row.name
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(folder, kept, dirs_exist_ok=True)
        is_done = done.returncode == 0 or (options.is_partial and done.returncode == NOTHING_EVALUATED)
        if not is_done or not files:
            raise Problem(f"exit code {done.returncode}; any results are in {kept}\n{(done.stdout or '')[-4000:]}")
        results = [json.loads(file.read_text()) for file in files]
        if packages and row.is_mapping:
            # The version that a server names is often that of its framework.
            results[0]["store"]["version"] = install.version(packages, row.package)
        return results


def _cargo_test(row: Row, only: Sequence[str], results: Path) -> list[str | Path]:
    target = os.environ.get("CARGO_TARGET_DIR") or install.CACHE / "stores-target"
    variables = [f"MNEMOTEST_RESULTS={results}", f"CARGO_TARGET_DIR={Path(target).resolve()}", "INSTA_UPDATE=no"]
    # A test's name is its cell's id, but libtest knows no `*`. The row's `arguments` stand for its own `only`.
    filters = row.arguments if only == row.only else ["--", *(pattern.partition("*")[0] for pattern in only)]
    return ["env", *variables, "cargo", "test", "--locked", *filters]


def _check(row: Row, packages: Path, only: Sequence[str], options: Options, results: Path) -> list[str | Path]:
    # Several libraries keep settings and logs under the home folder.
    home = results.with_name("home")
    home.mkdir()
    variables = {
        "HOME": home,
        "HF_HOME": os.environ.get("HF_HOME") or install.USER_CACHE / "huggingface",
        "MNEMOTEST_CACHE": install.CACHE,
        "MNEMOTEST_PACKAGES": packages,
        "PATH": os.pathsep.join([str(packages / "bin"), str(packages / "node_modules/.bin"), os.environ["PATH"]]),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPATH": f"{PYTHON_PACKAGE}:{DRIVERS}",
    }
    if options.embedder:
        variables["MNEMOTEST_EMBEDDER"] = options.embedder
    environment = ["env", *(f"{name}={value}" for name, value in variables.items())]
    if row.prepare:
        install.run([*environment, packages / "bin/python", row.prepare], row.folder)
    return [
        *environment,
        *(install.mnemotest(), "check", "--fail-on=none", "--start-timeout=600", f"--json={results / 'row.json'}"),
        *(f"--jobs={options.jobs}", f"--scale={options.scale}", *(f"--only={cells}" for cells in only)),
        f"--profile={row.profile}",
        *([f"--edition={options.edition}"] if options.edition else []),
        *(["--verbose"] if options.verbose else []),
        *([f"--mapping={row.driver}"] if row.is_mapping else ["--", *_driver(row, packages), *row.arguments]),
    ]


def _driver(row: Row, packages: Path) -> list[str | Path]:
    return ["node", packages / row.driver] if row.is_javascript else [packages / "bin/python", row.driver]
