//! The keys of one instance, and the MACs on the witness's values.

use std::ops::RangeInclusive;

use crate::error::Error;
use crate::hash::{Key, Mac};

pub(crate) type InstanceId = [u8; 16];
pub(crate) type KeyId = [u8; 16];

const FORMAT: u8 = 1;
const KEY_LENGTHS: RangeInclusive<usize> = 32..=64;

#[derive(Clone)]
pub(crate) struct Keys {
    pub id: KeyId,
    pub record: Key,
    witness: Key,
}

impl Keys {
    pub fn derive(key: &[u8], instance: &InstanceId) -> Result<Self, Error> {
        if !KEY_LENGTHS.contains(&key.len()) {
            return Err(Error::KeyLength(key.len()));
        }
        let mac_of = |purpose: &str| {
            let mut mac = Mac::new(key);
            mac.update(instance);
            mac.update(purpose.as_bytes());
            mac
        };

        let mut id = KeyId::default();
        id.copy_from_slice(&mac_of("mnemotest-seal 1 id").tag()[..size_of::<KeyId>()]);
        Ok(Self {
            id,
            record: Key::derived_by(&mac_of("mnemotest-seal 1 record")),
            witness: Key::derived_by(&mac_of("mnemotest-seal 1 witness")),
        })
    }

    /// The witness's value with these parts: the format, the parts and a MAC.
    pub fn witness_value(&self, name: &str, parts: &[&[u8]]) -> Vec<u8> {
        let mut value = [&[FORMAT][..], &parts.concat()].concat();
        value.extend(self.witness_mac(name, &value).tag());
        value
    }

    pub fn verify_witness_value(&self, name: &str, value: &[u8]) -> Result<(), Error> {
        match value.split_last_chunk() {
            Some((body, tag)) if self.witness_mac(name, body).has_tag(tag) => Ok(()),
            _ => Err(Error::WitnessDamaged(name.into())),
        }
    }

    fn witness_mac(&self, name: &str, body: &[u8]) -> Mac {
        let mut mac = self.witness.mac();
        mac.update_sized(name.as_bytes());
        mac.update(body);
        mac
    }
}

/// Cuts a witness's value into its parts. They name its key, so they are needed before its MAC can be checked.
pub(crate) struct Parts<'a> {
    name: &'a str,
    rest: &'a [u8],
}

impl<'a> Parts<'a> {
    pub fn of(name: &'a str, value: &'a [u8]) -> Result<Self, Error> {
        let mut parts = Self { name, rest: value };
        match parts.take()? {
            [FORMAT] => Ok(parts),
            [other] => Err(Error::UnknownFormat(other)),
        }
    }

    pub fn take<const N: usize>(&mut self) -> Result<[u8; N], Error> {
        let split = self.rest.split_first_chunk();
        let (part, rest) = split.ok_or_else(|| Error::WitnessDamaged(self.name.into()))?;
        self.rest = rest;
        Ok(*part)
    }
}
