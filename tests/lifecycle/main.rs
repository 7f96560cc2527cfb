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
#[path = "../support/quick.rs"]
mod quick;
mod sequences;
mod sound;

mod notebook {
    mnemotest::suite! {
        adapter: mnemotest::reference::notebook::Notebook,
        has: [read, search, filter, update, erase, erase_all, recent, expiry, clock, maintain, parallel, shared],
        edition: 2,
        only: [lifecycle, durability],
        require: [lifecycle, durability],
    }
}
