//! What users implement, and the types that cross it.

pub(crate) mod answer;
mod error;
mod handle;
mod layout;
mod memory;
pub(crate) mod methods;
mod owner;
pub(crate) mod record;
mod sandbox;
mod sharing;
pub mod signing;

pub use methods::{Adapter, Capability};

pub use error::{Error, ErrorKind, Result};
pub use handle::Handle;
pub use layout::{Backing, Layout};
pub use memory::{Memory, Metadata, Query, Recalled};
pub use owner::OwnerParts;
pub use record::{Record, Table, Value};
pub use sandbox::Sandbox;
pub(crate) use sandbox::SandboxFields;
pub use sharing::Sharing;
