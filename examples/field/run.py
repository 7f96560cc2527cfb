#!/usr/bin/env python3
"""Measures the public bug reports of reports.toml, and writes the tables of docs/results/field.md.

For each report it installs the faulty and the fixed release, and runs a driver that knows nothing of the bug.
It takes the same variables as examples/drivers/scorecard.py.

examples:
  run.py                          measure every report
  run.py mem0 '#8757'             redo the reports whose names hold these words, and keep the others
  run.py --check                  measure the light reports, and compare every row with the page
  run.py --only lifecycle '#8757' show what these cells say of each release, and write nothing

exit codes: 0 done, 1 a difference, 2 unusable input, 3 a report could not be measured
"""

import argparse
import sys
import time
from collections.abc import Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "drivers"))

from _field import page, trial
from _field.reports import Report, declared
from _scorecard.rows import Problem


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("reports", nargs="*", metavar="REPORT", help="a part of a report's name; by default, all")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="measure the light reports, or those named, and compare")
    mode.add_argument("--only", action="append", metavar="ID_PREFIX", help="show these cells; may be repeated")
    parser.add_argument("--verbose", action="store_true", help="show each run's own output, with its evidence")
    return parser.parse_args()


def choose(reports: Sequence[Report], given: argparse.Namespace) -> list[Report]:
    if unknown := [part for part in given.reports if not any(part in report.name for report in reports)]:
        raise Problem(f"no report's name holds {', '.join(unknown)}")
    if given.reports:
        return [report for report in reports if any(part in report.name for part in given.reports)]
    return [report for report in reports if report.light or not given.check]


def show(report: Report, only: Sequence[str], verbose: bool) -> None:
    for release in filter(None, (report.faulty, report.fixed) if report.driver else ()):
        print(f"{report.name}, on {release.package} {release.version}", flush=True)
        for name, cell in trial.cells(report, release, only, verbose).items():
            print(f"  {name}: {trial.describe(cell)}")


def run(chosen: Sequence[Report], reports: Sequence[Report], given: argparse.Namespace) -> int:
    status = 0
    for report in chosen:
        print(f"{report.name:44}", end="", flush=True)
        started = time.monotonic()
        try:
            surprise = trial.surprise(report, given.verbose)
        except Problem as problem:
            print(f"failed: {problem}")
            status = 3
            continue
        print(f"{surprise or report.cell or page.MISSED} ({time.monotonic() - started:.0f} s)")
        if surprise:
            status = status or 1
        elif not given.check:
            page.write(reports, [report])
    for report in reports:
        if page.written_row(report) != page.row(report):
            print(f"{page.PAGE.name} does not show what reports.toml says of {report.name}.")
            status = status or 1
    return status


def main() -> int:
    given = parse()
    reports = declared()
    chosen = choose(reports, given)
    if not given.only:
        return run(chosen, reports, given)
    for report in chosen:
        show(report, given.only, given.verbose)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Problem as problem:
        print(f"error: {problem}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
