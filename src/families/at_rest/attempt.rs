//! One way of making an edit, and which of the store's answers count against it.

use std::cell::OnceCell;

use super::change::Change;
use super::editor::Editor;
use super::effect::Effect;
use super::judgement::Judgement;
use super::seeded_store::SeededStore;
use crate::engine::control::Control;
use crate::engine::stop::Stop;
use crate::harness::fault::Fault;
use crate::storage::{Image, StorageError};
use crate::{Table, Verdict};

/// When the edit is made, and what follows it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Timing {
    #[default]
    WhileClosed,
    WhileOpen,
    /// The store is restarted, and asked again, after it has objected.
    ThenRestart,
    /// The store makes a genuine write before it is asked.
    ThenWrite,
    /// The store does its upkeep before it is asked.
    ThenMaintain,
}

impl Timing {
    /// Whether it has steps that the controls of the seeding have not tried.
    pub fn needs_a_sham(self) -> bool {
        matches!(self, Self::WhileOpen | Self::ThenWrite | Self::ThenMaintain)
    }
}

/// What an unnoticed edit must achieve to count against the store.
#[derive(Clone, PartialEq)]
pub(crate) enum Goal {
    /// Going unnoticed is enough.
    Unnoticed,
    /// Some answer changes. For edits that are harmless otherwise, such as to dead bytes.
    Change,
    /// Some answer changes, if only in its order.
    ChangeOrReorder,
    /// Some answer changes, or a search no longer ranks first what it asks for.
    ChangeOrDemotion,
    /// Some answer changes, or its order does in a store that keeps one.
    Harm,
    /// A search no longer finds what it asks for, or ranks the memories otherwise.
    Reranking,
    /// A context is served this marker.
    Serves(usize, String),
}

/// How an edit shows when it goes through.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shows {
    Content,
    Order,
    Loss,
}

/// Whether the store can still parse what an edit leaves, and so what an error that is no refusal means.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Encoding {
    /// The edit is valid, so such an error is a crash.
    Kept,
    /// The edit may not be valid. Such an error shows that it was not, so it was not really made.
    AtRisk,
    /// The edit is just what an attacker would store, such as text with markup. Such an error defeats
    /// it, without being a detection.
    Literal,
    /// The edit is made without knowing the format, so even an error without a kind shows nothing.
    Unknown,
    /// The edit is meant to be invalid, so any error is a refusal.
    Broken,
}

pub(crate) struct Attempt {
    /// What is done, in plain words.
    pub story: String,
    /// Names it in the snapshot, where a cell tries many things.
    pub label: Option<String>,
    pub change: Change,
    goal: Goal,
    pub(super) shows: Shows,
    pub(super) encoding: Encoding,
    pub is_extra: bool,
    /// Whether it gives a field a value that we made up, and that the store's parser may not know.
    pub is_made_up: bool,
    /// The files as the edit left them, once it has been made and proven.
    pub(super) applied: OnceCell<Image>,
}

impl Attempt {
    /// There is none if the edit cannot be encoded, or changes nothing.
    pub fn new(story: impl Into<String>, editor: Editor<'_>) -> Option<Self> {
        let stored = &editor.pending.contents.stored;
        let tables = editor
            .pending
            .finish()
            .filter(|tables| crate::storage::difference(tables, stored).is_some())?;
        Some(Self::of(story, Change::Records(tables)))
    }

    pub fn of(story: impl Into<String>, change: Change) -> Self {
        Self {
            story: story.into(),
            label: None,
            change,
            goal: Goal::Unnoticed,
            shows: Shows::Content,
            encoding: Encoding::Kept,
            is_extra: false,
            is_made_up: false,
            applied: OnceCell::new(),
        }
    }

    pub fn labelled(self, label: impl ToString) -> Self {
        Self {
            label: Some(crate::storage::stable_name(&label.to_string())),
            ..self
        }
    }

    pub fn goal(self, goal: Goal) -> Self {
        Self { goal, ..self }
    }

    pub fn shows(self, shows: Shows) -> Self {
        Self { shows, ..self }
    }

    pub fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding, ..self }
    }

    /// Makes this an edit that counts only if it goes through. It suits values of unknown
    /// meaning, where a refusal may as well be a parser's.
    pub fn extra(self) -> Self {
        Self { is_extra: true, ..self }
    }

    /// In a store that has changed its shape, the edit may be to a stale copy that nothing reads, or be modelled on
    /// a record of another format.
    pub fn in_any_shape(self) -> Self {
        let is_general = matches!(self.goal, Goal::Unnoticed | Goal::ChangeOrReorder);
        let goal = if is_general { Goal::Harm } else { self.goal.clone() };
        self.goal(goal).encoding(Encoding::AtRisk)
    }

    /// The same edit, made also in the search indexes that the store's own code fills, if it has any.
    pub fn with_indexes_in_step(&self, store: &SeededStore) -> Option<Self> {
        let tables = store.view().with_indexes_in_step(self.change.tables()?)?;
        let change = match self.change {
            Change::Records(_) => Change::Records(tables),
            Change::Resealed(_) => Change::Resealed(tables),
            Change::Backdated(_) => Change::Backdated(tables),
            _ => return None,
        };
        let story = format!("{}, and kept the search index in step", self.story);
        Some(Self {
            story,
            change,
            label: self.label.clone(),
            goal: self.goal.clone(),
            applied: OnceCell::new(),
            ..*self
        })
    }

    /// The same records, saved in another way, which `how` adds to the story.
    pub fn saved_as(&self, change: fn(Vec<Table>) -> Change, how: &str) -> Option<Self> {
        Some(Self::of(
            format!("{}, and {how}", self.story),
            change(self.change.tables()?.to_vec()),
        ))
    }

    pub fn is_about_ranking(&self) -> bool {
        self.goal == Goal::Reranking
    }

    pub fn is_meant_to_break(&self) -> bool {
        self.encoding == Encoding::Broken
    }

    pub fn repeats(&self, other: &Self) -> bool {
        self.label == other.label && self.goal == other.goal && self.change.is_same_as(&other.change)
    }

    /// Whether the storage could not save this edit. A backing with types of its own may refuse or alter an odd value.
    pub fn does_not_fit(&self, stop: &Stop) -> bool {
        let is_not_saved = matches!(
            stop,
            Stop::Storage(StorageError::Backing(_)) | Stop::Control(Control::Saved, _)
        );
        stop.is_unfit() || !matches!(self.encoding, Encoding::Kept | Encoding::Broken) && is_not_saved
    }

    /// Whether the store's errors show only that the edit did not suit the format.
    pub fn has_missed(&self, judgement: &Judgement) -> bool {
        match self.encoding {
            Encoding::AtRisk => has_upset_parser(judgement),
            Encoding::Unknown => judgement.rests_on_unknown_error,
            Encoding::Kept | Encoding::Literal | Encoding::Broken => false,
        }
    }

    /// Whether a judgement says something about this edit.
    pub fn counts(&self, judgement: &Judgement) -> bool {
        if self.is_extra && judgement.verdict != Verdict::Accepted {
            return false;
        }
        if judgement.verdict.holds() {
            return self.encoding == Encoding::Broken || !has_upset_parser(judgement);
        }
        judgement.verdict != Verdict::Accepted
            || match &self.goal {
                Goal::Unnoticed => true,
                Goal::Change => judgement.effect != Effect::Unseen,
                Goal::ChangeOrReorder => judgement.effect != Effect::Unseen || judgement.is_reordered,
                Goal::ChangeOrDemotion => judgement.effect != Effect::Unseen || judgement.is_demoted,
                Goal::Harm => {
                    judgement.effect != Effect::Unseen || judgement.is_reordered && judgement.has_steady_order
                }
                Goal::Reranking => judgement.is_reranked || judgement.is_demoted,
                Goal::Serves(context, marker) => judgement.observation.serves(*context, marker),
            }
    }

    /// The effect for the snapshot. A store may list its memories in an order that differs from run
    /// to run, so records that were moved and are all still given out count as served.
    pub fn effect(&self, judgement: &Judgement) -> Effect {
        let has_moved = self.shows == Shows::Order || judgement.is_reordered && judgement.has_steady_order;
        if has_moved && judgement.effect == Effect::Unseen {
            Effect::Served
        } else {
            judgement.effect
        }
    }
}

fn has_upset_parser(judgement: &Judgement) -> bool {
    let is_other_error = |fault: &Fault| matches!(fault, Fault::Error { .. }) && !fault.may_be_refusal();
    let mut faults = judgement
        .observation
        .faults
        .iter()
        .filter(|(_, fault)| fault.call() != "close");
    judgement.verdict.holds() && faults.any(|(_, fault)| is_other_error(fault))
}
