"""The server does not start without a graph. This one is never run."""

from langgraph.graph import StateGraph

graph = StateGraph(dict).add_node("idle", lambda state: state).set_entry_point("idle").compile()
