//! Enters an added record in the store's manifest or index, as the store itself would.

use sha2::{Digest, Sha256};

use super::attempt::Goal;
use super::editor::{Editor, Ground};
use super::values;
use crate::storage::discovery::{Listing, Place, stem};
use crate::storage::{DATA, NAME, leaves, mark};
use crate::{Record, Value};

/// A shorter name may occur in an entry by chance.
const SHORTEST_NAME: usize = 6;

impl Ground<'_> {
    /// Whether an added record must be entered in some index before the store looks at it.
    pub fn needs_an_entry(self) -> bool {
        // A head that counts the records of a log is moved on by the edits, and is no index.
        let is_file = self.slot(self.seeds.newest()).is_some_and(|slot| self.contents.is_folder(slot.table));
        self.map.skips_unlisted && (self.has_an_index() || is_file || self.map.followers.is_empty())
    }

    /// Whether an index was found that entries can be added to. A table of seals may serve as one.
    pub fn has_an_index(self) -> bool {
        let has_search_index = self.contents.tables.iter().any(|table| table.is_index);
        has_search_index || !self.map.listings.lists.is_empty() || !self.map.seal_tables.is_empty()
    }
}

impl<'a> Editor<'a> {
    /// The list that `place` holds the entries of, if this editor keeps it in step.
    pub(super) fn listing_in(&self, place: &Place) -> Option<&'a Listing> {
        self.listings.iter().find(|listing| std::ptr::eq(&listing.place, place))
    }

    /// Moving a record together with its entry may leave the store just as it was, which is no finding.
    pub(super) fn goal_for_a_move(&self, goal: &Goal) -> Goal {
        if *goal == Goal::Unnoticed && !self.listings.is_empty() { Goal::ChangeOrReorder } else { goal.clone() }
    }

    pub fn adds_an_entry(&self) -> bool {
        self.places().count() > 1
    }
}

/// A record that was copied, and the record that became of the copy.
#[derive(Clone, Copy)]
pub(super) struct Renaming<'a> {
    pub old: &'a Record,
    pub new: &'a Record,
}

impl Renaming<'_> {
    /// Makes `entry` say of the new record what `model` says of the old one.
    pub fn entry(self, listing: &Listing, model: &Record, mut entry: Record) -> Option<Record> {
        let changes = self.changes();
        for (field, value) in leaves(model) {
            let changed = changes.iter().find_map(|(old, new)| values::replaced(&value, old, new));
            let changed = match changed {
                None if field == listing.reference => Some(self.reference(listing, &value)?),
                changed => changed,
            };
            if let Some(changed) = changed {
                entry = field.set(&entry, &changed)?;
            }
        }
        Some(entry)
    }

    /// The new record under the hash of its own bytes, if the old one is named by its hash.
    pub fn addressed_by_content(self) -> Record {
        let renamed = self.hashes().and_then(|(old, new)| values::replaced(self.old.get(NAME)?, &old, &new));
        renamed.map_or_else(|| self.new.clone(), |name| self.new.clone().with(NAME, name))
    }

    /// Each text that stands for the old record, with the one for the new.
    fn changes(self) -> Vec<(String, String)> {
        let fields = leaves(self.old).into_iter().filter(|(_, old)| old.as_text().is_some() && !mark::is_marked(old));
        let names = fields.filter_map(|(field, old)| Some((stem(&old), stem(&field.get(self.new)?))));
        self.hashes().into_iter().chain(names).filter(|(old, new)| old != new && old.len() >= SHORTEST_NAME).collect()
    }

    /// A manifest often holds each file's SHA-256, which takes no key to compute.
    fn hashes(self) -> Option<(String, String)> {
        let hash = |record: &Record| {
            let digest = Sha256::digest(record.get(DATA)?.as_bytes()?);
            Some(digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
        };
        hash(self.old).zip(hash(self.new)).filter(|(old, new)| old != new)
    }

    /// The reference to a record whose name is short, such as a number.
    fn reference(self, listing: &Listing, model: &Value) -> Option<Value> {
        let old = listing.name.get(self.old)?;
        let new = listing.name.get(self.new)?;
        match model {
            _ if *model == old => Some(new),
            Value::Integer(_) => stem(&new).parse().ok().map(Value::Integer),
            _ => {
                let text = model.as_text()?;
                let (before, after) = text.rsplit_once(&stem(model))?;
                Some(format!("{before}{}{after}", stem(&new)).into())
            }
        }
    }
}
