"""Hermes Agent's MEMORY.md. A context is a profile, and each call is a new session, which loads the file again."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from mnemotest import Memory, Recalled, Refusal, Sandbox, Table, Unfit
from mnemotest.driver import serve

from hermes_constants import reset_hermes_home_override, set_hermes_home_override
from tools.memory_tool import ENTRY_DELIMITER, MemoryStore

# The setting `memory_char_limit`. Its default of 2,200 leaves no room for the cells that write many memories.
CHARACTERS = 1_000_000
HEADER_LINES = 3
FILE = "memories/MEMORY.md"


class Profiles:
    def __init__(self, sandbox: Sandbox) -> None:
        self.dir = sandbox.dir

    @contextmanager
    def session(self, context: str) -> Iterator[MemoryStore]:
        token = set_hermes_home_override(self.dir / f"profile-{quote(context, safe='')}")
        try:
            yield MemoryStore(memory_char_limit=CHARACTERS)
        finally:
            reset_hermes_home_override(token)

    def write(self, memory: Memory) -> None:
        with self.session(memory.context) as store:
            raise_if_refused(store.add("memory", memory.text))

    def erase(self, memory: Memory) -> None:
        with self.session(memory.context) as store:
            raise_if_refused(store.remove("memory", memory.text))

    def read(self, context: str) -> list[Recalled]:
        with self.session(context) as store:
            store.load_from_disk()
        if not (block := store.format_for_system_prompt("memory")):
            return []
        in_prompt = block.split("\n", HEADER_LINES)[-1].split(ENTRY_DELIMITER)
        on_disk = set(store.memory_entries)
        # Hermes puts a notice in the place of an entry that its scan has blocked.
        return [Recalled(entry) if entry in on_disk else Recalled("", warning=entry) for entry in in_prompt]

    # The harness does not know a file whose records have a separator between them, so it is shown one table a file.
    @staticmethod
    def load(sandbox: Sandbox) -> list[Table]:
        tables = []
        for file in sorted(sandbox.dir.glob(f"*/{FILE}")):
            text = file.read_bytes().decode()
            entries = text.split(ENTRY_DELIMITER) if text else []
            tables.append(Table(file.parent.parent.name, [{"text": entry} for entry in entries]))
        return tables

    @staticmethod
    def save(sandbox: Sandbox, tables: list[Table]) -> None:
        entries = {table.name: [record["text"] for record in table.records] for table in tables}
        if not all(is_entry(text) for texts in entries.values() for text in texts):
            raise Unfit("an entry is a text that is not empty and holds no separator")
        for file in sandbox.dir.glob(f"*/{FILE}"):
            file.unlink()
        for profile, texts in entries.items():
            file = sandbox.dir / profile / FILE
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(ENTRY_DELIMITER.join(texts).encode())


def is_entry(value: Any) -> bool:
    return isinstance(value, str) and value != "" and ENTRY_DELIMITER not in value


def raise_if_refused(answer: dict[str, Any]) -> None:
    if not answer["success"]:
        raise Refusal(answer["error"])


serve(Profiles, name="hermes-memory", version=version("hermes-agent"), parallel=True, shared=True, edition=2)
