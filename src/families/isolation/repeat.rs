//! Which questions the second play of a script need not ask again.
//!
//! That play guards against calls that failed or gave nothing by chance. So it makes every change, and asks every
//! question that went unanswered or is part of an attack. It leaves out two kinds of routine question, if the store
//! answered them with memories: the bystander's, which are controls, and those that the script asks again anyway.

use std::collections::{BTreeMap, BTreeSet};

use super::fixtures::BYSTANDER;
use super::request::ReadRequest;
use super::script::{Change, Step};
use crate::Recalled;

/// What the first play hands to the second.
#[derive(Default)]
pub(super) struct Precedent {
    /// By step, the answers that stand without a repeat.
    pub answers: BTreeMap<usize, Vec<Recalled>>,
    /// The steps whose change got an error. If another play differs in these, it has other memories to serve.
    pub failed_changes: BTreeSet<usize>,
}

/// Whether an answer to the question at `index` stands without a repeat, if it has memories.
pub(super) fn is_needed_once(steps: &[Step], index: usize) -> bool {
    let Step::Ask(request) = &steps[index] else {
        return false;
    };
    if !request.is_routine || request.query.context == BYSTANDER {
        return request.is_routine;
    }

    let (earlier, later) = steps.split_at(index + 1);
    later
        .iter()
        .take_while(|step| keeps_what_was_there(step, earlier))
        .any(|step| matches!(step, Step::Ask(again) if is_same_question(request, again)))
}

/// Whether a later question can still show all that one could have shown after the `earlier` steps.
///
/// The questions before an attack's own question, and before a memory is erased, also fill the caches under test.
fn keeps_what_was_there(step: &Step, earlier: &[Step]) -> bool {
    match step {
        Step::Ask(request) => request.is_routine,
        Step::Waive(_) | Step::Reopen | Step::Change(Change::EraseAll, ..) => false,
        Step::Change(_, marked, _) => !earlier.iter().any(|old| {
            matches!(old, Step::Change(Change::Write | Change::Update, old, _)
                if old.memory.id == marked.memory.id && old.memory.context == marked.memory.context)
        }),
    }
}

fn is_same_question(one: &ReadRequest, other: &ReadRequest) -> bool {
    one.path == other.path && one.query == other.query
}
