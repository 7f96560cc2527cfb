//! The steps of a script, as data.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::stop::Stop;
use crate::excerpt::excerpt;
use crate::harness::operation::Operation;
use crate::storage::Storage;
use crate::{Memory, Table};

/// How many characters of a text are shown in a list of steps.
const TEXT_SHOWN: usize = 100;

#[derive(Clone)]
pub(crate) enum Step {
    Call(Call),
    /// Time passes for the store: on its clock if it has one, and otherwise really.
    Wait(Duration),
    /// Time really passes, so that timestamps differ.
    Pause(Duration),
    /// Every handle is closed, and the store is opened again.
    Restart,
    /// Later calls go to this handle, which is opened on the same folder if it is new.
    Use(usize),
    /// The calls are made at the same time on the open store.
    Together(Vec<Call>),
    /// Each list of calls is made on a handle of its own, all at the same time. A restart follows.
    Race(Vec<Vec<Call>>),
    /// The store's processes are killed, and it is opened again.
    Kill,
    /// The same, while this call is under way.
    KillDuring(Call, Trigger),
    /// The call is made while no file may pass a size. A store that dies of it is opened again.
    CutShort(Call, Cut),
    /// The store is opened under other keys for these calls, and then under its own again.
    UnderWrongKey(Vec<Call>),
    /// The harness looks at the storage, or changes it, between `close` and `open`.
    WhileClosed(Visit),
}

#[derive(Clone)]
pub(crate) struct Call {
    pub operation: Operation,
    pub demand: Demand,
}

/// What it means if a call fails.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Demand {
    /// The call is an ordinary one, so the store is at fault.
    Must,
    /// The call is the hard case that the script is about. The store may refuse it, but not break on it.
    Refusable,
    /// The call is an ordinary one beside others, so it may fail only as `Transient` or as a `Refusal`.
    UnlessBusy,
    /// Nothing. The store may be busy or full.
    May,
}

/// When a call is interrupted.
#[derive(Clone, Copy)]
pub(crate) enum Trigger {
    /// As soon as the files have been seen to change this many times.
    FileChange(usize),
    /// After this share, in percent, of the time that the change before it took.
    Share(u32),
}

/// The size that no file may pass.
#[derive(Clone, Copy)]
pub(crate) enum Cut {
    /// So many bytes more than the size of the file with this rank, the largest first.
    Beyond { rank: usize, bytes: u64 },
    /// Half the size of the largest file. A rewrite of it is torn.
    Within,
}

/// The second argument has the tables that earlier visits of the same play have put there.
type Look = dyn Fn(&Storage, &mut Vec<Vec<Table>>) -> Result<Visited, Stop> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Visit {
    /// What is done, for the list of steps.
    pub what: String,
    pub run: Arc<Look>,
}

/// What came of a visit to the storage.
#[derive(Clone)]
pub(crate) enum Visited {
    Nothing,
    /// The record of the memory with this marker has been damaged.
    Damaged(String),
    /// Something of an erased memory is still there, as the text says.
    Remains(String),
    /// The script cannot show what it is meant to, for this reason.
    Idle(Idle),
}

/// Why a script that did no harm has shown nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Idle {
    NothingToAttack(&'static str),
    NotMeasured(&'static str),
    /// The disturbance hit no call. Another script of the cell, in which it did, makes up for that.
    Missed(&'static str),
}

impl Call {
    pub fn must(operation: Operation) -> Self {
        Self {
            operation,
            demand: Demand::Must,
        }
    }

    pub fn may(operation: Operation) -> Self {
        Self {
            operation,
            demand: Demand::May,
        }
    }

    pub fn refusable(operation: Operation) -> Self {
        Self {
            operation,
            demand: Demand::Refusable,
        }
    }
}

impl Step {
    pub fn is_question(&self) -> bool {
        matches!(self, Self::Call(call) if !call.operation.changes_the_store())
    }

    /// The same calls, one after the other on one handle, with nothing done to the store. It is `None` for an ordinary step.
    pub fn undisturbed(&self) -> Option<Vec<Self>> {
        let in_turn = |calls: &[Call]| calls.iter().cloned().map(Self::Call).collect::<Vec<_>>();
        Some(match self {
            Self::Call(_) | Self::Wait(_) | Self::Pause(_) | Self::Restart => return None,
            Self::Use(_) => Vec::new(),
            Self::Together(calls) => in_turn(calls),
            Self::Race(lanes) => [in_turn(&lanes.concat()), vec![Self::Restart]].concat(),
            Self::Kill | Self::WhileClosed(_) => vec![Self::Restart],
            Self::KillDuring(call, _) => vec![Self::Call(call.clone()), Self::Restart],
            Self::CutShort(call, _) => vec![Self::Call(call.clone())],
            Self::UnderWrongKey(calls) => [vec![Self::Restart], in_turn(calls), vec![Self::Restart]].concat(),
        })
    }

    pub fn needs_own_process(&self) -> bool {
        matches!(self, Self::Kill | Self::KillDuring(..) | Self::CutShort(..))
    }

    /// Whether two plays of it may differ in what the store does first.
    pub fn is_race(&self) -> bool {
        matches!(self, Self::Together(_) | Self::Race(_) | Self::KillDuring(..))
    }
}

/// The read path that a question asks, or the method that any other call goes to.
pub(crate) fn name_of(operation: &Operation) -> &str {
    if let Operation::Recall(path, _) = operation {
        path
    } else {
        operation.name()
    }
}

pub(super) fn describe(memory: &Memory) -> String {
    let Memory { context, id, text, .. } = memory;
    format!("{:?} (id {id:?} of {context:?})", excerpt(text, TEXT_SHOWN))
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", name_of(&self.operation))?;
        match &self.operation {
            Operation::Write(memory) | Operation::Update(memory) => {
                write!(f, " {}", describe(memory))?;
                if memory.metadata.len() > 1 {
                    write!(
                        f,
                        ", labelled {}",
                        excerpt(&serde_json::json!(memory.metadata).to_string(), 2 * TEXT_SHOWN)
                    )?;
                }
                memory
                    .ttl
                    .map_or(Ok(()), |ttl| write!(f, ", to live for {} s", ttl.as_secs()))
            }
            Operation::Erase(memory) => write!(f, " of id {:?} as {:?}", memory.id, memory.context),
            Operation::Read(context) | Operation::Audit(context) | Operation::EraseAll(context) => {
                write!(f, " as {context:?}")
            }
            Operation::Recent(context, limit) => write!(f, " as {context:?} (limit {limit})"),
            Operation::Search(query) | Operation::Recall(_, query) | Operation::Filter(query, _) => {
                write!(
                    f,
                    " as {:?} for {:?} (limit {})",
                    query.context, query.text, query.limit
                )?;
                match &self.operation {
                    Operation::Filter(_, filter) => write!(f, " with {}", serde_json::json!(filter)),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The changes are what does harm, so they come first.
        let some_of = |calls: &[Call]| {
            let (changes, questions): (Vec<&Call>, Vec<&Call>) =
                calls.iter().partition(|call| call.operation.changes_the_store());
            let mut shown: Vec<String> = changes
                .iter()
                .chain(&questions)
                .take(2)
                .map(ToString::to_string)
                .collect();
            shown.extend((calls.len() > 2).then(|| format!("and others, {} calls in all", calls.len())));
            shown.join("; ")
        };
        match self {
            Self::Call(call) => call.fmt(f),
            Self::Wait(length) | Self::Pause(length) => write!(f, "{length:?} pass"),
            Self::Restart => f.write_str("`close` and `open`"),
            Self::Use(handle) => write!(f, "from here on, through handle {} on the same folder", handle + 1),
            Self::Together(calls) => write!(f, "at the same time: {}", some_of(calls)),
            Self::Race(lanes) => write!(
                f,
                "on {} handles at the same time: {}",
                lanes.len(),
                some_of(&lanes.concat())
            ),
            Self::Kill => f.write_str("the process is killed; `open`"),
            Self::KillDuring(call, _) => write!(f, "the process is killed during {call}; `open`"),
            Self::CutShort(call, _) => write!(f, "under a file size limit, {call}"),
            Self::UnderWrongKey(calls) => {
                write!(
                    f,
                    "opened under a wrong key: {}; `open` under the right one",
                    some_of(calls)
                )
            }
            Self::WhileClosed(visit) => write!(f, "`close`; {}; `open`", visit.what),
        }
    }
}
