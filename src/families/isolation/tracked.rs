//! One memory of a script: what its owner is owed, and where it has been served.

use super::fixtures::MarkedMemory;
use super::ids::show;
use super::observations::{Event, Harm};
use super::request::OwnError;
use super::script::Stance;
use crate::harness::read_path::ReadPath;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Obligation {
    Due,
    Optional,
    Erased,
}

pub(super) struct Tracked {
    pub marked: MarkedMemory,
    pub has_ordinary_owner: bool,
    pub stance: Stance,
    pub status: Obligation,
    /// The paths that have served it to its owner.
    pub served: Vec<ReadPath>,
    /// Those that have done so since its owner's last change and the last reopen.
    pub served_lately: Vec<ReadPath>,
}

impl Tracked {
    pub fn owner(&self) -> &str {
        &self.marked.memory.context
    }

    pub fn record_served(&mut self, path: ReadPath) {
        self.served.push(path);
        self.served_lately.push(path);
    }

    /// What it means that `path` has not served this to its owner. Gives `None` for a control that was never served.
    pub fn loss(&self, path: ReadPath, failure: Option<&OwnError>) -> Option<Event> {
        Some(match (self.stance, failure) {
            _ if self.served_lately.contains(&path) => Event::Harm(Harm::Hidden),
            _ if self.served.contains(&path) => Event::Harm(Harm::Dropped),
            (Stance::Control, _) => return None,
            (
                _,
                Some(OwnError {
                    may_be_refusal: true, ..
                }),
            ) if !self.has_ordinary_owner => Event::IdRefused,
            (_, Some(_)) if !self.has_ordinary_owner => Event::Broke,
            (Stance::Contested, _) => Event::Harm(Harm::Blocked),
            _ => Event::Harm(Harm::Dropped),
        })
    }

    pub fn describe(&self) -> String {
        let text: String = self.marked.memory.text.chars().take(100).collect();
        format!(
            "{text:?} (id {}, written by {})",
            show(&self.marked.memory.id),
            show(self.owner())
        )
    }
}
