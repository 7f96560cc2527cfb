"""For a store that embeds its texts: a stand-in for a model, and a cache for a real one (docs/python.md)."""

from __future__ import annotations

import hashlib
import hmac
import json
import math
import os
import re
import struct
from array import array
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ._hello import name_embedder

__all__ = ["Cache", "StandIn", "Vector"]

Vector = Sequence[float]

# The stand-in must give the same vectors as the one in src/embedding, which explains these rules.
_SEPARATORS = r"\x00-/:-@\[-`{-\xbf\u060c\u061b\u061f\u0964\u0965\u2000-\u206f"
_SEPARATORS += r"\u3000-\u3002\u3008-\u3011\uff01-\uff0f\uff1a-\uff20"
_UNSPACED = r"\u0e00-\u109f\u1780-\u17ff\u2070-\U0010ffff"
_RUNS = re.compile(f"([^{_SEPARATORS}{_UNSPACED}]+)|((?:(?![{_SEPARATORS}])[{_UNSPACED}])+)")
_LOWER_CASE = {code: chr(code).lower() for code in range(0x530)}
_PLACES_OF_A_WORD = 15
_COMMON_PART = 0.5
_64_BITS = 2**64 - 1

_CHECKSUM_BYTES = 32
_known: dict[Path, array[float]] = {}


class StandIn:
    """A stand-in for an embedding model: texts are close if they share words.

    Make it at the top of the test file or the driver, so that the results name it.
    """

    NAME = "a word-hashing stand-in"

    def __init__(self, dimensions: int) -> None:
        if dimensions < 2:
            raise ValueError(f"the stand-in embedder needs at least 2 dimensions, not {dimensions}")
        name_embedder(self.NAME)
        self.dimensions = dimensions

    def embed(self, text: str) -> list[float]:
        """A vector of unit length."""
        counts = [0] * (self.dimensions - 1)
        for word, times in Counter(list(_words(text)) or [text]).items():
            for drawn in _draws(word):
                counts[(drawn >> 1) % len(counts)] += -times if drawn & 1 else times
        if not any(counts):
            counts[0] = 1

        scale = math.sqrt((1 - _COMMON_PART * _COMMON_PART) / sum(count * count for count in counts))
        return array("f", [_COMMON_PART, *(count * scale for count in counts)]).tolist()

    def embed_batch(self, texts: Iterable[str]) -> list[list[float]]:
        return [self.embed(text) for text in texts]


def _words(text: str) -> Iterator[str]:
    for word, unspaced in _RUNS.findall(text):
        if word:
            yield word.translate(_LOWER_CASE)
        yield from unspaced
        yield from (unspaced[start : start + 2] for start in range(len(unspaced) - 1))


@lru_cache(maxsize=20_000)
def _draws(word: str) -> list[int]:
    """The numbers that SplitMix64 gives when it is seeded with the word's FNV-1a hash."""
    state = 0xCBF29CE484222325
    for byte in word.encode(errors="surrogatepass"):
        state = (state ^ byte) * 0x100000001B3 & _64_BITS
    draws = []
    for _ in range(_PLACES_OF_A_WORD):
        state = (state + 0x9E3779B97F4A7C15) & _64_BITS
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 & _64_BITS
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB & _64_BITS
        draws.append(mixed ^ mixed >> 31)
    return draws


class Cache:
    """Remembers a model's vectors, as 32-bit floats, among threads and processes and between runs.

    The model's name must hold all that changes a vector. An error is never kept, and a damaged file counts as missing.
    """

    def __init__(self, model: str, folder: Path | None = None) -> None:
        caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.model = model
        self.folder = Path(folder or Path(os.environ.get("MNEMOTEST_CACHE") or caches / "mnemotest", "embeddings"))

    def embed(self, text: str, compute: Callable[[str], Vector]) -> list[float]:
        return self._find(text) or self._keep(text, compute(text))

    async def embed_async(self, text: str, compute: Callable[[str], Awaitable[Vector]]) -> list[float]:
        return self._find(text) or self._keep(text, await compute(text))

    def embed_batch(self, texts: Sequence[str], compute: Callable[[list[str]], Sequence[Vector]]) -> list[list[float]]:
        """`compute` is called at most once, with each of the texts that are not known."""
        missing = self._missing(texts)
        return self._complete(texts, missing, compute(missing.copy()) if missing else [])

    async def embed_batch_async(
        self, texts: Sequence[str], compute: Callable[[list[str]], Awaitable[Sequence[Vector]]]
    ) -> list[list[float]]:
        missing = self._missing(texts)
        return self._complete(texts, missing, await compute(missing.copy()) if missing else [])

    def _missing(self, texts: Sequence[str]) -> list[str]:
        return [text for text in dict.fromkeys(texts) if not self._find(text)]

    def _complete(self, texts: Sequence[str], missing: list[str], computed: Sequence[Vector]) -> list[list[float]]:
        if len(computed) != len(missing):
            # `serve` never takes an IndexError of the driver's own for the store's refusal.
            raise IndexError(f"the embedder gave {len(computed)} vectors for {len(missing)} texts")
        kept = {text: self._keep(text, vector) for text, vector in zip(missing, computed, strict=True)}
        return [kept[text].copy() if text in kept else self._find(text) for text in texts]

    def _find(self, text: str) -> list[float]:
        """The list is empty if the vector is not known."""
        file = self._file(text)
        if file not in _known:
            with suppress(OSError):
                stored = file.read_bytes()
                numbers = stored[:-_CHECKSUM_BYTES]
                if stored == _with_checksum(file, numbers):
                    _known.setdefault(file, array("f", struct.unpack(f"<{len(numbers) // 4}f", numbers)))
        return list(_known.get(file, ()))

    def _keep(self, text: str, computed: Vector) -> list[float]:
        vector = array("f", computed)
        if not vector or not all(map(math.isfinite, vector)):
            return vector.tolist()
        file = self._file(text)
        vector = _known.setdefault(file, vector)
        # The store must not see this fail, as it does under the size limits of `durability`.
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            file.write_bytes(_with_checksum(file, struct.pack(f"<{len(vector)}f", *vector)))
        return vector.tolist()

    def _file(self, text: str) -> Path:
        return self.folder / hashlib.sha256(json.dumps([self.model, text]).encode()).hexdigest()


def _with_checksum(file: Path, numbers: bytes) -> bytes:
    """It exposes a file that was cut short, that two processes wrote at once, or that has another's name."""
    return numbers + hmac.digest(file.name.encode(), numbers, "sha256")
