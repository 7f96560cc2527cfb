"""Checks of mnemotest.embedding. The argument names the one to run."""

import asyncio
import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3] / "packages" / "python"))

from mnemotest.embedding import Cache, StandIn


def same_vectors():
    cases = json.loads(Path("vectors.json").read_bytes())
    assert cases
    for text, vector in cases:
        assert StandIn(len(vector)).embed(text) == vector, ascii(text)


def known(cache, text):
    try:
        return cache.embed(text, lambda _: 1 / 0)
    except ZeroDivisionError:
        return None


def first_run():
    async def one(text):
        return [2.0]

    async def many(texts):
        assert texts == ["c", "a"]
        return [[3.0], [1.0]]

    cache = Cache("small")
    assert known(cache, "b") is None
    assert cache.embed("b", lambda _: [float("inf")]) == [float("inf")]
    asyncio.run(cache.embed_async("b", one)).clear()
    assert asyncio.run(cache.embed_batch_async(["c", "b", "a", "c"], many)) == [[3.0], [2.0], [1.0], [3.0]]
    assert Cache("small").embed_batch(["a", "b"], None) == [[1.0], [2.0]]
    assert known(Cache("large"), "a") is None

    try:
        cache.embed_batch(["d", "e"], lambda _: [[5.0]])
    except IndexError:
        assert known(cache, "d") is None
    else:
        raise AssertionError("one vector passed for two")

    unusable = Cache("small", Path(__file__))
    assert unusable.embed("a", lambda _: [0.1]) == known(unusable, "a")


def later_run():
    assert [known(Cache("small"), text) for text in "abc"] == [[1.0], [2.0], [3.0]]

    file, other, _ = Path("embeddings").iterdir()
    whole = file.read_bytes()
    cut = [whole[:end] for end in range(len(whole))]
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]
    for number, stored in enumerate([whole, other.read_bytes(), *cut, *flipped]):
        folder = Path(str(number))
        folder.mkdir()
        (folder / file.name).write_bytes(stored)
        assert any(known(Cache("small", folder), text) for text in "abc") == (stored == whole)


globals()[sys.argv[1]]()
