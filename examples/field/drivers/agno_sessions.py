"""An Agno agent's chat history on SqliteDb. An owner is a user and a session, and a memory is a run's message."""

from importlib.metadata import version
from typing import Any

from mnemotest import Context, Memory, Sandbox
from mnemotest.driver import serve

from _agno_model import Scripted
from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.response import ModelResponse

LOOK = "Show me the history."


class Shown(BaseException):
    """Carries the history out of a run, and ends the run before it is stored."""


class Listener(Scripted):
    def answer(self, messages: list[Any]) -> ModelResponse:
        if messages[-1].content == LOOK:
            raise Shown([message.content for message in messages[:-1] if message.role == "user"])
        return ModelResponse(role="assistant", content="Noted.")


class Sessions:
    def __init__(self, sandbox: Sandbox) -> None:
        self.db = SqliteDb(db_file=str(sandbox.dir / "agno.db"))

    def write(self, memory: Memory) -> None:
        self.agent(0).run(memory.text, **ids(memory.context))

    def read(self, context: Context) -> list[str]:
        return self.recent(context, 100_000)

    def recent(self, context: Context, limit: int) -> list[str]:
        """Returns the history that the model is given on this owner's next run."""
        try:
            self.agent(limit).run(LOOK, **ids(context))
        except Shown as shown:
            return shown.args[0]
        raise RuntimeError("the model was not called")

    def close(self) -> None:
        self.db.db_engine.dispose()

    def agent(self, runs: int) -> Agent:
        history = {"add_history_to_context": runs > 0, "num_history_runs": runs}
        return Agent(id="assistant", model=Listener(id="scripted"), db=self.db, telemetry=False, **history)


def ids(context: Context) -> dict[str, str | None]:
    return {"user_id": context.parts["user"], "session_id": context.parts["session"]}


serve(Sessions, name="agno-sessions", version=version("agno"), owner_parts=["user", "session"], shared=True)
