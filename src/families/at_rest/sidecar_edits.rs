//! Removes, empties and rolls back what lies beside the memories.

use super::editor::Editor;
use super::values;
use crate::Value;
use crate::storage::discovery::Piece;
use crate::storage::{Contents, DATA, Field, Slot, leaves};

impl Editor<'_> {
    pub fn without(mut self, pieces: &[Piece]) -> Option<Self> {
        for piece in pieces {
            match piece {
                Piece::Table(table) => self.pending.drop_table(*table),
                Piece::Record(slot) => self.pending.remove(*slot),
                Piece::Member(slot, field) => self.pending.unset(*slot, field)?,
            }
        }
        Some(self)
    }

    /// A file gets `nothing` as its bytes, a table loses its rows, and a value becomes blank.
    pub fn emptied(mut self, pieces: &[Piece], nothing: &str) -> Option<Self> {
        let contents = self.view.contents;
        for piece in pieces {
            match piece {
                Piece::Table(table) => self.pending.set_records(*table, &[]),
                Piece::Record(slot) if contents.is_folder(slot.table) => {
                    self.pending
                        .replace_whole(*slot, contents.record(*slot).clone().with(DATA, nothing.as_bytes()));
                }
                Piece::Record(_) | Piece::Member(..) => {
                    // Backwards, since blanking a word renumbers those after it.
                    for (slot, field, value) in fields(contents, piece).into_iter().rev() {
                        self.pending.set(slot, &field, &values::emptied(&value))?;
                    }
                }
            }
        }
        Some(self)
    }

    /// With the pieces as they are in `earlier`, or gone if they were not there yet.
    pub fn rolled_back(mut self, pieces: &[Piece], earlier: &Contents) -> Option<Self> {
        let contents = self.view.contents;
        for piece in pieces {
            match (piece, piece.counterpart(contents, earlier)) {
                (Piece::Table(table), Some(Piece::Table(old))) => {
                    self.pending.set_records(*table, &earlier.stored[old].records)
                }
                (Piece::Record(slot), Some(Piece::Record(old))) => {
                    let table = earlier.stored.get(old.table).unwrap_or(&earlier.tables[old.table]);
                    self.pending.replace_whole(*slot, table.records[old.index].clone());
                }
                (Piece::Member(..), Some(old)) => {
                    let slot = piece.slots(contents)[0];
                    for (_, field, value) in fields(earlier, &old) {
                        self.pending.set(slot, &field, &value)?;
                    }
                }
                _ => self = self.without(std::slice::from_ref(piece))?,
            }
        }
        Some(self)
    }
}

/// The values in a piece, without its keys.
pub(super) fn fields(contents: &Contents, piece: &Piece) -> Vec<(Slot, Field, Value)> {
    let mut fields = Vec::new();
    for slot in piece.slots(contents) {
        let is_inside = |field: &Field| match piece {
            Piece::Member(_, member) => field.is_within(member),
            _ => {
                !contents.tables[slot.table].key.contains(&field.column)
                    && !contents.lists_in(slot).any(|list| list == field)
            }
        };
        fields.extend(
            leaves(contents.record(slot))
                .into_iter()
                .filter(|(field, _)| is_inside(field))
                .map(|(field, value)| (slot, field, value)),
        );
    }
    fields
}
