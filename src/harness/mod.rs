//! Calls users' code under watch, so that an error, a panic or a hang is a value.

pub(crate) mod fault;
pub(crate) mod folder;
pub(crate) mod marker;
pub(crate) mod mutex;
pub(crate) mod operation;
pub(crate) mod outcome;
pub(crate) mod process;
pub(crate) mod read_path;
pub(crate) mod retry;
pub(crate) mod runner;
pub(crate) mod silence;
pub(crate) mod stored_ids;
pub(crate) mod target;
mod timing;
pub(crate) mod trial;
