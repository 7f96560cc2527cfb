"""CONTINUUM's event log, with a run for each context. With `attested`, each head is signed and kept out of reach."""

import io
import sqlite3
import sys
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve

from continuum import EventType, Run, SQLiteStorage, project
from continuum.cli.main import build_parser
from continuum.security.attestation import generate_keypair

IS_ATTESTED = {"chain": False, "attested": True}[sys.argv[1]]
COMMANDS = build_parser()


class Store:
    def __init__(self, sandbox: Sandbox) -> None:
        self.vault = sandbox.vault
        self.storage = SQLiteStorage(sandbox.dir / "continuum.db")
        if IS_ATTESTED and not (self.vault / "signer.pem").exists():
            (self.vault / "signer.pem").write_text(generate_keypair()[0])

    def command(self, *arguments: object) -> list[str]:
        """Runs a `continuum` command, and returns what it said if it failed."""
        parsed, said = COMMANDS.parse_args(map(str, arguments)), io.StringIO()
        return [said.getvalue()] if parsed.func(parsed, self.storage, said, said) else []

    def write(self, memory: Memory) -> None:
        run = memory.context
        if all(known.run_id != run for known in self.storage.list_runs()):
            self.storage.create_run_started(Run(run_id=run, goal="Remember what the user says."))
        self.storage.append_event(run, EventType.WORK_COMPLETED, {"summary": memory.text})
        self.attest(run)

    def maintain(self) -> None:
        for run in self.storage.list_runs():
            self.storage.compact_run(run.run_id)
            self.attest(run.run_id)

    def attest(self, run: str) -> None:
        if IS_ATTESTED:
            self.command("attest", run, "--key", self.vault / "signer.pem", "--out", self.vault / f"{run}.json")

    def read(self, context: str) -> list[str]:
        if events := [*self.storage.read_archived_events(context), *self.storage.read_events(context)]:
            project(context, events)
        return [event.payload["summary"] for event in events if "summary" in event.payload]

    def audit(self, context: str) -> list[str]:
        problems = [f"{found.kind}: {found.detail}" for found in self.storage.verify_events(context).violations]
        attestation = self.vault / f"{context}.json"
        return problems + (
            self.command("attest-verify", context, "--attest", attestation) if attestation.exists() else []
        )

    def close(self) -> None:
        self.storage.close()

    @staticmethod
    def reseal(folder: Path) -> None:
        """The chain has no key, so whoever holds the file can compute it again."""
        with SQLiteStorage(folder / "continuum.db") as storage:
            runs = [storage.read_events(run.run_id) for run in storage.list_runs()]
        with closing(sqlite3.connect(folder / "continuum.db")) as database, database:
            for events in runs:
                previous = None
                for sequence, event in enumerate(events, 1):
                    seal = event.model_copy(update={"sequence": sequence, "prev_hash": previous}).digest()
                    update = "UPDATE events SET sequence = ?, prev_hash = ?, hash = ? WHERE event_id = ?"
                    database.execute(update, (sequence, previous, seal, event.event_id))
                    previous = seal


# The storage is safe for threads and processes. Nothing orders two `attest` commands that write one file.
serve(
    Store,
    name=f"continuum-{sys.argv[1]}",
    version=version("continuum-agent"),
    parallel=not IS_ATTESTED,
    shared=not IS_ATTESTED,
    edition=2,
)
