//! Plays the steps of a script once, on a new store.

use super::behaviour::StoreBehaviour;
use super::ids::show;
use super::observations::Transcript;
use super::request::{Expect, own_error};
use super::script::{CellSetup, Step};
use super::stored_ids::Placeholders;
use super::visibility::VisibilityModel;
use crate::engine::replay::insisting;
use crate::engine::stop::Stop;
use crate::harness::runner::Finished;
use crate::harness::target::Target;
use crate::harness::trial::Trial;

pub(super) fn play(setup: &CellSetup, steps: &[Step]) -> Finished<Result<Transcript, Stop>> {
    let target = setup.target.clone();
    let behaviour = setup.behaviour.clone();
    let steps = steps.to_vec();
    target.runner.trial(setup.job.seed, async move |trial| {
        take_steps(&target, trial, steps, &behaviour).await
    })
}

async fn take_steps(
    target: &Target,
    trial: &Trial,
    steps: Vec<Step>,
    behaviour: &StoreBehaviour,
) -> Result<Transcript, Stop> {
    let sandbox = trial.sandbox()?;
    let mut store = target.open(trial, &sandbox).await?;
    let mut model = VisibilityModel::new(target.sharing.clone());
    let mut is_reopened = false;
    let mut placeholders = Placeholders::default();
    for (number, mut step) in steps.into_iter().enumerate() {
        placeholders.fill_in(&mut step);
        model.step = number;
        match step {
            Step::Change(change, marked, stance) => {
                // Every user is a genuine one, so a store that demands signatures is measured too.
                let memory = marked.memory.clone().signed(sandbox.writer_key());
                let result = store.perform(&change.operation(memory.clone())).await;
                let result = own_error(result).map_err(|fault| {
                    Stop::from(fault).after(format!(
                        "With the id {} as {},",
                        show(&memory.id),
                        show(&memory.context)
                    ))
                })?;
                if let Some(stored_id) = result.as_ref().ok().and_then(|reply| reply.stored_id.clone()) {
                    placeholders.note(&memory, stored_id);
                }
                model.changed(change, marked, stance, result.err())?;
            }
            Step::Ask(mut request) => {
                if !behaviour.is_reliable(request.path, is_reopened) {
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
