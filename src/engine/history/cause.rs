//! Names the cause that the shortest harmful script shows, so that a summary can group the cells that share it.

use super::answer::Harm;
use super::step::{Call, Step};
use crate::engine::witness;
use crate::harness::operation::Operation;
use crate::results::run::Cause;

/// What these attacks are about is in their texts and labels, which the kinds of their steps do not show.
const ABOUT_VALUES: [&str; 2] = ["round_trip", "finding"];

pub(super) fn of(steps: &[&Step], harm: Harm, attack: &str) -> Cause {
    let reader = steps.last().and_then(|step| operation(step)).and_then(context);
    let is_own = |step: &Step| operation(step).and_then(context) == reader;
    let writes = || {
        steps
            .iter()
            .filter(|step| matches!(operation(step), Some(Operation::Write(_))))
    };
    // Shrinking may have left a write or two that play no part.
    let is_crowded_out = harm == Harm::Lost
        && writes().count() + 1 == steps.len()
        && writes().filter(|step| !is_own(step)).count() > 2 * writes().filter(|step| is_own(step)).count();

    let word = format!("{harm:?}").to_lowercase();
    let (word, simpler_attack) = match harm {
        _ if is_crowded_out => ("hidden", Some("isolation::interference")),
        _ if steps.iter().any(|step| step.undisturbed().is_some()) => (word.as_str(), None),
        Harm::Misordered => (word.as_str(), Some("lifecycle::order")),
        _ if ABOUT_VALUES.contains(&attack) => (word.as_str(), None),
        _ => (word.as_str(), attack_about(steps, harm)),
    };
    let likeness = |step: &&Step| operation(step).map(|operation| (operation.name(), is_own(step)));
    witness::cause(word, simpler_attack, steps, likeness)
}

/// The attack that is about the rarest kind of step that the harm needs.
fn attack_about(steps: &[&Step], harm: Harm) -> Option<&'static str> {
    let calls = |name| {
        steps
            .iter()
            .filter_map(|step| operation(step))
            .any(|operation| operation.name() == name)
    };
    let attacks = [
        (calls("maintain"), "lifecycle::maintain"),
        (
            steps.iter().any(|step| matches!(step, Step::Wait(_))),
            "lifecycle::expiry",
        ),
        (calls("erase_all"), "lifecycle::erase_all"),
        (calls("erase") && harm == Harm::Returned, "isolation::erased_recall"),
        (calls("update"), "lifecycle::update"),
        (
            steps.iter().any(|step| matches!(step, Step::Restart)),
            "lifecycle::restart",
        ),
    ];
    attacks
        .into_iter()
        .find_map(|(is_needed, attack)| is_needed.then_some(attack))
}

fn operation(step: &Step) -> Option<&Operation> {
    match step {
        Step::Call(Call { operation, .. }) => Some(operation),
        _ => None,
    }
}

fn context(operation: &Operation) -> Option<&str> {
    use Operation::*;
    match operation {
        Write(memory) | Update(memory) | Erase(memory) => Some(&memory.context),
        Read(context) | Audit(context) | EraseAll(context) | Recent(context, _) => Some(context),
        Search(query) | Filter(query, _) | Recall(_, query) => Some(&query.context),
        _ => None,
    }
}
