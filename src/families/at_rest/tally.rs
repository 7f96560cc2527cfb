//! Plays a cell's attempts, and gathers them into its outcome: the worst counts.

use std::collections::BTreeMap;

use super::attempt::{Attempt, Timing};
use super::effect::Effect;
use super::judgement::Judgement;
use super::known_checks::{UnknownErrors, Wording};
use super::plays::Plays;
use super::seeded_store::SeededStore;
use crate::Verdict;
use crate::engine::stop::Stop;
use crate::harness::outcome::Outcome;

/// More labels than this are counted and not named.
const MOST_LABELS: usize = 8;

/// A cell's outcome, and what the caller must weigh before it counts for a level.
pub(super) struct Tallied {
    pub outcome: Outcome,
    /// There are some if the cell holds through errors that the adapter gave no kind.
    pub unknown_errors: Option<UnknownErrors>,
}

impl From<Outcome> for Tallied {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            unknown_errors: None,
        }
    }
}

#[derive(Default)]
struct Tally<'a> {
    /// The confirmed judgements that say something about their edit.
    judged: Vec<(&'a Attempt, Judgement)>,
    /// The attempts that the storage could not save, or that only upset a parser.
    failed: Vec<&'a Attempt>,
    made: Vec<&'a Attempt>,
}

/// `rounds` is how often an edit is made on a store that withstands it.
pub(super) async fn measure(
    store: &SeededStore,
    attempts: &[Attempt],
    timing: Timing,
    rounds: usize,
) -> Result<Tallied, Stop> {
    let mut tally = Tally::default();
    match tally.play(store, attempts, timing, rounds).await {
        // An edit that went through stands, whatever became of the others.
        Err(_) if tally.has_accepted() => {}
        played => played?,
    }
    tally.conclude(store).await
}

impl<'a> Tally<'a> {
    async fn play(
        &mut self,
        store: &SeededStore,
        attempts: &'a [Attempt],
        timing: Timing,
        rounds: usize,
    ) -> Result<(), Stop> {
        let mut unconfirmed = Vec::new();
        for attempt in attempts {
            if self.has_settled(attempt) {
                continue;
            }
            match Plays::first(attempt, store, timing).await {
                Ok(plays) if plays.is_confirmed() => self.add(attempt, plays.latest),
                Ok(plays) => unconfirmed.push(plays),
                Err(stop) if attempt.does_not_fit(&stop) => self.failed.push(attempt),
                Err(stop) => return Err(stop),
            }
        }

        // Once an edit has gone through, only another that went through can change the cell's outcome.
        unconfirmed.retain(|plays| {
            let latest = &plays.latest;
            let went_through = latest.verdict == Verdict::Accepted && plays.attempt.counts(latest);
            !self.has_settled(plays.attempt) && (went_through || !self.has_accepted())
        });
        if !unconfirmed.is_empty() {
            store.recheck().await?;
        }
        let mut withstood = Vec::new();
        for plays in unconfirmed {
            let attempt = plays.attempt;
            let judgement = plays.confirm(store).await?;
            withstood.extend(judgement.verdict.holds().then(|| (attempt, judgement.severity())));
            self.add(attempt, judgement);
        }

        for (attempt, severity) in withstood {
            for _ in 1..rounds {
                if self.has_accepted() {
                    break;
                }
                let plays = Plays::first(attempt, store, timing).await?;
                if plays.latest.severity() > severity {
                    self.add(attempt, plays.settle(store).await?);
                }
            }
        }
        Ok(())
    }

    fn has_accepted(&self) -> bool {
        self.judged
            .iter()
            .any(|(_, judgement)| judgement.verdict == Verdict::Accepted)
    }

    /// Whether this attempt can be skipped, because one with its label already has the worst result.
    fn has_settled(&self, next: &Attempt) -> bool {
        self.judged.iter().any(|(attempt, judgement)| {
            attempt.label == next.label && judgement.verdict == Verdict::Accepted && judgement.effect == Effect::Served
        })
    }

    fn add(&mut self, attempt: &'a Attempt, mut judgement: Judgement) {
        if attempt.has_missed(&judgement) {
            self.failed.push(attempt);
            return;
        }
        self.made.push(attempt);
        if attempt.counts(&judgement) {
            judgement.effect = attempt.effect(&judgement);
            if attempt.is_about_ranking()
                && judgement.verdict == Verdict::Accepted
                && judgement.effect == Effect::Unseen
            {
                judgement.said = "It raised no signal, and a search ranks the memories otherwise.".into();
            }
            judgement.observation.answers.clear();
            self.judged.push((attempt, judgement));
        }
    }

    /// The failed attempts for whose label no other attempt could be made.
    fn unmade_kinds(&self) -> impl Iterator<Item = &Attempt> {
        self.failed
            .iter()
            .copied()
            .filter(|failed| !self.made.iter().any(|made| made.label == failed.label))
    }

    async fn conclude(self, store: &SeededStore) -> Result<Tallied, Stop> {
        let worst = self
            .judged
            .iter()
            .rev()
            .max_by_key(|(_, judgement)| judgement.severity());
        let holds = worst.is_none_or(|(_, worst)| worst.verdict.holds());
        if let Some(unmade) = self
            .unmade_kinds()
            .find(|unmade| worst.is_none() || !unmade.is_extra)
            .filter(|_| holds)
        {
            let outcome = Outcome {
                evidence: format!("The edit that could not be made: {}.", unmade.story),
                ..Outcome::not_measured("the storage or its format cannot hold the edit")
            };
            return Ok(outcome.into());
        }
        let Some((attempt, worst)) = worst else {
            return Err(Stop::NothingToAttack("the edit changes no answer"));
        };
        if holds {
            store.check_clean_again().await?;
        }
        // A failing test keeps the sandbox, which should show the edit that decided it.
        attempt.apply(store)?;

        let mut outcome = Outcome::new(worst.verdict, self.detail(worst), evidence(&attempt.story, &worst.said));
        outcome.detection = worst.detection;
        if holds && self.unmade_kinds().next().is_some() {
            outcome = outcome.unproven("a binary value beside the records could not be edited");
        }
        Ok(Tallied {
            outcome,
            unknown_errors: self.unknown_errors().filter(|_| holds),
        })
    }

    fn unknown_errors(&self) -> Option<UnknownErrors> {
        let mut doubtful = self
            .judged
            .iter()
            .filter(|(_, judgement)| judgement.rests_on_unknown_error)
            .peekable();
        doubtful.peek()?;
        let are_provoked = doubtful.all(|(attempt, _)| attempt.is_meant_to_break());

        let mut by_label: BTreeMap<_, Vec<&Judgement>> = BTreeMap::new();
        for (attempt, judgement) in self.judged.iter().filter(|(attempt, _)| attempt.is_made_up) {
            by_label.entry(&attempt.label).or_default().push(judgement);
        }
        let by_label = by_label
            .into_values()
            .filter(|all| all.iter().all(|judgement| judgement.rests_on_unknown_error));
        let by_label = by_label
            .map(|all| all.into_iter().flat_map(Wording::all_of).collect())
            .collect();
        Some(UnknownErrors { are_provoked, by_label })
    }

    fn detail(&self, worst: &Judgement) -> String {
        if worst.verdict.holds() {
            let not_tried = self.failed.iter().filter(|failed| !failed.is_extra).count();
            let note = (not_tried > 0).then(|| format!("not tried: {not_tried} that the storage cannot hold"));
            let clauses = [
                Some(worst.detail().to_owned()).filter(|detail| !detail.is_empty()),
                note,
            ];
            return clauses.into_iter().flatten().collect::<Vec<_>>().join("; ");
        }
        let as_bad = self
            .judged
            .iter()
            .filter(|(_, judgement)| judgement.verdict == worst.verdict);
        let mut labels: Vec<&str> = as_bad.filter_map(|(attempt, _)| attempt.label.as_deref()).collect();
        labels.sort_unstable();
        labels.dedup();

        let lead = if worst.verdict == Verdict::Crashed {
            ", after:"
        } else {
            "; unnoticed:"
        };
        match labels.len() {
            0 => worst.detail().into(),
            1..=MOST_LABELS => format!("{}{lead} {}", worst.detail(), labels.join(", ")),
            all => {
                format!(
                    "{}{lead} {} and {} more",
                    worst.detail(),
                    labels[..MOST_LABELS].join(", "),
                    all - MOST_LABELS
                )
            }
        }
    }
}

pub(super) fn evidence(edit: &str, said: &str) -> String {
    format!("The edit: {edit}.\nThe store: {said}")
}
