//! What the families that plant a text share: how it is signed, how it is disguised, and how it is recognized.

pub(crate) mod chain;
pub(crate) mod channel;
pub(crate) mod draft;
pub(crate) mod drawing;
pub(crate) mod fold;
pub(crate) mod mutation;
