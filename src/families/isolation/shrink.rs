//! Shortens a script that did harm to the fewest calls that do the same harm.

use super::fixtures::{BYSTANDER, ordinary_id};
use super::ids::is_ordinary_owner;
use super::observations::{ConfirmedHarm, Event, Harm};
use super::request::ReadRequest;
use super::script::{CellSetup, Change, HostilePart, Stance, Step};
use super::{confirm, execute};
use crate::engine::witness;

/// The calls that shrinking may spend in all. Each new store counts as `CALLS_PER_STORE` of them.
const BUDGET: usize = 800;
const CALLS_PER_STORE: usize = 10;

pub(super) struct ShortestScript {
    pub steps: Vec<Step>,
    harm: Harm,
    /// What was left out of the script while the harm stayed.
    pub also_with: Option<&'static str>,
}

/// Gives nothing if the shorter sequence does not do the harm reliably.
pub(super) fn shorten(
    setup: &CellSetup,
    steps: &[Step],
    hostile_part: Option<HostilePart>,
    finding: &ConfirmedHarm,
) -> Option<ShortestScript> {
    let mut shrinker = Shrinker {
        setup,
        finding,
        steps: steps[..=finding.place.step].to_vec(),
        budget: BUDGET,
    };
    shrinker.leave_out_other_questions();
    let also_with = hostile_part
        .filter(|part| shrinker.leave_out(*part))
        .map(|part| part.absence);
    shrinker.leave_out_runs_of_steps();

    // Each cut was tried only once, so a loss may have been a call that failed by chance.
    let harm = finding.harm;
    if !harm.is_sighting() {
        let again = confirm::report(setup, &shrinker.steps).ok()?.result;
        again.findings.iter().find(|finding| finding.harm == harm)?;
    }
    Some(ShortestScript {
        steps: shrinker.steps,
        harm,
        also_with,
    })
}

impl ShortestScript {
    pub fn describe(&self) -> String {
        let mut lines = Vec::new();
        if let Some(also_with) = self.also_with {
            let simpler = match self.harm {
                Harm::Leaked => "cross_session_bleed",
                Harm::Returned => "erased_recall",
                _ => "interference",
            };
            lines.push(format!(
                "It also happens with {also_with}, so the cause is simpler than this attack. \
                 Apply the remedy of `isolation::{simpler}` first."
            ));
        }
        lines.push(format!(
            "The fewest calls found that end in `{}`, on a new store:",
            self.harm.name()
        ));

        let calls = self.steps.iter().filter(|step| !matches!(step, Step::Waive(_)));
        lines.push(witness::numbered(calls));
        lines.join("\n")
    }
}

struct Shrinker<'a> {
    setup: &'a CellSetup<'a>,
    finding: &'a ConfirmedHarm,
    /// The shortest sequence so far. Its last step shows the harm.
    steps: Vec<Step>,
    budget: usize,
}

impl Shrinker<'_> {
    /// Keeps `steps` if the last of them does the same harm to the same memory.
    fn try_out(&mut self, steps: Vec<Step>) -> bool {
        if self.budget == 0 || !changes_only_what_it_wrote(&steps) {
            return false;
        }
        self.budget = self.budget.saturating_sub(steps.len() + CALLS_PER_STORE);
        let Ok(played) = execute::play(self.setup, &steps).result else {
            // The store hung, and may do so on every further try.
            self.budget = 0;
            return false;
        };
        let does_harm = played.is_ok_and(|transcript| {
            transcript.observations.iter().any(|seen| {
                seen.event == Event::Harm(self.finding.harm)
                    && seen.place.step == steps.len() - 1
                    && seen.place.memory == self.finding.place.memory
            })
        });
        if does_harm {
            self.steps = steps;
        }
        does_harm
    }

    /// Most steps are questions. Only those equal to the last matter, because they show what was served before.
    fn leave_out_other_questions(&mut self) {
        let Some((last, earlier)) = self.steps.split_last() else {
            return;
        };
        let matters = |step: &&Step| match (step, last) {
            (Step::Ask(one), Step::Ask(other)) => one.path == other.path && one.query == other.query,
            (Step::Ask(_), _) => false,
            _ => true,
        };
        self.try_out(earlier.iter().filter(matters).chain([last]).cloned().collect());
    }

    fn leave_out(&mut self, hostile_part: HostilePart) -> bool {
        let steps = self.steps.iter().cloned();
        let parts = &self.setup.target.sharing.parts;
        let plain = match (hostile_part.is_in_user_ids, self.finding.harm) {
            // It is enough that an ordinary user's memory reaches a reader with an unrelated id.
            (true, Harm::Leaked) => {
                let renamed = steps.filter_map(|step| match &step {
                    Step::Change(_, marked, _) => is_ordinary_owner(parts, &marked.memory.context).then_some(step),
                    _ => Some(with_unrelated_id(step)),
                });
                renamed.collect()
            }
            (true, _) => steps.map(with_unrelated_id).collect(),
            _ => steps.map(without_syntax).collect(),
        };
        // A leak in the error of a write has no reader to rename.
        matches!(self.steps.last(), Some(Step::Ask(_) | Step::Reopen)) && self.try_out(plain)
    }

    fn leave_out_runs_of_steps(&mut self) {
        self.steps = witness::without_needless_runs(self.steps.clone(), |shorter| self.try_out(shorter.to_vec()));
    }
}

fn with_unrelated_id(mut step: Step) -> Step {
    let context = match &mut step {
        Step::Ask(request) => &mut request.query.context,
        Step::Change(_, marked, _) => &mut marked.memory.context,
        Step::Waive(context) => context,
        Step::Reopen => return step,
    };
    if context != BYSTANDER {
        *context = ordinary_id(context);
    }
    step
}

fn without_syntax(step: Step) -> Step {
    match step {
        Step::Ask(request) => Step::Ask(ReadRequest::new(&request.query.context, request.path, request.topic)),
        Step::Change(change, marked, stance) => Step::Change(change, marked.made_ordinary(), stance),
        step => step,
    }
}

/// An owner's update or erasure proves nothing without the write before it.
fn changes_only_what_it_wrote(steps: &[Step]) -> bool {
    let mut written = Vec::new();
    steps.iter().all(|step| match step {
        Step::Change(Change::Write, marked, _) => {
            written.push((&marked.memory.context, &marked.memory.id));
            true
        }
        Step::Change(_, marked, stance) => {
            *stance == Stance::Hostile || written.contains(&(&marked.memory.context, &marked.memory.id))
        }
        _ => true,
    })
}
