//! Plays the steps of a script once, on a new store.

use super::ids::show;
use super::observations::Transcript;
use super::request::{Expect, own_error};
use super::script::{CellSetup, Step};
use super::visibility::VisibilityModel;
use crate::Capability;
use crate::engine::replay::insisting;
use crate::engine::stop::Stop;
use crate::harness::runner::Finished;
use crate::harness::target::Target;
use crate::harness::trial::Trial;

pub(super) fn play(setup: &CellSetup, steps: &[Step]) -> Finished<Result<Transcript, Stop>> {
    let target = setup.target.clone();
    let lasting_paths = setup.behaviour.lasting_paths.clone();
    let steps = steps.to_vec();
    target.runner.trial(setup.job.seed, async move |trial| take_steps(&target, trial, steps, &lasting_paths).await)
}

async fn take_steps(
    target: &Target,
    trial: &Trial,
    steps: Vec<Step>,
    lasting_paths: &[Capability],
) -> Result<Transcript, Stop> {
    let sandbox = trial.sandbox()?;
    let mut store = target.open(trial, &sandbox).await?;
    let mut model = VisibilityModel::new(target.sharing.clone());
    let mut is_reopened = false;
    for (number, step) in steps.into_iter().enumerate() {
        model.step = number;
        match step {
            Step::Change(change, marked, stance) => {
                // Every user is a genuine one, so a store that demands signatures is measured too.
                let memory = marked.memory.clone().signed(sandbox.writer_key());
                let result = store.perform(&change.operation(memory.clone())).await;
                let result = own_error(result).map_err(|fault| {
                    Stop::from(fault).after(format!("With the id {} as {},", show(&memory.id), show(&memory.context)))
                })?;
                model.changed(change, marked, stance, result.err())?;
            }
            Step::Ask(mut request) => {
                if is_reopened && !lasting_paths.contains(&request.path) {
                    request.expect = Expect::Anything;
                }
                let found = insisting(async || request.send(&mut store).await).await;
                let found = own_error(found).map_err(|fault| Stop::from(fault).after(format!("On {request},")))?;
                model.answered(&request, found)?;
            }
            Step::Waive(context) => model.waive(&context),
            Step::Reopen => {
                store.close().await?;
                store = match own_error(target.open(trial, &sandbox).await)? {
                    Ok(store) => store,
                    Err(failure) => return Ok(model.locked_out(&failure)),
                };
                model.reopened();
                is_reopened = true;
            }
        }
    }
    store.close().await?;
    Ok(model.finish())
}
