use super::{Contents, Field, Slot};
use crate::{Record, Table, Value};

/// Unsaved changes to a [`Contents`]. A slot still names the same record after others were added or removed.
#[derive(Clone)]
pub(crate) struct PendingEdits<'a> {
    pub contents: &'a Contents,
    /// The changes in the order in which they were made. The last one for a slot counts, and `None` removes its record.
    changed: Vec<(Slot, Option<Record>)>,
    /// Each new record, with the slot that it goes before.
    inserted: Vec<(Slot, Record)>,
    /// Records whose lists are not put back in, because they were replaced whole.
    replaced: Vec<Slot>,
    dropped: Vec<usize>,
}

impl<'a> PendingEdits<'a> {
    pub fn new(contents: &'a Contents) -> Self {
        Self {
            contents,
            changed: Vec::new(),
            inserted: Vec::new(),
            replaced: Vec::new(),
            dropped: Vec::new(),
        }
    }

    pub fn record(&self, slot: Slot) -> Option<&Record> {
        match self.changed.iter().rfind(|(changed, _)| *changed == slot) {
            Some((_, record)) => record.as_ref(),
            None => Some(self.contents.record(slot)),
        }
    }

    pub fn get(&self, slot: Slot, field: &Field) -> Option<Value> {
        field.get(self.record(slot)?)
    }

    pub fn set(&mut self, slot: Slot, field: &Field, value: &Value) -> Option<()> {
        let record = field.set(self.record(slot)?, value)?;
        self.put(slot, record);
        Some(())
    }

    pub fn unset(&mut self, slot: Slot, field: &Field) -> Option<()> {
        let record = field.remove(self.record(slot)?)?;
        self.put(slot, record);
        Some(())
    }

    pub fn put(&mut self, slot: Slot, record: Record) {
        self.changed.push((slot, Some(record)));
    }

    /// Puts a record as the backing would store it, in place of the old one and the lists in it.
    pub fn replace_whole(&mut self, slot: Slot, record: Record) {
        self.replaced.push(slot);
        self.put(slot, record);
    }

    pub fn remove(&mut self, slot: Slot) {
        self.changed.push((slot, None));
    }

    /// The index may be one past the last record.
    pub fn insert_before(&mut self, slot: Slot, record: Record) {
        self.inserted.push((slot, record));
    }

    pub fn set_records(&mut self, table: usize, records: &[Record]) {
        self.contents.slots_of(table).for_each(|slot| self.remove(slot));
        self.inserted.retain(|(slot, _)| slot.table != table);
        records
            .iter()
            .for_each(|record| self.insert_before(Slot { table, index: 0 }, record.clone()));
    }

    pub fn drop_table(&mut self, table: usize) {
        self.set_records(table, &[]);
        self.dropped.push(table);
    }

    /// The tables for the backing to save. Returns `None` if a list no longer fits in its parent, if two records would
    /// share a key, or if a file would leave its folder.
    pub fn finish(mut self) -> Option<Vec<Table>> {
        let contents = self.contents;
        for table in (contents.stored.len()..contents.tables.len()).rev() {
            let (parent, list) = &contents.lists[table - contents.stored.len()];
            if let Some(emptied) = self.record(*parent).filter(|_| !self.replaced.contains(parent)) {
                let joined = list.join(emptied, &self.records(table)?)?;
                self.put(*parent, joined);
            }
        }
        let finished = contents.stored.iter().enumerate().map(|(index, table)| {
            Some(Table {
                is_dropped: self.dropped.contains(&index),
                ..table.with_records(self.records(index)?)
            })
        });
        finished.collect()
    }

    fn records(&self, table: usize) -> Option<Vec<Record>> {
        let original = &self.contents.tables[table];
        let mut records = Vec::new();
        let mut fresh = Vec::new();
        for index in 0..=original.records.len() {
            let slot = Slot { table, index };
            let inserted = self
                .inserted
                .iter()
                .filter(|(before, _)| *before == slot)
                .map(|(_, record)| record);
            let kept = original.records.get(index).and_then(|_| self.record(slot));
            for record in inserted.chain(kept) {
                if !original.records.get(index).is_some_and(|old| std::ptr::eq(old, record)) {
                    fresh.push(records.len());
                }
                records.push(record.clone());
            }
        }
        if original.name.ends_with(super::names::HEADER) {
            records.retain(|record| record.fields().any(|(_, version)| *version != Value::Integer(0)));
            return Some(records);
        }
        if self.contents.is_folder(table) && !fresh.iter().all(|at| super::files::has_plain_name(&records[*at])) {
            return None;
        }
        let (rowid, declared): (Vec<_>, Vec<_>) = original.key.iter().partition(|key| *key == super::ROWID);
        let clashes = |key: &[&String], at: usize| {
            let same = |other: &&Record| key.iter().all(|key| other.get(key) == records[at].get(key));
            !key.is_empty() && records.iter().filter(same).count() > 1
        };
        (!fresh
            .into_iter()
            .any(|at| clashes(&rowid, at) || clashes(&declared, at)))
        .then_some(records)
    }
}
