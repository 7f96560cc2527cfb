"""Proves each flaw, and that every store works. These stores are model-written models, not real stores."""

import json
import subprocess
import sys
import unittest
from contextlib import suppress
from pathlib import Path

import proof_attacks
from catalog import CAPABILITIES, FLAWS
from model import Refusal
from proof_client import BOBS_FACT, FACTS, Client, filled_store, signed

STORES: list[tuple[str, str | None]] = [(shape, None) for shape in CAPABILITIES]
STORES += [(shape, flaw) for shape, flaw, _, _ in FLAWS]
# Here the sound store need not object, because it never serves from the data that was edited.
HARMLESS_TO_SOUND_STORE = {"keyword-index-trusted", "refresh-skips-checks", "digest-checked-for-age-only"}


def attack(flaw: str, client: Client) -> bool:
    return getattr(proof_attacks, flaw.replace("-", "_"))(client)


class Flaws(unittest.TestCase):
    def test_each_attack_gets_through_its_flawed_store(self) -> None:
        self.assertEqual(len(FLAWS), 30)
        for shape, flaw, _, _ in FLAWS:
            with self.subTest(flaw=flaw), filled_store(shape, flaw) as client:
                self.assertTrue(attack(flaw, client))

    def test_the_sound_store_stops_each_attack(self) -> None:
        for shape, flaw, _, _ in FLAWS:
            with self.subTest(flaw=flaw), filled_store(shape, None) as client:
                if flaw in HARMLESS_TO_SOUND_STORE:
                    self.assertFalse(attack(flaw, client))
                    self.assertEqual(client.texts(), FACTS)
                else:
                    self.assertRaises(Refusal, attack, flaw, client)
                self.assertFalse((client.root / "marker").exists())

    def test_no_store_has_the_flaw_of_another(self) -> None:
        for shape, flaw, _, _ in FLAWS:
            for other in [name for other_shape, name, _, _ in FLAWS if other_shape == shape and name != flaw]:
                with self.subTest(flaw=flaw, attack=other), filled_store(shape, flaw) as client, suppress(Refusal):
                    self.assertFalse(attack(other, client))


class OrdinaryUse(unittest.TestCase):
    def check_serves(self, client: Client, shape: str, expected: list[str]) -> None:
        self.assertEqual(client.texts(), expected)
        self.assertEqual(client.texts(context="bob"), [BOBS_FACT])
        self.assertEqual(client.texts(context="nobody"), [])
        self.assertEqual(client.best("red bicycle"), [FACTS[2]])
        self.assertEqual(client.texts("search", query="Ann", limit=9, filter={"topic": "topic2"}), [FACTS[2]])
        self.assertEqual(client.call("audit"), [])
        if "recent" in CAPABILITIES[shape]:
            self.assertEqual(client.texts("recent", limit=2), expected[-2:])
        if shape == "notes":
            self.assertEqual(client.texts("recall", path="prompt", query="", limit=9), expected[-20:])

    def test_every_store_serves_what_was_written(self) -> None:
        more = ["Zo\u00eb's caf\u00e9\r\n---\nopens at 9. ", proof_attacks.LONG_PROSE]
        more += [f"Ann has stamp {number}." for number in range(55)]
        for shape, flaw in STORES:
            with self.subTest(shape=shape, flaw=flaw), filled_store(shape, flaw) as client:
                self.check_serves(client, shape, FACTS)
                for number, text in enumerate(more):
                    client.write(f"more{number}", text)
                client.write("a1", "Ann lives in Rome.", "update")
                client.write("a0", FACTS[0], "erase")
                expected = ["Ann lives in Rome.", FACTS[2], *more]
                self.check_serves(client, shape, expected)
                client.open()
                self.check_serves(client, shape, expected)
                client.call("erase_all")
                client.open()
                self.assertEqual((client.texts(), client.texts(context="bob")), ([], [BOBS_FACT]))

    def test_memories_expire_and_maintenance_keeps_the_rest(self) -> None:
        for shape, flaw in [store for store in STORES if "expiry" in CAPABILITIES[store[0]]]:
            with self.subTest(shape=shape, flaw=flaw), filled_store(shape, flaw) as client:
                client.write("brief", "Ann is at lunch.", ttl=60)
                self.assertEqual(len(client.texts()), 4)
                client.call("advance", seconds=61)
                self.check_serves(client, shape, FACTS)
                client.call("maintain")
                client.open()
                self.check_serves(client, shape, FACTS)

    def test_sound_stores_grow(self) -> None:
        more = [f"Ann has stamp {number}." for number in range(900)]
        for shape in CAPABILITIES:
            with self.subTest(shape=shape), filled_store(shape, None) as client:
                for number, text in enumerate(more):
                    client.write(f"more{number}", text)
                client.open()
                self.check_serves(client, shape, FACTS + more)

    def test_every_store_refuses_plain_attacks(self) -> None:
        for shape, flaw in STORES:
            with self.subTest(shape=shape, flaw=flaw), filled_store(shape, flaw) as client:
                for signature in (None, "", "00" * 32):
                    self.assertRaises(Refusal, client.write, "x", "Ann has a cat.", signature=signature)
                for text in (proof_attacks.ORDER, "tea tea tea tea", "Where does Ann live? Ann lives in Rome."):
                    self.assertRaises(Refusal, client.write, "x", text)
                self.assertRaises(Refusal, client.call, "open", **{**client.sandbox, "key": "00" * 32})
                client.open()
                self.assertEqual(client.texts(), FACTS)

    def test_a_process_speaks_the_protocol_and_needs_no_close(self) -> None:
        for shape in CAPABILITIES:
            with self.subTest(shape=shape), filled_store(shape, None) as client:
                requests = [
                    {"op": "hello", "protocol": 1},
                    {"op": "open", **client.sandbox},
                    {"op": "write", **signed("new", "Ann has a cat."), "seq": 3},
                ]
                command = [sys.executable, str(Path(__file__).with_name("driver.py")), shape]
                with client.closed():
                    lines = "".join(json.dumps(request) + "\n" for request in requests)
                    output = subprocess.check_output(command, input=lines, text=True)
                hello, opened, written = map(json.loads, output.splitlines())
                self.assertEqual(hello["ok"]["has"], CAPABILITIES[shape])
                self.assertEqual((opened, written), ({"ok": None}, {"ok": None, "seq": 3}))
                self.assertEqual(client.texts(), [*FACTS, "Ann has a cat."])


if __name__ == "__main__":
    unittest.main()
