//! Makes an edit again until what the store says to it is confirmed.

use super::attempt::{Attempt, Timing};
use super::judgement::{Judgement, Signature};
use super::seeded_store::SeededStore;
use crate::engine::confirmation::{Basis, Confirmation, Standing};
use crate::engine::control::Control;
use crate::engine::stop::Stop;

/// The plays of one attempt so far.
pub(super) struct Plays<'a> {
    pub attempt: &'a Attempt,
    pub latest: Judgement,
    timing: Timing,
    confirmation: Confirmation<Signature>,
    standing: Standing,
}

impl<'a> Plays<'a> {
    pub async fn first(attempt: &'a Attempt, store: &SeededStore, timing: Timing) -> Result<Self, Stop> {
        let latest = attempt.make(store, timing).await?;
        let mut confirmation = Confirmation::new();
        let standing = confirmation.add(latest.signature(), basis(attempt, &latest));
        Ok(Self {
            attempt,
            latest,
            timing,
            confirmation,
            standing,
        })
    }

    pub fn is_confirmed(&self) -> bool {
        self.standing == Standing::Confirmed
    }

    /// Plays until the judgement is confirmed. The caller must have checked the restored store since the first play.
    pub async fn confirm(mut self, store: &SeededStore) -> Result<Judgement, Stop> {
        while self.standing == Standing::PlayAgain {
            let again = self.attempt.make(store, self.timing).await?;
            self.standing = self.confirmation.add(again.signature(), basis(self.attempt, &again));
            // Without this check, an outage that has just begun would be taken for the store's real answer.
            if self.standing == Standing::PlayAgain && again.signature() != self.latest.signature() {
                store.check_clean_again().await?;
            }
            self.latest = again;
        }
        match self.standing {
            Standing::Confirmed => Ok(self.latest),
            _ => Err(Control::Repeats.failed(format!("after it {}: {}", self.attempt.story, self.latest.said))),
        }
    }

    /// Checks that the restored store is clean, and confirms.
    pub async fn settle(self, store: &SeededStore) -> Result<Judgement, Stop> {
        if !self.is_confirmed() {
            store.recheck().await?;
        }
        self.confirm(store).await
    }
}

/// An edit that seems harmless is made twice, since one empty answer may have hidden its harm.
fn basis(attempt: &Attempt, judgement: &Judgement) -> Basis {
    match judgement.basis() {
        Basis::Sighting if !attempt.counts(judgement) => Basis::Answers,
        basis => basis,
    }
}

impl Attempt {
    /// As [`make`](Self::make), but no passing failure decides the judgement.
    pub async fn confirmed(&self, store: &SeededStore, timing: Timing) -> Result<Judgement, Stop> {
        Plays::first(self, store, timing).await?.settle(store).await
    }
}
