//! Plays a script on new stores until the result of each call is confirmed.

use std::collections::BTreeSet;

use super::execute;
use super::observations::{Event, Observation, Place, ScriptReport};
use super::script::{CellSetup, Step};
use crate::engine::confirmation::{Basis, MOST_PLAYS};
use crate::engine::replay::{self, Parts, Play};
use crate::engine::stop::Stop;

pub(super) fn report(setup: &CellSetup, steps: &[Step]) -> Result<Play<ScriptReport>, Stop> {
    let mut plays = Plays::new(setup, steps);
    let mut harmed_folder = None;

    for number in 1..=MOST_PLAYS {
        let Play {
            result: observations,
            folder,
        } = plays.play()?;
        let shared = !plays.shared_steps.is_empty();

        let is_sighting = |seen: &&Observation| matches!(seen.event, Event::Harm(harm) if harm.is_sighting());
        if observations.iter().any(|seen| is_sighting(&seen)) {
            return Ok(Play {
                result: ScriptReport::of(observations.iter().filter(is_sighting), shared),
                folder,
            });
        }
        if observations.iter().any(|seen| matches!(seen.event, Event::Harm(_))) {
            harmed_folder = folder;
        }

        // A harm that is confirmed stands, even if other calls never settle.
        let result = ScriptReport::of(plays.parts.confirmed(), shared);
        if plays.parts.are_all_confirmed() || (number == MOST_PLAYS && result.worst().is_some()) {
            return Ok(Play {
                result,
                folder: harmed_folder,
            });
        }
    }
    Err(Stop::unsettled(plays.last_error.as_deref()))
}

/// The plays of one sequence of steps, and what they have confirmed so far.
pub(super) struct Plays<'a> {
    setup: &'a CellSetup<'a>,
    steps: &'a [Step],
    pub parts: Parts<Place, Event, Observation>,
    /// The steps in which a memory crossed over as the store had declared.
    pub shared_steps: BTreeSet<usize>,
    last_error: Option<String>,
}

impl<'a> Plays<'a> {
    pub fn new(setup: &'a CellSetup, steps: &'a [Step]) -> Self {
        Self {
            setup,
            steps,
            parts: Parts::new(),
            shared_steps: BTreeSet::new(),
            last_error: None,
        }
    }

    /// Plays once more, and gives what that play showed.
    pub fn play(&mut self) -> Result<Play<Vec<Observation>>, Stop> {
        let Play {
            result: mut transcript,
            folder,
        } = replay::to_the_end(|| execute::play(self.setup, self.steps))?;
        let observations = transcript.observations;
        self.shared_steps.append(&mut transcript.shared_steps);
        self.last_error = transcript.last_error.or(self.last_error.take());

        let count = |events: &[Event]| observations.iter().filter(|seen| events.contains(&seen.event)).count();
        let empty_answers = count(&[Event::Empty]);
        let refusals = count(&[Event::Declined, Event::IdRefused]);
        for seen in &observations {
            let basis = match seen.event {
                _ if !seen.is_unanswered => Basis::Answers,
                Event::Empty => Basis::Failures(empty_answers),
                Event::Declined | Event::IdRefused => Basis::Failures(refusals),
                // This one call is enough to change the verdict.
                _ => Basis::Failures(1),
            };
            self.parts.add(seen.place.clone(), seen.event, basis, seen.clone());
        }
        Ok(Play {
            result: observations,
            folder,
        })
    }
}
