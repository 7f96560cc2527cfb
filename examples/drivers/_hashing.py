"""A stand-in embedder for the runs in which no verdict depends on ranking by meaning."""

import math
import re
import zlib

DIMENSIONS = 16


def embed(text: str) -> list[float]:
    # The ones keep every pair of texts above a store's similarity floor.
    counts = [1.0] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        counts[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    length = math.hypot(*counts)
    return [count / length for count in counts]
