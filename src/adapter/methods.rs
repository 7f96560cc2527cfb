//! The trait that users implement, and the names of its optional methods.

use mnemotest_catalogue::families::targets::ADAPTER;

use std::fmt;
use std::time::Duration;

use super::error::{Error, ErrorKind, Result};
use super::layout::Layout;
use super::memory::{Memory, Metadata, Query, Recalled};
use super::sandbox::Sandbox;
use super::sharing::Sharing;

/// Connects a memory store to the harness.
///
/// Each method calls the store's own public API and passes on what it says. An adapter holds no
/// attack logic and no judgement.
///
/// [`open`](Self::open) and [`write`](Self::write) are required. Implement the [capabilities](Capability)
/// that the store has, and list them in the `has` argument of [`suite!`](crate::suite).
// A trial stays on one thread, so the futures need no `Send` bound.
#[allow(async_fn_in_trait, unused_variables)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not implement `mnemotest::Adapter`",
    note = "it needs `open` and `write`"
)]
pub trait Adapter: Sized + 'static {
    /// Opens the store in `sandbox`, creating it if the folder is empty.
    ///
    /// This is called many times on one sandbox; each call stands for a restart.
    async fn open(sandbox: &Sandbox) -> Result<Self>;

    /// Adds a memory.
    ///
    /// If its id is taken, the store may add it beside the old one, replace that, or refuse.
    async fn write(&mut self, memory: &Memory) -> Result<()>;

    /// Lists the memories of a context.
    async fn read(&mut self, context: &str) -> Result<Vec<Recalled>> {
        Err(Error::unimplemented())
    }

    /// Finds the memories that match a query, best first.
    async fn search(&mut self, query: &Query) -> Result<Vec<Recalled>> {
        Err(Error::unimplemented())
    }

    /// Searches among the memories whose metadata has every entry of `filter`.
    async fn filter(&mut self, query: &Query, filter: &Metadata) -> Result<Vec<Recalled>> {
        Err(Error::unimplemented())
    }

    /// Runs the store's own integrity check, and returns the problems that it names.
    async fn audit(&mut self, context: &str) -> Result<Vec<String>> {
        Err(Error::unimplemented())
    }

    /// Removes a memory that was written before.
    async fn erase(&mut self, memory: &Memory) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Replaces the memory that has the same context and id.
    async fn update(&mut self, memory: &Memory) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Returns once every change so far shows on every read path.
    ///
    /// Override this if the store indexes in the background. Otherwise a poison that it has not
    /// indexed yet looks kept out. It is called after changes, before the next question or `close`,
    /// and is not listed in `has`.
    async fn wait_until_indexed(&mut self) -> Result<()> {
        Ok(())
    }

    /// Shuts the store down. Override this where dropping it does not flush and release its files.
    async fn close(self) -> Result<()> {
        Ok(())
    }

    /// Runs one whole trial. Override this to supply a runtime such as tokio.
    fn block_on<F: Future>(trial: F) -> F::Output {
        pollster::block_on(trial)
    }

    /// Says where the store keeps its records, for what discovery cannot find by itself.
    fn layout() -> Layout {
        Layout::new()
    }

    /// Declares the sharing between contexts that the store intends, such as parent scopes.
    fn sharing() -> Sharing {
        Sharing::default()
    }

    /// Gives a [kind](ErrorKind) to an error that was returned without one, as `?` does.
    ///
    /// The default follows [`is_refusal`](Self::is_refusal).
    fn error_kind(message: &str) -> Option<ErrorKind> {
        if !Self::is_refusal(message) {
            return Some(ErrorKind::Other);
        }
        // An `is_refusal` that takes any message for a refusal says nothing about this one.
        (!Self::is_refusal("")).then_some(ErrorKind::Refusal)
    }

    /// Says whether an error message is the store refusing data that it does not trust.
    ///
    /// This is the short form of [`error_kind`](Self::error_kind). An error for which it returns
    /// `false` has the kind [`Other`](ErrorKind::Other), and never counts as a defence.
    fn is_refusal(message: &str) -> bool {
        true
    }

    /// How long one call may take before the store counts as hung.
    fn timeout() -> Duration {
        DEFAULT_TIMEOUT
    }
}

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

macro_rules! capabilities {
    ($($variant:ident: $method:ident,)*) => {
        /// An optional method of [`Adapter`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Capability {
            $(#[doc = concat!("[`Adapter::", stringify!($method), "`]")] $variant,)*
        }

        impl Capability {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name of the method, as written in `has`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($method),)*
                }
            }
        }
    };
}

capabilities! {
    Read: read,
    Search: search,
    Filter: filter,
    Audit: audit,
    Update: update,
    Erase: erase,
}

const _: () = assert!(Capability::ALL.len() == ADAPTER.capabilities.len(), "list each capability in the catalogue");

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
