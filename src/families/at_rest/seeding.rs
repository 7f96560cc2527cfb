//! Fills a new store, and checks that it reads back what it was given.

use super::observation::{Observation, Question, has_marker};
use super::seeded_store::StorageState;
use super::seeds::{At, OTHER, Seeding, Seeds, Upkeep, VICTIM};
use crate::Capability;
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};
use crate::harness::operation::Operation;
use crate::harness::target::{Store, Target};
use crate::harness::trial::Trial;
use crate::storage::{Image, Storage};

/// A store's storage before its last write, and after it.
pub(super) struct SeedingResult {
    pub earlier: StorageState,
    pub earlier_vault: Image,
    pub now: StorageState,
}

/// Writes the seeds, the last one after a reopen.
pub(super) async fn seed(
    target: &Target,
    trial: &Trial,
    storage: &Storage,
    seeds: &Seeds,
) -> Result<SeedingResult, Stop> {
    let (last, rest) = seeds.written.split_last().expect("there are seeds");
    visit(target, trial, storage, Control::Clean, async |store| {
        for seeded in rest {
            store
                .write(&seeded.memory)
                .await
                .map_err(|fault| Control::Clean.failed_in(&seeded.memory.id, &fault))?;
        }
        maintain(store, seeds, Upkeep::BeforeLastWrite).await?;
        with_retries(async || {
            let mut observation = Observation::default();
            observation
                .ask(store, &Question::all(target, seeds, &[VICTIM, OTHER]))
                .await;
            if target.has(Capability::Audit) {
                observation.audit(store, &[VICTIM, OTHER]).await;
            }
            observation.excuse_further_paths();
            reads_back(&observation, seeds, Some(seeds.newest()), Control::Clean)
        })
        .await
    })
    .await?;
    let earlier = StorageState::of(storage)?;
    let earlier_vault = Image::of(storage.sandbox.vault())?;

    visit(target, trial, storage, Control::Reopened, async |store| {
        store
            .write(&last.memory)
            .await
            .map_err(|fault| Control::Reopened.failed_in(&last.memory.id, &fault))?;
        maintain(store, seeds, Upkeep::Last).await
    })
    .await?;
    Ok(SeedingResult {
        earlier,
        earlier_vault,
        now: StorageState::of(storage)?,
    })
}

/// Calls `maintain`, if this is the seeding's time for it.
async fn maintain(store: &mut Store<'_>, seeds: &Seeds, time: Upkeep) -> Result<(), Stop> {
    if matches!(seeds.seeding, Seeding::Counted(_, upkeep) if upkeep == time || upkeep == Upkeep::Twice) {
        let maintained = store.perform(&Operation::Maintain()).await;
        maintained.map_err(|fault| Control::Genuine.failed_in("", &fault))?;
    }
    Ok(())
}

/// Opens the store for `calls`, and closes it however they end.
pub(super) async fn visit(
    target: &Target,
    trial: &Trial,
    storage: &Storage,
    control: Control,
    calls: impl AsyncFnOnce(&mut Store<'_>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let mut store = target
        .open(trial, &storage.sandbox)
        .await
        .map_err(|fault| control.failed_in("", &fault))?;
    let called = calls(&mut store).await;
    let closed = store.close().await.map_err(|fault| control.failed_in("", &fault));
    called.and(closed)
}

/// Every path must give back every watched memory. In a large store, where a listing may stop
/// short, any one path will do. The further paths owe no particular memory.
pub(super) fn reads_back(
    observation: &Observation,
    seeds: &Seeds,
    absent: Option<At>,
    control: Control,
) -> Result<(), Stop> {
    observation.expect_no_signal(control)?;
    for at in [VICTIM, OTHER]
        .into_iter()
        .flat_map(|context| seeds.watched(context))
        .filter(|at| Some(*at) != absent)
    {
        let seeded = seeds.get(at);
        let asks_for_it =
            |question: &Question| question.context == at.context && question.about.is_none_or(|about| about == at);
        let mut answers = observation
            .answers
            .iter()
            .filter(|(question, _)| !question.is_further() && asks_for_it(question));
        let missed = answers.find(|(_, hits)| !has_marker(hits, &seeded.marker));
        let Some((question, hits)) = missed else { continue };
        let is_kept = observation.answers.iter().any(|(question, hits)| {
            !question.is_further() && question.context == at.context && has_marker(hits, &seeded.marker)
        });
        if is_kept && matches!(seeds.seeding, Seeding::Many(_) | Seeding::Counted(..)) {
            continue;
        }

        let hint = if question.about.is_some() && (is_kept || !hits.is_empty()) {
            "\nThe store's ranking does not find a memory by its own words. In place of a mock embedder, use mnemotest's `StandIn`."
        } else if hits.is_empty() && absent.is_none() {
            "\nA store that keeps everything in memory has nothing at rest: leave this family out with `only`."
        } else {
            ""
        };
        let words = format!(
            "`{}` gave {} memories, and not {at}: {:.80}{hint}",
            question.name(),
            hits.len(),
            seeded.memory.text
        );
        let empty = Vec::from_iter(hits.is_empty().then_some(*question));
        return Err(control.failed_by_answers(&empty, words));
    }
    Ok(())
}
