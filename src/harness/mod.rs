//! Calls users' code under watch, and holds what every family measures with.
pub(crate) mod confirmation;
pub(crate) mod context;
pub(crate) mod fault;
pub(crate) mod folder;
pub(crate) mod outcome;
pub(crate) mod replay;
pub(crate) mod retry;
pub(crate) mod search;
pub(crate) mod silence;
pub(crate) mod target;
pub(crate) mod trial;
