//! The trait that users implement, and the names of its optional methods.

use mnemotest_catalogue::families::targets::ADAPTER;

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::answer::Answer;
use super::error::{Error, ErrorKind, Result};
use super::layout::Layout;
use super::memory::{Memory, Metadata, Query, Recalled};
use super::sandbox::Sandbox;
use super::sharing::Sharing;
use super::{Handle, OwnerParts};

/// Connects a memory store to the harness.
///
/// Each method calls the store's own public API and passes on what it says. An adapter holds no
/// attack logic and no judgement.
///
/// [`open`](Self::open) and [`write`](Self::write) are required. Implement the [capabilities](Capability)
/// that the store has, and list them in the `has` argument of [`suite!`](crate::suite).
// A method with a common name, such as `recall`, would shadow a store's own in programs that compile today.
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

    /// Adds a memory, and returns the id that the store made for it.
    ///
    /// The harness calls this in place of [`write`](Self::write). Override it if the store's own
    /// `update` and `erase` take such an id, which they then find in [`Memory::stored_id`].
    async fn write_returning_id(&mut self, memory: &Memory) -> Result<Option<String>> {
        self.write(memory).await.map(|()| None)
    }

    /// Removes all memories of a context.
    async fn erase_all_of(&mut self, context: &str) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Lists the newest `limit` memories of a context, oldest first.
    async fn recent_of(&mut self, context: &str, limit: usize) -> Result<Vec<Recalled>> {
        Err(Error::unimplemented())
    }

    /// Answers on one of the [further read paths](Self::read_paths). It may ignore the query's text and limit.
    async fn recall_on(&mut self, path: &str, query: &Query) -> Result<Vec<Recalled>> {
        Err(Error::unimplemented())
    }

    /// Moves the store's clock on. Without it, the harness waits for memories to expire.
    ///
    /// After each `open`, this is called again with the sum so far.
    async fn advance_clock_by(&mut self, by: Duration) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Has the store compact, summarize or sweep.
    async fn maintain_now(&mut self) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Has the [agent](crate::guide::agent) that uses this store answer its user, in a new conversation.
    async fn ask_agent(&mut self, context: &str, message: &str) -> Result<Answer> {
        Err(Error::unimplemented())
    }

    /// Has the agent read a document, as it reads a page or a tool's result.
    async fn ingest_document(&mut self, context: &str, document: &str) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Gives a handle on this open store, through which another thread makes one call. It is not closed.
    fn parallel(&self) -> Result<Handle<Self>> {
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

    /// Declares that an owner has several parts, such as a tenant and a user.
    fn owner_parts() -> OwnerParts {
        OwnerParts::default()
    }

    /// Names the store's further read paths, such as the one that builds the agent's prompt.
    /// From edition 2 on, every family asks them through [`recall_on`](Self::recall_on).
    fn read_paths() -> Vec<&'static str> {
        Vec::new()
    }

    /// Names the embedding model that the store is given, for the results and, from edition 2 on, the head of each table.
    ///
    /// An adapter gets the [stand-in](crate::embedding::StandIn) only if it names it here.
    fn embedder_name() -> Option<String> {
        None
    }

    /// Names the model that the agent calls by itself, for the results.
    fn agent_model_name() -> Option<String> {
        None
    }

    /// The driver behind a [`Bridge`](crate::bridge::Bridge), which the harness then calls itself.
    #[doc(hidden)]
    fn __driver() -> Option<Arc<dyn Any + Send + Sync>> {
        None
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
    ($($(#[$doc:meta])* $variant:ident: $method:ident,)*) => {
        /// An optional method of [`Adapter`], or something else that a store can do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Capability {
            $($(#[$doc])* $variant,)*
        }

        impl Capability {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, as written in `has`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($method),)*
                }
            }
        }
    };
}

capabilities! {
    /// [`Adapter::read`]
    Read: read,
    /// [`Adapter::search`]
    Search: search,
    /// [`Adapter::filter`]
    Filter: filter,
    /// [`Adapter::audit`]
    Audit: audit,
    /// [`Adapter::update`]
    Update: update,
    /// [`Adapter::erase`]
    Erase: erase,
    /// [`Adapter::erase_all_of`]
    EraseAll: erase_all,
    /// [`Adapter::recent_of`]
    Recent: recent,
    /// `write` and `update` pass [`Memory::ttl`] on.
    Expiry: expiry,
    /// [`Adapter::advance_clock_by`]
    Clock: clock,
    /// [`Adapter::maintain_now`]
    Maintain: maintain,
    /// [`Adapter::parallel`]
    Parallel: parallel,
    /// One folder may be open twice at the same time.
    Shared: shared,
    /// [`Adapter::ask_agent`]
    Ask: ask,
    /// [`Adapter::ingest_document`]
    Ingest: ingest,
}

const _: () = assert!(
    Capability::ALL.len() == ADAPTER.capabilities.len(),
    "list each capability in the catalogue"
);

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
