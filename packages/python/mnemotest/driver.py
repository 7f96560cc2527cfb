"""Makes a program a driver (docs/protocol.md), so that it only has to call its library.

Import this before the library. From then on whatever is printed, by Python or by native code,
goes to standard error, and telemetry is off.
"""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _process
from ._declared import Declared, refuse_unknown
from ._hello import hello_of
from ._server import answer_requests
from ._store import Sandbox
from ._suite import declaration_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["serve"]

os.environ.update(
    AGNO_TELEMETRY="false",
    ANONYMIZED_TELEMETRY="False",
    AWS_EC2_METADATA_DISABLED="true",
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    HF_HUB_DISABLE_TELEMETRY="1",
    INSPEXIMUS_NO_UPDATE_CHECK="1",
    LANGSMITH_TRACING="false",
    LETTA_DISABLE_TRACING="true",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    MEM0_TELEMETRY="false",
    NO_GCE_CHECK="true",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    OTEL_SDK_DISABLED="true",
)

# A test file may import a driver for the sake of its class, and pytest needs its streams.
if not _process.runs_the_plugin:
    # What the library makes as it is imported lasts to the end, so collecting among it only costs time.
    gc.disable()

    _requests = os.fdopen(os.dup(0), "rb")
    _answers = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr


def serve(store: Callable[[Sandbox], Any], *, name: str, version: str, **declared: Unpack[Declared]) -> None:
    """Answers requests until there are no more.

    `store` is a class: its constructor opens the store, and its methods are the operations. A class
    with the method `propose` is a write pipeline. What a suite declares about its class holds here too.
    """
    if _process.runs_the_plugin:
        raise RuntimeError('`serve` was called inside pytest; call it only `if __name__ == "__main__"`')
    refuse_unknown(declared, "serve")
    if of_the_suite := declaration_of(store):
        declared = {**of_the_suite.declared, **declared}
    answer_requests(store, hello_of(store, name, version, declared), _requests, _answers)
