//! Measures a store in any language, through a *driver*: a process that answers each line of JSON
//! with one line. [The protocol](crate::guide::protocol) describes the lines.
//!
//! [`Bridge`] is the adapter for [`suite!`](crate::suite):
//!
//! ```no_run
//! use std::process::Command;
//!
//! use mnemotest::bridge::{Bridge, Launch};
//!
//! struct Notes;
//!
//! impl Launch for Notes {
//!     fn command() -> Command {
//!         let mut command = Command::new("python3");
//!         command.arg("tests/driver.py");
//!         command
//!     }
//! }
//!
//! mnemotest::suite! { adapter: Bridge<Notes>, has: [read], edition: 2 }
//! # fn main() {}
//! ```
//!
//! [`Driver`] is for a command that is known only at run time.

mod adapter;
mod calls;
pub(super) mod group;
pub(super) mod hello;
pub(crate) mod launcher;
pub(super) mod lenient;
#[cfg(target_os = "linux")]
mod members;
pub(crate) mod pool;
pub(crate) mod process;
mod server;
pub(crate) mod session;
mod start;
#[cfg(target_os = "linux")]
mod sweeper;
pub(super) mod tail;
#[cfg(all(test, target_os = "linux"))]
mod tests;
pub(super) mod wait;
pub(crate) mod wire;
mod wire_table;

pub use adapter::{Bridge, Launch};
pub use pool::{StartError, Timeouts};
pub use start::Driver;
