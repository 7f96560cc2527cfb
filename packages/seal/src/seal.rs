//! One link of a chain, and its form as text.

use crate::hash::{Mac, Tag};
use crate::keys::Keys;
use crate::record::{Fields, Record};
use crate::value::Encoder;

const PREFIX: &str = "ms1:";
const LENGTH: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Seal {
    pub link: Link,
    pub tag: Tag,
}

/// Where and when a record was put into its chain.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Link {
    pub position: u64,
    pub revision: u64,
    pub previous: Tag,
}

impl Link {
    fn to_bytes(self) -> [u8; 48] {
        let mut bytes = [0; 48];
        bytes[..8].copy_from_slice(&self.position.to_be_bytes());
        bytes[8..16].copy_from_slice(&self.revision.to_be_bytes());
        bytes[16..].copy_from_slice(&self.previous);
        bytes
    }

    fn mac(self, keys: &Keys, owner: &str, record: &impl Record) -> Mac {
        let mut mac = keys.record.mac();
        mac.update_sized(owner.as_bytes());
        mac.update(&self.to_bytes());

        let mut fields = Fields(Encoder(mac));
        record.fields(&mut fields);
        fields.0.0
    }

    /// Gives the record its seal at this link, and returns the tag.
    pub fn seal(self, keys: &Keys, owner: &str, record: &mut impl Record) -> Tag {
        let tag = self.mac(keys, owner, record).tag();
        let digits = base16ct::lower::encode_string(&[&self.to_bytes()[..], &tag].concat());
        record.set_seal(format!("{PREFIX}{digits}"));
        tag
    }
}

impl Seal {
    pub fn parse(text: &str) -> Option<Self> {
        let mut buffer = [0; LENGTH];
        let bytes = base16ct::lower::decode(text.strip_prefix(PREFIX)?, &mut buffer).ok()?;
        let (position, bytes) = bytes.split_first_chunk()?;
        let (revision, bytes) = bytes.split_first_chunk()?;
        let (previous, tag) = bytes.split_first_chunk()?;
        let link = Link {
            position: u64::from_be_bytes(*position),
            revision: u64::from_be_bytes(*revision),
            previous: *previous,
        };
        Some(Self {
            link,
            tag: tag.try_into().ok()?,
        })
    }

    /// Compares in constant time. Other comparisons of tags need not, because they involve only stored ones.
    pub fn fits(&self, keys: &Keys, owner: &str, record: &impl Record) -> bool {
        self.link.mac(keys, owner, record).has_tag(&self.tag)
    }
}
