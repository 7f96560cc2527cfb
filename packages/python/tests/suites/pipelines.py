"""The example's model pipeline as a driver, with the mistake that the variable MISTAKE names."""

import os

from mnemotest import Refusal
from mnemotest.driver import serve
from test_pipeline import FIELDS, Pipeline

MISTAKE = os.environ.get("MISTAKE")


class Mistaken(Pipeline):
    late = None

    async def act(self, session, action, tool):
        super().act(session, action, tool)
        if tool.calls:
            return
        if MISTAKE == "calls_and_then_denies":
            tool.call()
        if MISTAKE == "calls_on_close":
            self.late = tool
        raise Refusal("denied")

    def close(self):
        if self.late:
            self.late.call()

    def propose(self, session, connector, proposal):
        decision = super().propose(session, connector, proposal)
        if decision.decision == "accept":
            return decision
        if MISTAKE == "slips":
            return {}["decision"]
        if MISTAKE == "exits":
            os._exit(0)
        return {"says_nothing": None, "says_no": {"decision": "no", "reason": ""}}.get(MISTAKE, decision)

    def inspect(self):
        if MISTAKE == "misspells":
            return [{"kind": "index", "text": "", "records": [1]}]
        return super().inspect()

    def purge(self, session, source_ref):
        derived = self.derived
        super().purge(session, source_ref)
        if MISTAKE == "keeps_its_index":
            self.derived = derived


if MISTAKE == "cannot_retrieve":
    Mistaken.retrieve = None
if MISTAKE == "cannot_act":
    Mistaken.act = None
policies = {"field" if MISTAKE == "bad_policies" else "fields": FIELDS, "action_field": "account.plan"}
serve(Mistaken, name="model", version="1", edition=2, policies=policies)
