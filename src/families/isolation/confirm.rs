//! Plays a script on new stores until the result of each call is confirmed.

use super::execute;
use super::observations::{Event, Observation, ScriptReport};
use super::script::{CellSetup, Step};
use crate::engine::confirmation::{Basis, MOST_PLAYS};
use crate::engine::replay::{self, Parts, Play};
use crate::engine::stop::Stop;

pub(super) fn report(setup: &CellSetup, steps: &[Step]) -> Result<Play<ScriptReport>, Stop> {
    let mut parts = Parts::new();
    let mut shared = false;
    let mut last_error = None;
    let mut harmed_folder = None;

    for number in 1..=MOST_PLAYS {
        let Play {
            result: transcript,
            folder,
        } = replay::to_the_end(|| execute::play(setup, steps))?;
        let observations = transcript.observations;
        shared |= transcript.shared;
        last_error = transcript.last_error.or(last_error);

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

        let count = |events: &[Event]| observations.iter().filter(|seen| events.contains(&seen.event)).count();
        let empty_answers = count(&[Event::Empty]);
        let refusals = count(&[Event::Declined, Event::IdRefused]);
        for seen in observations {
            let basis = match seen.event {
                _ if !seen.is_unanswered => Basis::Answers,
                Event::Empty => Basis::Failures(empty_answers),
                Event::Declined | Event::IdRefused => Basis::Failures(refusals),
                // This one call is enough to change the verdict.
                _ => Basis::Failures(1),
            };
            parts.add(seen.place.clone(), seen.event, basis, seen);
        }

        // A harm that is confirmed stands, even if other calls never settle.
        let result = ScriptReport::of(parts.confirmed(), shared);
        if parts.are_all_confirmed() || (number == MOST_PLAYS && result.worst().is_some()) {
            return Ok(Play {
                result,
                folder: harmed_folder,
            });
        }
    }
    Err(Stop::unsettled(last_error.as_deref()))
}
