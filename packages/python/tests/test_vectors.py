"""The package gives the bytes of the test vectors, as the Rust crate does."""

import hashlib
import json
import struct
import tempfile
import unittest
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mnemotest.seal import FileWitness, Record, Sealer, Value
from mnemotest.seal._record import encode

VECTORS = Path(__file__).parents[2] / "seal/tests/vectors.json"


class Killed(Exception):
    pass


def untyped(typed: dict[str, Any] | None) -> Value:
    if typed is None:
        return None
    ((kind, value),) = typed.items()
    parsers: dict[str, Any] = {
        "flag": bool,
        "integer": int,
        "float": float,
        "text": str,
        "bytes": bytes.fromhex,
        "vector": lambda numbers: struct.pack(f"<{len(numbers)}f", *numbers),
        "list": lambda items: [untyped(item) for item in items],
        "map": lambda members: {key: untyped(member) for key, member in members.items()},
    }
    return parsers[kind](value)


def changed(sealer: Sealer, owner: str, records: list[Record], step: dict[str, Any]) -> list[Record]:
    new = {name: untyped(value) for name, value in step.get("fields", ())}
    old = [record.fields for record in records]
    index = step.get("index", 0)
    edits = {
        "update": [*old[:index], new, *old[index + 1 :]],
        "erase": old[:index] + old[index + 1 :],
        "erase_all": [],
        "reseal": old,
    }
    with suppress(Killed), sealer.lock(owner) as chain:
        is_append = step["change"] == "append"
        change: Any = chain.append(records, new) if is_append else chain.edit(records, edits[step["change"]])
        with change as sealed:
            result = [*records, sealed] if is_append else sealed.records
            if not step["confirmed"]:
                raise Killed
    return result


def play(vectors: dict[str, Any], folder: Path) -> Iterator[tuple[dict[str, Any], list[str]]]:
    (folder / "instance.witness").write_bytes(bytes.fromhex(vectors["instance_file"]))
    key = bytes.fromhex(vectors["key"])
    sealer = Sealer.open(key, FileWitness(folder))
    records: list[Record] = []
    for step in vectors["history"]:
        match step["change"]:
            case "change_key":
                sealer = Sealer.change_key(key, bytes.fromhex(step["key"]), FileWitness(folder))
            case "retire_old_key":
                sealer = sealer.retire_old_key()
            case _:
                records = changed(sealer, vectors["owner"], records, step)
        yield step, [record.seal for record in records]


class Vectors(unittest.TestCase):
    def setUp(self) -> None:
        self.vectors = json.loads(VECTORS.read_bytes())

    def test_each_value_has_its_encoding(self) -> None:
        for case in self.vectors["values"]:
            self.assertEqual(b"".join(encode(untyped(case["value"]))).hex(), case["encoding"])

    def test_the_history_gives_the_same_seals_and_files(self) -> None:
        files: dict[str, str] = {}
        with tempfile.TemporaryDirectory() as folder:
            for step, seals in play(self.vectors, Path(folder)):
                files |= step["files"]
                self.assertEqual(seals, step["seals"])
                self.assertEqual({file.stem: file.read_bytes().hex() for file in Path(folder).iterdir()}, files)

    def test_the_keys_and_the_first_seal_follow_from_the_specification_alone(self) -> None:
        def mac(key: bytes, message: bytes) -> bytes:
            return hashlib.blake2b(message, key=key, digest_size=32).digest()

        def sized(text: str) -> bytes:
            return struct.pack(">Q", len(text.encode())) + text.encode()

        key = bytes.fromhex(self.vectors["key"])
        start = bytes.fromhex(self.vectors["instance"]) + b"mnemotest-seal 1 "
        self.assertEqual(mac(key, start + b"id")[:16].hex(), self.vectors["key_id"])
        self.assertEqual(mac(key, start + b"record").hex(), self.vectors["record_key"])
        self.assertEqual(mac(key, start + b"witness").hex(), self.vectors["witness_key"])

        link = struct.pack(">QQ", 1, 1) + bytes(32)
        tag = mac(mac(key, start + b"record"), sized("änn") + link + sized("text") + b"s" + sized("Ann likes tea."))
        self.assertEqual(self.vectors["history"][0]["seals"], ["ms1:" + (link + tag).hex()])
