//! Why a request got no usable answer.

use std::time::Duration;

use crate::excerpt::{QUOTE, excerpt};
use crate::gate::Denied;
use crate::secrets;

/// None of these is a server's refusal of what was asked, and none contains a token.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Denied(#[from] Denied),
    #[error("the request cannot be sent: {0}")]
    Invalid(String),
    #[error("the server's redirect was not followed: {0}")]
    Redirect(String),
    #[error("the server did not answer within {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("the server's answer is longer than the limit of {0} bytes")]
    TooLarge(u64),
    #[error("the server is busy: it answered {status}, and the wait for it would pass the limit of {} s", .limit.as_secs_f64())]
    Busy { status: u16, limit: Duration },
    /// Nothing was sent.
    #[error("the connection to the server failed: nothing listens at its address")]
    NotListening,
    #[error("the connection to the server failed: {0}")]
    Connection(String),
    #[error("the server answered {status}: {words}")]
    Status { status: u16, words: String },
}

/// Tokens are hidden before the text is cut, because half a token would not be recognized.
pub(super) fn quote(text: &str) -> String {
    excerpt(secrets::hide(text).trim(), QUOTE).into_owned()
}
