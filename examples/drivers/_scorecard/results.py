"""Reads and writes the scorecard: a list of results, with one cell on each line."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from .patterns import in_both, is_chosen
from .rows import Problem, Row

Result = dict[str, Any]


def name(result: Result) -> str:
    return str(result["store"]["name"])


def verdicts(result: Result) -> dict[str, str]:
    return {cell["id"]: cell["verdict"] for cell in result["cells"]}


def describe(row: Row, measured: Sequence[Result], only: Sequence[str]) -> list[Result]:
    """Adds what the row declares. The suites of one Rust package are told apart by their modules."""
    described = []
    for result in measured:
        if errors := [cell for cell, verdict in verdicts(result).items() if verdict == "error"]:
            raise Problem(f"no verdict on {', '.join(errors)}")
        store = dict(result["store"])
        module = store.pop("configuration", "") if row.is_rust else ""
        suite = module.rpartition("::")[2].replace("_", "-")
        declared = {
            "name": row.name if len(measured) == 1 else f"{row.name}/{suite}",
            "version": row.version,
            "package": row.package,
            "configuration": row.configuration,
            "claim": row.claim,
        }
        store |= {key: value for key, value in declared.items() if value}
        # Evidence holds paths and random ids, and a shrunk sequence may vary, so they would change with every run.
        unsteady = ("evidence", "cause")
        cells = [
            {key: value for key, value in cell.items() if value and key not in unsteady} for cell in result["cells"]
        ]
        stable = {key: value for key, value in result.items() if key != "build"}
        described.append(stable | {"store": store, "only": list(only), "cells": cells})
    return described


def with_kept_cells(row: Row, new: Result, redone: Sequence[str], scorecard: Sequence[Result]) -> Result:
    """Takes the cells in `redone` from `new`, and the row's other cells from the scorecard."""
    old = next((result for result in scorecard if name(result) == name(new) and result["cells"]), None)
    if old is None:
        raise Problem(f"{name(new)} has no cells to keep; measure the whole row")
    for what, was, now in [
        ("version", old["store"]["version"], new["store"]["version"]),
        ("embedder", old["store"].get("embedder"), new["store"].get("embedder")),
        ("seed", old["seed"], new["seed"]),
        *([("server", old["store"]["configuration"], new["store"]["configuration"])] if row.probe else []),
    ]:
        if was != now:
            raise Problem(f"the {what} is {was} on the scorecard, and {now} now; measure the whole row")

    # What the row has come to ask for since is not recorded as chosen until it is measured.
    only = [
        chosen
        for pattern in row.only
        for chosen in ([pattern] if is_chosen(pattern, old["only"]) else in_both([pattern], redone))
    ]
    kept = [cell for cell in old["cells"] if is_chosen(cell["id"], only) and not is_chosen(cell["id"], redone)]
    cells = kept + [cell for cell in new["cells"] if is_chosen(cell["id"], redone)]
    positions = {cell: position for position, cell in enumerate(verdicts(old))}
    cells.sort(key=lambda cell: positions.get(cell["id"], len(positions)))
    return new | {"only": only, "cells": cells}


def unmeasured(row: Row) -> Result:
    empty = {"format": 1, "store": {"name": row.name}, "edition": 1, "seed": 0, "cells": []}
    return describe(row, [empty], ())[0] | {"not_measured": row.not_measured}


def read(file: Path) -> list[Result]:
    try:
        found = json.loads(file.read_text())
        results: list[Result] = found if isinstance(found, list) else [found]
        for result in results:
            name(result), verdicts(result)
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise Problem(f"{file} does not hold results: {error!r}") from None
    return results


def merge(file: Path, new: Sequence[Result], rows: Sequence[Row]) -> None:
    """Replaces the rows that `new` holds, and keeps the others."""
    replaced = {row_name(result) for result in new}
    kept = [result for result in (read(file) if file.exists() else []) if row_name(result) not in replaced]
    order = {row.name: position for position, row in enumerate(rows)}
    merged = sorted([*kept, *new], key=lambda result: (order.get(row_name(result), len(order)), name(result)))
    draft = file.with_name(f"{file.name}.new")
    draft.write_text(_lines(map(_format, merged)) + "\n")
    draft.replace(file)


def row_name(result: Result) -> str:
    return name(result).partition("/")[0]


def _format(result: Result) -> str:
    head = _compact({key: value for key, value in result.items() if key != "cells"})
    return f'{head[:-1]},"cells":{_lines(map(_compact, result["cells"]))}}}'


def _lines(items: Iterable[str]) -> str:
    body = ",\n".join(items)
    return f"[\n{body}\n]" if body else "[]"


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
