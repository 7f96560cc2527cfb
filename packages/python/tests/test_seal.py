"""No edit verifies, and no failure raises an alarm. The random cases are seeded."""

import random
import tempfile
import threading
import unittest
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mnemotest.seal import (
    AdoptionUnfinished,
    AlreadySealed,
    Entry,
    FileWitness,
    KeyChangeUnfinished,
    OldKeyInUse,
    Record,
    Sealer,
    SealError,
    Tampered,
    WitnessDamaged,
    WrongKey,
)

KEY = bytes([7] * 32)
OTHER_KEY = bytes([8] * 32)


class MemoryWitness:
    """For one thread only, because it has no locks."""

    def __init__(self) -> None:
        self.values: dict[str, bytes] = {}
        self.writes_left = float("inf")

    @contextmanager
    def lock(self, name: str) -> Iterator[Entry]:
        yield MemoryEntry(self, name)

    def names(self) -> list[str]:
        return list(self.values)


class MemoryEntry:
    def __init__(self, witness: MemoryWitness, name: str) -> None:
        self.witness = witness
        self.name = name

    def read(self) -> bytes | None:
        return self.witness.values.get(self.name)

    def write(self, value: bytes) -> None:
        if self.witness.writes_left == 0:
            raise OSError("the disk is full")
        self.witness.writes_left -= 1
        self.witness.values[self.name] = value


def written(sealer: Sealer, count: int, owner: str = "ann") -> list[Record]:
    records: list[Record] = []
    for number in range(count):
        fields: dict[str, Any] = {"text": f"note {number}", "vector": b"\x01\x02"}
        with sealer.lock(owner) as chain, chain.append(records[-1:], fields) as record:
            records.append(record)
    return records


def alarm(sealer: Sealer, records: Sequence[Record], owner: str = "ann") -> str | None:
    try:
        with sealer.lock(owner) as chain:
            chain.verify_all(records)
    except Tampered as error:
        return error.reason
    return None


def changes_of(data: bytes, chance: random.Random) -> Iterator[bytes]:
    yield data + b"\n"
    for index, byte in enumerate(data):
        yield data[:index] + data[index + 1 :]
        for mask in (0x20, chance.randrange(1, 128)):
            yield data[:index] + bytes([byte ^ mask]) + data[index + 1 :]


class Edits(unittest.TestCase):
    def setUp(self) -> None:
        self.witness = MemoryWitness()
        self.sealer = Sealer.open(KEY, self.witness)
        self.records = written(self.sealer, 3)

    def test_an_error_says_what_was_done(self) -> None:
        first, second, third = self.records
        for reason, records in [
            (None, self.records),
            ("unsealed", [first, Record(second.fields), third]),
            ("altered", written(self.sealer, 3, "bob")),
            ("altered", written(Sealer.open(KEY, MemoryWitness()), 3)),
            ("out_of_place", [first, third]),
            ("out_of_place", [*self.records, third]),
            ("not_current", [first, second]),
            ("not_current", []),
            ("incomplete", [second, third]),
        ]:
            self.assertEqual(alarm(self.sealer, records), reason)

    def test_the_newest_records_verify_alone_and_only_in_full(self) -> None:
        with self.sealer.lock("ann") as chain:
            chain.verify_newest(2, self.records[1:])
            chain.verify_newest(9, self.records)
            for limit, records in [(3, self.records[1:]), (2, self.records[:2]), (1, [])]:
                self.assertRaises(Tampered, chain.verify_newest, limit, records)

    def test_no_changed_byte_of_a_record_or_a_seal_verifies(self) -> None:
        chance = random.Random(0)
        for index, record in enumerate(self.records):
            fields: dict[str, Any] = dict(record.fields)
            texts = changes_of(fields["text"].encode(), chance)
            changed = [Record({**fields, "text": text.decode()}, record.seal) for text in texts]
            changed += [Record({**fields, "vector": new}, record.seal) for new in changes_of(fields["vector"], chance)]
            changed += [Record(fields, seal.decode()) for seal in changes_of(record.seal.encode(), chance)]
            for new in changed:
                self.assertIsNotNone(alarm(self.sealer, [*self.records[:index], new, *self.records[index + 1 :]]))

    def test_no_changed_byte_of_the_witness_verifies(self) -> None:
        chance = random.Random(0)
        for name, value in list(self.witness.values.items()):
            for self.witness.values[name] in (b"", *changes_of(value, chance)):
                with self.assertRaises(SealError):
                    alarm(Sealer.open(KEY, self.witness), self.records)
            self.witness.values[name] = value

    def test_a_value_that_cannot_be_encoded_is_an_alarm(self) -> None:
        deep: Any = []
        for _ in range(5_000):
            deep = [deep]
        values: list[Any] = ["\ud800", 2**200, {1: 2}, object(), deep]
        for value in values:
            self.assertEqual(alarm(self.sealer, [Record({"text": value}, self.records[0].seal)]), "altered")
            self.assertEqual(alarm(self.sealer, [Record({}, value)]), "unsealed")

    def test_an_owner_cannot_be_left_out_of_the_list(self) -> None:
        written(self.sealer, 1, "bob")
        self.assertEqual(self.sealer.read_owners(lambda: ["ann", "bob"]), {"ann", "bob"})
        self.assertRaises(Tampered, self.sealer.read_owners, lambda: ["ann"])

    def test_a_chain_refuses_to_work_without_its_lock_or_inside_a_change(self) -> None:
        with self.sealer.lock("ann") as chain, chain.edit(self.records, []):
            self.assertRaises(RuntimeError, chain.verify_all, self.records)
        self.assertRaises(RuntimeError, chain.verify_all, [])


class Failures(unittest.TestCase):
    def test_no_failure_raises_an_alarm_and_no_rollback_passes(self) -> None:
        for seed in range(60):
            with self.subTest(seed=seed):
                self.play(random.Random(seed))

    def play(self, chance: random.Random) -> None:
        witness = MemoryWitness()
        sealer = Sealer.open(KEY, witness)
        stored: list[Record] = []
        # The attacker keeps every state that the store was asked to commit.
        states = [stored]
        acknowledged = 0

        for step in range(12):
            end = chance.choice(["acknowledged", "commit fails", "killed after the commit", "witness fails"])
            witness.writes_left = chance.randrange(3) if end == "witness fails" else float("inf")
            is_append = chance.random() < 0.5
            kept = [record.fields for record in stored if chance.random() < 0.7]
            with suppress(OSError), sealer.lock("ann") as chain:
                change: Any = chain.append(stored[-1:], {"step": step}) if is_append else chain.edit(stored, kept)
                with change as sealed:
                    states.append([*stored, sealed] if is_append else sealed.records)
                    if end != "commit fails":
                        stored = states[-1]
                    if end in ("commit fails", "killed after the commit"):
                        raise OSError(end)
                acknowledged = len(states) - 1

            witness.writes_left = float("inf")
            values = witness.values
            for state in states:
                # A read may move the witness, so each has a copy.
                witness.values = dict(values)
                if state == stored:
                    self.assertIsNone(alarm(sealer, state))
                elif state not in states[acknowledged:]:
                    self.assertIsNotNone(alarm(sealer, state))
            witness.values = values


class Migration(unittest.TestCase):
    def test_a_store_is_adopted_once(self) -> None:
        witness = MemoryWitness()
        adoption = Sealer.adopt(KEY, witness)
        with adoption.seal("ann", [Record({"text": "old"})]) as records:
            self.assertRaises(AdoptionUnfinished, Sealer.open, KEY, witness)
        self.assertIsNone(alarm(adoption.finish(), records))

        self.assertRaises(AlreadySealed, Sealer.adopt, KEY, witness)
        with self.assertRaises(AlreadySealed), adoption.seal("ann", []):
            pass
        del witness.values["instance"]
        self.assertRaises(WitnessDamaged, Sealer.adopt, KEY, witness)

    def test_the_old_key_ends_with_a_change_of_key(self) -> None:
        witness = MemoryWitness()
        left_behind = Sealer.open(KEY, witness)
        old = written(left_behind, 2)
        self.assertRaises(WrongKey, Sealer.open, OTHER_KEY, witness)
        self.assertRaises(ValueError, Sealer.open, b"secret", witness)

        sealer = Sealer.change_key(KEY, OTHER_KEY, witness)
        self.assertRaises(WrongKey, written, left_behind, 1, "bob")
        self.assertRaises(KeyChangeUnfinished, Sealer.open, OTHER_KEY, witness)
        self.assertRaises(OldKeyInUse, sealer.retire_old_key)
        with sealer.lock("ann") as chain, chain.edit(old, [record.fields for record in old]) as edited:
            self.assertEqual(edited.replaced, 2)

        sealer.retire_old_key()
        self.assertIsNone(alarm(Sealer.open(OTHER_KEY, witness), edited.records))
        self.assertEqual(alarm(Sealer.open(OTHER_KEY, witness), old), "altered")
        self.assertRaises(WrongKey, Sealer.open, KEY, witness)


class Files(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_a_write_that_is_cut_short_leaves_the_old_value_or_the_new(self) -> None:
        witness = FileWitness(self.folder)
        path = self.folder / "a.witness"
        for old, new in [(None, b"first"), (b"first", b"second")]:
            with witness.lock("a") as entry:
                torn = bytearray(path.read_bytes().ljust(512, b"\0"))
                entry.write(new)
                whole = path.read_bytes()
                # The second copy is written first.
                for offset in [*range(256, 512), *range(256)]:
                    torn[offset] = whole[offset]
                    path.write_bytes(torn)
                    self.assertIn(entry.read(), [new] if offset < 256 else [old, new])

        path.write_bytes(b"x" * 512)
        with witness.lock("a") as entry:
            self.assertRaises(WitnessDamaged, entry.read)

    def test_handles_that_start_and_write_at_once_share_one_chain(self) -> None:
        stored: list[Record] = []

        def work() -> None:
            sealer = Sealer.open(KEY, FileWitness(self.folder / "witness"))
            for _ in range(10):
                with sealer.lock("ann") as chain, chain.append(stored[-1:], {"text": "note"}) as record:
                    stored.append(record)

        threads = [threading.Thread(target=work) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(len(stored), 40)
        self.assertIsNone(alarm(Sealer.open(KEY, FileWitness(self.folder / "witness")), stored))
