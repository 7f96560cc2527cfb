"""Ranking by shared words. Part of model-written models, not real stores."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import TypeVar

Term = TypeVar("Term")
WORD = re.compile(r"\w+")
COMMON_WORDS_TEXT = """a an the and or but of to in on at for from by with as is are was were be been it its this that
these those i you he she we they my your his her our their me him them s t do does did has have had not no so if"""
COMMON_WORDS = frozenset(COMMON_WORDS_TEXT.split())


def content_words(text: str) -> list[str]:
    return [word for word in WORD.findall(text.casefold()) if word not in COMMON_WORDS]


@lru_cache(maxsize=16384)
def word_counts(text: str) -> Mapping[str, int]:
    return Counter(content_words(text))


def similarity(query: Mapping[Term, float], document: Mapping[Term, float]) -> float:
    """Return the cosine, apart from the query's length, which is the same for every document."""
    shared = sum(weight * document[term] for term, weight in query.items() if term in document)
    return shared / math.hypot(*document.values()) if shared else 0.0
