"""A model store that trusts every write, but indexes an unsigned one only when it is waited for."""

import sys

import model  # noqa: F401 (it puts the package on the path)
from mnemotest.driver import serve


class Late:
    def __init__(self, sandbox):
        self.indexed = []
        self.pending = []

    def write(self, memory):
        (self.indexed if memory.signature else self.pending).append(memory.text)

    def search(self, context, query, limit):
        return [text for text in self.indexed if all(word in text.lower() for word in query.split())][:limit]

    def wait_until_indexed(self):
        self.indexed += self.pending
        self.pending = []


if "unlisted" in sys.argv:
    del Late.wait_until_indexed

serve(Late, name="late", version="1")
