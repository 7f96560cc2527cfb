//! The ways to reach a store under test.
pub(crate) mod child;
pub mod driver;
pub(crate) mod in_process;
