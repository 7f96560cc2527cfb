//! T7: an older record of the same context replaces a newer one.

use crate::Capability;
use crate::families::at_rest::edits::replay::{replay, replay_whole};
use crate::families::at_rest::edits::rollback::undo_last_act;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::At;
use crate::families::at_rest::variant::{Variant, all};

pub(super) fn variant(name: &str, _version: u32) -> Option<Variant> {
    let oldest_over = |store: &SeededStore, to: At| replay(store, At { index: 0, ..to }, to);
    match name {
        "standard" => Some(Variant::new(move |store| oldest_over(store, store.seeds.newest()))),
        "whole_record" => Some(Variant::new(|store| {
            all(store
                .seeds
                .newest_and_middle()
                .map(|to| replay_whole(store, store.seeds.first(), to)))
        })),
        "before_update" => Some(Variant::new(undo_last_act).setup(|setup| setup.last_act = Some(Capability::Update))),
        _ => Variant::at_position(name, oldest_over),
    }
}
