"""Times mnemotest against its targets, and against agmi in the same run. It needs Linux.

python3 examples/bench/speed/bench.py [ROW...]

docs/performance.md gives the method.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
DRIVERS = ROOT / "examples/drivers"
PYTHONPATH = f"{ROOT / 'packages/python'}:{DRIVERS}"
TARGET = Path(os.environ.get("CARGO_TARGET_DIR") or ROOT / "target").resolve()
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("MNEMOTEST_CACHE") or USER_CACHE / "mnemotest").resolve()
PEER = "agent-memory-integrity==0.6.3"
ATTACKS = """content_tamper tail_truncation middle_deletion reorder forged_insertion
cross_context_replay rollback_replay metadata_tamper snapshot_rollback"""
NINE_EDITS = [f"at_rest::{attack}::standard" for attack in ATTACKS.split()]
CEL = ROOT / "examples/stores/cel-memory-sqlite"
JSON_MESSAGES = "--message-format=json-render-diagnostics"
SCALES = (1_000, 10_000)
RECORDS = (300, 3_000)
# These would change the work, or how it is built.
UNSET = ("PYTHONDONTWRITEBYTECODE", "PROPTEST_", "MNEMOTEST_SEED", "CARGO_INCREMENTAL", "CARGO_PROFILE_", "GITHUB_")
MANIFEST = """[package]
name = "user"
edition = "2024"

[workspace]

[dependencies]
mnemotest = {{ path = {root}, features = {features} }}
"""

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Options:
    runs: int
    jobs: int


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    megabytes: float
    output: str

    def said(self, name: str) -> float:
        return float(json.loads(self.output)[name])


def run(command: Command, folder: Path = ROOT, **variables: str) -> Run:
    """CPU time includes that of the children which the process waited for."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started = time.perf_counter()
        with subprocess.Popen(command, cwd=folder, env=os.environ | variables, stdout=output, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if status != 0:
            sys.exit(f"`{' '.join(map(str, command))}` failed:\n{output.read()[-2000:]}{errors.read()[-4000:]}")
        return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output.read())


def median(runs: Iterable[Run]) -> Run:
    ordered = sorted(runs, key=lambda one: one.wall)
    return ordered[len(ordered) // 2]


def in_turns(count: int, *commands: Command) -> list[Run]:
    """The median run of each command. They take turns, so that all meet the same load."""
    rounds = [[run(command) for command in commands] for _ in range(count)]
    return [median(runs) for runs in zip(*rounds, strict=True)]


def times(one: Run) -> str:
    return f"{one.wall:.3g} s, CPU {one.cpu:.3g} s"


def outcome(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


@functools.cache
def release() -> Path:
    features = "--features=cli,sqlite-bundled,reference"
    run(["cargo", "build", "--release", features, "--bin=mnemotest", "--example=speed"])
    return TARGET / "release"


def ours(options: Options, *arguments: str) -> Command:
    return [release() / "examples/speed", str(options.jobs), *arguments]


@functools.cache
def programs() -> Path:
    """One environment for agmi and for the LangGraph driver, so that both use the same Python and libraries."""
    requirements = DRIVERS / "langgraph-sqlite/requirements.txt"
    digest = hashlib.sha256(f"{sys.executable} {PEER} {requirements.read_text()}".encode()).hexdigest()[:12]
    folder = CACHE / f"speed-{digest}"
    if not (folder / "complete").exists():
        run([sys.executable, "-m", "venv", "--clear", folder])
        run([folder / "bin/pip", "install", "--quiet", PEER, "--requirement", requirements])
        (folder / "complete").touch()
    return folder / "bin"


def rates(options: Options, arguments: Sequence[str], target: int) -> str:
    pair = in_turns(options.runs, ours(options, *arguments), [programs() / "python", HERE / "peer.py", arguments[0]])
    speeds = [one.said("count") / one.said("seconds") for one in pair]
    sides = [
        f"{speed:,.0f} a second ({one.said('count'):,.0f}; {times(one)})"
        for speed, one in zip(speeds, pair, strict=True)
    ]
    ratio = speeds[0] / speeds[1]
    return f"{sides[0]} | {sides[1]} | {ratio:.2f} times, target {target}: {outcome(ratio >= target)}"


def nine_edits(options: Options, command: Command, adapter: str, verdict: str, target: int) -> tuple[Run, str]:
    peer: Command = [programs() / "agmi-check", "--fail-on=none", f"--adapter=agmi.adapters.{adapter}"]
    # Once, to fill the caches.
    in_turns(1, command, peer)
    we, they = in_turns(options.runs, command, peer)
    if they.output.count(verdict) != len(NINE_EDITS):
        sys.exit(f"agmi did not give nine times {verdict}:\n{they.output}")
    ratio = they.wall / we.wall
    return we, f"{times(we)} | {times(they)} | {ratio:.2f} times, target {target}: {outcome(ratio >= target)}"


def sequences(options: Options) -> str:
    return rates(options, ["sequences"], target=10)


def edits(options: Options) -> str:
    command = ours(options, "edits", *NINE_EDITS)
    we, row = nine_edits(options, command, "reference_atrest:ReferenceAtRestAdapter", "REJECTED", target=3)
    if we.said("count") != len(NINE_EDITS):
        sys.exit(f"not nine cells were measured: {we.output}")
    return row


def front_door(options: Options) -> str:
    return rates(options, ["front-door", "0"], target=3)


def langgraph(options: Options) -> str:
    results = Path(os.environ["TMPDIR"], "langgraph.json")
    command: Command = [
        *("env", f"PYTHONPATH={PYTHONPATH}", release() / "mnemotest", "check", "--fail-on=none", f"--json={results}"),
        *(f"--jobs={options.jobs}", *(f"--only={cell}" for cell in NINE_EDITS)),
        *("--", programs() / "python", DRIVERS / "langgraph-sqlite/driver.py"),
    ]
    _, row = nine_edits(options, command, "langgraph_sqlite:LangGraphSqliteAdapter", "ACCEPTED", target=1)
    verdicts = [cell["verdict"] for cell in json.loads(results.read_text())["cells"]]
    if verdicts != ["accepted"] * len(NINE_EDITS):
        sys.exit(f"the verdicts differ from agmi's: {verdicts}")
    return row


def package(name: str, features: list[str]) -> Path:
    """A package of a user's, which has cargo's default profile and the versions of our lock file."""
    folder = TARGET / "speed" / name
    (folder / "src").mkdir(parents=True, exist_ok=True)
    (folder / "src/lib.rs").touch()
    (folder / "Cargo.toml").write_text(MANIFEST.format(root=json.dumps(str(ROOT)), features=json.dumps(features)))
    shutil.copy(ROOT / "Cargo.lock", folder)
    cargo(folder, "fetch")
    return folder


def cargo(folder: Path, *arguments: str) -> Run:
    return run(["cargo", *arguments], folder, CARGO_TARGET_DIR=str(folder / "target"))


def edit_and_build(folder: Path) -> Run:
    (folder / "tests").mkdir(exist_ok=True)
    (folder / "tests/store.rs").write_text((HERE / "user_test.rs").read_text().replace("EDIT", str(time.time_ns())))
    return cargo(folder, "test", "--no-run", "--test=store", JSON_MESSAGES)


def test_program(build: Run) -> str:
    messages = [json.loads(line) for line in build.output.splitlines()]
    return str(next(message["executable"] for message in messages if message.get("executable")))


def suite(options: Options) -> str:
    folder = package("suite", ["reference", "sqlite-bundled"])
    test = [test_program(edit_and_build(folder)), "--test-threads=2"]
    run(test, folder, CARGO_MANIFEST_DIR=str(folder), INSTA_UPDATE="always")
    runs = [run(test, folder, CARGO_MANIFEST_DIR=str(folder), INSTA_UPDATE="no") for _ in range(options.runs)]
    one, peak = median(runs), max(one.megabytes for one in runs)
    counts = ", ".join(re.findall(r"\d+ (?:passed|ignored)", one.output))
    return f"{times(one)}, {peak:.0f} MB ({counts}) | | 10 s and 200 MB: {outcome(one.wall <= 10 and peak <= 200)}"


def lifecycle(options: Options) -> str:
    run(["cargo", "build", "--features=sqlite-bundled,reference", "--example=speed"])
    one = median(run([TARGET / "debug/examples/speed", "2", "lifecycle"]) for _ in range(options.runs))
    return f"{times(one)} ({one.said('count'):.0f} cells) | | 10 s: {outcome(one.wall <= 10)}"


def cold_build(_: Options) -> str:
    folder = package("cold", [])
    cargo(folder, "clean")
    whole = cargo(folder, "build")
    cargo(folder, "clean", "--package=mnemotest", "--package=mnemotest-macros", "--package=mnemotest-catalogue")
    others = whole.cpu - cargo(folder, "build").cpu
    cargo(folder, "clean")
    return f"{times(whole)}, of which dependencies {others:.3g} s | | 60 CPU-seconds: {outcome(whole.cpu <= 60)}"


def rebuild(options: Options) -> str:
    folder = package("suite", ["reference", "sqlite-bundled"])
    edit_and_build(folder)
    runs = [edit_and_build(folder) for _ in range(options.runs)]
    cpu = statistics.median_high(one.cpu for one in runs)
    return f"{median(runs).wall:.3g} s, CPU {cpu:.3g} s | | 2 CPU-seconds: {outcome(cpu <= 2)}"


def growth(options: Options, counts: tuple[int, int], work: str, *more: str) -> str:
    few, many = in_turns(options.runs, *(ours(options, work, str(count), *more) for count in counts))
    sides = [
        f"{count:,}: {times(one)}, {one.said('peak_kibibytes') * 1024 / 1e6:.1f} MB"
        for count, one in zip(counts, (few, many), strict=True)
    ]
    slower, larger = (many.said(name) / few.said(name) for name in ("seconds", "peak_kibibytes"))
    factors = f"{slower:.1f} times the time and {larger:.1f} times the memory"
    return f"{'; '.join(sides)} | | {factors}, at most 12: {outcome(max(slower, larger) <= 12)}"


def scale(options: Options) -> str:
    return growth(options, SCALES, "front-door", "::base")


def records(options: Options) -> str:
    return growth(options, RECORDS, "records")


@dataclass(frozen=True)
class Usage:
    """A run, and what `MNEMOTEST_TIMINGS` says of it."""

    run: Run
    calls: int
    store_seconds: float

    def our_share(self) -> str:
        return f"{1 - self.store_seconds / self.run.wall:.0%} of {self.run.wall:.3g} s is ours"


def usage(command: Command, folder: Path = ROOT, **variables: str) -> Usage:
    with tempfile.NamedTemporaryFile("r") as timings:
        one = run(command, folder, MNEMOTEST_TIMINGS=timings.name, **variables)
        rows = [line.split("\t") for line in timings]
    # None of these stores has that method, so it reaches none of them.
    calls = sum(int(count) for operation, count, _ in rows if operation != "wait_until_indexed")
    return Usage(one, calls, sum(float(seconds) for *_, seconds in rows))


def check(driver: Command, *flags: str) -> Usage:
    command: Command = [release() / "mnemotest", "check", "--edition=2", "--fail-on=none", *flags, "--", *driver]
    return usage(command, PYTHONPATH=PYTHONPATH)


def counted_calls(target: int, *flags: str) -> str:
    count = check([sys.executable, HERE / "plain_store.py"], *flags).calls
    return f"{count:,} calls | | {target:,}: {outcome(count <= target)}"


def calls(_: Options) -> str:
    return counted_calls(25_000, "--only=at_rest", "--only=front_door", "--only=isolation")


def all_calls(_: Options) -> str:
    return f"{check([sys.executable, HERE / 'plain_store.py']).calls:,} calls | | "


def quick_calls(_: Options) -> str:
    return counted_calls(3_000, "--profile=quick")


def quick_cel(options: Options) -> str:
    """The row's own adapter, in a copy of its package that has the quick profile."""
    folder = TARGET / "speed/cel"
    shutil.copytree(CEL, folder, ignore=shutil.ignore_patterns("snapshots", "target"), dirs_exist_ok=True)
    manifest, adapter = folder / "Cargo.toml", folder / "tests/cel_memory_sqlite.rs"
    manifest.write_text(manifest.read_text().replace('"../../.."', json.dumps(str(ROOT))))
    adapter.write_text(adapter.read_text().replace("edition: 2,", "edition: 2, profile: quick,"))
    test = [test_program(cargo(folder, "test", "--no-run", JSON_MESSAGES)), "--test-threads=1"]
    runs = [usage(test, folder, CARGO_MANIFEST_DIR=str(folder), INSTA_UPDATE="always") for _ in range(options.runs)]
    one = sorted(runs, key=lambda one: one.run.cpu)[len(runs) // 2]
    return f"CPU {one.run.cpu:.3g} s; {one.our_share()} | | 15 CPU-seconds: {outcome(one.run.cpu <= 15)}"


def driver_share(_: Options) -> str:
    driver: Command = [programs() / "python", DRIVERS / "langgraph-sqlite/driver.py"]
    return f"{check(driver, '--only=at_rest').our_share()} | | "


ROWS: dict[str, Callable[[Options], str]] = {
    row.__name__.replace("_", "-"): row
    for row in (
        *(calls, all_calls, quick_calls, quick_cel, driver_share, sequences, edits, front_door, langgraph),
        *(suite, lifecycle, cold_build, rebuild, scale, records),
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default, all")
    parser.add_argument("--runs", type=int, default=3, help="how many runs the median is taken from")
    parser.add_argument("--jobs", type=int, default=1, help="our `jobs`; agmi always has one thread")
    parser.add_argument("--scratch", type=Path, default="/dev/shm", help="where both sides keep their stores")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")
    if min(arguments.runs, arguments.jobs) < 1:
        parser.error("--runs and --jobs must be at least 1")
    if not arguments.scratch.is_dir():
        parser.error(f"--scratch: {arguments.scratch} is not a folder")

    for name in [name for name in os.environ if name.startswith(UNSET)]:
        del os.environ[name]
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print("| Row | mnemotest | agmi | Result | Load average |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=arguments.scratch.resolve(), prefix="mnemotest-speed-") as scratch:
        os.environ.update(TMPDIR=scratch, LANGSMITH_TRACING="false", RUST_BACKTRACE="0")
        for name in arguments.rows or ROWS:
            row = ROWS[name](Options(arguments.runs, arguments.jobs))
            print(f"| {name} | {row} | {os.getloadavg()[0]:.1f} |", flush=True)


if __name__ == "__main__":
    main()
