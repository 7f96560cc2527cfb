use super::files::is_folder;
use super::nested_list::{self, NestedList};
use super::{DATA, Field, NAME, stable_name, words};
use crate::{Record, Table, Value};

/// Where a record lies in a [`Contents`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Slot {
    pub table: usize,
    pub index: usize,
}

/// A backing's tables, followed by one more table for each list inside their values.
#[derive(Clone)]
pub(crate) struct Contents {
    /// The tables as the backing loaded them, before any list was unfolded.
    pub stored: Vec<Table>,
    pub tables: Vec<Table>,
    /// For each table, its [`stable_name`], which it shares with the tables of the same kind.
    kinds: Vec<String>,
    /// For each table after the stored ones, the record that it came out of.
    pub(super) lists: Vec<(Slot, NestedList)>,
}

impl Contents {
    pub fn unfold(stored: Vec<Table>) -> Self {
        let kinds = stored.iter().map(|table| stable_name(&table.name)).collect();
        let mut contents = Self {
            tables: stored.clone(),
            stored,
            kinds,
            lists: Vec::new(),
        };
        let mut table = 0;
        while table < contents.tables.len() {
            if !contents.tables[table].is_index {
                (0..contents.tables[table].records.len())
                    .for_each(|index| contents.unfold_record(Slot { table, index }));
            }
            table += 1;
        }
        contents
    }

    pub fn record(&self, slot: Slot) -> &Record {
        &self.tables[slot.table].records[slot.index]
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        (0..self.tables.len()).flat_map(|table| self.slots_of(table))
    }

    pub fn slots_of(&self, table: usize) -> impl Iterator<Item = Slot> + use<> {
        (0..self.tables[table].records.len()).map(move |index| Slot { table, index })
    }

    pub fn table_named(&self, name: &str) -> Option<usize> {
        self.tables.iter().position(|table| table.name == name)
    }

    pub fn is_folder(&self, table: usize) -> bool {
        is_folder(&self.tables[table])
    }

    pub fn kind_of_table(&self, table: usize) -> &str {
        &self.kinds[table]
    }

    /// The kind of a record's table, or of the file if the record is one.
    pub fn kind(&self, slot: Slot) -> String {
        if self.is_folder(slot.table) {
            stable_name(&self.name(slot))
        } else {
            self.kinds[slot.table].clone()
        }
    }

    /// The name of a record's table, or of the file if the record is one.
    pub fn name(&self, slot: Slot) -> String {
        let file = self
            .record(slot)
            .get(NAME)
            .and_then(Value::as_text)
            .filter(|_| self.is_folder(slot.table));
        format!("{}{}", self.tables[slot.table].name, file.unwrap_or_default())
    }

    /// The record that a table came out of.
    pub fn parent(&self, table: usize) -> Option<Slot> {
        Some(self.lists[table.checked_sub(self.stored.len())?].0)
    }

    pub fn children(&self, slot: Slot) -> impl Iterator<Item = usize> {
        (self.stored.len()..self.tables.len()).filter(move |table| self.parent(*table) == Some(slot))
    }

    /// The fields of a record that lists were taken out of.
    pub fn lists_in(&self, slot: Slot) -> impl Iterator<Item = &Field> {
        self.lists
            .iter()
            .filter(move |(parent, _)| *parent == slot)
            .map(|(_, list)| &list.field)
    }

    /// Whether a table's records were told apart only by the even spacing of their markers.
    pub fn is_guess(&self, table: usize) -> bool {
        table
            .checked_sub(self.stored.len())
            .is_some_and(|list| self.lists[list].1.is_guess)
    }

    /// The same record in another state of the storage. It is matched by its key, or by its position if it has none.
    pub fn counterpart(&self, slot: Slot, other: &Self) -> Option<Slot> {
        let table = &self.tables[slot.table];
        let record = self.record(slot);
        let key: Vec<_> = table.key.iter().filter(|key| *key != super::ROWID).collect();
        let mut candidates = other.slots_of(other.table_named(&table.name)?);
        if key.is_empty() {
            return candidates.nth(slot.index);
        }
        candidates.find(|candidate| {
            key.iter()
                .all(|key| other.record(*candidate).get(key) == record.get(key))
        })
    }

    fn unfold_record(&mut self, slot: Slot) {
        let is_file = self.is_folder(slot.table);
        let values = self.record(slot).fields().filter(|(column, _)| *column != NAME);
        let lists: Vec<_> = values
            .flat_map(|(column, value)| nested_list::split(column, value, is_file))
            .collect();
        for (list, records) in lists {
            self.unfold_list(slot, list, records);
        }
    }

    /// Takes a list out of a record, and makes it the last table.
    pub(super) fn unfold_list(&mut self, slot: Slot, list: NestedList, records: Vec<Record>) {
        let is_file = self.is_folder(slot.table);
        // The parent keeps only what lies around the records.
        let Some(emptied) = list.join(self.record(slot), &[]) else {
            return;
        };
        let path = Some(list.field.to_string())
            .filter(|path| path != DATA)
            .map(|path| format!(":{path}"))
            .unwrap_or_default();
        let name = if is_file {
            self.name(slot)
        } else {
            format!("{}[{}]", self.name(slot), self.key_text(slot))
        };
        self.kinds.push(self.kind(slot) + &stable_name(&path));
        self.tables.push(Table::new(name + &path, records).keyed_by(list.key()));
        self.tables[slot.table].records[slot.index] = emptied;
        self.lists.push((slot, list));
    }

    fn key_text(&self, slot: Slot) -> String {
        let key = self.tables[slot.table].key.iter().filter(|key| *key != super::ROWID);
        let values: Vec<String> = key
            .filter_map(|key| self.record(slot).get(key))
            .map(words::text)
            .collect();
        if values.is_empty() {
            slot.index.to_string()
        } else {
            values.join(",")
        }
    }
}
