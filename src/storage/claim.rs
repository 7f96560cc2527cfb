//! Lets a store in a child process claim its share of a server.
//!
//! The parent creates the share, because it must outlast the child and be removed with the parent's trial.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::adapter::SandboxFields;
use crate::{Result, Sandbox};

/// In a child process, has the parent grant a claim.
pub(crate) static ASK_PARENT: OnceLock<fn(Claim) -> Result<String>> = OnceLock::new();

#[derive(Serialize, Deserialize)]
pub(crate) struct Claim {
    pub product: String,
    pub url: String,
    #[serde(with = "SandboxFields")]
    pub sandbox: Sandbox,
}
