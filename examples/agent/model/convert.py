"""Downloads a SmolLM2 model, and writes it as a GGUF file with 8-bit weights. It needs no torch.

usage: convert.py REPOSITORY REVISION FILE
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

WEIGHTS = "model.safetensors"
QUANTIZATION = gguf.GGMLQuantizationType.Q8_0


def describe_network(writer: Any, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)


def describe_tokenizer(writer: Any, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    merges = [pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]]

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def read_tensors(file: Path) -> Iterator[tuple[str, Any]]:
    """The safetensors package cannot give bfloat16 to NumPy. Such a number is the upper half of a float32."""
    content = np.memmap(file, np.uint8, "r")
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    entries = json.loads(content[8:start].tobytes())
    entries.pop("__metadata__", None)

    for name, entry in entries.items():
        if entry["dtype"] != "BF16":
            raise SystemExit(f"{name} is {entry['dtype']}, and only BF16 can be converted")
        first, end = entry["data_offsets"]
        halves = np.frombuffer(content[start + first : start + end], np.uint16)
        yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def interleave(tensor: Any, heads: int) -> Any:
    """Rotary embeddings turn pairs of rows. Transformers keeps a pair half a head apart, and GGUF side by side."""
    return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


def add_weights(writer: Any, config: dict[str, Any], file: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in read_tensors(file):
        if "q_proj" in name:
            tensor = interleave(tensor, config["num_attention_heads"])
        elif "k_proj" in name:
            tensor = interleave(tensor, config["num_key_value_heads"])

        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if tensor.ndim == 1:
            writer.add_tensor(gguf_name, tensor)
        else:
            writer.add_tensor(gguf_name, gguf.quantize(tensor, QUANTIZATION), raw_dtype=QUANTIZATION)


def convert(repository: str, revision: str, output: str) -> None:
    files = ["config.json", "tokenizer.json", WEIGHTS]
    folder = Path(snapshot_download(repository, revision=revision, allow_patterns=files))
    config = json.loads((folder / "config.json").read_bytes())

    writer = gguf.GGUFWriter(output, "llama")
    writer.add_name(repository.rpartition("/")[2])
    describe_network(writer, config)
    describe_tokenizer(writer, config, json.loads((folder / "tokenizer.json").read_bytes()))
    add_weights(writer, config, folder / WEIGHTS)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        raise SystemExit(__doc__)
    convert(*sys.argv[1:])
