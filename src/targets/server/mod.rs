//! Measures an MCP or HTTP server without a driver. A *mapping*, which is a short TOML file, says which tool
//! or route stands for each operation. [The manual](crate::guide::servers) describes it.
//!
//! [`Mapped`] is the adapter for [`suite!`](crate::suite):
//!
//! ```no_run
//! use std::path::PathBuf;
//!
//! use mnemotest::server::{Mapped, Mapping};
//!
//! struct Notes;
//!
//! impl Mapping for Notes {
//!     fn file() -> PathBuf {
//!         "tests/notes.toml".into()
//!     }
//! }
//!
//! mnemotest::suite! { adapter: Mapped<Notes>, has: [read, erase, parallel], edition: 2 }
//! # fn main() {}
//! ```
//!
//! [`Server`] is for a file that is known only at run time. This module needs the feature `http`, and for an
//! MCP server the feature `mcp`.

mod adapter;
mod answer;
#[cfg(feature = "cli")]
pub(crate) mod draft;
mod link;
mod mapping;
#[cfg(feature = "mcp")]
mod mcp;
mod probe;
mod process;
mod session;
mod shared;
mod start;
mod store;
mod trouble;

pub use adapter::{Mapped, Mapping};
pub use start::Server;
