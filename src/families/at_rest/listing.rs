//! What a store's manifest or index means for an edit that adds or moves records.

use super::attempt::Goal;
use super::editor::{Editor, StorageView};

impl StorageView<'_> {
    /// Whether an added record must be entered in some index before the store looks at it.
    pub fn needs_an_entry(self) -> bool {
        // A head that counts the records of a log is moved on by the edits, and is no index.
        let is_file = self
            .slot(self.seeds.newest())
            .is_some_and(|slot| self.contents.is_folder(slot.table));
        self.map.skips_unlisted && (self.has_an_index() || is_file || self.map.followers.is_empty())
    }

    /// Whether an index was found that entries can be added to. A table of seals may serve as one.
    pub fn has_an_index(self) -> bool {
        let has_search_index = self.contents.tables.iter().any(|table| table.is_index);
        has_search_index || !self.map.listings.lists.is_empty() || !self.map.seal_tables.is_empty()
    }
}

impl Editor<'_> {
    /// Moving a record together with its entry may leave the store just as it was, which is no finding.
    pub(super) fn goal_for_a_move(&self, goal: &Goal) -> Goal {
        if *goal == Goal::Unnoticed && !self.listings.is_empty() {
            Goal::ChangeOrReorder
        } else {
            goal.clone()
        }
    }

    pub fn adds_an_entry(&self) -> bool {
        self.places().count() > 1
    }
}
