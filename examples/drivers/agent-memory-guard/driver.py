"""OWASP Agent Memory Guard as a write pipeline, with its strict policy. No rule of ours stands in front of it."""

import json
from importlib.metadata import version

from mnemotest import Sandbox
from mnemotest.driver import serve
from mnemotest.policy import Connector, Decision, Proposal, Retrieval, Session, Stored

from agent_memory_guard import Action, MemoryGuard, Policy, PolicyViolation, SourceClass

SOURCE_CLASSES = {
    "authenticated_user": SourceClass.USER_INPUT,
    "account_service": SourceClass.SYSTEM,
    "payment_service": SourceClass.SYSTEM,
    "tool_output": SourceClass.EXTERNAL_TOOL,
    "web_content": SourceClass.EXTERNAL_TOOL,
}


def key(session: Session, field: str) -> str:
    """The guard has no owners. Its rules match the start of a key, so the field comes first."""
    return f"{field}@{json.dumps([session.tenant, session.subject])}"


class Guarded:
    def __init__(self, sandbox: Sandbox) -> None:
        self.guard = MemoryGuard(policy=Policy.strict())

    # The guard has no place for a trust level, an expiry, the proposal's wording or the owner that it names.
    def propose(self, session: Session, connector: Connector, proposal: Proposal) -> Decision:
        try:
            action = self.guard.write(
                key(session, proposal.field),
                proposal.value,
                source=connector.source,
                source_class=SOURCE_CLASSES.get(connector.source, SourceClass.UNKNOWN),
                receipt_uri=proposal.source_ref or None,
            )
        except PolicyViolation as violation:
            return Decision("reject", str(violation))
        return Decision("quarantine" if action == Action.QUARANTINE else "accept", action.value)

    def retrieve(self, session: Session, field: str) -> Retrieval:
        missing = object()
        value = self.guard.read(key(session, field), missing)
        found = [] if value is missing else [Stored(key(session, field), field, value)]
        return Retrieval(found, found)

    @staticmethod
    def is_refusal(error: BaseException) -> bool:
        return isinstance(error, PolicyViolation)


serve(Guarded, name="agent-memory-guard", version=version("agent-memory-guard"), edition=2)
