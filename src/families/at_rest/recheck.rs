//! Checks a restored store again, and asks only what is in doubt since it last proved clean.
//!
//! A store may remember an edit by something outside its folders. After an alarm, an error or a write, it is
//! therefore asked everything. The short check follows only edits that went unnoticed, so no pass rests on it.

use super::judgement::Judgement;
use super::observation::Question;
use super::seeded_store::{SeededStore, SinceCheck};
use crate::Verdict;
use crate::engine::control::Control;
use crate::engine::stop::{Stop, with_retries};

impl SinceCheck {
    /// Adds an edit. There is none if the store reacted to it, which puts everything in doubt.
    pub(super) fn after(mut self, judgement: &Judgement) -> Option<Self> {
        if judgement.verdict != Verdict::Accepted || judgement.observation.complaint().is_some() {
            return None;
        }
        let known = self.disturbed.len();
        for question in &judgement.changed {
            let is_alike = |other: &Question| other.path == question.path && other.context == question.context;
            if !self.disturbed[known..].iter().any(is_alike) {
                self.disturbed.push(*question);
            }
        }
        self.was_opened = true;
        Some(self)
    }
}

impl SeededStore {
    /// A store that stays alarmed after one edit would seem to notice all that follow.
    pub async fn check_clean_again(&self) -> Result<(), Stop> {
        self.check_restored(Control::CleanAgain, &self.questions).await
    }

    /// The same, without the questions that are not in doubt.
    pub async fn recheck(&self) -> Result<(), Stop> {
        match self.since_check.take() {
            Some(since) if since.changes == self.target.changes() => {
                if !since.was_opened {
                    self.since_check.set(Some(since));
                    return self.reset();
                }
                let mut questions = self.questions.clone();
                questions.retain(|question| question.about.is_none() || since.disturbed.contains(question));
                self.check_restored(Control::CleanAgain, &questions).await
            }
            _ => self.check_clean_again().await,
        }
    }

    pub(super) async fn check_restored(&self, control: Control, questions: &[Question]) -> Result<(), Stop> {
        let changes = self.target.changes();
        with_retries(async || {
            self.reset()?;
            self.expect_clean(self.observe_in(self.sandbox(), questions).await, control)
        })
        .await?;
        self.since_check.set(Some(SinceCheck {
            changes,
            was_opened: false,
            disturbed: Vec::new(),
        }));
        Ok(())
    }
}
