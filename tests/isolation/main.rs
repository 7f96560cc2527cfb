//! The isolation family, on a sound model store and on flawed ones.

mod controls;
mod files;
mod flaws;
mod gallery;
mod model;
mod proofs;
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
