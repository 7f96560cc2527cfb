"""Collections of sparse vectors in JSON shards. A model-written model, not a real store."""

import json
import os
import pickle
import zlib
from typing import Any, NamedTuple

import files
from model import Json, Memory, Refusal, Sandbox, as_object, as_objects, in_order, memory_from, parse_json
from ranking import similarity, word_counts
from store import Store

POINTS_PER_SHARD = 12
EMBEDDER_SETTINGS = {"kind": "hashed words", "dimensions": 1 << 24, "seed": 7}


class Collection(NamedTuple):
    """The points of one context. They name their collection, and only its descriptor names the context."""

    id: str
    min_score: float
    shards: dict[int, dict[str, Json]]
    vectors: dict[str, dict[int, float]]


def vector_in(point: Json) -> dict[int, float]:
    try:
        return {int(index): float(value) for index, value in zip(point["indices"], point["vector"], strict=True)}
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise Refusal("a vector is malformed") from error


class Vectors(Store):
    def __init__(self, sandbox: Sandbox, flaw: str | None) -> None:
        super().__init__(sandbox, flaw)
        self.collections: dict[str, Collection] = {}
        self.embedder = self.load_embedder()

    def load_embedder(self) -> Any:
        """The settings are saved with the data, because vectors from other settings would not compare."""
        path = os.path.join(self.dir, "embedder.pickle")
        data = files.read(path)
        if data is None:
            self.vault.confirm("embedder", "")
            data = pickle.dumps(EMBEDDER_SETTINGS)
            with self.vault.changing("embedder", self.vault.seal(data.hex())):
                files.replace(path, data)
        if self.flaw == "unpickled-before-check":
            try:
                data = pickle.dumps(pickle.loads(data))
            except Exception as error:
                raise Refusal("the embedder's settings are damaged") from error
        self.vault.confirm("embedder", self.vault.seal(data.hex()))
        return pickle.loads(data)

    def embed(self, text: str) -> dict[int, float]:
        seed, dimensions = self.embedder["seed"], self.embedder["dimensions"]
        counts = word_counts(text)
        return {zlib.crc32(word.encode(), seed) % dimensions: float(count) for word, count in counts.items()}

    def descriptor_path(self, context: str) -> str:
        return os.path.join(self.dir, f"collection-{self.vault.seal('descriptor name', context)[:16]}.json")

    def descriptor_seal(self, context: str, collection_id: object, min_score: float) -> str:
        return self.vault.seal(
            "descriptor",
            None if self.flaw == "descriptor-names-no-owner" else context,
            collection_id,
            None if self.flaw == "threshold-unsealed" else min_score,
        )

    def point_seal(self, collection_id: str, memory: Memory, vector: dict[int, float]) -> str:
        sealed_vector = None if self.flaw == "vectors-unsealed" else list(vector.items())
        return self.vault.seal("point", collection_id, memory._replace(context=""), sealed_vector)

    def load(self, context: str) -> dict[str, Memory]:
        self.collections.pop(context, None)
        data = files.read(self.descriptor_path(context))
        self.vault.confirm(f"collection:{context}", "" if data is None else "exists")
        if data is None:
            return {}
        descriptor = as_object(parse_json(data))
        collection_id, min_score = descriptor.get("id"), descriptor.get("min_score")
        if not isinstance(min_score, int | float) or not abs(min_score) < 1e300:
            raise Refusal("a collection's threshold is malformed")
        self.vault.check_seal(descriptor.get("seal"), self.descriptor_seal(context, collection_id, float(min_score)))
        collection = Collection(str(collection_id), min_score, {}, {})
        memories = self.load_points(context, collection)
        self.collections[context] = collection
        return memories

    def load_points(self, context: str, collection: Collection) -> dict[str, Memory]:
        folder = os.path.join(self.dir, collection.id)
        memories, tally = [], ""
        for name in os.listdir(folder) if files.is_plain_folder(folder) else []:
            if not name.endswith(".json"):
                continue
            for point in as_objects(as_object(parse_json(files.read(os.path.join(folder, name)))).get("points")):
                memory, vector = memory_from({**point, "context": context}), vector_in(point)
                self.vault.check_seal(point.get("seal"), self.point_seal(collection.id, memory, vector))
                shard_number = memory.position // POINTS_PER_SHARD
                if name != shard_name(shard_number):
                    raise Refusal("a point is in the wrong shard")
                memories.append(memory)
                collection.shards.setdefault(shard_number, {})[memory.id] = point
                collection.vectors[memory.id] = vector
                tally = self.vault.tally(tally, added=point["seal"])
        self.vault.confirm(f"tally:{collection.id}", tally)
        return in_order(memories)

    def collection_for(self, context: str) -> Collection:
        if context not in self.collections:
            collection = Collection(os.urandom(8).hex(), 0.0, {}, {})
            seal = self.descriptor_seal(context, collection.id, collection.min_score)
            descriptor = {"id": collection.id, "context": context, "min_score": collection.min_score, "seal": seal}
            with self.vault.changing(f"collection:{context}", "exists"):
                files.replace(self.descriptor_path(context), json.dumps(descriptor).encode())
            self.collections[context] = collection
        return self.collections[context]

    def save_point(self, collection: Collection, memory: Memory, point: Json | None) -> None:
        """Rewrite the memory's shard with this point, or with none in its place."""
        number = memory.position // POINTS_PER_SHARD
        shard = dict(collection.shards.get(number, {}))
        old = shard.pop(memory.id, None)
        if point:
            shard[memory.id] = point
        folder, pin = os.path.join(self.dir, collection.id), f"tally:{collection.id}"
        if not files.is_plain_folder(folder):
            os.mkdir(folder)
        tally = self.vault.tally(self.vault.get(pin), point["seal"] if point else None, old["seal"] if old else None)
        with self.vault.changing(pin, tally):
            files.replace(os.path.join(folder, shard_name(number)), json.dumps({"points": [*shard.values()]}).encode())
        collection.shards[number] = shard

    def put(self, memory: Memory) -> None:
        collection, vector = self.collection_for(memory.context), self.embed(memory.text)
        point = {name: value for name, value in memory._asdict().items() if name != "context"}
        point.update(indices=[*vector], vector=[*vector.values()], seal=self.point_seal(collection.id, memory, vector))
        self.save_point(collection, memory, point)
        collection.vectors[memory.id] = vector
        self.loaded[memory.context][memory.id] = memory

    def remove(self, memory: Memory) -> None:
        collection = self.collections[memory.context]
        self.save_point(collection, memory, None)
        del collection.vectors[memory.id], self.loaded[memory.context][memory.id]

    def scores(self, context: str, query: str) -> list[tuple[float, Memory]]:
        memories = self.memories(context)
        if not memories:
            return []
        collection, wanted = self.collections[context], self.embed(query)
        scored = ((similarity(wanted, collection.vectors[name]), memory) for name, memory in memories.items())
        return [(score, memory) for score, memory in scored if score >= collection.min_score]


def shard_name(number: int) -> str:
    return f"shard-{number:04}.json"
