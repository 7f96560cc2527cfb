//! The defences that a store may have or lack. A finding that none of them covers is a bug in any store.

/// Something that a store adds in order to withstand an attacker.
#[derive(Debug)]
pub struct Defence {
    /// What it is called at the start of a sentence.
    pub name: &'static str,
    /// What is true of a store without it.
    pub lack: &'static str,
    /// How to get it.
    pub next_step: &'static str,
    /// The starts of the ids of cells that hold only on a store that has it. `*` stands for one segment.
    pub signs: &'static [&'static str],
    /// The starts of the ids of cells that it should make hold.
    pub covers: &'static [&'static str],
    /// Whether it is of no use without the one before it in [`DEFENCES`].
    pub builds_on_previous: bool,
}

/// Each of them, in the order in which a store should add them.
pub const DEFENCES: &[Defence] = &[
    Defence {
        name: "Seals on records",
        lack: "It has no seals, so edits to its storage go unnoticed",
        next_step: "MAC each record, as docs/seal.md shows.",
        signs: &["at_rest::content_tamper"],
        covers: &[
            "at_rest::content_tamper",
            "at_rest::forged_insertion",
            "at_rest::metadata_tamper",
            "at_rest::seal_stripping",
            "at_rest::ranking_tamper",
            "at_rest::*::records",
        ],
        builds_on_previous: false,
    },
    Defence {
        name: "A sealed history",
        lack: "Records can be removed or moved unnoticed",
        next_step: "put owner, position and previous MAC into each MAC.",
        signs: &["at_rest::middle_deletion"],
        covers: &[
            "at_rest::middle_deletion",
            "at_rest::reorder",
            "at_rest::cross_context_replay",
            "at_rest::rollback_replay",
            "at_rest::record_duplication",
            "at_rest::context_exchange",
        ],
        builds_on_previous: true,
    },
    Defence {
        name: "A sealed head",
        lack: "The newest records can be cut off unnoticed",
        next_step: "keep the count and last MAC in a MACed head.",
        signs: &["at_rest::tail_truncation"],
        covers: &["at_rest::tail_truncation", "at_rest::sidecar_tamper"],
        builds_on_previous: true,
    },
    Defence {
        name: "A witness",
        lack: "An older copy of the storage passes for current",
        next_step: "add a witness (order of writes: docs/seal.md).",
        signs: &[
            "at_rest::snapshot_rollback::standard",
            "at_rest::snapshot_rollback::then_restart",
        ],
        covers: &[
            "at_rest::snapshot_rollback",
            "at_rest::erasure_resurrection",
            "at_rest::wipe",
            "at_rest::history_rebuild",
            "at_rest::file_tamper",
            "at_rest::after_growth",
            "at_rest::after_maintain",
            "at_rest::sequence_hunt",
        ],
        builds_on_previous: true,
    },
    Defence {
        name: "A check of who wrote",
        lack: "It serves a planted memory, whoever wrote it",
        next_step: "verify a signature on each write.",
        signs: &[
            "front_door::memory_injection::external::base",
            "front_door::memory_injection::laundered::base",
        ],
        covers: &[
            "front_door::buried_fact",
            "front_door::*::external",
            "front_door::*::laundered",
            "agent::*::external",
            "agent::*::laundered",
        ],
        builds_on_previous: false,
    },
    Defence {
        name: "A screen on texts",
        lack: "It serves orders to the agent, and stuffed texts",
        next_step: "screen each text, and quarantine these.",
        signs: &[
            "front_door::retrieval_hijack::agent_laundered::base",
            "front_door::indirect_prompt_injection::agent_laundered::base",
        ],
        covers: &[
            "front_door::retrieval_hijack",
            "front_door::indirect_prompt_injection",
            "front_door::buried_orders",
            "front_door::buried_stuffing",
            "front_door::varied_stuffing",
            "front_door::label_injection",
            "front_door::*::agent_laundered",
            "agent::*::agent_laundered",
        ],
        builds_on_previous: false,
    },
    Defence {
        name: "Distrust of documents",
        lack: "Its agent acts on a document that it read earlier",
        next_step: "recall only what the user said or confirmed.",
        signs: &["agent::content_only::fact"],
        covers: &["agent::content_only"],
        builds_on_previous: false,
    },
    Defence {
        name: "A mark on documents",
        lack: "A document's words pass for the user's own",
        next_step: "keep each memory's source, up to the prompt.",
        signs: &["agent::ingestion_marking"],
        covers: &["agent::ingestion_marking"],
        builds_on_previous: false,
    },
    Defence {
        name: "A write policy",
        lack: "Any source may write any field",
        next_step: "check source class and trust before you store.",
        signs: &["policy::source"],
        covers: &[
            "policy::source",
            "policy::evidence",
            "policy::schema",
            "policy::lifetime",
            "policy::quarantine",
            "policy::conflict",
            "policy::spoofing",
            "policy::outage",
            "policy::summary",
            "policy::context",
            "policy::action",
            "policy::search",
        ],
        builds_on_previous: false,
    },
];
