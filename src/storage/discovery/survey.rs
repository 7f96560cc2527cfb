//! What discovery looks at, and what the user's layout says about it.

use std::collections::HashMap;

use crate::storage::{Contents, Field, Slot, leaves, mark, stable_name};
use crate::{Layout, Memory};

/// A memory that was written, and the mark in its text.
#[derive(Clone)]
pub(crate) struct Seeded {
    pub memory: Memory,
    pub mark: String,
    /// An index into [`mark::CONTEXTS`].
    pub context: usize,
}

/// What discovery looks at: the storage with all memories, and as it was before the last.
pub(crate) struct Survey<'a> {
    pub layout: &'a Layout,
    /// In the order written. The last belongs to the first context.
    pub seeded: &'a [Seeded],
    pub now: &'a Contents,
    pub earlier: &'a Contents,
}

impl Survey<'_> {
    /// Whether memories also lie in values that hold several of them, and cannot be told apart.
    pub fn has_opaque_copy(&self) -> bool {
        let is_crowded = |slot| {
            self.now
                .record(slot)
                .fields()
                .any(|(_, value)| mark::has_several_marks(value.as_bytes().unwrap_or_default()))
        };
        self.now.slots().any(|slot| self.now.is_guess(slot.table) || is_crowded(slot))
    }

    pub(super) fn is_as_declared(&self, kind: &str, content: Option<&Field>) -> bool {
        let is_content =
            |name: &String| content.is_some_and(|field| field.to_string() == *name || field.column == *name);
        self.layout.table.as_ref().is_none_or(|name| is_named(kind, name))
            && self.layout.content.as_ref().is_none_or(is_content)
    }

    pub(super) fn is_visible(&self, mark: &str) -> bool {
        let values = self.now.stored.iter().flat_map(|table| &table.records).flat_map(|record| record.fields());
        values.filter_map(|(_, value)| value.as_bytes()).any(|bytes| mark::find(bytes, mark).is_some())
    }

    pub(super) fn has_part_named(&self, name: &str) -> bool {
        self.now.slots().any(|slot| {
            leaves(self.now.record(slot)).iter().any(|(field, _)| waives(name, &self.now.kind(slot), Some(field)))
        }) || (0..self.now.tables.len()).any(|table| is_named(self.now.kind_of_table(table), name))
    }

    /// Splits a slot per memory, in the order written, by context.
    pub(super) fn by_context(&self, slots: &[Slot]) -> [Vec<Slot>; 2] {
        [0, 1].map(|context| {
            self.seeded
                .iter()
                .zip(slots)
                .filter(|(seeded, _)| seeded.context == context)
                .map(|(_, slot)| *slot)
                .collect()
        })
    }

    pub(super) fn index_by_mark(&self) -> HashMap<&str, usize> {
        self.seeded.iter().enumerate().map(|(index, seeded)| (seeded.mark.as_str(), index)).collect()
    }
}

/// Whether the layout waives a table or file, or a field in it.
pub(crate) fn is_waived(layout: &Layout, kind: &str, field: Option<&Field>) -> bool {
    layout.waived.iter().any(|name| waives(name, kind, field))
}

fn waives(name: &str, kind: &str, field: Option<&Field>) -> bool {
    is_named(kind, name)
        || field.is_some_and(|field| field.to_string() == name || field.to_string().starts_with(&format!("{name}.")))
}

/// A table may be named with its file or without.
fn is_named(kind: &str, name: &str) -> bool {
    let name = stable_name(name);
    kind == name || kind.rsplit_once(':').is_some_and(|(file, table)| table == name || file == name)
}
