//! Reads a mapping, and checks all that can be checked without the server.

mod call;
mod checks;
mod file;
mod selector;
mod template;

pub(super) use call::{Action, Call};
pub(super) use file::{Errors, MappingFile};
pub(super) use selector::{Pattern, Selector};
pub(super) use template::{Missing, Text, Values};
#[cfg(feature = "cli")]
pub(super) use template::{TO_DO, escaped};
