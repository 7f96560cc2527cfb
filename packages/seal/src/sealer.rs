use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::sync::Arc;

use crate::chain::{Chain, Edited};
use crate::error::{Error, Tampering};
use crate::heads::OwnerEntry;
use crate::instance::{Instance, Phase, owner_entries};
use crate::record::Record;
use crate::witness::Witness;

/// Seals and verifies the records of one store. It can be cloned and shared, and several processes may each have one.
///
/// Its methods call the store through two closures, under the owner's lock:
///
/// - `load` gives the owner's records, oldest first, with none filtered out. Filter and rank them afterwards.
/// - `save` commits durably, and all or nothing.
///
/// Neither may call the sealer. Take the store's own locks and begin its transactions inside them, not before.
#[derive(Clone)]
pub struct Sealer(pub(crate) Instance);

impl Sealer {
    /// Opens a sealed store, or starts an empty one if the witness is new. The key is 32 to 64 random bytes, and is
    /// kept away from the data. For a store that already has records, see [`Sealer::adopt`].
    pub fn open(key: &[u8], witness: impl Witness) -> Result<Self, Error> {
        Instance::open(key, Arc::new(witness), Phase::InUse).map(Self)
    }

    /// Loads and verifies all of an owner's records. A search needs this to know that nothing is hidden from it.
    pub fn read_all<R: Record, E: From<Error>>(
        &self,
        owner: &str,
        load: impl FnOnce() -> Result<Vec<R>, E>,
    ) -> Result<Vec<R>, E> {
        self.read_newest(owner, usize::MAX, load)
    }

    /// Loads and verifies an owner's newest `limit` records. The cost does not depend on the older ones.
    pub fn read_newest<R: Record, E: From<Error>>(
        &self,
        owner: &str,
        limit: usize,
        load: impl FnOnce() -> Result<Vec<R>, E>,
    ) -> Result<Vec<R>, E> {
        let mut chain = self.lock(owner)?;
        let mut records = load()?;
        chain.verify_newest(limit, &records)?;
        records.drain(..records.len().saturating_sub(limit));
        Ok(records)
    }

    /// Seals a new record and has it saved. `load` need only give the owner's newest record.
    pub fn append<R: Record, E: From<Error>>(
        &self,
        owner: &str,
        mut record: R,
        load: impl FnOnce() -> Result<Vec<R>, E>,
        save: impl FnOnce(&R) -> Result<(), E>,
    ) -> Result<(), E> {
        let chain = self.lock(owner)?;
        let pending = chain.append(&load()?, &mut record)?;
        save(&record)?;
        Ok(pending.confirm()?)
    }

    /// Loads and verifies all of an owner's records, lets `edit` change the list, and has the result saved. This serves
    /// to update, erase, compact and write many at once. [`Chain::edit_newest`] reads less.
    pub fn edit<R: Record, E: From<Error>>(
        &self,
        owner: &str,
        load: impl FnOnce() -> Result<Vec<R>, E>,
        edit: impl FnOnce(&mut Vec<R>),
        save: impl FnOnce(&Edited<R>) -> Result<(), E>,
    ) -> Result<(), E> {
        let chain = self.lock(owner)?;
        let (edited, pending) = chain.edit(load()?, edit)?;
        save(&edited)?;
        Ok(pending.confirm()?)
    }

    /// Loads the store's list of owners, and verifies that it has everyone who has records. An audit, or a search
    /// across owners, needs this before it reads each of them.
    pub fn read_owners<E: From<Error>>(
        &self,
        mut load: impl FnMut() -> Result<Vec<String>, E>,
    ) -> Result<BTreeSet<String>, E> {
        let by_entry = |owner: String| (self.0.entry_of(&owner), owner);
        let mut listed: HashMap<_, _> = load()?.into_iter().map(by_entry).collect();
        for name in owner_entries(&*self.0.witness)? {
            if listed.contains_key(&name) {
                continue;
            }
            let entry = OwnerEntry::lock(&self.0, name.clone())?;
            if entry.heads().current.count == 0 || entry.heads().next.count == 0 {
                continue;
            }
            // The owner's first write may have come after the list. Under their lock, it cannot.
            listed.extend(load()?.into_iter().map(by_entry));
            if !listed.contains_key(&name) {
                return Err(Error::from(Tampering::OwnerMissing).into());
            }
        }
        Ok(listed.into_values().collect())
    }

    /// Waits for an owner's lock, for code that takes the steps one by one.
    pub fn lock(&self, owner: &str) -> Result<Chain<'_>, Error> {
        Chain::lock(&self.0, owner)
    }
}

impl fmt::Debug for Sealer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Sealer").finish_non_exhaustive()
    }
}
