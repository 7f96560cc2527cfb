//! Decides whether loaded records are the end of an owner's chain.

use crate::error::{Error, Tampering};
use crate::heads::{Head, Heads};
use crate::instance::Instance;
use crate::record::Record;
use crate::seal::Seal;

pub(crate) struct Verified {
    pub seals: Vec<Seal>,
    /// Where the store is.
    pub head: Head,
    /// What the witness must say from now on, so that a change that was seen cannot be undone.
    pub heads: Heads,
}

/// `records` must be the owner's newest `limit` or more, oldest first. `limit` is not 0.
pub(crate) fn verify(
    instance: &Instance,
    owner: &str,
    heads: Heads,
    limit: usize,
    records: &[impl Record],
) -> Result<Verified, Error> {
    let newest = records.last().and_then(|record| Seal::parse(record.seal()));
    let state = state_that_ends_in(newest, heads);
    let keys = instance.keys_with(state.map_or(heads.current.key, |(head, _)| head.key))?;

    let mut seals = Vec::with_capacity(records.len());
    for (index, record) in records.iter().enumerate() {
        let seal = Seal::parse(record.seal()).ok_or(Tampering::Unsealed { index })?;
        if !seal.fits(keys, owner, record) {
            return Err(Tampering::Altered { index }.into());
        }
        seals.push(seal);
    }

    if let Some(index) = (1..seals.len()).find(|&index| seals[index].link.previous != seals[index - 1].tag) {
        return Err(Tampering::OutOfPlace { index }.into());
    }

    let (head, heads) = state.ok_or(Tampering::NotCurrent {
        witnessed: heads.current.count,
        found: newest.map_or(0, |seal| seal.link.position),
    })?;

    let expected = head.count.min(limit as u64);
    let found = records.len() as u64;
    if found < expected {
        return Err(Tampering::Incomplete { expected, found }.into());
    }
    Ok(Verified { seals, head, heads })
}

/// The head that the witness allows with this newest seal, and what the witness should then say.
fn state_that_ends_in(newest: Option<Seal>, heads: Heads) -> Option<(Head, Heads)> {
    let ends_there = |head: Head| newest.map_or(head.count == 0, |seal| head.count > 0 && seal.tag == head.tag);
    if ends_there(heads.next) {
        return Some((heads.next, Heads::settled(heads.revision, heads.next)));
    }
    // The announcement stays, because a commit that was reported as failed may still show after a recovery.
    if ends_there(heads.current) {
        return Some((heads.current, heads));
    }

    // Only an append makes a seal of a revision that the witness has not reached.
    let revision = heads.revision + 1;
    let appended =
        newest.filter(|seal| heads.current == heads.next && seal.link == heads.current.next_link(revision))?;
    let head = heads.current.extended(appended.tag);
    Some((head, Heads::settled(revision, head)))
}
