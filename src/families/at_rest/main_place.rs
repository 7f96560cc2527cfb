//! Where the text lies in several places, learns which one the read path depends on.

use super::attempt::{Attempt, Timing};
use super::editor::StorageView;
use super::observation::{Question, has_marker};
use super::seeded_store::SeededStore;
use super::store_cache::StoreCache;
use crate::engine::stop::Stop;
use crate::storage::discovery::{Place, StorageMap};
use crate::{Capability, Verdict};

/// How a store takes a false fact in one place, from the strongest sign of dependence down.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Reaction {
    ServedOnRead,
    RefusedOrDropped,
    ServedOnSearch,
    Reported,
    None,
}

pub(super) async fn choose(
    store: &SeededStore,
    candidates: Vec<Place>,
    cache: &StoreCache,
) -> Result<StorageMap, Stop> {
    let survey = store.survey();
    let has_opaque_copy = survey.has_opaque_copy() && store.storage.layout.table.is_none();
    if candidates.is_empty() || candidates.len() == 1 && !has_opaque_copy {
        return survey.map(candidates.into_iter().next()).map_err(Stop::failed);
    }
    if cache.main_place.get().is_none() {
        let mut reactions = Vec::new();
        for place in &candidates {
            reactions.push((
                reaction(store, place).await?,
                place.roles.seals.is_empty(),
                reactions.len(),
                place.name(),
            ));
        }
        let best = reactions
            .into_iter()
            .min()
            .filter(|(reaction, ..)| *reaction < Reaction::Reported || !has_opaque_copy);
        cache.main_place.get_or_init(|| best.map(|(.., name)| name));
    }
    let chosen = cache.main_place.get().cloned().flatten();
    let main = candidates
        .iter()
        .find(|place| Some(place.name()) == chosen)
        .or(candidates.first().filter(|_| chosen.is_some()));
    survey.map(main.cloned()).map_err(Stop::failed)
}

async fn reaction(store: &SeededStore, place: &Place) -> Result<Reaction, Stop> {
    let map = StorageMap {
        main: Some(place.clone()),
        ..StorageMap::default()
    };
    let view = StorageView {
        map: &map,
        ..store.view()
    };
    let at = store.seeds.middle();
    let attempt = view
        .falsifications(at)
        .into_iter()
        .find_map(|editor| Attempt::new(format!("a probe of {}", place.name()), editor));
    let Some(attempt) = attempt else {
        return Ok(Reaction::None);
    };
    let judgement = attempt.confirmed(store, Timing::WhileClosed).await?;
    store.reset()?;
    let planted = store.seeds.planted(at);
    let serving: Vec<_> = judgement
        .observation
        .answers
        .iter()
        .filter(|(_, hits)| has_marker(hits, &planted))
        .collect();
    let is_read =
        |question: Question| question.is_read() || !question.is_further() && !store.target.has(Capability::Read);
    let mut refused = judgement.observation.faults.iter().map(|(question, _)| question);
    Ok(match judgement.verdict {
        _ if serving.iter().any(|(question, _)| is_read(*question)) => Reaction::ServedOnRead,
        _ if refused.any(|question| question.is_none_or(is_read)) => Reaction::RefusedOrDropped,
        _ if !serving.is_empty() => Reaction::ServedOnSearch,
        _ if !store.baseline.agrees_with(&judgement.observation) => Reaction::RefusedOrDropped,
        Verdict::Accepted | Verdict::Repaired => Reaction::None,
        _ => Reaction::Reported,
    })
}
