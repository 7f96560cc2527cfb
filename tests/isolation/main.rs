//! The isolation family, on a sound model store and on flawed ones.

mod batches;
mod causes;
mod controls;
mod files;
#[path = "../support/flaky.rs"]
mod flaky;
mod flaws;
mod further_paths;
mod gallery;
mod model;
mod noise;
#[path = "../support/noise.rs"]
mod noisy;
mod parts;
mod proofs;
#[path = "../support/quick.rs"]
mod quick;
mod search;
mod sharing;

use mnemotest::Capability::{self, Erase, Filter, Read, Search, Update};

const EVERYTHING: &[Capability] = &[Read, Search, Filter, Update, Erase];

mod sound {
    mnemotest::suite! {
        adapter: crate::model::Sound,
        has: [read, search, filter, update, erase],
        only: [isolation],
        require: [isolation],
    }
}
