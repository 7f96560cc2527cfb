//! Lists what lies beside the memories: heads, indexes, settings and logs.

use super::{Place, Survey, is_clock, is_waived};
use crate::Value;
use crate::storage::grouping::{distinct, grouped};
use crate::storage::{Contents, DATA, Field, ROWID, Slot, leaves, marker, stable_name};

/// All the tables, files or members of one kind.
#[derive(Clone)]
pub(crate) struct Sidecar {
    pub name: String,
    pub pieces: Vec<Piece>,
    /// Whether a write changes it. Settings stay as they are.
    pub follows_writes: bool,
}

#[derive(Clone)]
pub(crate) enum Piece {
    Table(usize),
    /// A file, or a record that shares its table with the memories.
    Record(Slot),
    /// A value in the document or row that contains a list of memories.
    Member(Slot, Field),
}

impl Piece {
    /// The same piece in `other`.
    pub fn counterpart(&self, contents: &Contents, other: &Contents) -> Option<Self> {
        Some(match self {
            Self::Table(table) => Self::Table(other.table_named(&contents.tables[*table].name)?),
            Self::Record(slot) => Self::Record(contents.counterpart(*slot, other)?),
            Self::Member(slot, field) => Self::Member(contents.counterpart(*slot, other)?, field.clone()),
        })
    }

    fn member(&self) -> Option<&Field> {
        if let Self::Member(_, field) = self {
            Some(field)
        } else {
            None
        }
    }

    /// The records in it, and in the lists inside those.
    pub fn slots(&self, contents: &Contents) -> Vec<Slot> {
        let top: Vec<Slot> = match self {
            Self::Table(table) => contents.slots_of(*table).collect(),
            Self::Record(slot) => vec![*slot],
            Self::Member(slot, _) => return vec![*slot],
        };
        let inner = top
            .iter()
            .flat_map(|slot| contents.children(*slot))
            .flat_map(|table| contents.slots_of(table));
        inner.chain(top.iter().copied()).collect()
    }
}

pub(super) fn find(survey: &Survey, main: Option<&Place>) -> Vec<Sidecar> {
    let now = survey.now;
    let memories = containers(now, main);
    let mut pieces: Vec<(String, Piece)> = Vec::new();
    for (index, table) in now.tables.iter().enumerate() {
        let has_memories = memories.iter().any(|slot| slot.table == index);
        if has_memories || now.is_folder(index) {
            let others = now
                .slots_of(index)
                .filter(|slot| !memories.contains(slot) && !is_blank(now, *slot));
            let name = |slot| {
                if now.is_folder(index) {
                    now.kind(slot)
                } else {
                    format!("other records in {}", now.kind(slot))
                }
            };
            pieces.extend(others.map(|slot| (name(slot), Piece::Record(slot))));
        } else if now.parent(index).is_none() && !table.records.is_empty() && !table.name.ends_with(":sqlite_sequence")
        {
            pieces.push((now.kind_of_table(index).into(), Piece::Table(index)));
        }
    }
    for slot in memories.iter().filter(|slot| now.children(**slot).next().is_some()) {
        pieces.extend(members(now, *slot).map(|field| {
            (
                format!("{} in {}", stable_name(&field.to_string()), now.kind(*slot)),
                Piece::Member(*slot, field),
            )
        }));
    }
    pieces.retain(|(name, piece)| !is_waived(survey.layout, name, piece.member()));
    pieces.sort_by(|(left, _), (right, _)| left.cmp(right));
    let sidecar = |(name, pieces): (String, Vec<Piece>)| {
        let follows_writes = pieces.iter().any(|piece| has_changed(survey, piece));
        Sidecar {
            name,
            pieces,
            follows_writes,
        }
    };
    grouped(pieces).into_iter().map(sidecar).collect()
}

/// The memories' records, and the files or rows that those lie in.
fn containers(contents: &Contents, main: Option<&Place>) -> Vec<Slot> {
    let is_marked = |slot: &Slot| marker::first_in(contents.record(*slot)).is_some();
    let mut containers: Vec<Slot> = match main {
        Some(main) => main.all_slots().collect(),
        None => contents.slots().filter(is_marked).collect(),
    };
    let mut at = 0;
    while let Some(slot) = containers.get(at) {
        containers.extend(
            contents
                .parent(slot.table)
                .filter(|parent| !containers.contains(parent)),
        );
        at += 1;
    }
    containers
}

/// The values around the lists in a record.
fn members(contents: &Contents, slot: Slot) -> impl Iterator<Item = Field> {
    let key = &contents.tables[slot.table].key;
    let is_list = |field: &Field| {
        contents
            .lists_in(slot)
            .any(|list| list.is_within(field) || field.is_within(list))
    };
    let around = leaves(contents.record(slot)).into_iter().map(|(leaf, _)| leaf);
    let around = around.filter(|leaf| !key.contains(&leaf.column) && !is_list(leaf));
    distinct(around.map(|leaf| if is_list(&leaf.top()) { leaf } else { leaf.top() })).into_iter()
}

/// Lock files and empty lines contain nothing to edit.
fn is_blank(contents: &Contents, slot: Slot) -> bool {
    let data = contents.record(slot).get(DATA).and_then(|data| data.as_bytes());
    data.is_some_and(|data| data.trim_ascii().is_empty()) && contents.children(slot).next().is_none()
}

/// Whether the last write changed a piece. Times are ignored, because a coarse clock may or may not have ticked.
fn has_changed(survey: &Survey, piece: &Piece) -> bool {
    let values = |contents: &Contents, piece: &Piece| -> Vec<(Field, Value)> {
        let all = piece
            .slots(contents)
            .into_iter()
            .flat_map(|slot| leaves(contents.record(slot)));
        let is_inside = |field: &Field| piece.member().is_none_or(|member| field.is_within(member));
        all.filter(|(field, value)| is_inside(field) && field.column != ROWID && !is_clock(field, value))
            .collect()
    };
    let Some(old) = piece.counterpart(survey.now, survey.earlier) else {
        return true;
    };
    let new = values(survey.now, piece);
    let old = values(survey.earlier, &old);
    // A row that is saved again may move within its table.
    let count =
        |values: &[(Field, Value)], value: &(Field, Value)| values.iter().filter(|other| *other == value).count();
    new.len() != old.len() || new != old && new.iter().any(|value| count(&new, value) != count(&old, value))
}
