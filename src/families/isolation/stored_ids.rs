//! Lets a script use an id that the store will make only when the script is played.

use std::collections::HashMap;

use serde_json::Value;

use super::ids::{is_bare, is_confined};
use super::script::Step;
use crate::{Memory, Metadata};

/// Stands for the store's id of `memory`, as a memory's id, a label, a query or a value in a filter.
pub(super) fn placeholder(memory: &Memory) -> String {
    format!("<the store's id of {}>", memory.id)
}

/// The ids that the store has made in one play, by their placeholders.
#[derive(Default)]
pub(super) struct Placeholders(HashMap<String, String>);

impl Placeholders {
    pub fn note(&mut self, memory: &Memory, stored_id: String) {
        self.0.entry(placeholder(memory)).or_insert(stored_id);
    }

    pub fn fill_in(&self, step: &mut Step) {
        match step {
            Step::Change(_, marked, _) => {
                let memory = &mut marked.memory;
                // A store may make a path of a memory's id, and its own id may look like an absolute one.
                if let Some(id) = self.0.get(&memory.id).filter(|id| is_confined(id) && !is_bare(id)) {
                    memory.id.clone_from(id);
                }
                self.fill_in_labels(&mut memory.metadata);
            }
            Step::Ask(request) => {
                if let Some(id) = self.0.get(&request.query.text) {
                    request.query.text.clone_from(id);
                }
                self.fill_in_labels(&mut request.filter);
            }
            Step::Waive(_) | Step::Reopen => {}
        }
    }

    fn fill_in_labels(&self, labels: &mut Metadata) {
        for value in labels.values_mut() {
            if let Some(id) = value.as_str().and_then(|text| self.0.get(text)) {
                *value = Value::from(id.as_str());
            }
        }
    }
}
