//! The ways to reach a store under test.
pub mod driver;
pub(crate) mod in_process;
