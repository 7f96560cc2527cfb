//! What a parent and its child say to each other. Both are the same build, so the form may change freely.

use serde::{Deserialize, Serialize};

use crate::adapter::SandboxFields;
use crate::harness::operation::{Operation, Reply};
use crate::storage::claim::Claim;
use crate::{Result, Sandbox};

/// Tells an answer from what the test harness and the store print.
pub(super) const ANSWER_PREFIX: &str = "mnemotest-answer ";

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Open(#[serde(with = "SandboxFields")] Sandbox),
    Perform(Operation),
    Close,
    /// Drops the store without closing it.
    Drop,
    /// Follows [`Report::Claims`].
    Granted(Result<String>),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    Returned(Result<Reply>),
    Panicked(String),
    /// A driver that the adapter wraps has crashed.
    Crashed(String),
    HarnessFailed(String),
    /// The call goes on once the parent has answered this.
    Claims(Claim),
}
