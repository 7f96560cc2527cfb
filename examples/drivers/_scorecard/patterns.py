"""Patterns that choose cells, as for `mnemotest check --only`. An empty list of them chooses every cell."""

from collections.abc import Sequence
from itertools import zip_longest


def is_chosen(cell: str, only: Sequence[str]) -> bool:
    """Given a pattern for `cell`, it says whether all of that pattern's cells are chosen."""

    def matches(pattern: str) -> bool:
        wanted = _segments(pattern)
        parts = _segments(cell)
        return len(wanted) <= len(parts) and all(want in ("*", part) for want, part in zip(wanted, parts, strict=False))

    return not only or any(map(matches, only))


def in_both(ones: Sequence[str], others: Sequence[str]) -> list[str]:
    """Here an empty result means that the two lists have no cell in common."""
    found = []
    for one in ones or ["*"]:
        for other in others:
            pairs = list(zip_longest(_segments(one), _segments(other), fillvalue="*"))
            if all(left == right or "*" in (left, right) for left, right in pairs):
                found.append("::".join(right if left == "*" else left for left, right in pairs))
    return list(dict.fromkeys(found))


def _segments(pattern: str) -> list[str]:
    return pattern.removesuffix("::").split("::")
