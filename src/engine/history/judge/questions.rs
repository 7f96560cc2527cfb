//! Judges the answer to one question.

use super::{Finding, Judge};
use crate::engine::history::answer::{Answer, Complaint, Harm};
use crate::engine::history::habits::PathHabits;
use crate::engine::history::model::State;
use crate::engine::history::record::{End, Record};
use crate::engine::history::step::{Demand, Idle, describe, name_of};
use crate::engine::history::texts::FEW;
use crate::excerpt::{QUOTE, excerpt};
use crate::harness::operation::Operation;

impl Judge<'_> {
    pub(super) fn question(&mut self, record: &Record, overlaps: bool) -> Result<(), Finding> {
        if let End::Failed(fault) = &record.end {
            self.judgement.last_error = Some(fault.to_string());
            if record.call.demand == Demand::Refusable || self.has_damaged_record {
                return self.refusal(fault, &record.call.to_string());
            }
        }
        let is_unanswered = record.memories().is_empty() && record.alarm().is_none();
        self.complaint(record, overlaps).map_or(Ok(()), |(harm, what)| {
            Err(self.finding(
                harm,
                name_of(&record.call.operation),
                format!("{} {what}.", record.call),
                is_unanswered,
            ))
        })
    }

    fn complaint(&mut self, record: &Record, overlaps: bool) -> Option<Complaint> {
        let is_alarm_false = self.habits.is_quiet && !self.is_damaged && !self.was_limited && !overlaps;
        if let Some(alarm) = record.alarm().filter(|_| is_alarm_false) {
            return Some((
                Harm::Alarmed,
                format!(
                    "raised an alarm, although nothing was edited: {}",
                    excerpt(alarm, QUOTE)
                ),
            ));
        }
        let Some(path) = self.path_of(record) else {
            let End::Failed(fault) = &record.end else { return None };
            return is_alarm_false.then(|| (Harm::Alarmed, format!("failed, although nothing was edited: {fault}")));
        };
        let answer = Answer::new(record, path, self.habits, self.checks, &self.model);
        if !overlaps {
            let is_complete =
                record.is_done() && matches!(record.call.operation, Operation::Read(_)) && self.window.is_none();
            self.model
                .resolve(&answer.query.context, |index| answer.serves(index), is_complete);
        }
        if let Some(complaint) = answer.forbidden(&self.model, self.sharing) {
            return Some(complaint);
        }
        // A summary takes the place of memories by design. What it must not have is what was erased.
        if self.has_maintained && path.is_listing && path.is_verbatim && answer.rewords(&self.model) {
            self.has_summarized = true;
            self.judgement.idle = Some(Idle::NotMeasured("`maintain` summarizes, which may hide a loss"));
        }
        if self.has_summarized {
            self.model.waive(|_| true);
        }
        let complaint = (answer.distorted(&self.model).filter(|_| !self.has_summarized))
            .or_else(|| self.loss(record, &answer, path))
            .or_else(|| answer.misordered(&self.model))
            .or_else(|| self.difference(record, &answer, path));
        for index in &answer.order {
            self.model.note_served(*index, record);
        }
        complaint
    }

    fn loss(&mut self, record: &Record, answer: &Answer, path: &PathHabits) -> Option<Complaint> {
        // A store that warns of damage has not hidden anything in silence.
        if self.has_restarted && !path.lasts || self.has_damaged_record && record.alarm().is_some() {
            return None;
        }
        if answer.is_swamped(&self.model) {
            self.judgement.idle = Some(Idle::NotMeasured(
                "the store does not rank by the query's words among so many",
            ));
            return None;
        }
        let due = answer.due(&self.model);
        self.has_demanded |= due.iter().any(|index| answer.serves(*index));
        // A window drops memories as they are written. One that is smaller than an earlier listing is a loss.
        self.window = self.window.or_else(|| {
            answer
                .large_window(&due)
                .filter(|size| size + FEW >= self.longest_listing)
        });
        self.longest_listing = self.longest_listing.max(answer.order.len());
        // Without a listing, a window cannot be told from a loss.
        let window = self.window.or((!self.habits.has_listing()).then_some(4 * FEW));
        // A window may be emptied by half at a time.
        let is_beyond_window = |index: &usize| window.is_some_and(|size| self.model.weight_since(*index) > size / 2);

        let (beyond, lost): (Vec<usize>, Vec<usize>) = due
            .into_iter()
            .filter(|index| !answer.serves(*index))
            .partition(is_beyond_window);
        if !beyond.is_empty() && !self.checks.sameness {
            self.judgement.idle = Some(Idle::NotMeasured("the store serves only its newest memories"));
        }
        lost.last()
            .map(|index| answer.lost(&self.model.entries[*index], lost.len() - 1))
    }

    fn difference(&mut self, record: &Record, answer: &Answer, path: &PathHabits) -> Option<Complaint> {
        if !(self.checks.sameness && path.is_listing && path.lasts && record.is_done()) {
            return None;
        }
        let mut now = answer.order.clone();
        now.retain(|index| self.model.state(*index, record) == State::Live);
        if self.checks.order.is_none() {
            now.sort_unstable();
        }
        let before = self
            .listings
            .entry(record.call.to_string())
            .or_insert_with(|| now.clone());
        let only_in = |one: &[usize], other: &[usize]| {
            one.iter()
                .find(|index| !other.contains(index))
                .map(|index| describe(&self.model.entries[*index].memory))
        };
        let what = match (only_in(before, &now), only_in(&now, before)) {
            (Some(memory), _) => format!("served {memory} before, and now does not"),
            (_, Some(memory)) => format!("serves {memory} now, and did not before"),
            _ if *before != now => "gave the memories in another order before".into(),
            _ => return None,
        };
        Some((Harm::Changed, format!("{what}, with no change in between")))
    }
}
