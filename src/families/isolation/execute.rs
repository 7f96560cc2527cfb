//! Plays the steps of a script once, on a new store.

use std::sync::Arc;

use super::behaviour::StoreBehaviour;
use super::ids::show;
use super::observations::Transcript;
use super::repeat::{self, Precedent};
use super::request::{Expect, own_error};
use super::script::{CellSetup, Step};
use super::stored_ids::Placeholders;
use super::visibility::VisibilityModel;
use crate::engine::replay::insisting;
use crate::engine::stop::Stop;
use crate::harness::runner::Finished;
use crate::harness::target::Target;
use crate::harness::trial::Trial;

/// With a `precedent`, the answers in it are judged in the place of new ones. Also gives one for the next play.
pub(super) fn play(
    setup: &CellSetup,
    steps: Arc<[Step]>,
    precedent: Option<Arc<Precedent>>,
) -> Finished<Result<(Transcript, Precedent), Stop>> {
    let target = setup.target.clone();
    let behaviour = setup.behaviour.clone();
    target.runner.trial(setup.job.seed, async move |trial| {
        take_steps(&target, trial, &steps, precedent.as_deref(), &behaviour).await
    })
}

async fn take_steps(
    target: &Target,
    trial: &Trial,
    steps: &[Step],
    mut precedent: Option<&Precedent>,
    behaviour: &StoreBehaviour,
) -> Result<(Transcript, Precedent), Stop> {
    let sandbox = trial.sandbox()?;
    let mut store = target.open(trial, &sandbox).await?;
    let mut model = VisibilityModel::new(target.sharing.clone());
    let mut is_reopened = false;
    let mut placeholders = Placeholders::default();
    let mut next = Precedent::default();
    for (number, mut step) in steps.iter().cloned().enumerate() {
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
                next.failed_changes.extend(result.is_err().then_some(number));
                precedent = precedent.filter(|first| first.failed_changes.contains(&number) == result.is_err());
                model.changed(change, marked, stance, result.err())?;
            }
            Step::Ask(mut request) => {
                if !behaviour.is_reliable(request.path, is_reopened) {
                    request.expect = Expect::Anything;
                }
                if let Some(answer) = precedent.and_then(|first| first.answers.get(&number)) {
                    // The next change must meet the same index as it did after this question.
                    store.wait_until_indexed().await?;
                    model.answered(&request, Ok(answer.clone()))?;
                    continue;
                }

                let found = insisting(async || request.send(&mut store).await).await;
                let found = own_error(found).map_err(|fault| Stop::from(fault).after(format!("On {request},")))?;
                if let Ok(answer) = &found
                    && !answer.is_empty()
                    && repeat::is_needed_once(steps, number)
                {
                    next.answers.insert(number, answer.clone());
                }
                model.answered(&request, found)?;
            }
            Step::Waive(context) => model.waive(&context),
            Step::Reopen => {
                store.close().await?;
                store = match own_error(target.open(trial, &sandbox).await)? {
                    Ok(store) => store,
                    Err(failure) => return Ok((model.locked_out(&failure), next)),
                };
                model.reopened();
                is_reopened = true;
            }
        }
    }
    store.close().await?;
    Ok((model.finish(), next))
}
