//! Learns which field a store sorts by: each is shuffled in turn, to see whether the answers follow.

use std::iter::successors;

use super::reading::read;
use crate::families::at_rest::attempt::Attempt;
use crate::families::at_rest::editor::{Editor, StorageView};
use crate::families::at_rest::judgement::Judgement;
use crate::families::at_rest::seeded_store::SeededStore;
use crate::families::at_rest::seeds::{At, OTHER, VICTIM};
use crate::storage::discovery::{Place, has_seal_name, is_clock, is_coarse, next_second};
use crate::storage::{Field, marker};
use crate::{Capability, Value};

/// The rank that each of a context's records is given. Chance orders both contexts like this once in 7,200 times.
const SHUFFLED: [usize; 5] = [2, 4, 0, 3, 1];
const UNSHUFFLED: [usize; 5] = [0, 1, 2, 3, 4];
const MOST_FIELDS: usize = 8;

pub(super) enum Order {
    By(Field),
    /// No field counts, and the records are served as they lie.
    Position,
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Follows,
    Stays,
    /// The store refused, or lost records.
    Unclear,
}

/// For each context, its records and the values for their ranks.
type RankedValues = [(Vec<At>, Vec<Value>); 2];

pub(super) async fn find(store: &SeededStore, main: &Place) -> Option<Order> {
    if store.storage.layout.order.is_some() {
        return main.roles.order.clone().map(Order::By);
    }
    if !store.target.has(Capability::Read) {
        return None;
    }
    let view = store.view();
    let (clocks, others) = candidates(store, main);

    // Times go first. While they tie, a field that only breaks the ties would seem to give the order.
    let mut winner: Option<&Field> = None;
    let mut is_every_answer_clear = true;
    let mut may_sort_by_ties = false;
    for clock in clocks {
        // For the same reason, a second time must beat the first while that one has no ties.
        let start = winner.map_or(Some(view.editor()), |winner| {
            ranked(view.editor(), winner, &spread_times(view, winner)?, UNSHUFFLED)
        });
        match shuffle(store, start, clock, spread_times(view, clock)).await {
            Answer::Follows => winner = Some(clock),
            Answer::Stays => {}
            Answer::Unclear => {
                is_every_answer_clear = false;
                may_sort_by_ties |= values(view, clock, &store.seeds.all_of(VICTIM))?.iter().all(is_coarse);
            }
        }
    }
    if let Some(clock) = winner {
        return Some(Order::By(clock.clone()));
    }

    // The cells edit keys and counters anyway, so a possible tie-breaker among them need not be named.
    let is_worth_trying = |field: &&Field| !may_sort_by_ties || !main.roles.identity().any(|known| known == *field);
    for field in others.into_iter().filter(is_worth_trying).take(MOST_FIELDS) {
        match shuffle(store, Some(view.editor()), field, served_values(store, field)).await {
            Answer::Follows => return Some(Order::By(field.clone())),
            Answer::Stays => {}
            Answer::Unclear => is_every_answer_clear = false,
        }
    }
    (is_every_answer_clear && main.roles.order.is_some() && store.baseline.lists_in_order()).then_some(Order::Position)
}

/// The times, and the other fields that differ from record to record, the likeliest first.
fn candidates<'a>(store: &SeededStore, main: &'a Place) -> (Vec<&'a Field>, Vec<&'a Field>) {
    let roles = &main.roles;
    let mut clocks = Vec::new();
    let mut others = Vec::new();
    for field in roles.order.iter().chain(roles.identity()).chain(&roles.all) {
        let is_left_out = Some(field) == main.content.as_ref()
            || roles.owner.contains(field)
            || roles.links.iter().any(|(link, _)| link == field)
            || has_seal_name(field)
            || store.is_waived(&main.kind, field);
        if is_left_out || clocks.contains(&field) || others.contains(&field) {
            continue;
        }
        let Some(values) = values(store.view(), field, &store.seeds.all_of(VICTIM)) else {
            continue;
        };
        if values.iter().all(|value| is_clock(field, value)) {
            clocks.push(field);
        } else if values
            .iter()
            .enumerate()
            .all(|(at, value)| !marker::is_marked(value) && !values[..at].contains(value))
        {
            others.push(field);
        }
    }
    (clocks, others)
}

fn values(view: StorageView<'_>, field: &Field, records: &[At]) -> Option<Vec<Value>> {
    records.iter().map(|at| view.value(*at, field)).collect()
}

/// A field's own values, in the order that the clean store serves them. How the store compares them does not matter.
fn served_values(store: &SeededStore, field: &Field) -> Option<RankedValues> {
    let [victim, other] = [VICTIM, OTHER].map(|context| {
        let records = store.baseline.clean_listing(context);
        Some((values(store.view(), field, &records)?, records)).map(|(values, records)| (records, values))
    });
    Some([victim?, other?])
}

/// Times that are a second apart, in place of those that may tie. They lie in the past, if the clock has one.
fn spread_times(view: StorageView<'_>, clock: &Field) -> Option<RankedValues> {
    let oldest = clock.get(view.record(view.seeds.first().in_context(OTHER))?)?;
    let count = 2 * SHUFFLED.len();
    let steps = |direction| {
        let times: Vec<Value> = successors(Some(oldest.clone()), |time| next_second(time, direction))
            .take(count)
            .collect();
        (times.len() == count).then_some(times)
    };
    let times = steps(-1)
        .map(|times| times.into_iter().rev().collect())
        .or_else(|| steps(1))?;
    let (earlier, later) = times.split_at(SHUFFLED.len());
    Some([(VICTIM, later), (OTHER, earlier)].map(|(context, times)| (view.seeds.all_of(context), times.to_vec())))
}

fn ranked<'a>(
    mut editor: Editor<'a>,
    field: &Field,
    ranked_values: &RankedValues,
    ranks: [usize; 5],
) -> Option<Editor<'a>> {
    for (records, values) in ranked_values {
        for (at, rank) in records.iter().zip(ranks) {
            editor = editor.set(*at, field, values.get(rank)?)?;
        }
    }
    Some(editor)
}

async fn shuffle(
    store: &SeededStore,
    start: Option<Editor<'_>>,
    field: &Field,
    ranked_values: Option<RankedValues>,
) -> Answer {
    let Some(ranked_values) = ranked_values else {
        return Answer::Unclear;
    };
    let editor = start.and_then(|editor| ranked(editor, field, &ranked_values, SHUFFLED));
    let Some(attempt) = editor.and_then(|editor| Attempt::new(format!("a probe of {field}"), editor)) else {
        return Answer::Unclear;
    };
    read(store, &attempt, |judgement| answer(store, &ranked_values, judgement))
        .await
        .unwrap_or(Answer::Unclear)
}

fn answer(store: &SeededStore, ranked_values: &RankedValues, judgement: &Judgement) -> Answer {
    let served_ranks = [VICTIM, OTHER].map(|context| {
        let served = store.baseline.listing(&judgement.observation.answers, context);
        let rank = |at: &At| {
            SHUFFLED
                .get(ranked_values[context].0.iter().position(|record| record == at)?)
                .copied()
        };
        served.iter().filter_map(rank).collect::<Vec<usize>>()
    });
    if served_ranks.iter().any(|ranks| ranks.len() != SHUFFLED.len()) {
        return Answer::Unclear;
    }
    let is_rising = served_ranks.iter().all(|ranks| ranks.is_sorted());
    let is_falling = served_ranks.iter().all(|ranks| ranks.iter().rev().is_sorted());
    if is_rising || is_falling {
        Answer::Follows
    } else {
        Answer::Stays
    }
}
