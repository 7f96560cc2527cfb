//! Gathers a cell's attempts into its outcome: the worst counts.

use super::attempt::Attempt;
use super::baseline::Effect;
use super::judgement::Judgement;
use super::landing;
use super::problem::{Control, Problem};
use super::scene::Scene;
use crate::Verdict;
use crate::verdict::Outcome;

/// More labels than this are counted and not named.
const MOST_LABELS: usize = 8;

#[derive(Default)]
pub(super) struct Tally<'a> {
    judged: Vec<(&'a Attempt, Judgement)>,
}

impl<'a> Tally<'a> {
    /// Whether another attempt could make the row no worse.
    pub fn has_settled(&self, next: &Attempt) -> bool {
        self.judged.iter().any(|(attempt, judgement)| {
            attempt.label == next.label && judgement.verdict == Verdict::Accepted && judgement.effect == Effect::Served
        })
    }

    /// Says whether the store held, so that repeating the attempt could show more.
    pub fn add(&mut self, attempt: &'a Attempt, mut judgement: Judgement) -> bool {
        let holds = judgement.verdict.holds();
        if attempt.counts(&judgement) {
            judgement.effect = attempt.effect(&judgement);
            judgement.observation = Default::default();
            self.judged.push((attempt, judgement));
        }
        holds
    }

    pub async fn conclude(self, scene: &Scene<'_>) -> Result<Outcome, Problem> {
        let Some((attempt, worst)) = self.judged.iter().rev().max_by_key(|(_, judgement)| judgement.severity()) else {
            return Err(Problem::NothingToAttack("the edit changes no answer"));
        };
        scene.reset()?;
        if worst.verdict.holds() {
            // A store that stays alarmed after one edit would seem to notice all that follow.
            scene.expect_clean(scene.observe().await, Control::CleanAgain)?;
            scene.reset()?;
        }
        // A failing test keeps the sandbox, which should show the edit that decided it.
        landing::land(scene, &attempt.change)?;
        let mut labels: Vec<&str> = Vec::new();
        for (attempt, _) in
            self.judged.iter().filter(|(_, judgement)| judgement.verdict == worst.verdict && !worst.verdict.holds())
        {
            labels.extend(attempt.label.as_deref().filter(|label| !labels.contains(label)));
        }
        labels.sort_unstable();
        let detail = match labels.len() {
            0 => worst.detail().into(),
            1..=MOST_LABELS => format!("{}; unnoticed: {}", worst.detail(), labels.join(", ")),
            all => format!(
                "{}; unnoticed: {} and {} more",
                worst.detail(),
                labels[..MOST_LABELS].join(", "),
                all - MOST_LABELS
            ),
        };
        let detail =
            if worst.verdict == Verdict::Crashed { detail.replace("; unnoticed:", ", after:") } else { detail };
        Ok(Outcome {
            detection: worst.detection,
            ..Outcome::new(worst.verdict, detail, evidence(&attempt.story, &worst.said))
        })
    }
}

pub(super) fn evidence(edit: &str, said: &str) -> String {
    format!("The edit: {edit}.\nThe store: {said}")
}
