//! The ways in which a call to a server can fail, and what each means to the harness.

use std::sync::LazyLock;

use regex::Regex;

use super::mapping::{Errors, Missing, Pattern};
use crate::excerpt::{QUOTE, excerpt};
use crate::harness::trial::{Abort, Trial};
use crate::http::Failure;
use crate::{Error, ErrorKind, secrets};

/// An MCP server that stands before another service passes that service's failures on as words.
static THROTTLED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)too many requests|rate.?limit|(status|http|code|error)\W{0,3}429\b").expect("it is valid")
});
static OUT_OF_ORDER: LazyLock<Regex> = LazyLock::new(|| {
    let words = "internal server error|bad gateway|service unavailable|timed out|econn|connection (refused|reset)";
    Regex::new(&format!(r"(?i){words}|(status|http|code|error)\W{{0,3}}5\d\d\b")).expect("it is valid")
});

#[derive(Clone, Debug)]
pub(super) struct Trouble {
    pub kind: Kind,
    /// In our words.
    pub cause: String,
    /// In the server's, which may quote other people's data.
    pub words: String,
    /// No connection was made, so the call can be made again.
    pub is_unsent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// The server said no. Only this can be a refusal.
    Declined(Option<ErrorKind>),
    /// The server failed, its answer has another form, or the protocol cannot carry the value.
    Failed,
    /// The server or a gateway before it is down, so a change may have been made or not.
    Down,
    /// The same, without any answer.
    Lost,
    TimedOut,
    /// It asks for a longer wait than the time-out allows.
    Busy,
    /// The process that we started has ended.
    Died,
    /// The mapping, a credential or a limit stands in the way.
    Unusable,
    NotMapped,
}

impl Trouble {
    pub fn new(kind: Kind, cause: impl ToString) -> Self {
        Self {
            kind,
            cause: cause.to_string(),
            words: String::new(),
            is_unsent: false,
        }
    }

    pub fn saying(self, words: &str) -> Self {
        let words = secrets::hide(words).trim().into();
        Self { words, ..self }
    }

    fn of_status(status: u16, body: &str) -> Self {
        let kind = match status {
            401 | 405 | 407 => Kind::Unusable,
            408 | 502..=504 => Kind::Down,
            400..=499 => Kind::Declined(None),
            _ => Kind::Failed,
        };
        Self::new(kind, format!("the server answered {status}")).saying(body)
    }

    /// Gives a kind to the server's no, by its words.
    pub fn read_with(mut self, errors: &Errors) -> Self {
        if self.kind == Kind::Declined(None) {
            let says = |pattern| Pattern::matches(pattern, &self.words);
            let kinds = [
                (
                    says(&errors.transient) || THROTTLED.is_match(&self.words),
                    ErrorKind::Transient,
                ),
                (
                    says(&errors.other) || OUT_OF_ORDER.is_match(&self.words),
                    ErrorKind::Other,
                ),
                (says(&errors.refusal), ErrorKind::Refusal),
            ];
            self.kind = Kind::Declined(kinds.iter().find(|(fits, _)| *fits).map(|(_, kind)| *kind));
        }
        self
    }

    pub fn may_be_refusal(&self) -> bool {
        matches!(self.kind, Kind::Declined(None | Some(ErrorKind::Refusal)))
    }

    pub fn message(&self) -> String {
        let separator = if self.words.is_empty() { "" } else { ": " };
        secrets::hide(&format!("{}{separator}{}", self.cause, excerpt(&self.words, QUOTE)))
    }

    /// Returns only what the server answered, or what may be tried again. All else ends the call.
    ///
    /// A server that we started has no network before it, so its silence is its own crash.
    pub fn raise(self, call: &'static str, is_change: bool, is_ours: bool) -> Error {
        let message = self.message();
        if matches!(self.kind, Kind::TimedOut | Kind::Busy) || self.kind == Kind::Lost && !is_ours {
            Trial::current().inspect(|trial| trial.note_call(call, false));
        }
        match self.kind {
            Kind::NotMapped => Error::unimplemented(),
            Kind::Declined(None) => message.into(),
            Kind::Declined(Some(kind)) => Error::new(kind, message),
            Kind::Failed => Error::other(message),
            Kind::Down if is_ours => Error::other(message),
            Kind::Lost | Kind::TimedOut | Kind::Died if is_ours => Abort::Crash(message).raise(),
            Kind::Down | Kind::Lost if !is_change => Error::transient(message),
            _ => Abort::Harness(message).raise(),
        }
    }
}

impl From<Failure> for Trouble {
    fn from(failure: Failure) -> Self {
        let kind = match &failure {
            Failure::Status { status, words } => return Self::of_status(*status, words),
            Failure::Invalid(_) => Kind::Failed,
            Failure::Denied(_) | Failure::Redirect(_) | Failure::TooLarge(_) => Kind::Unusable,
            Failure::TimedOut(_) => Kind::TimedOut,
            Failure::Busy { .. } => Kind::Busy,
            Failure::Connection(_) | Failure::NotListening => Kind::Lost,
        };
        Self {
            is_unsent: failure == Failure::NotListening,
            ..Self::new(kind, failure)
        }
    }
}

impl From<Missing> for Trouble {
    /// A request without it could mean all memories.
    fn from(Missing(name): Missing) -> Self {
        Self::new(
            Kind::Failed,
            format!("nothing was sent, because no `{{{name}}}` is known"),
        )
    }
}
