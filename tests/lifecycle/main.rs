//! The lifecycle and durability families, on sound model stores and on ones with a single flaw.

// The log tells a compacted file from the old one by its inode.
#![cfg(unix)]

mod designs;
#[path = "../support/flaky.rs"]
mod flaky;
mod flaws;
mod gallery;
mod model;
mod noise;
mod proofs;
mod sequences;
mod sound;

mod notebook {
    mnemotest::suite! {
        adapter: mnemotest::reference::notebook::Notebook,
        has: [read, search, filter, update, erase, erase_all, recent, expiry, clock, maintain, parallel, shared],
        edition: 2,
        only: [lifecycle, durability],
        // `damaged_record::no_members` cannot be measured, because only the notebook's labels are JSON.
        require: [
            lifecycle, kill_after, kill_during, cut_short, same_time, two_handles, wrong_key, damaged_record::broken,
            damaged_record::empty, damaged_record::json_null, damaged_record::wrong_type,
        ],
    }
}
