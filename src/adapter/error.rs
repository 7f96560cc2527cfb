use std::fmt;

use serde::{Deserialize, Serialize};

/// What an adapter's methods return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What an error means. Each kind means the same in every family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The store decided against the data or the request. Only this counts as a defence.
    Refusal,
    /// The store is busy, rate-limited or out of space, and the call had no effect. The harness
    /// makes the call again, and never bases a verdict on it.
    Transient,
    /// A backing cannot store the records that it was given, and has saved nothing.
    Unfit,
    /// Any other failure, such as a parser's.
    Other,
}

/// A store's error, in the store's words.
///
/// Anything that implements [`Display`](fmt::Display) converts into it with `?` or `.into()`. For
/// that conversion to exist, this type cannot implement `Display` itself.
///
/// A converted error has no [kind](ErrorKind). It counts as a refusal only if the same call fails
/// each time that an attack is repeated, and succeeds without the attack.
///
/// ```
/// use mnemotest::{Error, ErrorKind};
///
/// assert_eq!(Error::transient("database is locked").kind(), Some(ErrorKind::Transient));
/// assert_eq!(Error::from("database is locked").kind(), None);
/// ```
#[derive(Clone, Serialize, Deserialize)]
pub struct Error {
    message: String,
    kind: Option<ErrorKind>,
    unimplemented: bool,
}

impl Error {
    /// An error of a known kind.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind: Some(kind),
            ..message.into()
        }
    }

    /// An error of the kind [`ErrorKind::Refusal`].
    pub fn refusal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Refusal, message)
    }

    /// An error of the kind [`ErrorKind::Transient`].
    pub fn transient(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Transient, message)
    }

    /// An error of the kind [`ErrorKind::Unfit`].
    pub fn unfit(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unfit, message)
    }

    /// An error of the kind [`ErrorKind::Other`].
    pub fn other(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Other, message)
    }

    /// What the store said.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The kind that the error was made with, if it was given one.
    pub fn kind(&self) -> Option<ErrorKind> {
        self.kind
    }

    /// The same error in other words.
    #[cfg(any(feature = "postgres", feature = "redis"))]
    pub(crate) fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self {
            message: reword(&self.message),
            ..self
        }
    }

    /// Lets the harness tell a method that was left out from one that failed.
    pub(crate) fn unimplemented() -> Self {
        Self {
            unimplemented: true,
            .."the adapter does not implement this method".into()
        }
    }

    pub(crate) fn is_unimplemented(&self) -> bool {
        self.unimplemented
    }
}

impl<E: fmt::Display> From<E> for Error {
    fn from(error: E) -> Self {
        // The alternate form makes anyhow and eyre include their causes.
        Self {
            message: format!("{error:#}"),
            kind: None,
            unimplemented: false,
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
