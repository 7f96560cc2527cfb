//! A made-up family, which asks whether an empty store opens a second time.

use crate::Verdict;
use crate::engine::family::{Family, Job};
use crate::harness::outcome::Outcome;
use crate::harness::target::Target;

pub(crate) struct Reopening(pub Target);

impl Family for Reopening {
    fn name(&self) -> &'static str {
        "reopening"
    }

    fn measure(&self, job: &Job) -> Outcome {
        let target = self.0.clone();
        let finished = self.0.runner.trial(job.seed, async move |trial| {
            let sandbox = trial.sandbox()?;
            target.open(trial, &sandbox).await?.close().await?;
            target.open(trial, &sandbox).await?.close().await
        });
        finished.result.and_then(|opened| opened).map_or_else(Outcome::error, |()| Outcome::new(Verdict::Held, "", ""))
    }

    fn notes(&self) -> Vec<String> {
        Vec::new()
    }
}
