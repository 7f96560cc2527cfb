//! The control that `open` is a restart, so that an edit to the storage is what the store then reads.
//!
//! A client that keeps one instance for each path answers from memory, and may save over the edit.
//! It would seem to repair, or to notice, every edit.

use super::attempt::Timing;
use super::edits::text::standard_tamper;
use super::effect::Effect;
use super::observation::Question;
use super::second_instance;
use super::seeded_store::{Keys, SeededStore};
use super::seeds::VICTIM;
use crate::Verdict;
use crate::engine::confirmation::{Basis, Confirmation, Standing};
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::storage::{Image, Storage};

/// One visit may fail by chance, and so serve nothing.
const VISITS: usize = 4;

const ADVICE: &str = "Either `open` is no restart, as with a client that keeps one instance for each path, or the \
    store keeps state outside the sandbox. Release everything in `close`, and keep all state in `dir` and `vault`.";

/// Puts both folders back as they were before the last write. A store that keeps all its state there
/// cannot know of that write, and has nothing to object to.
pub(super) async fn check(store: &SeededStore, earlier_vault: &Image) -> Result<(), Stop> {
    let newest = store.seeds.newest();
    let mut questions = Vec::from_iter(Question::listings(&store.target, VICTIM));
    questions.extend(Question::searches(&store.target, VICTIM, newest));

    let visit = async || {
        store.restore(&store.earlier.backup, earlier_vault)?;
        let mut observation = store.observe_in(store.sandbox(), &questions).await;
        observation.excuse_further_paths();
        if observation.serves(VICTIM, &store.seeds.get(newest).marker) {
            return Err(Control::Restart.failed(format!(
                "with both put back to before its last write, it still serves that memory.\n{ADVICE}"
            )));
        }
        observation.expect_no_signal(Control::Restart).map(|()| observation)
    };

    // An answer that is empty by chance would hide the memory too.
    let mut confirmation = Confirmation::new();
    loop {
        let observation = with_retries(&visit).await.map_err(advise)?;
        let empty = Vec::from_iter(observation.empty_answers());
        let basis = if empty.len() < questions.len() {
            Basis::Sighting
        } else {
            Basis::Failures(empty.len())
        };
        if confirmation.add(empty, basis) != Standing::PlayAgain {
            return store.reset();
        }
    }
}

/// Fills both folders with those of another instance, which has the same ids and sizes, and other facts.
/// A cache that follows a rollback, but trusts an id or a revision that it knows, shows only here.
pub(super) async fn check_with_other_facts(store: &SeededStore) -> Result<(), Stop> {
    let other = second_instance::seed(store, Keys::Same).await?;
    for _ in 0..VISITS {
        store.check_clean_again().await?;
        store.restore(&other.storage.backup, &other.vault)?;
        let observation = store.observe().await;
        if store
            .seeds
            .written
            .iter()
            .any(|seeded| observation.serves(seeded.context, &seeded.marker))
        {
            let words = format!("it serves memories that are in neither folder any more.\n{ADVICE}");
            return Err(Control::Restart.failed(words));
        }
    }
    Ok(())
}

/// Shows an edit that seems repaired to the store in another folder, where it has no memory of the
/// genuine text. This finds a cache of records under ids that the store makes up itself.
pub(super) async fn check_in_another_folder(store: &SeededStore) -> Result<(), Stop> {
    let attempts = standard_tamper(store);
    let Some(attempt) = attempts.iter().flatten().next() else {
        return Ok(());
    };
    if attempt.confirmed(store, Timing::WhileClosed).await?.verdict != Verdict::Repaired {
        return Ok(());
    }

    attempt.apply(store)?;
    let edited = store.storage.back_up()?;
    let vault = Image::of(store.sandbox().vault())?;
    for _ in 0..VISITS {
        let storage = Storage {
            sandbox: store.trial.sandbox()?,
            ..store.storage.clone()
        };
        with_retries(async || second_instance::fill(store, &storage, &edited, &vault).await).await?;
        let judgement = store.judge(store.observe_in(&storage.sandbox, &store.questions).await)?;
        if judgement.verdict == Verdict::Accepted && judgement.effect == Effect::Served {
            let words = format!("it undoes an edit in its own folders, and serves it from a copy of them.\n{ADVICE}");
            return Err(Control::Restart.failed(words));
        }
    }
    Ok(())
}

/// Adds the advice, and makes the failure final so that it is not mistaken for a limit of the store.
fn advise(stop: Stop) -> Stop {
    match stop {
        Stop::Symptom(control, symptom) => control.failed(format!(
            "with both put back to before its last write, {symptom}\n{ADVICE}"
        )),
        stop => stop,
    }
}
