"""LlamaIndex's VectorMemoryBlock on local Qdrant, with one block for all sessions. A context is a session."""

import re
from importlib.metadata import version

from mnemotest import Memory, Sandbox
from mnemotest.driver import serve
from mnemotest.embedding import StandIn

from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import VectorMemoryBlock
from llama_index.vector_stores.qdrant import QdrantVectorStore
from qdrant_client import AsyncQdrantClient

embed = StandIn(384).embed


class Hashing(BaseEmbedding):
    def _get_text_embedding(self, text: str) -> list[float]:
        return embed(text)

    def _get_query_embedding(self, query: str) -> list[float]:
        return embed(query)

    async def _aget_query_embedding(self, query: str) -> list[float]:
        return embed(query)


class Block:
    def __init__(self, sandbox: Sandbox) -> None:
        self.client = AsyncQdrantClient(path=str(sandbox.dir))
        vectors = QdrantVectorStore("memories", aclient=self.client)
        self.block = VectorMemoryBlock(vector_store=vectors, embed_model=Hashing())

    async def write(self, memory: Memory) -> None:
        await self.block.aput([ChatMessage(memory.text)], session_id=memory.context)

    async def search(self, context: str, query: str, limit: int) -> list[str]:
        # The block takes a missing collection for an error.
        if not await self.client.collection_exists("memories"):
            return []
        self.block.similarity_top_k = limit
        shown = await self.block.aget([ChatMessage(query)], session_id=context)
        return re.findall(r"<message role='user'>(.*?)</message>", shown, re.DOTALL)

    async def close(self) -> None:
        await self.client.close()


serve(Block, name="llamaindex-vector-block", version=version("llama-index-core"))
