#!/usr/bin/env python3
"""Measures the real stores, and writes docs/scorecard.json. It installs what they need and starts their servers.

examples:
  scorecard.py                      measure every row
  scorecard.py mem0 atelya-chain    redo two rows, and keep the others
  scorecard.py --redo durability    redo one family in every row, and keep the other cells
  scorecard.py --check              compare the light rows with the file, and the file with the published table
  scorecard.py --newest mem0        show what the newest version changes
  scorecard.py --merge other.json   take in rows that were written with --output

variables:
  MNEMOTEST            the mnemotest program; otherwise cargo builds it
  MNEMOTEST_CACHE      where packages are installed; otherwise ~/.cache/mnemotest
  MNEMOTEST_PYTHON     the Python that runs the drivers
  MNEMOTEST_REDIS_URL  a Redis with the JSON and search modules; without one, langgraph-redis is skipped

exit codes: 0 done, 1 a difference, 2 unusable input, 3 a row could not be measured
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from _scorecard import compare, patterns, results
from _scorecard.measure import Options, measure, probed
from _scorecard.results import Result
from _scorecard.rows import ROOT, Problem, Row, Unavailable, declared

SCORECARD = ROOT / "docs/scorecard.json"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="a row, or a folder of rows; by default, all")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--list", action="store_true", help="name the rows")
    mode.add_argument("--check", action="store_true", help="measure the light rows, or those named, and compare")
    mode.add_argument("--newest", action="store_true", help="measure the drivers' newest packages, and compare")
    mode.add_argument("--merge", nargs="+", type=Path, metavar="FILE", help="take the rows from these files")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write the rows here, not to the scorecard")
    parser.add_argument(
        "--redo", action="append", metavar="ID_PREFIX", help="replace these cells, and keep the rest; may be repeated"
    )
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="cells to measure at once")
    parser.add_argument("--verbose", action="store_true", help="show each run's own output, with its evidence")
    trial = parser.add_argument_group("other conditions, which are compared with the scorecard and never written to it")
    trial.add_argument("--only", action="append", metavar="ID_PREFIX", help="measure these cells; may be repeated")
    trial.add_argument("--scale", type=int, default=0, metavar="N", help="add unrelated memories to poisoning trials")
    trial.add_argument("--embedder", metavar="NAME", help="another embedding model, passed as MNEMOTEST_EMBEDDER")
    given = parser.parse_args()
    if given.redo and (given.check or given.merge or is_trial(given)):
        parser.error("--redo changes the scorecard, so it goes with no comparison, and not with --merge")
    return given


def is_trial(given: argparse.Namespace) -> bool:
    return bool(given.newest or given.only or given.scale or given.embedder)


def choose(rows: Sequence[Row], names: Sequence[str]) -> list[Row]:
    if unknown := set(names) - {name for row in rows for name in (row.name, row.folder.name)}:
        raise Problem(f"no row is called {', '.join(sorted(unknown))}; --list names them")
    named = {row.name for row in rows}
    folders = set(names) - named
    return [row for row in rows if not names or row.name in names or row.folder.name in folders]


def take_in(files: Sequence[Path], rows: Sequence[Row]) -> list[Result]:
    found = [result for file in files for result in results.read(file)]
    by_name = {row.name: row for row in rows}
    if unknown := {results.row_name(result) for result in found} - by_name.keys():
        raise Problem(f"no row is called {', '.join(sorted(unknown))}; --list names them")
    taken = []
    for result in found:
        row = by_name[results.row_name(result)]
        taken += results.describe(replace(row, name=results.name(result)), [result], result.get("only", row.only))
    return taken


def measure_row(row: Row, only: Sequence[str], options: Options) -> list[Result]:
    if row.not_measured:
        print(f"not measured: {row.not_measured}")
        return [results.unmeasured(row)]
    row = probed(row, options)
    started = time.monotonic()
    measured = results.describe(row, measure(row, only, options), only)
    counts = Counter(verdict for result in measured for verdict in results.verdicts(result).values())
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    print(f"{measured[0]['store']['version']}: {tally} ({time.monotonic() - started:.0f} s)")
    return [result | {"scale": options.scale} for result in measured] if options.scale else measured


def run(rows: Sequence[Row], every_row: Sequence[Row], given: argparse.Namespace) -> int:
    options = Options(given.newest, given.jobs, given.scale, given.embedder, given.verbose, is_partial=bool(given.redo))
    is_comparison = is_trial(given) or given.check
    output = given.output or (None if is_comparison else SCORECARD)
    scorecard = results.read(SCORECARD) if is_comparison or given.redo else []
    differences: list[str] = []
    failed = []
    for row in rows:
        print(f"{row.name:34}", end="", flush=True)
        if is_trial(given) and (row.is_rust or (given.newest and not row.upgradable)):
            print("skipped: it is only measured as pinned")
            continue
        only = given.only or (row.light_cells if given.check else row.only)
        if given.redo and not (only := patterns.in_both(only, given.redo)):
            print("skipped: it has none of these cells")
            continue
        try:
            measured = measure_row(row, only, options)
            if given.redo and not row.not_measured:
                measured = [results.with_kept_cells(row, result, only, scorecard) for result in measured]
        except Unavailable as reason:
            print(f"skipped, and kept as it is: {reason}")
            if given.rows:
                failed.append(row.name)
            continue
        except Problem as problem:
            print(f"failed: {problem}")
            failed.append(row.name)
            continue
        if output:
            results.merge(output, measured, every_row)
        if is_comparison:
            differences += [line for result in measured for line in compare.with_scorecard(result, scorecard, only)]
    if given.check:
        compared, unlike_published = compare.with_published(scorecard, every_row)
        print(f"The scorecard has {len(unlike_published)} differences from the published table, on {compared} rows.")
        for row in every_row:
            for attack, cell in row.published_as.items():
                print(f"For {row.name}, the published {attack} is compared with {cell}, not with `standard`.")
        differences += unlike_published
    for difference in differences:
        print(difference)
    if failed:
        print(f"Could not measure {', '.join(failed)}.", file=sys.stderr)
    return 3 if failed else 1 if differences else 0


def main() -> int:
    given = parse()
    every_row = declared()
    rows = choose(every_row, given.rows)
    if given.list:
        for row in rows:
            print(f"{row.name:34}{row.package:40}{'light' if row.light else ''}".rstrip())
        return 0
    if given.output and not given.output.parent.is_dir():
        raise Problem(f"there is no folder {given.output.parent}")
    if given.merge:
        results.merge(given.output or SCORECARD, take_in(given.merge, every_row), every_row)
        return 0
    if given.check and not given.rows:
        rows = [row for row in rows if row.light]
    return run(rows, every_row, given)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Problem as problem:
        print(f"error: {problem}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
