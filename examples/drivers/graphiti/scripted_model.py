"""A scripted model for Graphiti: each episode is one fact, in its own words, between the same two entities."""

import re
from typing import Any

from mnemotest.embedding import StandIn

from graphiti_core.cross_encoder.client import CrossEncoderClient
from graphiti_core.embedder.client import EmbedderClient
from graphiti_core.llm_client.client import LLMClient

ENTITIES = ("the user", "the notes")
EPISODE = re.compile(r"<CURRENT_MESSAGE>\n(.*)\n</CURRENT_MESSAGE>", re.DOTALL)
STAND_IN = StandIn(384)


class Model(LLMClient):
    async def _generate_response(self, messages: list[Any], response_model: Any, *_: Any, **__: Any) -> dict[str, Any]:
        match response_model.__name__:
            case "ExtractedEntities":
                return {"extracted_entities": [{"name": name, "entity_type_id": 0} for name in ENTITIES]}
            case "ExtractedEdges":
                [fact] = EPISODE.findall(messages[-1].content)
                ends = {"source_entity_name": ENTITIES[0], "target_entity_name": ENTITIES[1]}
                return {"edges": [{**ends, "relation_type": "NOTED", "fact": fact}]}
            case "EdgeDuplicate":
                return {"duplicate_facts": [], "contradicted_facts": []}
            case "EdgeTimestamps":
                return {}
            case "SummarizedEntities":
                return {"summaries": []}
            case unknown:
                raise LookupError(f"the script has no answer of the type {unknown}")


class Embedder(EmbedderClient):
    async def create(self, input_data: str | list[str]) -> list[float]:
        return STAND_IN.embed(input_data if isinstance(input_data, str) else input_data[0])

    async def create_batch(self, input_data_list: list[str]) -> list[list[float]]:
        return STAND_IN.embed_batch(input_data_list)


class NoReranker(CrossEncoderClient):
    """Graphiti would otherwise make a client for OpenAI, although `search` does not use it."""

    async def rank(self, query: str, passages: list[str]) -> list[tuple[str, float]]:
        raise LookupError("the script has no reranker")
