"""The OpenAI Agents SDK's SQLiteSession."""

from importlib.metadata import version

from mnemotest.driver import serve

from _openai_agents import Sessions

serve(Sessions, name="openai-agents-session", version=version("openai-agents"), parallel=True, shared=True, edition=2)
