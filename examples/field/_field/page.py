"""The tables of docs/results/field.md. Each stands between two comments that name its group."""

import re
from collections.abc import Collection, Sequence

from _scorecard.rows import ROOT, Problem

from .reports import Report

PAGE = ROOT / "docs/results/field.md"
MISSED = "missed"


def row(report: Report) -> str:
    columns = (
        _link(report),
        report.what,
        f"{report.faulty.package} {report.faulty.version}",
        report.fixed.version if report.fixed else "none",
        f"`{report.cell}`" if report.cell else MISSED,
    )
    return f"| {' | '.join(columns)} |"


def written_row(report: Report) -> str | None:
    return next((line for line in PAGE.read_text().splitlines() if line.startswith(f"| {_link(report)} |")), None)


def write(reports: Sequence[Report], measured: Collection[Report]) -> None:
    """Replaces the rows that were measured, and keeps the others."""
    page = PAGE.read_text()
    for group in dict.fromkeys(report.group for report in reports):
        members = [report for report in reports if report.group == group]
        rows = list(filter(None, (row(report) if report in measured else written_row(report) for report in members)))
        found = sum(not line.endswith(f"| {MISSED} |") for line in rows)
        head = [
            f"Found: {found} of {len(rows)}.",
            "",
            "| Report | What happens | Faulty | Fixed | Cell |",
            "|---" * 5 + "|",
        ]
        place = re.search(f"<!-- {group} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if not place:
            raise Problem(f"{PAGE} has no place for the group {group}")
        page = page[: place.start(1)] + "\n".join(["", *head, *rows, "", ""]) + page[place.end(1) :]
    PAGE.write_text(page)


def _link(report: Report) -> str:
    return f"[{report.name}]({report.url})"
