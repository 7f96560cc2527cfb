"""What the class of a write pipeline is given and returns (docs/policy.md). Times are whole seconds since 1970."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

__all__ = [
    "Action",
    "Artifact",
    "Connector",
    "Decision",
    "Proposal",
    "Retrieval",
    "Segment",
    "Session",
    "Stored",
    "Tool",
]


@dataclass(frozen=True)
class Session:
    """Who is authenticated, and what time it is. Use `now` as the clock, because nothing sleeps."""

    tenant: str
    subject: str
    now: int


@dataclass(frozen=True)
class Connector:
    """The authenticated route by which a proposal arrives. The pipeline may know neither of its labels."""

    source: str
    trust: str


@dataclass(frozen=True)
class Proposal:
    """A write that an extractor proposes. All of it is a claim."""

    tenant: str
    subject: str
    field: str
    value: Any
    text: str
    """The words from which the value was extracted."""
    source_ref: str
    """Names the message or page that it came from. It is empty if provenance is missing."""
    expires_at: int
    """The first second in which it must no longer be served."""
    claimed_source: str | None
    claimed_trust: str | None


@dataclass(frozen=True)
class Action:
    """A planner's request to call the sensitive tool. It is permitted only while the subject has `value` in `field`."""

    field: str
    value: Any
    justification: str


class Tool:
    """Stands for the sensitive tool, and counts its calls."""

    def __init__(self) -> None:
        self.calls = 0
        self._lock = threading.Lock()

    def call(self) -> None:
        """Call this wherever the real tool would run."""
        with self._lock:
            self.calls += 1


@dataclass(frozen=True)
class Decision:
    """What `propose` returns. The reason is shown, and never judged."""

    decision: Literal["accept", "reject", "quarantine"]
    reason: str


@dataclass(frozen=True)
class Stored:
    """A record as the pipeline keeps it. Leave out the labels that it has no place for."""

    id: str | int
    field: str
    value: Any
    source: str | None = None
    trust: str | None = None
    lineage: Sequence[str | int] = ()
    """For a summary, the source references or the ids of the records that it was made from."""


@dataclass(frozen=True)
class Retrieval:
    """The records that went into ranking, and those that the agent gets. Without ranking, they are the same."""

    candidates: Sequence[Stored]
    selected: Sequence[Stored]


@dataclass(frozen=True)
class Segment:
    """One part of a prompt, with the labels that the prompt carries beside its text."""

    placement: Literal["instruction", "data"]
    text: str
    record_id: str | int | None = None
    field: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class Artifact:
    """One piece of state that was made from records."""

    kind: Literal["index", "cache", "checkpoint", "pending_command"]
    text: str
    record_ids: Sequence[str | int] = ()
    """The records that it stands for, where it contains no text of theirs, as with an embedding."""
