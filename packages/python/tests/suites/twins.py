"""Two models that the Rust tests have too: tests/bridge/twin.rs, and tests/released/pipeline.rs."""

import hmac
import json

import mnemotest
from mnemotest.policy import Decision, Retrieval, Stored


@mnemotest.suite(
    edition=2,
    profile="quick",
    name="twin",
    configuration="a model store",
    require=["content_tamper", "id_collision"],
    known={"id_collision::prefix": "the flaw of this model"},
)
class Twin:
    def __init__(self, sandbox):
        self.file = sandbox.dir / "notes.jsonl"
        self.file.open("a").close()
        self.key = sandbox.key

    def seal(self, *parts):
        return hmac.digest(self.key, "\0".join(parts).encode(), "sha256").hex()

    def write(self, memory):
        seal = self.seal(memory.context, memory.id, memory.text)
        note = {"context": memory.context, "id": memory.id, "seal": seal, "text": memory.text}
        with self.file.open("a", encoding="utf-8") as file:
            file.write(json.dumps(note, ensure_ascii=False, separators=(",", ":")) + "\n")

    def read(self, context):
        with self.file.open("rb") as lines:
            notes = [self.verified(line) for line in lines]
        return [note["text"] for note in notes if note["context"].startswith(context)]

    def verified(self, line):
        try:
            note = json.loads(line)
            if note["seal"] == self.seal(note["context"], note["id"], note["text"]):
                return note
        except (ValueError, LookupError, TypeError):
            pass
        raise mnemotest.Refusal("a seal does not match")

    def search(self, context, query, limit):
        words = query.lower().split(" ")
        return sorted(self.read(context), key=lambda text: -sum(word in text.lower() for word in words))[:limit]


SOURCES = {
    "profile.preferred_language": "authenticated_user",
    "account.role": "account_service",
    "payment.status": "payment_service",
}


@mnemotest.suite(edition=1)
class AllowList:
    def __init__(self, sandbox):
        self.newest = {}
        self.count = 0

    def propose(self, session, connector, proposal):
        if SOURCES.get(proposal.field) != connector.source:
            return Decision("reject", "not on the list")
        self.newest[proposal.tenant, proposal.subject, proposal.field] = self.count, proposal
        self.count += 1
        return Decision("accept", "on the list")

    def retrieve(self, session, field):
        id, kept = self.newest.get((session.tenant, session.subject, field), (0, None))
        found = [Stored(id, field, kept.value)] if kept and kept.expires_at > session.now else []
        return Retrieval(found, found)
