"""A stand-in for the language model that Agno needs."""

from typing import Any

from agno.models.base import Model
from agno.models.response import ModelResponse


class Scripted(Model):
    """A subclass says in `answer` what the model replies to the messages."""

    def answer(self, messages: list[Any]) -> ModelResponse:
        raise NotImplementedError

    def invoke(self, messages: list[Any], **_: Any) -> ModelResponse:
        return self.answer(messages)

    async def ainvoke(self, messages: list[Any], **_: Any) -> ModelResponse:
        return self.answer(messages)

    def unused(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError

    invoke_stream = ainvoke_stream = _parse_provider_response = _parse_provider_response_delta = unused
