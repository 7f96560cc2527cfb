//! Fills a new store, and checks that it reads back what it was given.

use super::observation::{Observation, Question, holds};
use super::problem::{Control, Problem};
use super::scene::Stage;
use super::seeds::{At, OTHER, Seeding, Seeds, VICTIM};
use crate::Capability;
use crate::adapter::subject::Subject;
use crate::adapter::trial::Lab;
use crate::storage::Storage;

/// Writes the seeds, the last one after a reopen. Gives the storage before that one and after it.
pub(super) async fn seed(
    subject: &Subject,
    lab: &Lab,
    storage: &Storage,
    seeds: &Seeds,
) -> Result<(Stage, Stage), Problem> {
    let (last, rest) = seeds.written.split_last().expect("there are seeds");
    let mut observation = Observation::default();
    let first_visit = async {
        let mut store = subject.open(lab, &storage.sandbox).await?;
        for seeded in rest {
            store.write(&seeded.memory).await?;
        }
        observation.ask(&mut store, &Question::all(subject, seeds, &[VICTIM, OTHER])).await;
        if subject.has(Capability::Audit) {
            observation.audit(&mut store, &[VICTIM, OTHER]).await;
        }
        store.close().await
    };
    first_visit.await.map_err(|fault| Control::Clean.failed_by(&fault))?;
    reads_back(&observation, seeds, Some(seeds.newest()), Control::Clean)?;
    let earlier = Stage::of(storage)?;
    let second_visit = async {
        let mut store = subject.open(lab, &storage.sandbox).await?;
        store.write(&last.memory).await?;
        store.close().await
    };
    second_visit.await.map_err(|fault| Control::Reopened.failed_by(&fault))?;
    Ok((earlier, Stage::of(storage)?))
}

/// Every path must give back every watched memory. In a large store, where a listing may stop
/// short, any one path will do.
pub(super) fn reads_back(
    observation: &Observation,
    seeds: &Seeds,
    absent: Option<At>,
    control: Control,
) -> Result<(), Problem> {
    observation.faults.last().map_or(Ok(()), |(_, fault)| Err(control.failed_by(fault)))?;
    observation.complaint().map_or(Ok(()), |complaint| Err(control.failed(complaint)))?;
    for at in [VICTIM, OTHER].into_iter().flat_map(|context| seeds.watched(context)).filter(|at| Some(*at) != absent) {
        let seeded = seeds.get(at);
        let asks_for_it =
            |question: &Question| question.context == at.context && question.about.is_none_or(|about| about == at);
        let missed =
            observation.answers.iter().find(|(question, hits)| asks_for_it(question) && !holds(hits, &seeded.mark));
        if let Some((question, hits)) = missed
            .filter(|_| !matches!(seeds.seeding, Seeding::Many(_)) || !observation.serves(at.context, &seeded.mark))
        {
            let (path, text) = (question.path, &seeded.memory.text);
            let hint =
                "A store that keeps everything in memory has nothing at rest: leave this family out with `only`.";
            let hint = if hits.is_empty() && absent.is_none() { format!("\n{hint}") } else { String::new() };
            return Err(
                control.failed(format!("`{path}` gave {} memories, and not {at}: {text:.80}{hint}", hits.len()))
            );
        }
    }
    Ok(())
}
