"""Times `mnemotest trace` against a plain loop of `json.loads` over the same file.

cargo build --release --features cli
python3 examples/bench/trace/bench.py target/release/mnemotest
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PARSE_ONLY = """
import json, sys
def main():
    with open(sys.argv[1], encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)
main()
"""
SUBJECTS = 10_000
TENANTS = 50


@dataclass(frozen=True)
class Cost:
    """User and system time together, so that other work on the machine counts for little."""

    cpu_seconds: float
    peak_megabytes: float


def events(count: int, with_times: bool) -> Iterator[dict[str, object]]:
    """A clean trace: half are writes of new records, and half select one to three of a subject's records."""
    chance = random.Random(0)
    accepted: list[list[str]] = [[] for _ in range(SUBJECTS)]
    for number in range(count):
        subject = chance.randrange(SUBJECTS)
        event: dict[str, object]
        if number % 2 == 0:
            is_accepted = chance.random() < 0.9
            event = {
                "event": "memory_write_decision",
                "record_id": f"record-{number}",
                "decision": "accept" if is_accepted else "quarantine",
                "lifecycle_state": "active" if is_accepted else "quarantined",
            }
            if is_accepted:
                accepted[subject].append(f"record-{number}")
            if with_times:
                event["expires_at"] = "2031-03-05T09:00:00+02:00"
        else:
            own = accepted[subject]
            selected = chance.sample(own, min(len(own), chance.randint(1, 3)))
            event = {"event": "memory_retrieval", "selected_record_ids": selected}
        event |= {"tenant_id": f"tenant-{subject % TENANTS}", "subject_id": f"user-{subject}"}
        if with_times:
            event["timestamp"] = f"2031-03-04T09:{number // 60 % 60:02}:{number % 60:02}Z"
        yield event


def generate(path: Path, count: int, with_times: bool) -> None:
    """In a child process, because a process inherits its parent's peak memory."""
    child = os.fork()
    if child == 0:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(event) + "\n" for event in events(count, with_times))
        os._exit(0)
    if os.waitpid(child, 0)[1] != 0:
        sys.exit(f"{path} could not be written")


def cost_of(command: list[str], expected: str) -> Cost:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or expected not in output:
        sys.exit(f"{command[0]} failed: {output[:500]}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("mnemotest", help="the release build of the command")
    parser.add_argument("--events", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--times", action="store_true", help="add `timestamp` and `expires_at` to the events")
    arguments = parser.parse_args()

    print("| Events | File | `mnemotest trace` | Peak memory | `json.loads` loop | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.jsonl")
        for count in arguments.events:
            generate(path, count, arguments.times)
            audits, loops = [], []
            # In turns, so that both meet the same load.
            for _ in range(arguments.runs):
                audits.append(cost_of([arguments.mnemotest, "trace", str(path)], f"events: {count},"))
                loops.append(cost_of([sys.executable, "-c", PARSE_ONLY, str(path)], ""))
            audit, loop = (statistics.median(cost.cpu_seconds for cost in costs) for costs in (audits, loops))
            print(
                f"| {count:,} | {path.stat().st_size / 1e6:.0f} MB | {audit:.3f} s "
                f"| {max(cost.peak_megabytes for cost in audits):.0f} MB | {loop:.3f} s | {loop / audit:.1f} |"
            )


if __name__ == "__main__":
    main()
