"""Finds where results differ from the scorecard, and from the published table."""

import csv
from collections.abc import Iterator, Mapping, Sequence

from .patterns import is_chosen
from .results import Result, name, verdicts
from .rows import DRIVERS, Row

PUBLISHED = DRIVERS / "published-verdicts.tsv"


def with_scorecard(new: Result, scorecard: Sequence[Result], only: Sequence[str]) -> Iterator[str]:
    old = next((result for result in scorecard if name(result) == name(new)), None)
    if old is None:
        yield f"{name(new)}: not on the scorecard"
        return
    if (was := old["store"]["version"]) != (now := new["store"]["version"]):
        yield f"{name(new)}: version {was} on the scorecard, {now} now"
    before = {cell: verdict for cell, verdict in verdicts(old).items() if is_chosen(cell, only)}
    after = verdicts(new)
    for cell in before | after:
        if before.get(cell) != after.get(cell):
            yield f"{name(new)} {cell}: {before.get(cell, 'absent')} on the scorecard, {after.get(cell, 'absent')} now"


def with_published(scorecard: Sequence[Result], rows: Sequence[Row]) -> tuple[int, list[str]]:
    """Returns how many rows were compared, and the differences. A row may only be absent with a reason."""
    results = {name(result): result for result in scorecard}
    cells = {row.name: row.published_as for row in rows}
    compared, differences = 0, []
    with PUBLISHED.open() as file:
        for published in csv.DictReader(file, delimiter="\t"):
            store, package = published.pop("store"), published.pop("package")
            del published["source"]
            if store not in results:
                differences.append(f"{store}: published, but not on the scorecard")
            elif "not_measured" not in results[store]:
                compared += 1
                differences += _differences(results[store], package, published, cells.get(store, {}))
    return compared, differences


def _differences(result: Result, package: str, published: dict[str, str], cells: Mapping[str, str]) -> Iterator[str]:
    if (version := result["store"]["version"]) not in package.replace("==", " ").split():
        yield f"{name(result)}: published for {package}, measured on {version}"
    for attack, verdict in published.items():
        cell = cells.get(attack, f"at_rest::{attack}::standard")
        if (ours := verdicts(result).get(cell, "absent")) != verdict:
            yield f"{name(result)} {cell}: published as {verdict}, measured as {ours}"
