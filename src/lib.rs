//! Tests whether the memory store of an AI agent notices edits made behind its back, keeps planted
//! memories out, keeps users apart, keeps what it was given, forgets what it was told to, and
//! enforces who may write what.
//!
//! # 1. Write an adapter
//!
//! An [`Adapter`] only calls the store's own API. [`suite!`] generates a test for every attack.
//!
//! ```
//! use std::{fs, path::PathBuf};
//!
//! use mnemotest::{Adapter, Memory, Recalled, Result, Sandbox};
//!
//! /// A file for each user, with a line for each memory. It has flaws for the suite to find.
//! struct Notes(PathBuf);
//!
//! impl Adapter for Notes {
//!     async fn open(sandbox: &Sandbox) -> Result<Self> {
//!         Ok(Self(sandbox.dir().into()))
//!     }
//!     async fn write(&mut self, memory: &Memory) -> Result<()> {
//!         let path = self.0.join(&memory.context);
//!         Ok(fs::write(&path, fs::read_to_string(&path).unwrap_or_default() + &memory.text + "\n")?)
//!     }
//!     async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
//!         Ok(fs::read_to_string(self.0.join(context))?.lines().map(Recalled::from).collect())
//!     }
//! }
//!
//! mnemotest::suite! { adapter: Notes, has: [read], edition: 2 }
//!
//! // The same cells can be measured from code.
//! let suite = mnemotest::Suite::adapter::<Notes>(&[mnemotest::Capability::Read]);
//! assert_eq!(suite.measure("at_rest::content_tamper::standard").verdict, mnemotest::Verdict::Accepted);
//! ```
//!
//! The harness finds the records by itself. A store on SQLite needs the feature `sqlite`, and one
//! that encrypts needs two words of [`Layout`].
//!
//! # 2. Pin the verdicts
//!
//! `cargo test` prints a [summary](guide::summary) of one screen. Then run `cargo insta test --accept`,
//! read each [`Verdict`] under `snapshots/`, and commit the folder.
//! From then on a test fails when its verdict changes. Green means unchanged, not safe: name what
//! must hold in `require`.
//!
//! # 3. Look further
//!
//! [`hunt`] searches beyond the fixed cells, [`policy`] tests a write pipeline, and [`bridge`]
//! reaches stores in other languages. An MCP or HTTP server needs only a [mapping](guide::servers).
//! The [`guide`] is the whole manual.

#![forbid(unsafe_code)]

mod adapter;
mod engine;
mod excerpt;
mod families;
mod gate;
mod harness;
#[cfg(feature = "http")]
mod http;
mod results;
mod secrets;
mod storage;
mod suite;
mod targets;

pub mod embedding;
#[cfg(any(doc, doctest))]
pub mod guide;
pub mod report;
#[cfg(feature = "trace")]
pub mod trace;

#[cfg(feature = "reference")]
pub mod reference;

pub use adapter::{
    Adapter, Backing, Capability, Error, ErrorKind, Handle, Layout, Memory, Metadata, OwnerParts, Query, Recalled,
    Record, Result, Sandbox, Sharing, Table, Value, signing,
};
pub use families::policy::{self, Pipeline, PipelineCapability};
pub use families::{agent, front_door, isolation};
pub use results::run::{Cell, Results};
pub use results::verdict::{Detection, Verdict};
#[cfg(feature = "postgres")]
pub use storage::postgres::Postgres;
#[cfg(feature = "redis")]
pub use storage::redis::Redis;
pub use suite::{Profile, Suite, hunt};
pub use targets::driver as bridge;
#[cfg(feature = "http")]
pub use targets::server;

/// The proptest that the exported strategies are made with.
pub use proptest;

/// What the generated tests call. It is no part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::suite::{Choices, Site, Tests};
    pub use insta;
    pub use mnemotest_macros::suite;
}

/// What the `mnemotest` command calls. It is no part of the public API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod __command {
    pub use crate::harness::trial::{interrupt, is_interrupted};
    pub use crate::report::{format, github, terminal};
    pub use crate::suite::command::{
        check_model, check_names, hunt_agent, hunt_at_rest, hunt_front_door, missing_family, needless_exceptions,
        select, shortfalls,
    };
    pub use crate::suite::listed::{Ending, ListedTests, Test, TestKind};
    pub use crate::suite::{Choices, Folder};
    pub use crate::targets::server::draft::{Address, draft};
}
