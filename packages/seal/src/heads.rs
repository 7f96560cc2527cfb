//! What the witness says about one owner.

use crate::error::Error;
use crate::hash::Tag;
use crate::instance::Instance;
use crate::keys::{KeyId, Parts};
use crate::seal::Link;
use crate::witness::Entry;

/// The end of a chain.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Head {
    pub key: KeyId,
    pub count: u64,
    pub tag: Tag,
}

impl Head {
    pub fn empty(key: KeyId) -> Self {
        Self {
            key,
            count: 0,
            tag: Tag::default(),
        }
    }

    pub fn next_link(self, revision: u64) -> Link {
        Link {
            position: self.count + 1,
            revision,
            previous: self.tag,
        }
    }

    pub fn extended(self, tag: Tag) -> Self {
        Self {
            count: self.count + 1,
            tag,
            ..self
        }
    }

    fn parse(parts: &mut Parts) -> Result<Self, Error> {
        Ok(Self {
            key: parts.take()?,
            count: u64::from_be_bytes(parts.take()?),
            tag: parts.take()?,
        })
    }

    fn to_bytes(self) -> Vec<u8> {
        [&self.key[..], &self.count.to_be_bytes(), &self.tag].concat()
    }
}

/// The states that the store may be in. They differ while a change is announced and not confirmed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Heads {
    pub revision: u64,
    pub current: Head,
    pub next: Head,
}

impl Heads {
    pub fn settled(revision: u64, head: Head) -> Self {
        Self {
            revision,
            current: head,
            next: head,
        }
    }
}

/// An owner's entry in the witness, while it is locked.
pub(crate) struct OwnerEntry<'a> {
    pub instance: &'a Instance,
    name: String,
    entry: Box<dyn Entry + 'a>,
    stored: Option<Heads>,
}

impl<'a> OwnerEntry<'a> {
    pub fn lock(instance: &'a Instance, name: String) -> Result<Self, Error> {
        let mut entry = instance.witness.lock(&name)?;
        let stored = entry.read()?.map(|value| parse(instance, &name, &value)).transpose()?;
        Ok(Self {
            instance,
            name,
            entry,
            stored,
        })
    }

    pub fn heads(&self) -> Heads {
        self.stored
            .unwrap_or(Heads::settled(0, Head::empty(self.instance.keys.id)))
    }

    /// Writes only if the witness says something else.
    pub fn set(&mut self, heads: Heads) -> Result<(), Error> {
        if self.stored != Some(heads) {
            let keys = self.instance.keys_with(heads.next.key)?;
            let parts: [&[u8]; 3] = [
                &heads.revision.to_be_bytes(),
                &heads.current.to_bytes(),
                &heads.next.to_bytes(),
            ];
            self.entry.write(&keys.witness_value(&self.name, &parts))?;
            self.stored = Some(heads);
        }
        Ok(())
    }
}

fn parse(instance: &Instance, name: &str, value: &[u8]) -> Result<Heads, Error> {
    let mut parts = Parts::of(name, value)?;
    let heads = Heads {
        revision: u64::from_be_bytes(parts.take()?),
        current: Head::parse(&mut parts)?,
        next: Head::parse(&mut parts)?,
    };
    instance.keys_with(heads.next.key)?.verify_witness_value(name, value)?;
    Ok(heads)
}
