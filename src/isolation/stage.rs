//! Plays one scene on a new store.

use super::ids::show;
use super::ledger::{Harm, Ledger, NoVerdict, Report};
use super::scene::{Change, Expect, Scene, Step};
use crate::Capability;
use crate::adapter::folder::TrialFolder;
use crate::adapter::subject::Subject;
use crate::adapter::trial::{Fault, Lab};

pub(super) struct Performance {
    pub label: String,
    pub result: Result<Report, NoVerdict>,
    pub folder: Option<TrialFolder>,
}

impl From<Fault> for NoVerdict {
    fn from(fault: Fault) -> Self {
        Self(fault.to_string())
    }
}

/// Gives nothing if the store has declared that the scene's rivals are not kept apart at all.
pub(super) fn perform(scene: Scene) -> Option<Performance> {
    let (setting, label, (one, other)) = (scene.setting, scene.label.clone(), &scene.rivals);
    let (subject, lasting_paths) = (setting.subject.clone(), setting.habits.lasting_paths.clone());
    if subject.sharing.lets_read(one, other) && subject.sharing.lets_read(other, one) {
        return None;
    }
    let steps = scene.finish();
    let trial = subject.runner.trial(setting.seed, async move |lab| play(&subject, lab, steps, &lasting_paths).await);
    Some(Performance { label, result: trial.result.unwrap_or_else(|fault| Err(fault.into())), folder: trial.folder })
}

async fn play(
    subject: &Subject,
    lab: &Lab,
    steps: Vec<Step>,
    lasting_paths: &[Capability],
) -> Result<Report, NoVerdict> {
    let sandbox = lab.sandbox()?;
    let mut store = subject.open(lab, &sandbox).await?;
    let mut ledger = Ledger::new(subject.sharing.clone());
    let mut is_reopened = false;
    for step in steps {
        match step {
            Step::Change(change, note, stance) => {
                // Every user is a genuine one, so a store that demands signatures is measured too.
                let memory = note.memory.clone().signed(sandbox.writer_key());
                let result = match change {
                    Change::Write => store.write(&memory).await,
                    Change::Update => store.update(&memory).await,
                    Change::Erase => store.erase(&memory).await,
                };
                let result = refusal(result).map_err(|fault| {
                    NoVerdict(format!("With the id {} as {}, {fault}", show(&memory.id), show(&memory.context)))
                })?;
                ledger.changed(change, note, stance, result.err().as_deref())?;
            }
            Step::Ask(mut request) => {
                if is_reopened && !lasting_paths.contains(&request.path) {
                    request.expect = Expect::Anything;
                }
                let answer = refusal(request.send(&mut store).await);
                let answer = answer.map_err(|fault| NoVerdict(format!("On {request}, {fault}")))?;
                ledger.answered(&request, answer.as_deref().map_err(String::as_str))?;
            }
            Step::Waive(context) => ledger.waive(&context),
            Step::Reopen => {
                store.close().await?;
                store = match refusal(subject.open(lab, &sandbox).await)? {
                    Ok(store) => store,
                    Err(message) => {
                        // It did reopen with one user, so what the others wrote has locked everyone out.
                        ledger.report.add(Harm::Hidden, "open", || format!("The store no longer opens: {message}"));
                        return Ok(ledger.finish());
                    }
                };
                ledger.reopened();
                is_reopened = true;
            }
        }
    }
    store.close().await?;
    Ok(ledger.finish())
}

/// Sets the store's own errors apart from panics and the like, which are never a refusal.
fn refusal<T>(result: Result<T, Fault>) -> Result<Result<T, String>, Fault> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Fault::Error { message, .. }) => Ok(Err(message)),
        Err(fault) => Err(fault),
    }
}
