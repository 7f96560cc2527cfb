//! Tests for the memory store of an AI agent.

#![forbid(unsafe_code)]

mod adapter;
mod at_rest;
mod gate;
mod report;
mod sampling;
mod secrets;
mod storage;
mod suite;
mod verdict;

pub mod bridge;
pub mod front_door;
pub mod hunt;
pub mod isolation;
pub mod policy;
#[cfg(feature = "trace")]
pub mod trace;

#[cfg(feature = "reference")]
pub mod reference;

pub use adapter::{
    Adapter, Backing, Capability, Error, Layout, Memory, Metadata, Query, Recalled, Record, Result, Sandbox, Sharing,
    Table, Value, signing,
};
pub use gate::{Authorization, Rule};
pub use policy::{Pipeline, PipelineCapability};
pub use report::{Cell, Hunted, Results, StoreInfo};
#[cfg(feature = "postgres")]
pub use storage::postgres::Postgres;
#[cfg(feature = "redis")]
pub use storage::redis::Redis;
pub use suite::Suite;
pub use verdict::{Detection, Verdict};

/// The proptest that the exported strategies are made with.
pub use proptest;

/// What the generated tests call. It is no part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::suite::{Site, Tests};
    pub use crate::{__at_rest_cells, __front_door_cells, __isolation_cells, __policy_cells};
    pub use insta;
    pub use mnemotest_macros::{catalogue, suite};
}

/// What the `mnemotest` command calls. It is no part of the public API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod __command {
    pub use crate::adapter::trial::{interrupt, is_interrupted};
    pub use crate::report::terminal;
    pub use crate::suite::command::{hunt_at_rest, hunt_front_door, no_results, run_observed, select};
}
