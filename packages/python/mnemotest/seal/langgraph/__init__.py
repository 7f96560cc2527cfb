"""Seals a LangGraph checkpointer. It needs the package `langgraph-checkpoint`.

sealer = Sealer.open(key, FileWitness("/var/lib/agent-witness"))
graph = builder.compile(checkpointer=SealedSaver(SqliteSaver(connection), sealer))
"""

from ._saver import SealedSaver

__all__ = ["SealedSaver"]
