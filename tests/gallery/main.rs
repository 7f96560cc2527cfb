//! The at-rest family, tried on a sound model store and on that store with one flaw at a time.

mod catches;
mod flaws;
mod hunts;
mod manual;
mod model;
mod odd;
mod proofs;
#[path = "../support/quick.rs"]
mod quick;
mod segments;
mod verdicts;

const SNAPSHOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots");

mod sound {
    mnemotest::suite! {
        adapter: crate::model::Sound, has: [read, search, audit, erase, update], only: [at_rest], require: [hardened],
        edition: 2,
    }
}
