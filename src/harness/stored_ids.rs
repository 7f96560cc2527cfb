//! Remembers the ids that a store has made, so that an adapter needs no table of its own.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Mutex;

use super::mutex::lock;
use super::operation::Operation;
use crate::Memory;

/// It lasts as long as the target, because a seeded folder outlasts the trial that wrote it.
#[derive(Default)]
pub(crate) struct StoredIds {
    hasher: RandomState,
    ids: Mutex<HashMap<u64, String>>,
}

impl StoredIds {
    pub fn note(&self, dir: &Path, memory: &Memory, stored_id: &str) {
        lock(&self.ids).extend(self.keys(dir, memory).map(|key| (key, stored_id.into())));
    }

    /// Adds the store's id to an update or an erasure. A caller who has no memory under that id of
    /// ours gets another user's, as an attacker who has learnt it would.
    pub fn added_to(&self, dir: &Path, operation: &Operation) -> Operation {
        let mut operation = operation.clone();
        match &mut operation {
            Operation::Update(memory) | Operation::Erase(memory) if memory.stored_id.is_none() => {
                let ids = lock(&self.ids);
                memory.stored_id = self.keys(dir, memory).iter().find_map(|key| ids.get(key)).cloned();
            }
            Operation::Parallel(calls) => calls.iter_mut().for_each(|call| *call = self.added_to(dir, call)),
            _ => {}
        }
        operation
    }

    fn keys(&self, dir: &Path, memory: &Memory) -> [u64; 2] {
        [Some(&memory.context), None].map(|context| self.hasher.hash_one((dir, context, &memory.id)))
    }
}
