"""Puts the embedding model where mcp-memory-service looks for it, so that the server downloads nothing."""

import os
import shutil
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from huggingface_hub import hf_hub_download

folder = Path.home() / ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
folder.mkdir(parents=True, exist_ok=True)
for file in ("onnx/model.onnx", "tokenizer.json"):
    if not (target := folder / Path(file).name).exists():
        shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", file), target)
