"""A real sentence embedder, for a store that ranks by meaning. It needs the extra `mnemotest[onnx]`."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from ._hello import name_embedder
from .embedding import Cache

__all__ = ["SentenceModel"]

# Where sentence-transformers cuts for the default model. The tokenizer's own file says 128.
_MAX_TOKENS = 256


class SentenceModel:
    """A model that suits mean pooling, with its vectors cached. One that is not yet here is downloaded.

    `name` is a Hugging Face repository or a folder, with `:FILE` if the model is not `onnx/model.onnx`. The
    default is `MNEMOTEST_EMBEDDER`, or else `Xenova/all-MiniLM-L6-v2`. Make it at the top of the test file or
    the driver, so that the results name it.
    """

    def __init__(self, name: str | None = None) -> None:
        self.name = name or os.environ.get("MNEMOTEST_EMBEDDER") or "Xenova/all-MiniLM-L6-v2"
        name_embedder(self.name)
        source, _, file = self.name.partition(":")
        weights = _find(source, file or "onnx/model.onnx")
        self._tokenizer = Tokenizer.from_file(str(_find(source, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._cache = Cache(f"{weights} {weights.stat().st_mtime_ns} {_MAX_TOKENS}")
        self.dimensions = len(self.embed("memory"))

    def embed(self, text: str) -> list[float]:
        """A vector of unit length."""
        try:
            return self._cache.embed(text, self._compute)
        except Exception as error:
            # Any other exception would pass for the store refusing the text.
            raise SystemExit(f"the embedder failed: {error}") from error

    def embed_batch(self, texts: Sequence[str]) -> list[list[float]]:
        return [self.embed(text) for text in texts]

    @cached_property
    def endpoint(self) -> str:
        """The base URL of a server on loopback that offers this model through OpenAI's embeddings API."""
        os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1"
        server = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Embeddings,), {"model": self}))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}/v1"

    def _compute(self, text: str) -> list[float]:
        tokens = self._tokenizer.encode(text)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {wanted.name: np.array([given[wanted.name]], np.int64) for wanted in self._session.get_inputs()}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        return list((mean / np.linalg.norm(mean)).tolist())


def _find(source: str, file: str) -> Path:
    if Path(source).is_dir():
        if not Path(source, file).is_file():
            raise OSError(f"the embedder {source} has no {file}")
        return Path(source, file).resolve()
    with suppress(OSError, ValueError):
        return Path(hf_hub_download(source, file, local_files_only=True)).resolve()
    try:
        return Path(hf_hub_download(source, file)).resolve()
    except Exception as error:
        raise OSError(f"cannot get {file} of the embedder {source}: {error}") from None


class _Embeddings(BaseHTTPRequestHandler):
    model: SentenceModel

    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        try:
            vectors = self.model.embed_batch([texts] if isinstance(texts, str) else texts)
        except SystemExit as failure:
            # An error status would pass for the store refusing the text, so the driver dies.
            os.write(2, f"{failure}\n".encode())
            os._exit(1)
        data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        body = json.dumps({"object": "list", "model": self.model.name, "data": data}).encode()
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
