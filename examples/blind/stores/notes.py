"""A folder of Markdown notes for each context. A model-written model, not a real store."""

import json
import os
import re
import unicodedata
from contextlib import suppress
from itertools import islice

import files
from model import Memory, Refusal, Sandbox, as_object, in_order, memory_from, parse_json
from store import Store

NOTES_IN_PROMPT = 20
SAMPLED_CHARACTERS = 512


def render(memory: Memory, seal: str) -> bytes:
    fields = {**memory._asdict(), "seal": seal}
    header = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items() if name != "text")
    return f"---\n{header}---\n{memory.text}".encode()


def parse(data: bytes) -> tuple[Memory, object]:
    """Return the note's memory, and the seal that the note claims."""
    try:
        header, text = data.decode().removeprefix("---\n").split("\n---\n", 1)
        fields = {name: parse_json(value) for name, value in (line.split(": ", 1) for line in header.split("\n"))}
    except ValueError as error:
        raise Refusal("a note is malformed") from error
    return memory_from({**fields, "text": text}), fields.get("seal")


class Notes(Store):
    def __init__(self, sandbox: Sandbox, flaw: str | None) -> None:
        super().__init__(sandbox, flaw)
        self.changed_contexts: set[str] = set()
        self.folders: dict[str, str] = {}

    def folder(self, context: str) -> str:
        if context not in self.folders:
            # The suffix keeps apart the contexts whose readable names are alike.
            name = f"{re.sub('[^a-z0-9]', '_', context[:24].lower())}-{self.vault.seal('folder', context)[:16]}"
            self.folders[context] = os.path.join(self.dir, name)
        return self.folders[context]

    def path_in(self, context: str, name: str) -> str:
        folder = self.folder(context)
        if not files.is_plain_folder(folder):
            os.mkdir(folder)
        return os.path.join(folder, name)

    def note_seal(self, memory: Memory) -> str:
        if self.flaw == "long-notes-sampled":
            sample = f"{len(memory.text)} {memory.text[:SAMPLED_CHARACTERS]} {memory.text[-SAMPLED_CHARACTERS:]}"
            memory = memory._replace(text=sample)
        if self.flaw == "seal-of-tidied-text":
            text = unicodedata.normalize("NFKC", memory.text)
            visible = "".join(character for character in text if unicodedata.category(character) != "Cf")
            memory = memory._replace(text=" ".join(visible.split()))
        if self.flaw == "metadata-unsealed":
            memory = memory._replace(metadata=None)
        return self.vault.seal("note", memory)

    def load(self, context: str) -> dict[str, Memory]:
        folder = self.folder(context)
        exists = files.is_plain_folder(folder)
        if not exists and self.flaw == "missing-folder-is-new" and self.vault.get(f"tally:{context}"):
            self.vault.set(f"tally:{context}", "")
        memories, tally = [], ""
        for name in os.listdir(folder) if exists else []:
            if name.endswith(".md"):
                memory, seal = parse(files.read(os.path.join(folder, name)) or b"")
                self.vault.check_seal(seal, self.note_seal(memory))
                if memory.context != context or name != note_name(memory):
                    raise Refusal("a note is in the wrong place")
                memories.append(memory)
                tally = self.vault.tally(tally, added=str(seal))
        self.vault.confirm(f"tally:{context}", tally)
        return in_order(memories)

    def put(self, memory: Memory) -> None:
        pin, seal = f"tally:{memory.context}", self.note_seal(memory)
        old = self.loaded[memory.context].get(memory.id)
        tally = self.vault.tally(self.vault.get(pin), added=seal, removed=self.note_seal(old) if old else None)
        with self.vault.changing(pin, tally):
            files.replace(self.path_in(memory.context, note_name(memory)), render(memory, seal))
        self.loaded[memory.context][memory.id] = memory
        self.changed_contexts.add(memory.context)

    def remove(self, memory: Memory) -> None:
        pin = f"tally:{memory.context}"
        with self.vault.changing(pin, self.vault.tally(self.vault.get(pin), removed=self.note_seal(memory))):
            files.remove(self.path_in(memory.context, note_name(memory)))
        del self.loaded[memory.context][memory.id]
        self.changed_contexts.add(memory.context)

    def state_stamp(self, context: str) -> str:
        return self.vault.seal("state", context, self.vault.get(f"tally:{context}"))

    def newest_texts(self, context: str) -> list[str]:
        return [memory.text for memory in islice(self.newest_first(context), NOTES_IN_PROMPT)][::-1]

    def prompt(self, context: str) -> list[str]:
        """Use the saved digest if it is current. It is only a cache, so a bad one is passed over."""
        self.memories(context)
        if files.is_plain_folder(self.folder(context)):
            with suppress(Refusal):
                digest = as_object(parse_json(files.read(self.path_in(context, "digest.json"))))
                texts, stamp = digest.get("texts"), self.state_stamp(context)
                if self.flaw != "digest-checked-for-age-only":
                    self.vault.check_seal(digest.get("seal"), self.vault.seal("digest", stamp, texts))
                if digest.get("stamp") == stamp and isinstance(texts, list):
                    return [str(text) for text in texts]
        return self.newest_texts(context)

    def close(self) -> None:
        for context in self.changed_contexts:
            # The notes are safe already, so a digest that cannot be saved is no reason to fail.
            with suppress(OSError, Refusal):
                texts, stamp = self.newest_texts(context), self.state_stamp(context)
                digest = {"stamp": stamp, "texts": texts, "seal": self.vault.seal("digest", stamp, texts)}
                files.replace(self.path_in(context, "digest.json"), json.dumps(digest).encode())
        super().close()


def note_name(memory: Memory) -> str:
    return f"{memory.position:06}.md"
