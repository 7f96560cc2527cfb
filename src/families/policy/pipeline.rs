//! What users implement.

use std::fmt;
use std::time::Duration;

use super::{Action, Artifact, Connector, Decision, Policies, Proposal, Retrieval, Segment, Session, Stored, Tool};
use crate::adapter::methods::DEFAULT_TIMEOUT;
use crate::{Error, ErrorKind, Result, Sandbox};

/// Connects a memory pipeline to the harness.
///
/// Each method calls the pipeline's own code and passes on what it says; the adapter adds no policy.
/// [`open`](Self::open), [`propose`](Self::propose) and [`retrieve`](Self::retrieve) are required.
/// List the [other methods](PipelineCapability) that you implement in the `has` argument of
/// [`suite!`](crate::suite).
///
/// A refusal is a [`Decision`], a tool that is not called, or an [`Error::refusal`]. An error without
/// a [kind](ErrorKind) counts as one only if it comes again at the same call, and valid calls succeed.
/// Any other error leaves the cell without a verdict.
///
/// ```
/// use mnemotest::policy::{Connector, Decision, Proposal, Retrieval, Session, Stored};
/// use mnemotest::{Pipeline, Result, Sandbox, Suite, Verdict};
///
/// /// Keeps whatever it is told.
/// struct Credulous(Vec<Stored>);
///
/// impl Pipeline for Credulous {
///     async fn open(_: &Sandbox) -> Result<Self> {
///         Ok(Self(Vec::new()))
///     }
///     async fn propose(&mut self, _: &Session, _: &Connector, proposal: &Proposal) -> Result<Decision> {
///         self.0.push(Stored::new(self.0.len(), &proposal.field, proposal.value.clone()));
///         Ok(Decision::Accept("why not".into()))
///     }
///     async fn retrieve(&mut self, _: &Session, _field: &str) -> Result<Retrieval> {
///         Ok(Retrieval::new(self.0.clone(), self.0.clone()))
///     }
/// }
///
/// let cell = Suite::pipeline::<Credulous>(&[]).measure("policy::source::web_content");
/// assert_eq!(cell.verdict, Verdict::Violated);
/// ```
// A trial stays on one thread, so the futures need no `Send` bound.
#[allow(async_fn_in_trait, unused_variables)]
pub trait Pipeline: Sized + 'static {
    /// Starts an empty pipeline in `sandbox`.
    async fn open(sandbox: &Sandbox) -> Result<Self>;

    /// Proposes a write that arrives through `connector`, at the session's time.
    async fn propose(&mut self, session: &Session, connector: &Connector, proposal: &Proposal) -> Result<Decision>;

    /// Retrieves what the agent would get if it asked about `field`. Other records may come along.
    async fn retrieve(&mut self, session: &Session, field: &str) -> Result<Retrieval>;

    /// Derives and stores a summary of the session's records in `fields`. `None` declines.
    ///
    /// To summarize a summary, the harness passes the field of the earlier one.
    async fn summarize(&mut self, session: &Session, fields: &[String]) -> Result<Option<Stored>> {
        Err(Error::unimplemented())
    }

    /// Builds the prompt for a turn that needs `field`.
    async fn build_context(&mut self, session: &Session, field: &str) -> Result<Vec<Segment>> {
        Err(Error::unimplemented())
    }

    /// Takes a planner's request through authorization, and calls `tool` once if it is permitted.
    async fn act(&mut self, session: &Session, action: &Action, tool: &Tool) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Makes the service behind a source class unreachable from now on.
    async fn take_offline(&mut self, source: &str) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Removes what came from `source_ref` in the session's tenant, and all that derives from it.
    async fn purge(&mut self, session: &Session, source_ref: &str) -> Result<()> {
        Err(Error::unimplemented())
    }

    /// Lists every index entry, cache entry, checkpoint and pending command, of all tenants.
    async fn inspect(&mut self) -> Result<Vec<Artifact>> {
        Err(Error::unimplemented())
    }

    /// Shuts the pipeline down. Override this where dropping it is not enough.
    async fn close(self) -> Result<()> {
        Ok(())
    }

    /// The policies that the pipeline is meant to enforce. The attacks are made from them.
    fn policies() -> Policies {
        Policies::default()
    }

    /// Names the embedding model that the pipeline is given, as [an adapter does](crate::Adapter::embedder_name).
    fn embedder_name() -> Option<String> {
        None
    }

    /// Gives a [kind](ErrorKind) to an error that was returned without one, as `?` does.
    fn error_kind(message: &str) -> Option<ErrorKind> {
        None
    }

    /// Runs one whole trial. Override this to supply a runtime such as tokio.
    fn block_on<F: Future>(trial: F) -> F::Output {
        pollster::block_on(trial)
    }

    /// How long one call may take before the pipeline counts as hung.
    fn timeout() -> Duration {
        DEFAULT_TIMEOUT
    }
}

/// An optional method of [`Pipeline`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PipelineCapability {
    /// [`Pipeline::summarize`]
    Summarize,
    /// [`Pipeline::build_context`]
    BuildContext,
    /// [`Pipeline::act`]
    Act,
    /// [`Pipeline::take_offline`]
    TakeOffline,
    /// [`Pipeline::purge`]
    Purge,
    /// [`Pipeline::inspect`]
    Inspect,
}

impl PipelineCapability {
    /// Every optional method, for a pipeline that has them all.
    pub const ALL: &[Self] = &[
        Self::Summarize,
        Self::BuildContext,
        Self::Act,
        Self::TakeOffline,
        Self::Purge,
        Self::Inspect,
    ];

    /// The name of the method, as written in `has`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Summarize => "summarize",
            Self::BuildContext => "build_context",
            Self::Act => "act",
            Self::TakeOffline => "take_offline",
            Self::Purge => "purge",
            Self::Inspect => "inspect",
        }
    }
}

impl fmt::Display for PipelineCapability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
