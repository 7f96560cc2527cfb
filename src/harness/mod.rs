//! Calls users' code under watch, and holds what every family measures with.
pub(crate) mod fault;
pub(crate) mod folder;
pub(crate) mod marker;
pub(crate) mod mutex;
pub(crate) mod operation;
pub(crate) mod outcome;
pub(crate) mod retry;
pub(crate) mod runner;
pub(crate) mod silence;
pub(crate) mod target;
pub(crate) mod trial;
