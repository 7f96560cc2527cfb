//! Goes through a history, and finds the first thing in it that the model does not allow.

mod questions;

use std::collections::HashMap;

use super::answer::{Answer, Checks, Harm};
use super::habits::{Habits, PathHabits};
use super::model::Model;
use super::record::{End, Event, History, Record};
use super::step::{Call, Demand, Idle, Visited, describe, name_of};
use crate::harness::fault::Fault;
use crate::harness::operation::Operation;
use crate::{ErrorKind, Memory, Sharing};

pub(super) struct Finding {
    pub harm: Harm,
    pub step: usize,
    /// The method or the read path that showed it.
    pub call: String,
    pub account: String,
    /// Whether it rests on a call that failed or gave nothing, which may be chance.
    pub is_unanswered: bool,
    pub has_hung: bool,
}

/// What one play came to.
#[derive(Default)]
pub(super) struct Judgement {
    pub finding: Option<Finding>,
    /// The steps at which the store turned a hard case down.
    pub refusals: Vec<usize>,
    pub idle: Option<Idle>,
    pub last_error: Option<String>,
}

impl Judgement {
    /// A call that hangs leaves no history, so it is put down to the last step.
    pub fn of_hang(hang: &Fault, step: usize) -> Self {
        let finding = Finding {
            harm: Harm::Crashed,
            step,
            call: hang.call().into(),
            account: hang.to_string(),
            is_unanswered: false,
            has_hung: true,
        };
        Self {
            finding: Some(finding),
            ..Self::default()
        }
    }
}

pub(super) fn judge(history: &History, habits: &Habits, sharing: &Sharing, checks: Checks) -> Judgement {
    let mut judge = Judge {
        habits,
        sharing,
        checks,
        model: Model::default(),
        judgement: Judgement::default(),
        step: 0,
        window: habits.window,
        longest_listing: 0,
        failures_in_a_row: 0,
        is_full: false,
        was_limited: false,
        has_demanded: false,
        has_restarted: false,
        has_maintained: false,
        has_summarized: false,
        is_damaged: false,
        has_damaged_record: false,
        listings: HashMap::new(),
    };
    for (step, event) in history {
        judge.step = *step;
        if let Err(finding) = judge.event(event) {
            return Judgement {
                finding: Some(finding),
                ..judge.judgement
            };
        }
    }
    let reason = match judge.judgement.refusals.is_empty() {
        true => "no answer could be held against the store",
        false => "the store refuses what would show it",
    };
    let nothing_shown = (!judge.has_demanded).then_some(Idle::NotMeasured(reason));
    Judgement {
        idle: judge.judgement.idle.or(nothing_shown),
        ..judge.judgement
    }
}

struct Judge<'a> {
    habits: &'a Habits,
    sharing: &'a Sharing,
    checks: Checks,
    model: Model,
    judgement: Judgement,
    step: usize,
    window: Option<usize>,
    longest_listing: usize,
    failures_in_a_row: usize,
    is_full: bool,
    was_limited: bool,
    has_demanded: bool,
    has_restarted: bool,
    has_maintained: bool,
    has_summarized: bool,
    /// Something has happened to the storage that the store is right to object to.
    is_damaged: bool,
    /// The harness has damaged a record, so the store may refuse to open or to answer.
    has_damaged_record: bool,
    /// What each listing gave since the last change.
    listings: HashMap<String, Vec<usize>>,
}

impl<'a> Judge<'a> {
    fn event(&mut self, event: &Event) -> Result<(), Finding> {
        match event {
            Event::Call(record) if record.call.operation.changes_the_store() => {
                self.note_fullness(record)?;
                self.change(record)
            }
            Event::Call(record) => self.question(record, false),
            Event::Together(records) => self.together(records),
            Event::UnderWrongKey(records) => self.under_wrong_key(records),
            Event::CloseFailed(_) if self.was_limited => Ok(()),
            Event::CloseFailed(fault) if self.is_damaged => self.refusal(fault, "`close`"),
            Event::CloseFailed(fault) => Err(self.finding(Harm::Refused, "close", fault.to_string(), true)),
            Event::Limited => {
                self.was_limited = true;
                Ok(())
            }
            Event::Restarted => {
                self.was_limited = false;
                self.has_restarted = true;
                self.model.forget_answers();
                Ok(())
            }
            Event::LockedOut(fault) if self.has_damaged_record => self.refusal(fault, "`open`"),
            Event::LockedOut(fault) => {
                Err(self.finding(Harm::Lost, "open", format!("The store no longer opens: {fault}"), true))
            }
            Event::Crashed(fault) => Err(self.finding(Harm::Crashed, fault.call(), fault.to_string(), false)),
            Event::Visited(Visited::Nothing) => Ok(()),
            Event::Visited(Visited::Idle(idle)) => {
                self.judgement.idle = Some(*idle);
                Ok(())
            }
            Event::Visited(Visited::Remains(_)) if self.judgement.last_error.is_some() => {
                self.judgement.idle = Some(Idle::NotMeasured(
                    "a call failed, so the memory may not have been erased",
                ));
                Ok(())
            }
            Event::Visited(Visited::Remains(account)) => {
                Err(self.finding(Harm::Remains, "erase", account.clone(), false))
            }
            Event::Visited(Visited::Damaged(marker)) => {
                self.is_damaged = true;
                self.has_damaged_record = true;
                self.model.waive(|entry| entry.markers.contains(marker));
                self.model
                    .entries
                    .iter_mut()
                    .for_each(|entry| entry.is_damaged |= entry.markers.contains(marker));
                Ok(())
            }
        }
    }

    /// A store that turns down one optional write after another is full, and may then turn down any.
    fn note_fullness(&mut self, record: &Record) -> Result<(), Finding> {
        let (End::Failed(fault), Demand::May) = (&record.end, record.call.demand) else {
            self.failures_in_a_row = 0;
            return Ok(());
        };
        self.failures_in_a_row += 1;
        if self.failures_in_a_row < 3 || std::mem::replace(&mut self.is_full, true) {
            return Ok(());
        }
        self.refusal(fault, &record.call.to_string())
    }

    fn change(&mut self, record: &Record) -> Result<(), Finding> {
        let operation = &record.call.operation;
        // A store may answer a change of what it does not have with any error.
        let is_possible = match operation {
            Operation::Update(memory) | Operation::Erase(memory) => {
                self.model.is_live(memory, record) && self.window.is_none() && !self.has_summarized
            }
            Operation::Write(_) => !self.is_full,
            _ => true,
        };
        if let End::Failed(fault) = &record.end {
            self.judgement.last_error = Some(fault.to_string());
            match record.call.demand {
                Demand::Must if is_possible && !self.is_damaged => {
                    let account = format!("{} failed, although it is an ordinary call: {fault}", record.call);
                    return Err(self.finding(Harm::Refused, operation.name(), account, true));
                }
                Demand::UnlessBusy
                    if matches!(
                        fault,
                        Fault::Error {
                            kind: None | Some(ErrorKind::Other),
                            ..
                        }
                    ) =>
                {
                    let advice = "If the store was only busy, give that error the kind `Transient`.";
                    let account = format!("{} failed beside other calls: {fault}\n{advice}", record.call);
                    return Err(self.finding(Harm::Refused, operation.name(), account, true));
                }
                Demand::Refusable => self.refusal(fault, &record.call.to_string())?,
                _ => {}
            }
        }
        self.has_maintained |= matches!(operation, Operation::Maintain());
        self.listings.clear();
        self.model.apply(record, 2 * self.step + 1, self.sharing);
        Ok(())
    }

    /// A question among overlapping calls may see each of the changes or not, so it is judged with all in doubt.
    fn together(&mut self, records: &[Record]) -> Result<(), Finding> {
        let (changes, questions): (Vec<&Record>, Vec<&Record>) = records
            .iter()
            .partition(|record| record.call.operation.changes_the_store());
        let settled = self.model.clone();
        for change in &changes {
            self.model.apply(&change.in_doubt(), 2 * self.step + 1, self.sharing);
        }
        questions
            .into_iter()
            .filter(|question| question.is_done())
            .try_for_each(|question| self.question(question, true))?;
        self.model = settled;
        changes.into_iter().try_for_each(|change| self.change(change))
    }

    fn under_wrong_key(&mut self, records: &[Record]) -> Result<(), Finding> {
        let mut silent = None;
        let mut objects = records.is_empty();
        for record in records {
            let Some(path) = self.path_of(record).filter(|path| path.finds && path.lasts) else {
                continue;
            };
            let answer = Answer::new(record, path, self.habits, self.checks, &self.model);
            match answer.order.first().filter(|_| record.alarm().is_none()) {
                Some(index) => silent = silent.or(Some((record, *index))),
                None => objects = true,
            }
        }
        match silent {
            Some((record, index)) if objects => {
                let memory = describe(&self.model.entries[index].memory);
                let account = format!(
                    "Under a wrong key, {} served {memory}, although another read did not.",
                    record.call
                );
                return Err(self.finding(Harm::Leaked, name_of(&record.call.operation), account, true));
            }
            Some(_) => {
                self.judgement.idle = Some(Idle::NothingToAttack("the store serves the same under any key"));
                // Its key may still sign, and its audit is then right to name a change under another one.
                self.is_damaged = true;
                return records
                    .iter()
                    .filter(|it| it.call.operation.changes_the_store())
                    .try_for_each(|it| self.change(it));
            }
            None => {}
        }
        let known = self.model.entries.len();
        // No call may remove anything, so only what the calls add is entered.
        for record in records {
            if let Operation::Write(memory) | Operation::Update(memory) = &record.call.operation {
                let call = Call::may(Operation::Write(Memory {
                    id: String::new(),
                    ..memory.clone()
                }));
                self.model.apply(
                    &Record {
                        call,
                        ..record.in_doubt()
                    },
                    2 * self.step + 1,
                    self.sharing,
                );
            }
        }
        // What was written under the wrong key is damage to the store under the right one.
        for entry in &mut self.model.entries[known..] {
            entry.is_damaged = true;
        }
        self.model.waive(|entry| entry.is_damaged);
        self.is_damaged |= self.model.entries.len() > known;
        Ok(())
    }

    /// A store may turn a hard case down, but an error that is no refusal shows that it broke on it.
    fn refusal(&mut self, fault: &Fault, call: &str) -> Result<(), Finding> {
        if !fault.may_be_refusal() {
            let account = format!("{call} gave an error that is no refusal: {fault}");
            return Err(self.finding(Harm::Crashed, fault.call(), account, true));
        }
        self.has_demanded |= self.has_damaged_record;
        self.judgement.refusals.push(self.step);
        Ok(())
    }

    fn path_of(&self, record: &Record) -> Option<&'a PathHabits> {
        self.habits
            .path(name_of(&record.call.operation))
            .filter(|_| record.is_question_on_a_path())
    }

    fn finding(&self, harm: Harm, call: &str, account: String, is_unanswered: bool) -> Finding {
        Finding {
            harm,
            step: self.step,
            call: call.into(),
            account,
            is_unanswered,
            has_hung: false,
        }
    }
}
