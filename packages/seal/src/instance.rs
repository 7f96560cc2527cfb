//! What a handle knows of its instance, and the witness's entry that says the same.

use std::io;
use std::sync::Arc;

use crate::error::Error;
use crate::hash::hash;
use crate::keys::{InstanceId, KeyId, Keys, Parts};
use crate::witness::{Entry, Witness};

const NAME: &str = "instance";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    InUse = 0,
    Adopting = 1,
    ChangingKey = 2,
}

/// The instance's value in the witness.
pub(crate) struct Registration {
    pub phase: Phase,
    pub id: InstanceId,
    pub key: KeyId,
    pub old_key: KeyId,
    value: Vec<u8>,
}

impl Registration {
    /// Locks the entry and reads it. The MAC is left to [`Self::verify`].
    pub fn lock(witness: &dyn Witness) -> Result<(Box<dyn Entry + '_>, Option<Self>), Error> {
        let mut entry = witness.lock(NAME)?;
        let registration = entry.read()?.map(Self::parse).transpose()?;
        // A new instance would take every owner for one who has never written.
        if registration.is_none() && !owner_entries(witness)?.is_empty() {
            return Err(damaged());
        }
        Ok((entry, registration))
    }

    pub fn lock_existing(witness: &dyn Witness) -> Result<(Box<dyn Entry + '_>, Self), Error> {
        let (entry, registration) = Self::lock(witness)?;
        Ok((entry, registration.ok_or_else(damaged)?))
    }

    fn parse(value: Vec<u8>) -> Result<Self, Error> {
        let mut parts = Parts::of(NAME, &value)?;
        let phase = match parts.take()? {
            [0] => Phase::InUse,
            [1] => Phase::Adopting,
            [2] => Phase::ChangingKey,
            _ => return Err(damaged()),
        };
        Ok(Self {
            phase,
            id: parts.take()?,
            key: parts.take()?,
            old_key: parts.take()?,
            value,
        })
    }

    pub fn verify(&self, keys: &Keys) -> Result<(), Error> {
        if keys.id != self.key {
            return Err(Error::WrongKey);
        }
        keys.verify_witness_value(NAME, &self.value)
    }

    /// Fails unless a handle that was opened for `phase` may make changes.
    pub fn admit(&self, phase: Phase) -> Result<(), Error> {
        match (self.phase, phase) {
            (Phase::InUse | Phase::ChangingKey, Phase::Adopting) => Err(Error::AlreadySealed),
            (Phase::Adopting, Phase::InUse | Phase::ChangingKey) => Err(Error::AdoptionUnfinished),
            (Phase::ChangingKey, Phase::InUse) => Err(Error::KeyChangeUnfinished),
            _ => Ok(()),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Instance {
    pub witness: Arc<dyn Witness>,
    pub id: InstanceId,
    pub phase: Phase,
    pub keys: Keys,
    pub old_keys: Option<Keys>,
}

impl Instance {
    /// Registers a new instance if the witness has none.
    pub fn open(key: &[u8], witness: Arc<dyn Witness>, phase: Phase) -> Result<Self, Error> {
        let (mut entry, registration) = Registration::lock(&*witness)?;
        let mut id = InstanceId::default();
        match &registration {
            Some(registration) => id = registration.id,
            None => getrandom::fill(&mut id).map_err(io::Error::from)?,
        }

        let instance = Self {
            witness: witness.clone(),
            id,
            phase,
            keys: Keys::derive(key, &id)?,
            old_keys: None,
        };
        match registration {
            Some(registration) => {
                registration.verify(&instance.keys)?;
                registration.admit(phase)?;
            }
            None => instance.register(&mut *entry)?,
        }
        Ok(instance)
    }

    pub fn register(&self, entry: &mut dyn Entry) -> Result<(), Error> {
        let old_key = self.old_keys.as_ref().map(|keys| keys.id).unwrap_or_default();
        let parts: [&[u8]; 4] = [&[self.phase as u8], &self.id, &self.keys.id, &old_key];
        Ok(entry.write(&self.keys.witness_value(NAME, &parts))?)
    }

    /// Locks the instance's entry, unless another handle has since changed the key or finished the adoption.
    pub fn lock_if_current(&self) -> Result<Box<dyn Entry + '_>, Error> {
        let (entry, registration) = Registration::lock_existing(&*self.witness)?;
        registration.verify(&self.keys)?;
        registration.admit(self.phase)?;
        Ok(entry)
    }

    pub fn keys_with(&self, id: KeyId) -> Result<&Keys, Error> {
        let mut held = [&self.keys].into_iter().chain(&self.old_keys);
        held.find(|keys| keys.id == id).ok_or(Error::WrongKey)
    }

    pub fn entry_of(&self, owner: &str) -> String {
        base16ct::lower::encode_string(&hash(&[&self.id, owner.as_bytes()]))
    }
}

/// The names of the owners' entries.
pub(crate) fn owner_entries(witness: &dyn Witness) -> Result<Vec<String>, Error> {
    let mut names = witness.names()?;
    names.retain(|name| name != NAME);
    Ok(names)
}

fn damaged() -> Error {
    Error::WitnessDamaged(NAME.into())
}
