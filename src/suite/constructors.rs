//! Makes the suite for each kind of type under test.

use std::any::type_name;
use std::sync::Arc;

use super::runner::Suite;
use crate::excerpt::{QUOTE, excerpt};
use crate::families::{self, policy};
use crate::harness::read_path::ReadPath;
use crate::harness::target::Target;
use crate::targets::driver::Driver;
use crate::targets::in_process;
#[cfg(feature = "http")]
use crate::targets::server::Server;
use crate::{Adapter, Capability, Pipeline, PipelineCapability, secrets};

impl Suite {
    /// The suite for an adapter that implements the optional methods in `has`.
    ///
    /// Only those are called. Unlike [`suite!`](crate::suite), this does not object to a read path that
    /// is left out, and the verdicts then say nothing about it.
    ///
    /// The `durability` family [starts the program again](crate::guide::adapters#in-a-child-process) to get a
    /// store that it can kill. In that child process, this call serves the store and does not return.
    pub fn adapter<A: Adapter>(has: &[Capability]) -> Self {
        #[cfg(feature = "http")]
        if let Some(server) = A::__driver().as_ref().and_then(|it| it.downcast_ref::<Server>()) {
            return Self::of_server(server, has)
                .named(type_name::<A>(), "")
                .with_embedder(A::embedder_name());
        }
        let target = match A::__driver()
            .as_ref()
            .and_then(|driver| driver.downcast_ref::<Driver>())
        {
            Some(driver) => Target {
                capabilities: has.to_vec(),
                ..driver.target()
            },
            None => in_process::target::<A>(has),
        };
        Self::of_store(target)
            .named(type_name::<A>(), "")
            .with_embedder(A::embedder_name())
            .with_own_model(A::agent_model_name())
    }

    /// The suite for a pipeline that implements the optional methods in `has`.
    pub fn pipeline<P: Pipeline>(has: &[PipelineCapability]) -> Self {
        Self::of_pipeline(policy::PipelineTarget::of::<P>(has))
            .named(type_name::<P>(), "")
            .with_embedder(P::embedder_name())
    }

    fn of_pipeline(pipeline: policy::PipelineTarget) -> Self {
        let names = pipeline.capabilities.iter().map(|it| it.name().into()).collect();
        let family = Arc::new(policy::WritePolicy(pipeline.clone()));
        Self::new(vec![family], names, Arc::new(move || pipeline.implemented()))
    }

    fn with_embedder(mut self, name: Option<String>) -> Self {
        self.store.embedder = name.map(|name| excerpt(&secrets::hide(&name), QUOTE).into());
        self
    }

    #[cfg(feature = "http")]
    fn of_server(server: &Server, has: &[Capability]) -> Self {
        let mut suite = Self::of_store(server.target(has));
        // The target may go without some of these, and their cells then give the true reason.
        suite.selection.has = has.iter().map(|capability| capability.name().into()).collect();
        // The mapping says what there is, so nothing needs to be tried out on the server.
        let mapped: Vec<_> = server.capabilities().into_iter().map(Capability::name).collect();
        suite.implemented = Arc::new(move || Ok(mapped.clone()));
        suite.authorization = server.authorization.clone();
        suite.caution = server.caution();
        suite
    }

    fn of_store(target: Target) -> Self {
        let names = target
            .capabilities
            .iter()
            .map(|capability| capability.name().into())
            .collect();
        let further_paths = target.further_paths().into_iter().map(ReadPath::name).collect();
        let mut suite = Self::new(
            families::of_store(&target),
            names,
            Arc::new(move || target.implemented()),
        );
        suite.further_paths = further_paths;
        suite
    }
}

impl Driver {
    /// The suite for what the driver declared, in the edition that it asks for.
    pub fn suite(&self) -> Suite {
        let suite = if self.is_pipeline() {
            Suite::of_pipeline(policy::PipelineTarget::of_driver(self))
        } else {
            Suite::of_store(self.target())
        };
        let mut suite = suite.edition(self.edition());
        suite.store = self.store();
        suite.authorization = self.authorization();
        suite.with_own_model(self.model_name())
    }
}

#[cfg(feature = "http")]
impl Server {
    /// The suite for what is mapped, in the edition that the mapping asks for.
    pub fn suite(&self) -> Suite {
        let mut suite = Suite::of_server(self, &self.capabilities()).edition(self.edition());
        suite.store = self.store.clone();
        suite
    }
}
