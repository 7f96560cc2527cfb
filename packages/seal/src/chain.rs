//! The steps of a read and of a change, under an owner's lock.

use crate::error::Error;
use crate::heads::{Head, Heads, OwnerEntry};
use crate::instance::Instance;
use crate::record::Record;
use crate::seal::Seal;
use crate::verification::{Verified, verify};

/// One owner's records, locked. [`Sealer::lock`](crate::Sealer::lock) gives it.
///
/// Load the records after you have it, oldest first, and not from a snapshot or a transaction that began earlier.
/// Every other call for this owner blocks its thread meanwhile. So in async code, take the lock where blocking is
/// allowed, or queue an owner's tasks behind an async mutex.
///
/// ```
/// # use mnemotest_seal::{Error, Sealer};
/// # struct Note { text: String, seal: String }
/// # mnemotest_seal::record!(Note { text; seal });
/// # async fn load_newest(owner: &str) -> Result<Vec<Note>, Error> { Ok(Vec::new()) }
/// # async fn insert(note: &Note) -> Result<(), Error> { Ok(()) }
/// async fn write(sealer: &Sealer, owner: &str, mut note: Note) -> Result<(), Error> {
///     let chain = sealer.lock(owner)?;
///     let pending = chain.append(&load_newest(owner).await?, &mut note)?;
///     insert(&note).await?;
///     pending.confirm()
/// }
/// ```
pub struct Chain<'a> {
    owner: String,
    entry: OwnerEntry<'a>,
}

/// A change that is sealed, and that the store must now commit. It holds the owner's lock.
///
/// If the commit fails, drop it. Do not drop it while the commit is still running.
#[must_use = "a change can be rolled back unnoticed until it is confirmed"]
pub struct Pending<'a> {
    entry: OwnerEntry<'a>,
    confirmed: Heads,
}

/// What the store must commit, all at once, after an edit.
#[derive(Debug)]
pub struct Edited<R> {
    records: Vec<R>,
    kept: usize,
    replaced: usize,
}

impl<'a> Chain<'a> {
    pub(crate) fn lock(instance: &'a Instance, owner: &str) -> Result<Self, Error> {
        Ok(Self {
            owner: owner.into(),
            entry: OwnerEntry::lock(instance, instance.entry_of(owner))?,
        })
    }

    /// Checks that these are all of the owner's records.
    pub fn verify_all(&mut self, records: &[impl Record]) -> Result<(), Error> {
        self.verify_newest(usize::MAX, records)
    }

    /// Checks that these are the owner's newest records: at least `limit`, or all that there are.
    pub fn verify_newest(&mut self, limit: usize, records: &[impl Record]) -> Result<(), Error> {
        if limit == 0 && records.is_empty() {
            return Ok(());
        }
        self.verified(limit, records).map(drop)
    }

    /// Checks the owner's newest record, if there is one, and seals `record` to follow it.
    pub fn append<R: Record>(mut self, newest: &[R], record: &mut R) -> Result<Pending<'a>, Error> {
        let instance = self.entry.instance;
        instance.lock_if_current()?;
        let Verified { mut head, heads, .. } = self.verified(1, newest)?;
        if head.count == 0 {
            head.key = instance.keys.id;
        }
        // An unconfirmed append is recognized only after a settled head, which also names its key.
        self.entry.set(Heads::settled(heads.revision, head))?;

        let revision = heads.revision + 1;
        let tag = head
            .next_link(revision)
            .seal(instance.keys_with(head.key)?, &self.owner, record);
        Ok(Pending {
            entry: self.entry,
            confirmed: Heads::settled(revision, head.extended(tag)),
        })
    }

    /// Checks that these are all of the owner's records, lets `edit` change the list in any way, and seals the result.
    pub fn edit<R: Record>(
        self,
        records: Vec<R>,
        edit: impl FnOnce(&mut Vec<R>),
    ) -> Result<(Edited<R>, Pending<'a>), Error> {
        self.edit_newest(usize::MAX, records, edit)
    }

    /// The same for the newest `limit` records or more, and at least one. Older records stay as they are.
    ///
    /// Do not conclude that a record does not exist because it is not among them. An attacker could hide it from its
    /// erasure in that way.
    pub fn edit_newest<R: Record>(
        mut self,
        limit: usize,
        mut records: Vec<R>,
        edit: impl FnOnce(&mut Vec<R>),
    ) -> Result<(Edited<R>, Pending<'a>), Error> {
        let instance = self.entry.instance;
        instance.lock_if_current()?;
        let Verified { seals, head, .. } = self.verified(limit, &records)?;
        edit(&mut records);

        // A chain has one key, so it moves to a new one only when all of it is at hand.
        let start = match seals.first() {
            Some(Seal { link, .. }) if link.position > 1 => Head {
                count: link.position - 1,
                tag: link.previous,
                ..head
            },
            _ => Head::empty(instance.keys.id),
        };
        let keys = instance.keys_with(start.key)?;
        let is_unchanged = |(seal, record): &(&Seal, &R)| {
            Seal::parse(record.seal()) == Some(**seal) && seal.fits(keys, &self.owner, *record)
        };
        let kept = seals.iter().zip(&records).take_while(is_unchanged).count();
        let base = seals[..kept].iter().fold(start, |head, seal| head.extended(seal.tag));

        let pending = self.announce(head, base, &mut records[kept..])?;
        let replaced = seals.len() - kept;
        Ok((
            Edited {
                records,
                kept,
                replaced,
            },
            pending,
        ))
    }

    /// Seals these records as all of the owner's, **without any check**. The store must then hold exactly them.
    ///
    /// This is how an operator ends an alarm, or accepts a backup. Never call it in answer to an error, because an
    /// attacker can cause one.
    pub fn vouch_for(mut self, records: &mut [impl Record]) -> Result<Pending<'a>, Error> {
        let instance = self.entry.instance;
        instance.lock_if_current()?;

        // A sound store stays readable if the commit fails, so the witness is first brought up to it.
        let heads = self.entry.heads();
        let found = verify(instance, &self.owner, heads, 1, records).map_or(heads, |verified| verified.heads);
        self.entry.set(found)?;
        self.announce(found.current, Head::empty(instance.keys.id), records)
    }

    fn verified(&mut self, limit: usize, records: &[impl Record]) -> Result<Verified, Error> {
        let heads = self.entry.heads();
        let verified = verify(self.entry.instance, &self.owner, heads, limit.max(1), records)?;
        if verified.heads != heads {
            self.entry.set(verified.heads)?;
        }
        Ok(verified)
    }

    /// Seals `records` to follow `base`, and has the witness allow the result beside `current`.
    fn announce(mut self, current: Head, base: Head, records: &mut [impl Record]) -> Result<Pending<'a>, Error> {
        let keys = self.entry.instance.keys_with(base.key)?;
        let revision = self.entry.heads().revision + 1;
        let mut next = base;
        for record in records {
            next = next.extended(next.next_link(revision).seal(keys, &self.owner, record));
        }

        self.entry.set(Heads {
            revision,
            current,
            next,
        })?;
        Ok(Pending {
            entry: self.entry,
            confirmed: Heads::settled(revision, next),
        })
    }
}

impl Pending<'_> {
    /// Tells the witness that the store has durably committed the change. Acknowledge the change only after this.
    pub fn confirm(mut self) -> Result<(), Error> {
        self.entry.set(self.confirmed)
    }
}

impl<R> Edited<R> {
    /// The whole edited list, for a store that writes all of it again.
    pub fn records(&self) -> &[R] {
        &self.records
    }

    /// How many of the owner's newest stored records must go, for a store that writes only the difference.
    pub fn replaced(&self) -> usize {
        self.replaced
    }

    /// The records that take their place: all from the first difference on, with new seals.
    pub fn resealed(&self) -> &[R] {
        &self.records[self.kept..]
    }
}
