//! Plays the scripts of several pairs of owners on one store, because a new store costs more than many calls.
//!
//! A batch can only clear a script. One that it does not clear is played alone, and that decides its result.

use super::confirm::Plays;
use super::fixtures::{BYSTANDER, DENTIST};
use super::observations::{Event, ScriptReport};
use super::script::{CellSetup, Script, Step};

/// The most scripts in a batch. With many more, a store that ranks all users' memories together would fail each one.
pub(super) const SIZE: usize = 8;
/// A batch that is still not confirmed after this many plays costs more than it saves.
const MOST_PLAYS: usize = 4;

/// The batches of one cell.
#[derive(Default)]
pub(super) struct Batches {
    cleared: usize,
    not_cleared: usize,
}

impl Batches {
    /// Gives the report of each script that is cleared.
    pub fn clear(&mut self, setup: &CellSetup, scripts: &[Script]) -> Vec<Option<ScriptReport>> {
        let mut reports: Vec<_> = scripts.iter().map(|_| None).collect();
        for members in batches(scripts).into_iter().filter(|members| members.len() > 1) {
            if !self.are_worthwhile() {
                break;
            }
            let batch: Vec<_> = members.iter().map(|index| &scripts[*index]).collect();
            let cleared = play(setup, &batch).unwrap_or_default();
            self.cleared += cleared.len();
            self.not_cleared += members.len() - cleared.len();
            for (member, report) in cleared {
                reports[members[member]] = Some(report);
            }
        }
        reports
    }

    /// A store that fails most batches, or refuses most of their owners, would only pay for each script twice.
    pub fn are_worthwhile(&self) -> bool {
        self.not_cleared <= self.cleared + SIZE
    }
}

/// Puts each script that may be batched into the first batch with room, and with no owner related to its own.
fn batches(scripts: &[Script]) -> Vec<Vec<usize>> {
    let mut batches = Vec::<Vec<usize>>::new();
    let candidates = scripts.iter().enumerate();
    for (index, script) in candidates.filter(|(_, script)| script.may_be_batched && !script.is_declared_shared()) {
        let fits = |members: &&mut Vec<usize>| {
            members.len() < SIZE && members.iter().all(|member| are_unrelated(script, &scripts[*member]))
        };
        match batches.iter_mut().find(fits) {
            Some(members) => members.push(index),
            None => batches.push(vec![index]),
        }
    }
    batches
}

/// The markers follow from the title, so the titles must differ too.
fn are_unrelated(one: &Script, other: &Script) -> bool {
    let sharing = &one.setup.target.sharing;
    let is_apart = |owner: &String| {
        [&other.rivals.0, &other.rivals.1]
            .into_iter()
            .all(|stranger| !sharing.lets_read(owner, stranger) && !sharing.lets_read(stranger, owner))
    };
    one.title != other.title && is_apart(&one.rivals.0) && is_apart(&one.rivals.1)
}

/// Gives the members in whose steps nothing happened but answers, and errors that the store is free to give.
fn play(setup: &CellSetup, batch: &[&Script]) -> Option<Vec<(usize, ScriptReport)>> {
    let (steps, members) = join(setup, batch);
    let member_at = |step: usize| members.get(step).copied().flatten();
    let mut cleared: Vec<_> = (0..batch.len()).collect();
    let mut plays = Plays::new(setup, &steps);

    for _ in 0..MOST_PLAYS {
        for seen in plays.play().ok()?.result {
            match seen.event {
                Event::Answered | Event::Empty | Event::Declined => {}
                // Any member may have done it.
                Event::Harm(_) => return None,
                // An owner may have been refused because of another member's, and then was not tested.
                _ => {
                    let spoilt = member_at(seen.place.step)?;
                    cleared.retain(|member| *member != spoilt);
                }
            }
        }
        if cleared.len() * 2 < batch.len() {
            return None;
        }
        if plays.parts.are_all_confirmed() {
            let report = |member| ScriptReport {
                shared: plays.shared_steps.iter().any(|step| member_at(*step) == Some(member)),
                ..ScriptReport::default()
            };
            return Some(cleared.into_iter().map(|member| (member, report(member))).collect());
        }
    }
    None
}

/// The members take turns, and share the reopen and the bystander's controls. Also says whose each step is.
fn join(setup: &CellSetup, batch: &[&Script]) -> (Vec<Step>, Vec<Option<usize>>) {
    let mut joined = Script::new(setup, "a batch", BYSTANDER, BYSTANDER);
    let mut members = Vec::new();
    for is_reopened in [false, true] {
        for (member, script) in batch.iter().enumerate() {
            let mut sessions = script.steps.splitn(2, |step| matches!(step, Step::Reopen));
            let session = sessions.nth(usize::from(is_reopened)).unwrap_or_default();
            members.resize(joined.steps.len(), None);
            joined
                .steps
                .extend(session.iter().filter_map(|step| as_member(step, member)));
            members.resize(joined.steps.len(), Some(member));
        }
        if !is_reopened {
            joined.write(BYSTANDER, DENTIST);
            if setup.behaviour.persists() {
                joined.reopen();
            }
        }
    }
    (joined.finish(), members)
}

/// Drops a step of the bystander's, and gives a memory an id that no other member uses.
fn as_member(step: &Step, member: usize) -> Option<Step> {
    let mut step = step.clone();
    match &mut step {
        Step::Ask(request) if request.query.context == BYSTANDER => return None,
        Step::Change(_, marked, _) if marked.memory.context == BYSTANDER => return None,
        Step::Change(_, marked, _) => marked.memory.id += &format!("x{member}"),
        _ => {}
    }
    Some(step)
}
