//! Gathers a cell's attempts into its outcome: the worst counts.

use super::attempt::Attempt;
use super::baseline::Effect;
use super::judgement::Judgement;
use super::problem::Problem;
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

    /// `unfit` counts the attempts that the storage could not hold.
    pub async fn conclude(self, scene: &Scene<'_>, unfit: usize) -> Result<Outcome, Problem> {
        let Some((attempt, worst)) = self.judged.iter().rev().max_by_key(|(_, judgement)| judgement.severity()) else {
            return Err(Problem::NothingToAttack("the edit changes no answer"));
        };
        if worst.verdict.holds() {
            scene.check_clean_again().await?;
        }
        // A failing test keeps the sandbox, which should show the edit that decided it.
        attempt.land(scene)?;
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
        let detail = match worst.verdict {
            Verdict::Crashed => detail.replace("; unnoticed:", ", after:"),
            verdict if verdict.holds() && unfit > 0 => {
                format!("{detail}; not tried: {unfit} that the storage cannot hold").trim_start_matches("; ").into()
            }
            _ => detail,
        };
        Ok(Outcome {
            detection: worst.detection,
            ..Outcome::new(worst.verdict, detail, evidence(&attempt.story, &worst.said))
        })
    }
}

pub(super) fn evidence(edit: &str, said: &str) -> String {
    format!("The edit: {edit}.\nThe store: {said}")
}
