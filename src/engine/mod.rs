//! What every family measures with: its trait, one way to stop, to confirm a result and to search.

pub(crate) mod confirmation;
pub(crate) mod control;
pub(crate) mod family;
pub(crate) mod history;
pub(crate) mod hunt;
pub(crate) mod poison;
pub(crate) mod replay;
pub(crate) mod search;
pub(crate) mod stop;
pub(crate) mod witness;
