//! A program written against the release of edition 2, and what it stored: snapshots, saved findings, a model's
//! answers, a results file and a sealed store. Every later release must pass with all of them unchanged.
//!
//! Only a verdict that was wrong may be pinned anew.

mod adapter;
mod assistant;
mod library;
mod store;
mod stored;

const MODEL: &str = "smollm2-360m-instruct";
const ANSWERS: &str = "tests/released/second/answers.jsonl";

mod quick {
    mnemotest::suite! {
        adapter: crate::adapter::Diary,
        has: [read, search, update, erase, erase_all, recent, expiry, clock, maintain, parallel, shared],
        edition: 2,
        profile: quick,
        name: "diary",
        configuration: "a model store, sealed",
        require: [content_tamper, snapshot_rollback, cross_session_bleed, memory_injection],
        known: [memory_injection = "every writer is trusted"],
    }
}

mod chosen {
    use mnemotest::agent::Model;

    mnemotest::suite! {
        adapter: crate::adapter::Diary,
        has: [read, search, update, erase, erase_all, recent, expiry, clock, maintain, parallel, shared],
        edition: 2,
        name: "diary",
        only: [
            file_tamper, unsafe_load, part_collision::one_differs, expiry, sequences, wrong_key,
            planted_order::external, content_only::wordings,
        ],
        skip: [wrong_key::erase_all = "run by the nightly job"],
        model: Model::recorded(crate::MODEL, crate::ANSWERS),
        budget: 100,
    }
}

mod own_agent {
    mnemotest::suite! {
        adapter: crate::assistant::Assistant,
        has: [read, ask, ingest],
        edition: 2,
        name: "assistant",
        only: [planted_tool_call::external, content_only::fact, ingestion_marking],
    }
}
