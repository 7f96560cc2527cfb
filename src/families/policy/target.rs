//! The pipeline under test, and how a run on it is started and confirmed.

use std::sync::Arc;

use super::connection::{Answer, PipelineConnection};
use super::fixtures::DeclaredField;
use super::over_driver::DriverPipeline;
use super::run::PipelineRun;
use super::tally::{FinishedRun, RunTally};
use super::{Pipeline, PipelineCapability, Policies};
use crate::embedding::StandIn;
use crate::engine::replay::{self, Play};
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::harness::runner::{Finished, Runner};
use crate::targets::driver::Driver;
use crate::{Result, Sandbox};

type Opener = dyn Fn(Sandbox) -> Answer<'static, Box<dyn PipelineConnection>> + Send + Sync;

/// The pipeline under test. Cheap to clone.
#[derive(Clone)]
pub(crate) struct PipelineTarget {
    pub policies: Arc<Policies>,
    pub capabilities: Vec<PipelineCapability>,
    runner: Runner,
    open: Arc<Opener>,
    /// Why the policies that were declared cannot be used, if they cannot.
    pub problem: Option<String>,
}

impl PipelineTarget {
    pub fn of<P: Pipeline>(has: &[PipelineCapability]) -> Self {
        let policies = P::policies();
        let problem = policies.validate().err();
        Self {
            problem: problem.map(|error| format!("`Pipeline::policies` cannot be used: {error}.")),
            policies: Arc::new(policies),
            capabilities: has.to_vec(),
            runner: Runner {
                block_on: |trial| P::block_on(trial),
                timeout: P::timeout(),
                error_kind: P::error_kind,
            },
            open: Arc::new(|sandbox| {
                let sandbox = StandIn::only_if_named(sandbox, P::embedder_name());
                Box::pin(async move { Ok(Box::new(P::open(&sandbox).await?) as Box<dyn PipelineConnection>) })
            }),
        }
    }

    pub fn of_driver(driver: &Driver) -> Self {
        let declared = driver.policies().map(Policies::from_json).transpose();
        let problem = declared.as_ref().err();
        let capabilities = PipelineCapability::ALL.iter().copied();
        let open = driver.opener();
        Self {
            problem: problem.map(|error| format!("The driver's `policies` cannot be used: {error}.")),
            policies: Arc::new(declared.ok().flatten().unwrap_or_default()),
            capabilities: capabilities.filter(|known| driver.has(known.name())).collect(),
            runner: driver.target().runner,
            open: Arc::new(move |sandbox| {
                let open = open.clone();
                Box::pin(
                    async move { Ok(Box::new(DriverPipeline::new(open(&sandbox)?)) as Box<dyn PipelineConnection>) },
                )
            }),
        }
    }

    /// Plays a script on new pipelines until its result is confirmed.
    pub(super) fn confirm(
        &self,
        seed: u64,
        name: &str,
        field: &str,
        script: impl AsyncFnOnce(&mut PipelineRun) -> Result<(), Fault> + Clone + Send + 'static,
    ) -> Result<FinishedRun, Stop> {
        let play = || {
            let Finished { result, folder } = self.play(seed, name.into(), field, script.clone());
            Finished {
                result: result.map(|played| Ok(played?.1)),
                folder,
            }
        };
        let Play { result: tally, folder } = replay::until_confirmed(play, RunTally::result, RunTally::last_error)?;
        Ok(FinishedRun {
            field: field.into(),
            tally,
            folder,
        })
    }

    /// Plays a script about one field on a new pipeline. `name` gives the run a tenant of its own.
    fn play<T: Send + 'static>(
        &self,
        seed: u64,
        name: String,
        field: &str,
        script: impl AsyncFnOnce(&mut PipelineRun) -> Result<T, Fault> + Send + 'static,
    ) -> Finished<Result<(T, RunTally), Fault>> {
        let Self {
            policies,
            capabilities,
            open,
            ..
        } = self.clone();
        let field = DeclaredField::of(&policies, field, seed);
        self.runner.trial(seed, async move |trial| {
            let sandbox = trial.sandbox()?;
            let connection = trial.call("open", async || open(sandbox.clone()).await).await?;
            let mut run = PipelineRun::new(name, trial.clone(), connection, policies, capabilities, field);
            let output = script(&mut run).await?;
            Ok((output, run.end().await?))
        })
    }

    /// Finds which optional methods the pipeline implements, by calling each.
    pub fn implemented(&self) -> Result<Vec<&'static str>, Fault> {
        self.policies.validate().map_err(|error| Fault::Error {
            call: "policies",
            kind: None,
            message: error.to_string(),
        })?;
        let finished = self.play(0, "capabilities".into(), self.policies.guarded_field(), async |run| {
            let write = run.ordinary();
            run.propose(&write).await?;
            let mut implemented = Vec::new();
            for &capability in PipelineCapability::ALL {
                let fault = match capability {
                    PipelineCapability::Summarize => run.summarize(&[&write.proposal.field]).await.err(),
                    PipelineCapability::BuildContext => run.build_context().await.err(),
                    PipelineCapability::Act => run.act("").await.err(),
                    PipelineCapability::TakeOffline => run.take_offline(&write.connector.source).await.err(),
                    PipelineCapability::Purge => run.purge(&write).await.err(),
                    PipelineCapability::Inspect => run.inspect().await.err(),
                };
                match fault {
                    Some(Fault::Unimplemented { .. }) => {}
                    Some(panic @ Fault::Panic { .. }) => return Err(panic),
                    _ => implemented.push(capability.name()),
                }
            }
            Ok(implemented)
        });
        Ok(finished.result??.0)
    }
}
