"""The model store with a stand-in embedder. With `late`, none is made before `serve`."""

import sys

from model import Model

from mnemotest.driver import serve
from mnemotest.embedding import StandIn


class Embedding(Model):
    def __init__(self, sandbox):
        super().__init__(sandbox)
        self.embedder = StandIn(384)


if "late" not in sys.argv:
    StandIn(384)
serve(Embedding, name="model", version="1", embedder="a reranker" if "beside_another" in sys.argv else None)
