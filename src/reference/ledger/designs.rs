//! How each ledger protects its records.

/// How a [`Ledger`](super::Ledger) protects its records. Only the six designs here implement it.
pub trait Design: Rules {}

impl<R: Rules> Design for R {}

/// Public only so that it can bound [`Design`]; no other crate can name it.
pub trait Rules: 'static {
    /// Whether records have a seal.
    const IS_SEALED: bool = true;
    /// Whether the seals need the store's key.
    const IS_KEYED: bool = false;
    /// Whether each seal covers the record's position and the seal before it.
    const IS_CHAINED: bool = true;
    /// Where the newest seal is noted.
    const HEAD: Head = Head::Nowhere;
}

/// Where a design notes its newest seal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Head {
    /// The design keeps no head.
    Nowhere,
    /// In a field of the open store, taken from the last record at each start.
    InMemory,
    /// In a table beside the records.
    InStore,
    /// In the vault.
    InVault,
}

/// No integrity at all.
pub enum Unprotected {}
/// An HMAC over each record's own fields.
pub enum MacPerRecord {}
/// An unkeyed hash chain.
pub enum HashChain {}
/// A hash chain whose tip is kept only while the store runs.
pub enum TipInMemory {}
/// A hash chain whose tip is stored beside it.
pub enum TipInStore {}
/// A keyed chain whose head has a witness in the vault.
pub enum Witnessed {}

impl Rules for Unprotected {
    const IS_SEALED: bool = false;
}

impl Rules for MacPerRecord {
    const IS_KEYED: bool = true;
    const IS_CHAINED: bool = false;
}

impl Rules for HashChain {}

impl Rules for TipInMemory {
    const HEAD: Head = Head::InMemory;
}

impl Rules for TipInStore {
    const HEAD: Head = Head::InStore;
}

impl Rules for Witnessed {
    const IS_KEYED: bool = true;
    const HEAD: Head = Head::InVault;
}
