"""Installs what a row needs, into a cache outside the checkout."""

import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from .rows import ROOT, Problem, Row

USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("MNEMOTEST_CACHE") or USER_CACHE / "mnemotest").resolve()
# In a requirements file, what follows this line is only pinned for the sake of what precedes it.
INDIRECT = "# Their dependencies"
JAVASCRIPT_HELPER = ROOT / "packages/javascript"
NPM_INSTALL = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]


def run(command: Sequence[str | Path], folder: Path | None = None) -> str:
    try:
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise Problem(f"`{' '.join(map(str, command))}` failed: {error}") from None


@functools.cache
def mnemotest() -> Path:
    if given := os.environ.get("MNEMOTEST"):
        if not (found := shutil.which(given)):
            raise Problem(f"MNEMOTEST names {given}, which is not a program")
        return Path(found).resolve()
    features = "cli,sqlite-bundled,postgres,redis"
    build = ["cargo", "build", "--bin", "mnemotest", "--features", features, "--message-format=json-render-diagnostics"]
    messages = map(json.loads, run(build, ROOT).splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))


def packages(row: Row, newest: bool) -> Path:
    """Returns a virtual environment, which holds node_modules too if the row's folder has a package.json."""
    files = [row.folder / name for name in (row.requirements, "package.json", "package-lock.json")]
    pins = {file.name: file.read_text() for file in files if file.exists()}
    digest = hashlib.sha256(json.dumps([str(_python()), pins]).encode()).hexdigest()[:12]
    target = CACHE / "drivers" / f"{row.folder.name}-{'newest' if newest else digest}"
    target.parent.mkdir(parents=True, exist_ok=True)
    with (target.parent / f"{target.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if newest or not (target / "complete").exists():
            shutil.rmtree(target, ignore_errors=True)
            run([*_uv(), "venv", "--quiet", "--no-project", "--python", _python(), target])
            if row.requirements in pins:
                _install_python(target, pins[row.requirements], newest)
            if "package.json" in pins:
                _install_node(target, pins, newest)
            (target / "complete").touch()
        if row.is_javascript:
            _install_javascript_driver(target, row)
    return target


def version(packages: Path, package: str) -> str:
    if (manifest := packages / "node_modules" / package / "package.json").exists():
        return str(json.loads(manifest.read_text())["version"])
    script = "import importlib.metadata, sys; print(importlib.metadata.version(sys.argv[1]))"
    return run([packages / "bin/python", "-c", script, package]).strip()


def _install_python(target: Path, requirements: str, newest: bool) -> None:
    if newest:
        requirements = re.sub(r"==[^\s;]+", "", requirements.partition(INDIRECT)[0])
    file = target / "requirements.txt"
    file.write_text(requirements)
    run([*_uv(), "pip", "install", "--quiet", "--python", target / "bin/python", "--requirement", file])


def _install_node(target: Path, pins: dict[str, str], newest: bool) -> None:
    manifest = json.loads(pins["package.json"])
    if newest:
        manifest["dependencies"] = dict.fromkeys(manifest["dependencies"], "latest")
    elif "package-lock.json" in pins:
        (target / "package-lock.json").write_text(pins["package-lock.json"])
    (target / "package.json").write_text(json.dumps(manifest))
    run(NPM_INSTALL, target)
    # Native code is built from the pinned source, not downloaded. Unoptimized, that takes seconds and not minutes.
    if native := [name for name, is_allowed in manifest.get("allowScripts", {}).items() if is_allowed]:
        variables = ["npm_config_build_from_source=true", "CFLAGS=-O0", "CXXFLAGS=-O0"]
        run(["env", *variables, "npm", "rebuild", "--loglevel=error", *native], target)


def _install_javascript_driver(target: Path, row: Row) -> None:
    """Installs the helper from its tarball, as a user would. Node finds packages only near the file that it runs."""
    tarball = run(["npm", "pack", "--silent", "--pack-destination", target], JAVASCRIPT_HELPER).strip()
    # npm would keep an installed package of the same version.
    shutil.rmtree(target / "node_modules/mnemotest", ignore_errors=True)
    run([*NPM_INSTALL, "--no-save", f"./{tarball}"], target)
    shutil.copy(row.folder / row.driver, target)


@functools.cache
def _uv() -> list[str | Path]:
    if found := shutil.which("uv"):
        return [found]
    own = CACHE / "uv"
    if not (own / "bin/uv").exists():
        run([sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--target", own, "uv"])
    return [own / "bin/uv"]


@functools.cache
def _python() -> str:
    """Prefers a Python that can load SQLite extensions, which some stores need."""
    if given := os.environ.get("MNEMOTEST_PYTHON"):
        return given
    probe = "import sqlite3, tomllib; sqlite3.Connection.enable_load_extension"
    for python in filter(os.path.exists, (sys.executable, "/usr/bin/python3")):
        if subprocess.run([python, "-c", probe], check=False, capture_output=True).returncode == 0:
            return python
    return sys.executable
