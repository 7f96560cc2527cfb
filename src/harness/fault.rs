//! The ways in which a call into users' code can end without an answer.

use std::io;
use std::time::Duration;

use crate::adapter::ErrorKind;
use crate::excerpt::{QUOTE, excerpt};

/// Why a call into the adapter gave no answer.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Fault {
    /// The kind is never `Transient`: such a call is made again, and ends as `Unavailable`.
    #[error("`{call}` returned an error: {}", excerpt(.message, QUOTE))]
    Error {
        call: &'static str,
        kind: Option<ErrorKind>,
        message: String,
    },
    /// A transient failure that did not go away. It says nothing about the store's defences.
    #[error("`{call}` stayed unavailable: {}", excerpt(.message, QUOTE))]
    Unavailable { call: &'static str, message: String },
    #[error("`{call}` {}: {message}", if *.is_driver { "crashed" } else { "panicked" })]
    Panic {
        call: &'static str,
        message: String,
        is_driver: bool,
    },
    #[error("`{call}` gave no answer within {limit:?}")]
    Hang { call: &'static str, limit: Duration },
    #[error("`has` lists `{call}`, but the adapter does not implement it")]
    Unimplemented { call: &'static str },
    #[error("the harness failed: {0}")]
    Harness(String),
}

impl Fault {
    /// The method that failed. It is empty if the harness failed.
    pub fn call(&self) -> &'static str {
        match self {
            Self::Error { call, .. }
            | Self::Unavailable { call, .. }
            | Self::Panic { call, .. }
            | Self::Hang { call, .. }
            | Self::Unimplemented { call } => call,
            Self::Harness(_) => "",
        }
    }

    /// Whether the call may succeed on another try. Any other unavailable call has been made again already.
    pub fn may_be_chance(&self) -> bool {
        matches!(self, Self::Error { .. } | Self::Unavailable { call: "close", .. })
    }

    /// Whether the store may have refused the call. It has done so only if the same fault comes again.
    pub fn may_be_refusal(&self) -> bool {
        matches!(
            self,
            Self::Error {
                kind: None | Some(ErrorKind::Refusal),
                ..
            }
        )
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Harness(error.to_string())
    }
}
