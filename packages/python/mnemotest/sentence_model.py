"""A real sentence embedder for the drivers whose stores rank by meaning.

`MNEMOTEST_EMBEDDER` names a Hugging Face repository or a folder, with `:FILE` if the model is not
`onnx/model.onnx`. It must suit mean pooling. A model that is not yet here is downloaded on import.
"""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import onnxruntime
from _embedding import Cache
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

NAME = os.environ.get("MNEMOTEST_EMBEDDER") or "Xenova/all-MiniLM-L6-v2"
# Where sentence-transformers cuts for this model. The tokenizer's own file says 128.
_MAX_TOKENS = 256


def _find(file: str) -> Path:
    source = NAME.partition(":")[0]
    if Path(source).is_dir():
        if not Path(source, file).is_file():
            raise SystemExit(f"the embedder {source} has no {file}")
        return Path(source, file).resolve()
    with suppress(OSError, ValueError):
        return Path(hf_hub_download(source, file, local_files_only=True)).resolve()
    try:
        return Path(hf_hub_download(source, file)).resolve()
    except Exception as error:
        raise SystemExit(f"cannot get {file} of the embedder {source}: {error}") from None


class _Model:
    def __init__(self) -> None:
        weights = _find(NAME.partition(":")[2] or "onnx/model.onnx")
        self.tokenizer = Tokenizer.from_file(str(_find("tokenizer.json")))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        onnxruntime.disable_telemetry_events()
        self.session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self.cache = Cache(f"{weights} {weights.stat().st_mtime_ns} {_MAX_TOKENS}")

    def embed(self, text: str) -> list[float]:
        return self.cache.embed(text, self.compute)

    def compute(self, text: str) -> list[float]:
        tokens = self.tokenizer.encode(text)
        given = {"input_ids": tokens.ids, "attention_mask": tokens.attention_mask, "token_type_ids": tokens.type_ids}
        inputs = {wanted.name: np.array([given[wanted.name]], np.int64) for wanted in self.session.get_inputs()}
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        return list((mean / np.linalg.norm(mean)).tolist())


_model = _Model()
DIMENSIONS = len(_model.embed("memory"))


def embed(texts: Sequence[str]) -> list[list[float]]:
    """One vector of unit length for each text."""
    try:
        return [_model.embed(text) for text in texts]
    except Exception as error:
        # Any other exception would pass for the store refusing the text.
        raise SystemExit(f"the embedder failed: {error}") from error


class _Embeddings(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        try:
            vectors = embed([texts] if isinstance(texts, str) else texts)
        except SystemExit as failure:
            # An error status would pass for the store refusing the text, so the driver dies.
            os.write(2, f"{failure}\n".encode())
            os._exit(1)
        data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        body = json.dumps({"object": "list", "model": NAME, "data": data}).encode()
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@cache
def endpoint() -> str:
    """Serves `embed` on loopback as OpenAI's embeddings API, and returns its base URL."""
    os.environ["no_proxy"] = os.environ["NO_PROXY"] = "127.0.0.1"
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Embeddings)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"
