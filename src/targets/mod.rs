//! The ways to reach a store under test.
pub(crate) mod caution;
pub(crate) mod child;
pub mod driver;
mod forward;
pub(crate) mod in_process;
#[cfg(feature = "http")]
pub mod server;
