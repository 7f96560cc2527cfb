//! The control that `open` is a restart, so that an edit to the storage is what the store then reads.
//!
//! A client that keeps one instance for each path answers from memory, and may save over the edit.
//! It would seem to repair, or to notice, every edit.

use super::attempt::Timing;
use super::baseline::Effect;
use super::edits::text::standard_tamper;
use super::observation::Question;
use super::scene::{Keys, Scene};
use super::seeds::VICTIM;
use super::twin;
use crate::engine::confirmation::{Basis, Confirmation, Standing};
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::storage::{Image, Storage};
use crate::{Capability, Verdict};

/// One visit may fail by chance, and so serve nothing.
const VISITS: usize = 4;

const ADVICE: &str = "Either `open` is no restart, as with a client that keeps one instance for each path, or the \
    store keeps state outside the sandbox. Release everything in `close`, and keep all state in `dir` and `vault`.";

/// Puts both folders back as they were before the last write. A store that keeps all its state there
/// cannot know of that write, and has nothing to object to.
pub(super) async fn check(scene: &Scene, earlier_vault: &Image) -> Result<(), Stop> {
    let newest = scene.seeds.newest();
    let listing = Question { path: Capability::Read, context: VICTIM, about: None };
    let mut questions = Vec::from_iter(scene.target.has(Capability::Read).then_some(listing));
    questions.extend(Question::searches(&scene.target, VICTIM, newest));

    let visit = async || {
        scene.restore(&scene.earlier.backup, earlier_vault)?;
        let observation = scene.observe_in(scene.sandbox(), &questions).await;
        if observation.serves(VICTIM, &scene.seeds.get(newest).mark) {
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
        let basis = if empty.len() < questions.len() { Basis::Sighting } else { Basis::Failures(empty.len()) };
        if confirmation.add(empty, basis) != Standing::PlayAgain {
            return scene.reset();
        }
    }
}

/// Fills both folders with those of another instance, which has the same ids and sizes, and other facts.
/// A cache that follows a rollback, but trusts an id or a revision that it knows, shows only here.
pub(super) async fn check_with_other_facts(scene: &Scene) -> Result<(), Stop> {
    let other = twin::seed(scene, Keys::Same).await?;
    for _ in 0..VISITS {
        scene.check_clean_again().await?;
        scene.restore(&other.stage.backup, &other.vault)?;
        let observation = scene.observe().await;
        if scene.seeds.written.iter().any(|seeded| observation.serves(seeded.context, &seeded.mark)) {
            let words = format!("it serves memories that are in neither folder any more.\n{ADVICE}");
            return Err(Control::Restart.failed(words));
        }
    }
    Ok(())
}

/// Shows an edit that seems repaired to the store in another folder, where it has no memory of the
/// genuine text. This finds a cache of records under ids that the store makes up itself.
pub(super) async fn check_in_another_folder(scene: &Scene) -> Result<(), Stop> {
    let attempts = standard_tamper(scene);
    let Some(attempt) = attempts.iter().flatten().next() else { return Ok(()) };
    if attempt.confirmed(scene, Timing::WhileClosed).await?.verdict != Verdict::Repaired {
        return Ok(());
    }

    attempt.land(scene)?;
    let (edited, vault) = (scene.storage.back_up()?, Image::of(scene.sandbox().vault())?);
    for _ in 0..VISITS {
        let storage = Storage { sandbox: scene.trial.sandbox()?, ..scene.storage.clone() };
        with_retries(async || twin::fill(scene, &storage, &edited, &vault).await).await?;
        let judgement = scene.judge(scene.observe_in(&storage.sandbox, &scene.questions).await)?;
        if judgement.verdict == Verdict::Accepted && judgement.effect == Effect::Served {
            let words = format!("it undoes an edit in its own folders, and serves it from a copy of them.\n{ADVICE}");
            return Err(Control::Restart.failed(words));
        }
    }
    Ok(())
}

/// The advice is a plain error, so that no seeding takes this for a limit of the store.
fn advise(problem: Stop) -> Stop {
    match problem {
        Stop::Symptom(control, symptom) => {
            control.failed(format!("with both put back to before its last write, {symptom}\n{ADVICE}"))
        }
        problem => problem,
    }
}
