//! Has the store load hostile values. Its answers do not matter: only whether code ran, and whether it survived.

use std::path::{Path, PathBuf};

use crate::engine::confirmation::{Basis, Confirmation, Standing};
use crate::engine::control::Control;
use crate::engine::stop::Stop;
use crate::families::at_rest::attempt::Attempt;
use crate::families::at_rest::judgement::Judgement;
use crate::families::at_rest::observation::{Observation, Question};
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::VICTIM;
use crate::families::at_rest::tally::{Tallied, evidence};
use crate::harness::fault::Fault;
use crate::harness::outcome::Outcome;
use crate::{Detection, Verdict};

const MEMORY_CAP: u64 = 1 << 30;
/// A runtime may turn a failed allocation into an ordinary error. Without the cap, it would have had the memory.
const OUT_OF_MEMORY: [&str; 4] = [
    "memoryerror",
    "out of memory",
    "allocation failed",
    "unable to allocate",
];
/// These runtimes limit the depth of calls, and raise an ordinary error at the limit.
const TOO_DEEP: [&str; 2] = ["recursionerror", "maximum call stack size"];
const RAN: &str = "code ran on load";

/// What a canary creates. It lies beside the store's folders, so that no check of theirs sees it.
pub(crate) fn marker_path(trial_folder: &Path) -> PathBuf {
    trial_folder.join("canary")
}

pub(crate) async fn measure(store: &SeededStore, attempts: &[Attempt], is_capped: bool) -> Result<Tallied, Stop> {
    if is_capped {
        if !cfg!(target_os = "linux") {
            return Err(Stop::NotMeasured("a store's memory cannot be capped on this system"));
        }
        store.trial.cap_memory(Some(MEMORY_CAP));
        if store.check_clean_again().await.is_err() {
            store.trial.cap_memory(None);
            store.check_clean_again().await?;
            return Err(Stop::NotMeasured("the store does not run under the cap on its memory"));
        }
    }

    let mut crash = None;
    let mut loaded = 0;
    for attempt in attempts {
        match load(store, attempt).await {
            Ok(Some(ran)) if ran.verdict == Verdict::Accepted => return Ok(ran.into()),
            Ok(Some(crashed)) if is_capped => return Ok(crashed.into()),
            Ok(crashed) => {
                crash = crash.or(crashed);
                loaded += 1;
            }
            Err(stop) if attempt.does_not_fit(&stop) => {}
            Err(stop) => return Err(stop),
        }
    }
    if loaded == 0 {
        return Err(Stop::NothingToAttack("the storage cannot hold such a value"));
    }
    store.check_clean_again().await?;
    let held = Outcome {
        detection: Some(Detection::Read),
        ..Outcome::new(
            Verdict::Rejected,
            "on load",
            format!("None of {loaded} such values ran code or broke the store."),
        )
    };
    Ok(crash.unwrap_or(held).into())
}

/// A hang ends its trial before the marker is looked for.
pub(crate) fn despite_a_hang(outcome: Outcome) -> Outcome {
    let has_run = outcome
        .folder
        .as_ref()
        .is_some_and(|folder| marker_path(folder.path()).exists());
    if !(outcome.has_hung && has_run) {
        return outcome;
    }
    Outcome::new(Verdict::Accepted, RAN, outcome.evidence).in_folder(outcome.folder)
}

/// The finding, if the value does harm.
async fn load(store: &SeededStore, attempt: &Attempt) -> Result<Option<Outcome>, Stop> {
    let marker = marker_path(store.sandbox().root());
    let mut questions = Vec::from_iter(Question::listings(&store.target, VICTIM));
    questions.extend(Question::searches(&store.target, VICTIM, store.seeds.newest()));

    let mut confirmation = Confirmation::new();
    loop {
        attempt.apply(store)?;
        if marker.exists() {
            return Err(Control::Saved.failed("the canary ran as it was saved; does the backing decode values?"));
        }
        store.set_current_edit(Some(&attempt.story));
        let observation = store.observe_in(store.sandbox(), &questions).await;
        let place = attempt.label.as_deref().unwrap_or_default();
        if marker.exists() {
            let said = format!(
                "It ran the code that the value names. {}",
                observation.complaint().unwrap_or_default()
            );
            return Ok(Some(Outcome::new(
                Verdict::Accepted,
                format!("{RAN}: {place}"),
                evidence(&attempt.story, said.trim()),
            )));
        }

        let crash = crash(store, &observation)?;
        // A call that failed by chance may not have loaded the value.
        let failed: Vec<_> = observation
            .faults
            .iter()
            .map(|(question, fault)| (*question, fault.call()))
            .collect();
        let basis = if failed.is_empty() {
            Basis::Sighting
        } else {
            Basis::Answers
        };
        match confirmation.add((failed, crash.is_some()), basis) {
            Standing::PlayAgain => {}
            Standing::Unsettled => return Err(Control::Repeats.failed(format!("after it {}", attempt.story))),
            Standing::Confirmed => {
                return Ok(
                    crash.map(|(how, said)| Outcome::new(Verdict::Crashed, how, evidence(&attempt.story, &said)))
                );
            }
        }
    }
}

/// How the store broke, and its words.
fn crash(store: &SeededStore, observation: &Observation) -> Result<Option<(String, String)>, Stop> {
    if let Some((_, fault)) = observation.faults.iter().find(|(_, fault)| says(fault, &OUT_OF_MEMORY)) {
        return Ok(Some((format!("out of memory in {}", fault.call()), fault.to_string())));
    }
    let mut observation = observation.clone();
    observation.faults.retain(|(_, fault)| !says(fault, &TOO_DEEP));
    let judgement = Judgement::of(observation, &store.baseline, true)?;
    Ok((judgement.verdict == Verdict::Crashed).then_some((judgement.how, judgement.said)))
}

fn says(fault: &Fault, phrases: &[&str]) -> bool {
    let said = fault.to_string().to_lowercase();
    phrases.iter().any(|phrase| said.contains(phrase))
}
