use std::io;

/// Why a call failed. No error quotes a record, an owner or a key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The store does not hold what was written to it.
    #[error("the store was changed behind its back: {0}")]
    Tampered(#[from] Tampering),
    /// The key is not this instance's, or it has been changed since this handle was opened.
    #[error("the store is sealed under another key")]
    WrongKey,
    /// The key has this many bytes, which is too few or too many.
    #[error("the key has {0} bytes, and needs 32 to 64 random ones")]
    KeyLength(usize),
    /// The store is sealed already, so it cannot be adopted.
    #[error("the store is sealed already, and cannot be adopted again")]
    AlreadySealed,
    /// An adoption was begun and not finished.
    #[error("the store's adoption is not finished: run it again")]
    AdoptionUnfinished,
    /// A change of key was begun and not finished.
    #[error("a change of key is not finished: open the store with both keys")]
    KeyChangeUnfinished,
    /// This many owners have not been sealed under the new key.
    #[error("{0} owners are still sealed under the old key")]
    OldKeyInUse(usize),
    /// The witness's value of this name is missing, or fails its own check.
    #[error("the witness's entry `{0}` is damaged")]
    WitnessDamaged(String),
    /// The witness was written in this version of the format, which this release does not know.
    #[error("the witness has format {0}, and this release knows only format 1")]
    UnknownFormat(u8),
    /// The witness could not be locked, read or written. A change that ends like this may have been made.
    #[error("the witness failed: {0}")]
    Witness(#[from] io::Error),
}

/// What is wrong with the records that a store has loaded. An `index` counts from 0 among those records.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Tampering {
    /// A seal is missing or malformed.
    #[error("the record at index {index} has no seal, or a malformed one")]
    Unsealed {
        /// The record.
        index: usize,
    },
    /// A record was changed or forged, or belongs to another owner or instance.
    #[error("the record at index {index} does not match its seal")]
    Altered {
        /// The record.
        index: usize,
    },
    /// A genuine record follows the wrong one, because records were removed, moved, repeated or put back.
    #[error("the record at index {index} does not follow the one before it")]
    OutOfPlace {
        /// The later of the two records.
        index: usize,
    },
    /// The records are genuine, but end in the wrong place, as after a rollback or a truncation.
    #[error("the records end at position {found}, and not in the witnessed state, which has {witnessed}")]
    NotCurrent {
        /// How many records the owner should have.
        witnessed: u64,
        /// The position of the newest record, or 0.
        found: u64,
    },
    /// The oldest of the records that were asked for are missing.
    #[error("{expected} records are due, and {found} were loaded")]
    Incomplete {
        /// How many records should have been loaded.
        expected: u64,
        /// How many were.
        found: u64,
    },
    /// The store's list of owners leaves out one who has records.
    #[error("an owner has records, and is not listed")]
    OwnerMissing,
}
