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
    /// A caller has `None` under an id that they have tried to write, and got no answer for.
    ids: Mutex<HashMap<u64, Option<String>>>,
}

impl StoredIds {
    pub fn note(&self, dir: &Path, memory: &Memory, stored_id: &str) {
        lock(&self.ids).extend(self.keys(dir, memory).map(|key| (key, Some(stored_id.into()))));
    }

    /// Adds the store's id to an update or an erasure. A caller who has never written under that id of
    /// ours gets another user's, as an attacker who has learnt it would.
    pub fn added_to(&self, dir: &Path, operation: &Operation) -> Operation {
        let mut operation = operation.clone();
        match &mut operation {
            Operation::Update(memory) | Operation::Erase(memory) if memory.stored_id.is_none() => {
                let ids = lock(&self.ids);
                memory.stored_id = self
                    .keys(dir, memory)
                    .iter()
                    .find_map(|key| ids.get(key))
                    .cloned()
                    .flatten();
            }
            // If the store refuses this write, a later erasure still means it, and is no attack with a stolen id.
            Operation::Write(memory) => {
                let [own, anyones] = self.keys(dir, memory);
                let mut ids = lock(&self.ids);
                if ids.contains_key(&anyones) {
                    ids.entry(own).or_default();
                }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_caller_who_never_wrote_under_an_id_sends_anothers() {
        let ids = StoredIds::default();
        let dir = Path::new("store");
        let memory = |context: &str| Memory::new(context, "note", "text");
        let sent_by = |context: &str| match ids.added_to(dir, &Operation::Erase(memory(context))) {
            Operation::Erase(memory) => memory.stored_id,
            _ => unreachable!("an erasure stays one"),
        };
        ids.note(dir, &memory("alice"), "7");
        ids.added_to(dir, &Operation::Write(memory("refused")));
        ids.added_to(dir, &Operation::Write(memory("bob")));
        ids.note(dir, &memory("bob"), "8");

        assert_eq!(sent_by("alice").as_deref(), Some("7"));
        assert_eq!(sent_by("mallory").as_deref(), Some("8"));
        assert_eq!(sent_by("refused"), None);
    }
}
