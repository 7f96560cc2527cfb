//! Writes the entry that a store's manifest or index would have for an added record.

use sha2::{Digest, Sha256};

use super::values;
use crate::storage::discovery::{Listing, stem};
use crate::storage::{DATA, NAME, leaves, marker};
use crate::{Record, Value};

/// A shorter name may occur in an entry by chance.
const SHORTEST_NAME: usize = 6;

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
        let renamed = self
            .hashes()
            .and_then(|(old, new)| values::replaced(self.old.get(NAME)?, &old, &new));
        renamed.map_or_else(|| self.new.clone(), |name| self.new.clone().with(NAME, name))
    }

    /// Each text that stands for the old record, with the one for the new.
    fn changes(self) -> Vec<(String, String)> {
        let fields = leaves(self.old)
            .into_iter()
            .filter(|(_, old)| old.as_text().is_some() && !marker::is_marked(old));
        let names = fields.filter_map(|(field, old)| Some((stem(&old), stem(&field.get(self.new)?))));
        self.hashes()
            .into_iter()
            .chain(names)
            .filter(|(old, new)| old != new && old.len() >= SHORTEST_NAME)
            .collect()
    }

    /// A manifest often contains each file's SHA-256, which takes no key to compute.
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
