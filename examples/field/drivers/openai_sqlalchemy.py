"""The OpenAI Agents SDK's SQLAlchemySession, with one SQLite engine for all sessions."""

from importlib.metadata import version
from typing import Any

from mnemotest import Sandbox
from mnemotest.driver import serve

from _openai_agents import Sessions
from agents.extensions.memory import SQLAlchemySession
from sqlalchemy.ext.asyncio import create_async_engine


class OnEngine(Sessions):
    def __init__(self, sandbox: Sandbox) -> None:
        super().__init__(sandbox)
        self.engine = create_async_engine(f"sqlite+aiosqlite:///{self.path}")

    def new_session(self, context: str) -> Any:
        return SQLAlchemySession(context, engine=self.engine, create_tables=True)

    async def close(self) -> None:
        await self.engine.dispose()


serve(OnEngine, name="openai-agents-sqlalchemy", version=version("openai-agents"), parallel=True, shared=True)
