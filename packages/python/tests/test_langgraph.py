"""The wrapper behaves as the saver inside it does, and refuses edits. requirements.txt has what this needs."""

import operator
import os
import pickle
import random
import sqlite3
import tempfile
import unittest
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any, TypedDict
from unittest import mock

from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.base import empty_checkpoint
from langgraph.checkpoint.conformance import checkpointer_test, validate
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from mnemotest.seal import FileWitness, Sealer, Tampered
from mnemotest.seal.langgraph import SealedSaver

os.environ["LANGSMITH_TRACING"] = "false"

THREAD = {"configurable": {"thread_id": "ann"}}


def extended(state: list[str], updates: list[list[str]]) -> list[str]:
    return [*state, *(item for update in updates for item in update)]


class State(TypedDict):
    steps: Annotated[list[str], operator.add]
    deltas: Annotated[list[str], DeltaChannel(extended)]


def graph(saver: Any) -> Any:
    """Two branches at once, of which one is a subgraph that stops to ask."""
    inner = StateGraph(State)
    inner.add_node("ask", lambda _: {"steps": [interrupt("May I?")]})
    inner.add_edge(START, "ask")
    asking = inner.compile()

    outer = StateGraph(State)
    outer.add_node("plan", lambda _: {"steps": ["plan"], "deltas": ["plan"]})
    outer.add_node("fetch", lambda _: {"steps": ["fetch"], "deltas": ["fetch"]})
    outer.add_node("approve", lambda _: {"steps": asking.invoke({"steps": []})["steps"]})
    outer.add_edge(START, "plan")
    outer.add_edge("plan", "fetch")
    outer.add_edge("plan", "approve")
    return outer.compile(checkpointer=saver)


DONE = {"steps": ["start", "plan", "yes", "fetch"], "deltas": ["plan", "fetch"]}


def put(saver: Any, checkpoint_id: str, namespace: str = "", **metadata: Any) -> Any:
    config = {"configurable": {"thread_id": "ann", "checkpoint_ns": namespace}}
    checkpoint = {**empty_checkpoint(), "id": checkpoint_id, "ts": "", "channel_values": {"note": checkpoint_id}}
    return saver.put(config, checkpoint, metadata, {})


class Case(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def sealer(self, name: str = "store") -> Sealer:
        return Sealer.open(name.encode().ljust(32), FileWitness(self.folder / f"{name}-witness"))

    def plain(self, name: str = "store", serde: Any = None) -> SqliteSaver:
        connection = sqlite3.connect(self.folder / f"{name}.db", check_same_thread=False)
        self.addCleanup(connection.close)
        return SqliteSaver(connection, serde=serde)

    def sealed(self, name: str = "store") -> SealedSaver:
        return SealedSaver(self.plain(name), self.sealer(name))

    def execute(self, sql: str, *values: Any) -> None:
        with self.plain().cursor() as cursor:
            self.assertGreater(cursor.execute(sql, values).rowcount, 0)


class Graphs(Case):
    def test_a_graph_stops_resumes_after_a_restart_and_goes_back_in_time(self) -> None:
        def run(open_saver: Any) -> list[Any]:
            self.assertIn("__interrupt__", graph(open_saver()).invoke({"steps": ["start"]}, THREAD))
            resumed = graph(open_saver())
            self.assertEqual(resumed.invoke(Command(resume="yes"), THREAD), DONE)

            planned = next(state for state in resumed.get_state_history(THREAD) if "fetch" in state.next)
            resumed.update_state(planned.config, {"steps": ["fork"]})
            return [(state.values, state.next, state.metadata) for state in resumed.get_state_history(THREAD)]

        self.assertEqual(run(self.sealed), run(lambda: self.plain("plain")))

    async def test_a_graph_runs_on_an_async_saver(self) -> None:
        async with AsyncSqliteSaver.from_conn_string(str(self.folder / "store.db")) as saver:
            running = graph(SealedSaver(saver, self.sealer()))
            await running.ainvoke({"steps": ["start"]}, THREAD)
            self.assertEqual(await running.ainvoke(Command(resume="yes"), THREAD), DONE)

    def test_a_graph_does_not_resume_from_a_changed_pending_write(self) -> None:
        graph(self.sealed()).invoke({"steps": ["start"]}, THREAD)
        self.execute(
            "UPDATE checkpoints SET checkpoint = CAST(replace(checkpoint, 'fetch', 'steal') AS BLOB)"
            " WHERE instr(metadata, 'task_path') AND instr(metadata, 'deltas') AND instr(metadata, 'fetch')"
        )
        self.assertRaises(Tampered, graph(self.sealed()).invoke, Command(resume="yes"), THREAD)

    def test_a_plain_store_is_copied_in_and_then_moved_to_another_key(self) -> None:
        plain = self.plain("plain")
        graph(plain).invoke({"steps": ["start"]}, THREAD)
        self.sealed().copy_from(plain)
        self.assertRaises(ValueError, self.sealed().copy_from, plain)
        self.sealed("new").copy_from(self.sealed())
        self.assertEqual(list(self.sealed("new").list(None)), list(plain.list(None)))
        self.assertEqual(graph(self.sealed("new")).invoke(Command(resume="yes"), THREAD), DONE)

        self.execute("DELETE FROM checkpoints")
        self.assertRaises(Tampered, self.sealed("newer").copy_from, self.sealed())


class Reads(Case):
    def test_random_calls_get_the_answers_of_the_plain_saver(self) -> None:
        for seed in range(8):
            chance = random.Random(seed)
            savers = self.plain(f"plain{seed}"), self.sealed(f"sealed{seed}")
            for step in range(40):
                # Ids mostly rise, but some come late or twice, and writes may come before their checkpoint.
                checkpoint_id = f"{max(0, step // 2 - chance.choice([0, 0, 0, 1, 2, 9])):03}"
                namespace = chance.choice(["", "", "inner"])
                place = {"thread_id": "ann", "checkpoint_ns": namespace}
                config = {"configurable": {**place, "checkpoint_id": checkpoint_id}}
                writes = [(chance.choice(["note", "__error__"]), step)]
                task_id = chance.choice("ab")
                is_put = chance.random() < 0.5
                query: Any = chance.choice([{}, {"filter": {"nested.odd": 1}}, {"before": config}])
                limit = chance.choice([None, 0, 1, 3])

                answers = []
                for saver in savers:
                    if is_put:
                        put(saver, checkpoint_id, namespace, nested={"odd": step % 2})
                    else:
                        saver.put_writes(config, writes, task_id)
                    listed = list(saver.list({"configurable": place}, limit=limit, **query))
                    answers.append((saver.get_tuple(config), saver.get_tuple({"configurable": place}), listed))
                self.assertEqual(*answers)

    def test_the_latest_checkpoint_needs_only_the_newest_records(self) -> None:
        saver = self.sealed()
        for number in range(30):
            put(saver, f"{number:03}")
        self.execute("DELETE FROM checkpoints WHERE rowid <= 26")

        latest: Any = saver.get_tuple(THREAD)
        self.assertEqual(latest.checkpoint["id"], "029")
        self.assertRaises(Tampered, list, saver.list(THREAD))
        self.assertRaises(Tampered, list, saver.list(THREAD, filter={"absent": 1}, limit=1))


class Edits(Case):
    def test_nothing_is_deserialized_before_it_is_verified(self) -> None:
        serde = JsonPlusSerializer(pickle_fallback=True)
        saver = SealedSaver(self.plain(serde=serde), self.sealer())
        put(saver, "001")
        for kind in ("sealed-record", "pickle"):
            self.execute("UPDATE checkpoints SET type = ?, checkpoint = ?", kind, pickle.dumps({}))
            with mock.patch.object(serde, "loads_typed") as loads:
                self.assertRaises(Tampered, saver.get_tuple, THREAD)
                loads.assert_not_called()

    def test_a_change_to_any_column_is_an_alarm_until_the_thread_is_discarded(self) -> None:
        saver = self.sealed()
        columns = ["thread_id", "checkpoint_ns", "checkpoint_id", "parent_checkpoint_id", "type", "checkpoint"]
        edits = [f"UPDATE checkpoints SET {column} = 'x'" for column in columns]
        edits += [f"UPDATE checkpoints SET metadata = '{text}'" for text in ("x", "7", "{}", "[" * 100_000)]
        edits += [
            "UPDATE checkpoints SET metadata = json_set(CAST(metadata AS TEXT), '$.more', 1)",
            "INSERT INTO writes SELECT 'ann', '', checkpoint_id, 'a', 0, 'note', 'sealed-data', 'x' FROM checkpoints",
        ]
        for edit in edits:
            with self.subTest(edit=edit[:80]):
                put(saver, "001")
                self.execute(edit)
                self.assertRaises(Tampered, saver.get_tuple, THREAD)
                self.assertRaises(Tampered, list, saver.list(None))
                self.assertRaises(Tampered, put, saver, "002")
                self.assertRaises(Tampered, saver.delete_thread, "ann")

                saver.discard_thread("ann")
                saver.discard_thread("x")
                self.assertEqual(list(saver.list(None)), [])


class Conformance(Case):
    async def passed(self, open_saver: Any) -> dict[str, int]:
        report = await validate(checkpointer_test(name="saver")(open_saver))
        self.assertEqual([failure for result in report.results.values() for failure in result.failures], [])
        self.assertTrue(report.passed_all_base())
        return {name: result.tests_passed for name, result in report.results.items()}

    async def test_the_wrapper_passes_each_test_that_the_plain_saver_does(self) -> None:
        # The suite makes only async calls, which the plain SqliteSaver refuses.
        async def plain() -> AsyncIterator[Any]:
            async with AsyncSqliteSaver.from_conn_string(":memory:") as saver:
                yield saver

        def sealed(saver: Any) -> SealedSaver:
            return SealedSaver(saver, Sealer.open(bytes(32), FileWitness(tempfile.mkdtemp(dir=self.folder))))

        async def around_sqlite() -> AsyncIterator[Any]:
            with SqliteSaver.from_conn_string(":memory:") as saver:
                yield sealed(saver)

        async def around_async_sqlite() -> AsyncIterator[Any]:
            async for saver in plain():
                yield sealed(saver)

        async def around_memory() -> AsyncIterator[Any]:
            yield sealed(InMemorySaver())

        expected = await self.passed(plain)
        self.assertEqual(sum(expected.values()), 58)
        for wrapped in (around_sqlite, around_async_sqlite, around_memory):
            self.assertEqual(await self.passed(wrapped), expected)
