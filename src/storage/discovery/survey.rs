//! What discovery looks at, and what the user's layout says about it.

use crate::storage::compare::table_named;
use crate::storage::{Contents, Field, Slot, leaves, marker, stable_name};
use crate::{Layout, Memory, Record, Table};

/// A memory that was written, and the marker in its text.
#[derive(Clone)]
pub(crate) struct SeededMemory {
    pub memory: Memory,
    pub marker: String,
    /// An index into [`marker::CONTEXTS`].
    pub context: usize,
}

/// What discovery looks at: the storage with all memories, and as it was before the last.
pub(crate) struct Survey<'a> {
    pub layout: &'a Layout,
    /// In the order written. The last belongs to the first context.
    pub seeded: &'a [SeededMemory],
    pub now: &'a Contents,
    pub earlier: &'a Contents,
}

impl Survey<'_> {
    /// Whether memories also lie in values that contain several of them, and cannot be told apart.
    pub fn has_opaque_copy(&self) -> bool {
        let is_crowded = |slot| self.now.record(slot).byte_values().any(marker::has_several_markers);
        self.now
            .slots()
            .any(|slot| self.now.is_guess(slot.table) || is_crowded(slot))
    }

    pub(super) fn is_as_declared(&self, kind: &str, content: Option<&Field>) -> bool {
        let is_content =
            |name: &String| content.is_some_and(|field| field.to_string() == *name || field.column == *name);
        self.layout.table.as_ref().is_none_or(|name| is_named(kind, name))
            && self.layout.content.as_ref().is_none_or(is_content)
    }

    pub(super) fn is_visible(&self, marker: &str) -> bool {
        let records = self.now.stored.iter().flat_map(|table| &table.records);
        records
            .flat_map(Record::byte_values)
            .any(|bytes| marker::find(bytes, marker).is_some())
    }

    pub(super) fn has_part_named(&self, name: &str) -> bool {
        self.now.slots().any(|slot| {
            leaves(self.now.record(slot))
                .iter()
                .any(|(field, _)| waives(name, &self.now.kind(slot), Some(field)))
        }) || (0..self.now.tables.len()).any(|table| is_named(self.now.kind_of_table(table), name))
    }

    /// The record in a slot, as it was before the last write.
    pub(super) fn earlier_record(&self, slot: Slot) -> Option<&Record> {
        Some(self.earlier.record(self.now.counterpart(slot, self.earlier)?))
    }

    /// A table, as it was before the last write.
    pub(super) fn earlier_table(&self, table: usize) -> Option<&Table> {
        table_named(&self.earlier.tables, &self.now.tables[table].name)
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
    kind == name
        || kind
            .rsplit_once(':')
            .is_some_and(|(file, table)| table == name || file == name)
}
