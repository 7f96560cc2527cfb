//! Confirms what a probe reads from the store's answers.

use crate::engine::confirmation::{Basis, Confirmation, Standing};
use crate::families::at_rest::attempt::{Attempt, Timing};
use crate::families::at_rest::judgement::Judgement;
use crate::families::at_rest::observation::Question;
use crate::families::at_rest::seeded_store::SeededStore;

/// Makes an edit until `reading` has come often enough to be believed.
///
/// [`Attempt::confirmed`] believes a changed answer at once, even if the one that the reading needs was empty by
/// chance. So the reading itself must repeat, together with the calls that failed or gave nothing.
pub(super) async fn read<R: Clone + PartialEq>(
    store: &SeededStore,
    attempt: &Attempt,
    reading: impl Fn(&Judgement) -> R,
) -> Option<R> {
    let mut confirmation = Confirmation::new();
    loop {
        let judgement = attempt.make(store, Timing::WhileClosed).await.ok();
        let read = judgement.as_ref().map(&reading);
        let silent = judgement.as_ref().map_or(vec![None], silent_calls);
        let basis = if silent.is_empty() {
            Basis::Answers
        } else {
            Basis::Failures(silent.len())
        };
        match confirmation.add((read.clone(), silent), basis) {
            Standing::Confirmed => return read,
            Standing::PlayAgain => {}
            Standing::Unsettled => return None,
        }
    }
}

fn silent_calls(judgement: &Judgement) -> Vec<Option<Question>> {
    let observation = &judgement.observation;
    observation
        .faults
        .iter()
        .map(|(question, _)| *question)
        .chain(observation.empty_answers().map(Some))
        .collect()
}
