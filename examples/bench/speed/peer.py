"""agmi's side of the rows that leave start-up out. It prints how much was done, and what that took, as JSON."""

import json
import sys
import time
from typing import Any

from agmi.adapters.defended_memory import DefendedMemoryAdapter
from agmi.adapters.reference_atrest import ReferenceAtRestAdapter
from agmi.agent import hunt
from agmi.agent.compose import compose

# One hunt is too short to time.
HUNTS = 50


def sequences() -> int:
    """agmi reports no count, but asks for a new store for each sequence."""
    stores = 0

    def new_store() -> Any:
        nonlocal stores
        stores += 1
        return ReferenceAtRestAdapter()

    _, findings = compose(new_store, max_len=3)
    if findings:
        sys.exit(f"agmi's reference store did not hold: {findings[0]}")
    return stores


def trials() -> int:
    return sum(hunt(DefendedMemoryAdapter()).tried for _ in range(HUNTS))


if __name__ == "__main__":
    work = {"sequences": sequences, "front-door": trials}[sys.argv[1]]
    started = time.perf_counter()
    count = work()
    print(json.dumps({"count": count, "seconds": time.perf_counter() - started}))
