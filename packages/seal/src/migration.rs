//! Sealing an existing store, and changing the key. Both can be run again after a kill.

use std::sync::Arc;

use crate::chain::Chain;
use crate::error::Error;
use crate::heads::{Head, Heads, OwnerEntry};
use crate::instance::{Instance, Phase, Registration, owner_entries};
use crate::keys::Keys;
use crate::record::Record;
use crate::sealer::Sealer;
use crate::witness::Witness;

/// The sealing of a store that already has records. [`Sealer::adopt`] begins it.
#[must_use = "the store cannot be opened until the adoption is finished"]
pub struct Adoption(Instance);

impl Adoption {
    /// Seals all of an owner's records as they are, oldest first, and has their seals saved.
    pub fn seal<R: Record, E: From<Error>>(
        &self,
        owner: &str,
        mut records: Vec<R>,
        save: impl FnOnce(&[R]) -> Result<(), E>,
    ) -> Result<(), E> {
        let pending = Chain::lock(&self.0, owner)?.vouch_for(&mut records)?;
        save(&records)?;
        Ok(pending.confirm()?)
    }

    /// Notes in the witness that the store is sealed. From then on, [`Sealer::adopt`] fails.
    pub fn finish(self) -> Result<Sealer, Error> {
        finish(&self.0)
    }
}

impl Sealer {
    /// Begins to seal a store that already has records, or goes on with that. It trusts them as they are.
    ///
    /// Only the witness decides whether this is allowed: it must be new, or its adoption unfinished. So nothing in the
    /// store's data can bring it about again. Run it as a command, and not at each start, where a witness that failed
    /// to mount would look new.
    pub fn adopt(key: &[u8], witness: impl Witness) -> Result<Adoption, Error> {
        Instance::open(key, Arc::new(witness), Phase::Adopting).map(Adoption)
    }

    /// Opens a store with both keys, and begins a change of key unless that has been done.
    ///
    /// The store can be used meanwhile, but only by handles that were opened in this way. Each [`Sealer::edit`] moves an
    /// owner to the new key, even if it changes nothing. Edit every owner, and then call [`Sealer::retire_old_key`].
    pub fn change_key(old_key: &[u8], new_key: &[u8], witness: impl Witness) -> Result<Self, Error> {
        let witness: Arc<dyn Witness> = Arc::new(witness);
        let (mut entry, registration) = Registration::lock_existing(&*witness)?;
        let old_keys = Keys::derive(old_key, &registration.id)?;
        let mut instance = Instance {
            witness: witness.clone(),
            id: registration.id,
            phase: Phase::ChangingKey,
            keys: Keys::derive(new_key, &registration.id)?,
            old_keys: Some(old_keys.clone()),
        };

        if registration.key != instance.keys.id {
            registration.verify(&old_keys)?;
            registration.admit(Phase::InUse)?;
            instance.register(&mut *entry)?;
            return Ok(Self(instance));
        }

        registration.verify(&instance.keys)?;
        registration.admit(Phase::ChangingKey)?;
        if registration.phase == Phase::InUse {
            instance.phase = Phase::InUse;
            instance.old_keys = None;
        } else if registration.old_key != old_keys.id {
            return Err(Error::WrongKey);
        }
        Ok(Self(instance))
    }

    /// Finishes a change of key, and gives a handle that has only the new one. It fails if an owner still needs the old.
    pub fn retire_old_key(&self) -> Result<Self, Error> {
        let instance = &self.0;
        instance.lock_if_current()?;

        let mut remaining = 0;
        for name in owner_entries(&*instance.witness)? {
            let mut entry = OwnerEntry::lock(instance, name)?;
            let Heads {
                revision,
                current,
                next,
            } = entry.heads();
            if current.key == instance.keys.id && next.key == instance.keys.id {
                continue;
            }
            // The store does not list an owner whose records are all erased, so nobody has edited that one.
            if current.count == 0 && next.count == 0 {
                entry.set(Heads::settled(revision, Head::empty(instance.keys.id)))?;
            } else {
                remaining += 1;
            }
        }
        if remaining > 0 {
            return Err(Error::OldKeyInUse(remaining));
        }
        finish(instance)
    }
}

fn finish(instance: &Instance) -> Result<Sealer, Error> {
    let mut entry = instance.lock_if_current()?;
    let finished = Instance {
        phase: Phase::InUse,
        old_keys: None,
        ..instance.clone()
    };
    finished.register(&mut *entry)?;
    Ok(Sealer(finished))
}
