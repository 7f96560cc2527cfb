"""The OpenAI Agents SDK's EncryptedSession, over SQLiteSession."""

from importlib.metadata import version
from typing import Any

from mnemotest import Sandbox
from mnemotest.driver import serve

from _openai_agents import Sessions
from agents.extensions.memory import EncryptedSession


class Encrypted(Sessions):
    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__(sandbox)
        self.key = sandbox.key.hex()

    def new_session(self, context: str) -> Any:
        return EncryptedSession(context, super().new_session(context), self.key)


serve(
    Encrypted,
    name="openai-agents-encrypted",
    version=version("openai-agents"),
    parallel=True,
    shared=True,
    # Discovery cannot find a text that is encrypted.
    layout={"table": "agent_messages", "content": "message_data", "owner": "session_id", "order": "id"},
)
