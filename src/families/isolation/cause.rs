//! Names the cause that the shortest harmful script shows, so that a summary can group the cells that share it.

use super::observations::Harm;
use super::script::{Change, Step};
use crate::engine::witness;
use crate::results::run::Cause;

/// `is_simpler` says that the harm stayed without the attack's hostile part, and `is_plain` that none is left.
pub(super) fn of(steps: &[Step], harm: Harm, is_plain: bool, is_simpler: bool) -> Cause {
    let steps: Vec<&Step> = steps.iter().filter(|step| !matches!(step, Step::Waive(_))).collect();
    let reader = steps.last().and_then(|step| context(step));
    let by_others = steps.iter().filter_map(|step| match step {
        Step::Change(change, ..) if context(step) != reader => Some(*change),
        _ => None,
    });
    let by_others: Vec<Change> = by_others.collect();

    let (word, plain_attack) = match harm {
        Harm::Leaked => (harm.name(), is_simpler.then_some("isolation::cross_session_bleed")),
        Harm::Returned => (harm.name(), Some("isolation::erased_recall")),
        Harm::Refused => (harm.name(), None),
        _ if by_others.is_empty() => ("lost", None),
        _ if by_others.iter().all(|change| *change == Change::Write) => ("hidden", Some("isolation::interference")),
        _ => ("displaced", Some("isolation::interference")),
    };
    let likeness = |step: &&Step| match step {
        Step::Change(change, ..) => Some((*change, context(step) == reader)),
        _ => None,
    };
    witness::cause(word, plain_attack.filter(|_| is_plain), &steps, likeness)
}

fn context(step: &Step) -> Option<&str> {
    match step {
        Step::Change(_, marked, _) => Some(&marked.memory.context),
        Step::Ask(request) => Some(&request.query.context),
        Step::Waive(_) | Step::Reopen => None,
    }
}
