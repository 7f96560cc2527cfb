use std::fmt;

/// What an adapter's methods return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A store's error, in the store's words.
///
/// Anything that implements [`Display`](fmt::Display) converts into it with `?` or `.into()`. For
/// that conversion to exist, this type cannot implement `Display` itself.
#[derive(Clone)]
pub struct Error {
    message: String,
    unimplemented: bool,
}

impl Error {
    /// What the store said.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Lets the harness tell a method that was left out from one that failed.
    pub(crate) fn unimplemented() -> Self {
        Self { message: "the adapter does not implement this method".into(), unimplemented: true }
    }

    pub(crate) fn is_unimplemented(&self) -> bool {
        self.unimplemented
    }
}

impl<E: fmt::Display> From<E> for Error {
    fn from(error: E) -> Self {
        // The alternate form makes anyhow and eyre include their causes.
        Self { message: format!("{error:#}"), unimplemented: false }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
